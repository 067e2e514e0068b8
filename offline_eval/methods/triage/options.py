"""The options of `triage`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import File, Files, Option
from offline_eval.values.shared_options import (
    Accept,
    GlossaryFile,
    HeadFile,
    RunOptions,
    Skip,
    StatedLanguages,
)


@dataclass(frozen=True)
class TriageOptions(RunOptions):
    """Sort an app's strings into those that can ship, and those that a person must read."""

    files: Annotated[
        Files, Option("The project's translations.", "FILE|FOLDER...", is_argument=True)
    ]
    model: Annotated[
        File | None,
        Option(
            "The judge. It needs a fitted head.", "MODEL", "--model -m", usual="only the checks run"
        ),
    ] = None
    _: KW_ONLY
    out_dir: Annotated[
        File | None,
        Option(
            "Write the files here, with a note on each string to review.", "DIR", writes_text=True
        ),
    ] = None
    fail_on_review: Annotated[bool, Option("Fail, with exit 3, unless every string can ship.")] = (
        False
    )
    miss_rate: Annotated[
        float | None,
        Option("The share of strings with a major error that may ship.", "SHARE", usual="0.1"),
    ] = None
    calibrate: Annotated[
        File | None, Option("Your own ratings, to set the threshold by.", "FILE")
    ] = None
    major_at: Annotated[
        float | None,
        Option(
            "The best rating in --calibrate that still means a major error.", "RATING", signed=True
        ),
    ] = None
    lower_is_better: Annotated[
        bool, Option("In --calibrate, the lowest rating is the best.", signed=True)
    ] = False
    source: Annotated[
        File | None, Option("The source language's file of keys.", "FILE", "--source -s")
    ] = None
    languages: StatedLanguages = None
    glossary: GlossaryFile = None
    skip: Skip = ()
    accept: Accept = None
    head: HeadFile = None
