import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import options, output
from offline_eval.errors import InputError

_TEXTS = "The texts of a score file"


@options.with_shared_options
def fit(
    shared: options.WithEngine,
    rated: Annotated[
        list[Path],
        Argument(
            metavar="RATED...",
            help="Tables with source, translation and human, and optionally reference, system, "
            "segment and document. Or one .seg.score file, with -s and -t.",
        ),
    ],
    model: options.Model,
    languages: Annotated[
        str | None,
        Option(
            "--languages",
            "-l",
            metavar="PAIR",
            help="Source and target language.",
            show_default="from the file's name",
        ),
    ] = None,
    source: Annotated[
        Path | None,
        Option("--source", "-s", metavar="FILE", help="The source text.", rich_help_panel=_TEXTS),
    ] = None,
    translations: Annotated[
        list[Path] | None,
        Option(
            "--translations",
            "-t",
            metavar="FILE...",
            help="One file per system.",
            rich_help_panel=_TEXTS,
        ),
    ] = None,
    reference: Annotated[
        Path | None,
        Option(
            "--reference", "-r", metavar="FILE", help="A human translation.", rich_help_panel=_TEXTS
        ),
    ] = None,
    docs: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Each segment's document, one per line.", rich_help_panel=_TEXTS
        ),
    ] = None,
    data: Annotated[
        list[Path] | None,
        Option(metavar="FILE...", help="The texts of a table that has only ID, system and rating."),
    ] = None,
    no_use_reference: Annotated[
        bool, Option("--no-reference", help="Fit a head that needs no reference.")
    ] = False,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="The ratings are penalties. They are negated.")
    ] = False,
    no_prompted: Annotated[
        bool,
        Option(
            "--no-prompted", help="Skip the prompted score, which takes two thirds of the time."
        ),
    ] = False,
    limit: Annotated[
        int | None, Option(metavar="N", help="Use N random segments of each file.")
    ] = None,
) -> None:
    """Fit a judge's head to your own ratings, and write it to -o NAME.head."""
    parameters = dict(locals())
    heads = [path for path in shared.output or [] if path.suffix.lower() == ".head"]
    if len(heads) != 1:
        raise InputError("Name one file for the head: -o NAME.head.")
    others = [path for path in shared.output or [] if path not in heads]
    parameters |= {"shared": dataclasses.replace(shared, output=others), "output": heads[0]}
    output.evaluate("fit", **parameters)
