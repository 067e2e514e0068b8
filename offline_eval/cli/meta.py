from pathlib import Path
from typing import Annotated

from typer import Option

import offline_eval
from offline_eval.cli import options, output


@options.with_shared_options
def meta(
    shared: options.Shared,
    human: Annotated[
        list[Path], Option(metavar="FILE...", help="A .seg.score file for each language pair.")
    ],
    metric: Annotated[
        list[Path], Option(metavar="FILE...", help=".seg.score files, or results of gemba.")
    ],
    exclude: Annotated[
        list[str] | None,
        Option(metavar="SYSTEM", help="Leave a system out, or out of one pair: en-de:SYSTEM."),
    ] = None,
) -> None:
    """Measure how well metrics agree with human ratings."""
    result = output.evaluate(
        "meta", offline_eval.meta, shared, human=human, metric=metric, exclude=exclude or ()
    )
    output.show(result, shared)
