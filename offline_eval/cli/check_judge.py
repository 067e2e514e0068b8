from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import options, output


@options.with_shared_options
def check_judge(
    shared: options.WithEngine,
    model: options.Model,
    languages: options.Languages,
    source: Annotated[
        Path,
        Option("--source", "-s", metavar="FILE", help="The source text, one segment per line."),
    ],
    reference: Annotated[
        Path,
        Option(
            "--reference", "-r", metavar="FILE", help="Good translations. Errors are put into them."
        ),
    ],
    prompt: options.Prompt = None,
    scoring: options.Scoring = None,
    head: options.Head = None,
    template: options.Template = None,
    segments: options.Segments = None,
    limit: options.Limit = None,
) -> None:
    """Test whether a judge notices damaged translations. Needs no human ratings."""
    output.evaluate("check-judge", **locals())
