"""The options of `divergence`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import INPUT, File, Files, Lines, Option
from offline_eval.values.shared_options import RunOptions


@dataclass(frozen=True)
class DivergenceOptions(RunOptions):
    """Measure what a quantization loses against a better file. Needs no labels."""

    models: Annotated[
        Files, Option("A quantized file. Repeat it.", "MODEL", "--model -m", repeats=True)
    ]
    against: Annotated[File, Option("A better file of the same model, such as F16.", "MODEL")]
    _: KW_ONLY
    text: Annotated[
        Lines | None,
        Option("Your own text to measure on.", "FILE", usual="the better file's replies"),
    ] = None
    limit: Annotated[
        int | None, Option("Use N random passages of the text.", "N", least=1, panel=INPUT)
    ] = None
