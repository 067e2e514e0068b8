"""The options of `make-choices`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from offline_eval.values.options import INPUT, File, Option, Rows
from offline_eval.values.questions import LETTERS
from offline_eval.values.shared_options import AudioRoot, RunOptions


@dataclass(frozen=True)
class MakeChoicesOptions(RunOptions):
    """Build a single-choice set from labelled clips or texts, and write it to -o SET.json."""

    labelled: Annotated[
        Rows,
        Option(
            "A folder with one subfolder per label, or a table with label and path or text.",
            "FILE|FOLDER",
            is_argument=True,
        ),
    ]
    output: File
    _: KW_ONLY
    model: Annotated[
        File | None, Option("The model that words the questions.", "MODEL", "--model -m")
    ] = None
    examples: Annotated[
        Sequence[str],
        Option("One way to word the question. Give three.", "TEXT", "--example", repeats=True),
    ] = ()
    questions: Annotated[
        File | None,
        Option(
            "The phrasings: read if it exists, and written if not.",
            "FILE",
            usual="SET.questions.txt",
        ),
    ] = None
    phrasings: Annotated[
        int, Option("How many phrasings to write per task.", "N", least=1, most=5000)
    ] = 50
    review: Annotated[bool, Option("Stop after the phrasings, so that you can edit them.")] = False
    choices: Annotated[
        int, Option("Options per question.", "N", "--options", least=2, most=len(LETTERS))
    ] = 4
    wrong: Annotated[
        str | None,
        Option(
            "Where wrong options come from: data, labels or model.",
            "NAME",
            among=("data", "labels", "model"),
            usual="data, or else labels",
        ),
    ] = None
    per_task: Annotated[
        int | None,
        Option(
            "The most questions per task.", "N", least=1, usual="the smallest task's", panel=INPUT
        ),
    ] = None
    audio_root: AudioRoot = None
