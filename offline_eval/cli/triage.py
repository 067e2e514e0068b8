from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from offline_eval.cli import options, output
from offline_eval.errors import InputError


@options.with_shared_options
def triage(
    shared: options.WithEngine,
    files: Annotated[
        list[Path], Argument(metavar="FILE|FOLDER...", help="The project's translations.")
    ],
    model: Annotated[
        str | None,
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="The judge. It needs a fitted head.",
            show_default="only the checks run",
        ),
    ] = None,
    out_dir: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write the files here, with a note on each string to review."),
    ] = None,
    fail_on_review: Annotated[
        bool, Option("--fail-on-review", help="Exit with 3 unless every string can ship.")
    ] = False,
    miss_rate: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="The share of strings with a major error that may ship.",
            show_default="0.1",
        ),
    ] = None,
    calibrate: Annotated[
        Path | None, Option(metavar="RATED", help="Your own ratings, to set the threshold by.")
    ] = None,
    source: options.Source = None,
    languages: options.StatedLanguages = None,
    glossary: options.Glossary = None,
    skip: options.Skip = None,
    accept: options.Accept = None,
    head: options.Head = None,
) -> None:
    """Sort an app's strings into those that can ship, and those that a person must read."""
    parameters = {name: value for name, value in locals().items() if name != "fail_on_review"}
    if out_dir and shared.no_text:
        raise InputError("--out-dir writes your text. Drop it, or --no-text.")
    result = output.evaluate("triage", **parameters)
    if fail_on_review and result.method == "triage":
        from offline_eval.api.result import typed
        from offline_eval.methods.triage.verdict import gate

        output.end_gate(*gate(typed(result)))
