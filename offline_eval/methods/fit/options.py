"""The options of `fit`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import INPUT, File, Lines, Option, Rows
from offline_eval.values.shared_options import (
    Aligned,
    OneModel,
    Reference,
    RunOptions,
    Source,
    Translations,
)


@dataclass(frozen=True)
class FitOptions(RunOptions):
    """Fit a judge's head to your own ratings, and write it to -o NAME.head."""

    rated: Annotated[
        Rows,
        Option(
            "Tables with source, translation and human, and optionally reference, system, "
            "segment and document. Or one .seg.score file, with -s and -t.",
            "FILE...",
            is_argument=True,
        ),
    ]
    model: OneModel
    output: File
    _: KW_ONLY
    languages: Annotated[
        str | None,
        Option(
            "Source and target language.", "PAIR", "--languages -l", usual="from the file's name"
        ),
    ] = None
    source: Source = None
    translations: Translations = None
    reference: Reference = None
    docs: Annotated[
        Lines | None, Option("Each segment's document, one per line.", "FILE", panel=INPUT)
    ] = None
    data: Annotated[
        Rows | None, Option("The texts of a table that has only ID, system and rating.", "FILE...")
    ] = None
    use_reference: Annotated[
        bool, Option("Fit a head that needs no reference.", flags="--no-reference")
    ] = True
    lower_is_better: Annotated[bool, Option("The ratings are penalties. They are negated.")] = False
    prompted: Annotated[
        bool, Option("Skip the prompted score, which takes two thirds of the time.")
    ] = True
    limit: Annotated[
        int | None, Option("Use N random segments of each file.", "N", least=1, panel=INPUT)
    ] = None
    aligned: Aligned = False
