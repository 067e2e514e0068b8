"""The options of `meta`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import Files, Option, Options, Texts
from offline_eval.values.shared_options import Encoding, Seed


@dataclass(frozen=True)
class MetaOptions(Options):
    """Measure how well metrics agree with human ratings."""

    human: Annotated[
        Files,
        Option(
            "People's ratings: a review workbook, a table, or a .seg.score file per pair.",
            "FILE...",
        ),
    ]
    metric: Annotated[
        Files, Option("The metrics: .seg.score files, or saved results of gemba.", "FILE...")
    ]
    _: KW_ONLY
    exclude: Annotated[
        Texts,
        Option("Leave a system out. en-de:SYSTEM does so for one pair.", "SYSTEM", repeats=True),
    ] = ()
    lower_is_better: Annotated[
        Files,
        Option(
            "One of the files holds penalties or error rates. Can be repeated.",
            "FILE",
            repeats=True,
        ),
    ] = ()
    seed: Seed = 0
    encoding: Encoding = None
