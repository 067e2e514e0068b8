"""The options of `check-judge`."""

from dataclasses import KW_ONLY, dataclass

from offline_eval.values.shared_options import (
    Aligned,
    Data,
    JudgeOptions,
    Limit,
    OneModel,
    References,
    Segments,
    Source,
    StatedLanguages,
    SystemColumns,
    Translations,
)


@dataclass(frozen=True)
class CheckJudgeOptions(JudgeOptions):
    """Test whether a judge notices damaged translations. Needs no human ratings."""

    model: OneModel
    source: Source = None
    reference: References = None
    _: KW_ONLY
    languages: StatedLanguages = None
    translations: Translations = None
    data: Data = None
    systems: SystemColumns = None
    segments: Segments = None
    limit: Limit = None
    aligned: Aligned = False
