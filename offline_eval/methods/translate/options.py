"""The options of `translate`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import File, Lines, Option
from offline_eval.values.shared_options import (
    Aligned,
    Languages,
    Models,
    Reference,
    RunOptions,
    Scoring,
)


@dataclass(frozen=True)
class TranslateOptions(RunOptions):
    """Have models translate a text, and say which does it best."""

    models: Models
    source: Annotated[
        Lines, Option("The source text, one segment per line.", "FILE", "--source -s")
    ]
    _: KW_ONLY
    languages: Languages
    out_dir: Annotated[
        File | None,
        Option("The folder for each model's file of translations.", "DIR", required=True),
    ] = None
    reference: Reference = None
    judge: Annotated[File | None, Option("The model that scores the translations.", "MODEL")] = None
    scoring: Scoring = None
    template: Annotated[File | None, Option("Your own prompt, with {source_seg}.", "FILE")] = None
    aligned: Aligned = False
