"""The options of `lint`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import GATES, Option, Options
from offline_eval.values.shared_options import (
    Accept,
    Data,
    Encoding,
    GlossaryFile,
    References,
    Sheets,
    Skip,
    Source,
    StatedLanguages,
    SystemColumns,
    Translations,
)


@dataclass(frozen=True)
class LintOptions(Options):
    """Find changed numbers, broken tags and placeholders, and more. Needs no model."""

    source: Source = None
    translations: Translations = None
    reference: References = None
    _: KW_ONLY
    data: Data = None
    systems: SystemColumns = None
    languages: StatedLanguages = None
    glossary: GlossaryFile = None
    skip: Skip = ()
    accept: Accept = None
    fail_on_findings: Annotated[
        bool, Option("Fail, with exit 3, if anything is found.", panel=GATES)
    ] = False
    sheet: Sheets = None
    encoding: Encoding = None
