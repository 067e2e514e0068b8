from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import options, output


@options.with_shared_options
def meta(
    shared: options.Shared,
    human: Annotated[
        list[Path],
        Option(
            metavar="FILE...",
            help="People's ratings: a review workbook, a table, or a .seg.score file per pair.",
        ),
    ],
    metric: Annotated[
        list[Path],
        Option(metavar="FILE...", help="The metrics: .seg.score files, or saved results of gemba."),
    ],
    exclude: Annotated[
        list[str] | None,
        Option(metavar="SYSTEM", help="Leave a system out. en-de:SYSTEM does so for one pair."),
    ] = None,
    lower_is_better: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="One of the files holds penalties or error rates. Can be repeated."
        ),
    ] = None,
) -> None:
    """Measure how well metrics agree with human ratings."""
    output.evaluate("meta", **locals())
