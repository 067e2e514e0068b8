"""The options of `gemba`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import GATES, INPUT, File, Lines, Option
from offline_eval.values.shared_options import (
    Aligned,
    Baseline,
    Data,
    GlossaryFile,
    JudgeOptions,
    Limit,
    OneModel,
    References,
    Segments,
    Source,
    StatedLanguages,
    SystemColumns,
    Translations,
    Worst,
)


@dataclass(frozen=True)
class GembaOptions(JudgeOptions):
    """Have a model score translations, and rank the systems."""

    model: OneModel
    source: Source = None
    translations: Translations = None
    reference: References = None
    _: KW_ONLY
    languages: StatedLanguages = None
    data: Data = None
    systems: SystemColumns = None
    docs: Annotated[
        Lines | None, Option("Each segment's domain, one per line.", "FILE", panel=INPUT)
    ] = None
    glossary: GlossaryFile = None
    aligned: Aligned = False
    segments: Segments = None
    limit: Limit = None
    baseline: Baseline = None
    until: Annotated[
        str | None,
        Option(
            "Stop once this is settled: best, baseline (with --baseline) or ranking.",
            "QUESTION",
            among=("best", "baseline", "ranking"),
            panel=GATES,
        ),
    ] = None
    tolerance: Annotated[
        float | None,
        Option(
            "A loss too small to matter, as a percentage of the scale.",
            "PERCENT",
            usual="5 for a gate, and 1 for --until",
            panel=GATES,
        ),
    ] = None
    max_time: Annotated[
        str | float | None,
        Option("Stop after this long, as in 20m, with what is done.", "TIME", panel=GATES),
    ] = None
    worst: Worst = 0
    review: Annotated[
        File | None,
        Option(
            "Write an xlsx workbook of translations for a person to rate.",
            "FILE",
            writes_text=True,
            panel=GATES,
        ),
    ] = None
    fail_if_worse: Annotated[
        bool,
        Option("Fail, with exit 3, unless a loss against --baseline is ruled out.", panel=GATES),
    ] = False
