import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import options, output
from offline_eval.errors import InputError


@options.with_shared_options
def make_choices(
    shared: options.WithEngine,
    labelled: Annotated[
        Path,
        Argument(
            help="A folder with one subfolder per label, or a table with label and path or text."
        ),
    ],
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="The model that words the questions."),
    ] = None,
    examples: Annotated[
        list[str] | None,
        Option("--example", metavar="TEXT", help="One way to word the question. Give three."),
    ] = None,
    questions: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The phrasings: read if it exists, and written if not.",
            show_default="SET.questions.txt",
        ),
    ] = None,
    phrasings: Annotated[
        int, Option(metavar="N", help="How many phrasings to write per task.")
    ] = 50,
    review: Annotated[
        bool, Option("--review", help="Stop after the phrasings, so that you can edit them.")
    ] = False,
    choices: Annotated[int, Option("--options", metavar="N", help="Options per question.")] = 4,
    wrong: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Where wrong options come from: data, labels or model.",
            show_default="data, or else labels",
        ),
    ] = None,
    per_task: Annotated[
        int | None,
        Option(
            metavar="N", help="The most questions per task.", show_default="the smallest task's"
        ),
    ] = None,
    audio_root: options.AudioRoot = None,
) -> None:
    """Build a single-choice set from labelled clips or texts, and write it to -o SET.json."""
    parameters = dict(locals())
    if not shared.output or len(shared.output) > 1 or shared.no_text:
        raise InputError("Name one file for the set, with its text: -o SET.json.")
    parameters |= {"shared": dataclasses.replace(shared, output=None), "output": shared.output[0]}
    output.evaluate("make-choices", **parameters)
