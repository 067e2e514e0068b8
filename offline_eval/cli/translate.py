from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import options, output


@options.with_shared_options
def translate(
    shared: options.WithEngine,
    models: Annotated[
        list[str],
        Option("--model", "-m", metavar="MODEL", help="A model that translates. Repeat it."),
    ],
    source: Annotated[
        Path,
        Option("--source", "-s", metavar="FILE", help="The source text, one segment per line."),
    ],
    languages: options.Languages,
    out_dir: Annotated[
        Path, Option(metavar="DIR", help="The folder for each model's file of translations.")
    ],
    reference: options.Reference = None,
    judge: Annotated[
        str | None, Option(metavar="MODEL", help="The model that scores the translations.")
    ] = None,
    scoring: options.Scoring = None,
    template: Annotated[
        Path | None, Option(metavar="FILE", help="Your own prompt, with {source_seg}.")
    ] = None,
) -> None:
    """Have models translate a text, and say which does it best."""
    result = output.evaluate("translate", **locals())
    if result.method == "translate" and not (shared.quiet or shared.no_text):
        output.say(f"The translations are in {out_dir}.")
