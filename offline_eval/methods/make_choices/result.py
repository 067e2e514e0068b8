"""The settings and rows of `make-choices`. Its items are the rows of the set, as in AIR-Bench."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple, TypedDict

from offline_eval.results.method import Method
from offline_eval.results.privacy import Label, Public, TaskName, Text
from offline_eval.results.record import ModelFacts
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import counted
from offline_eval.values.questions import LETTERS, Labelled, Phrasing

Author = Annotated[str, Label("author", ("user", "offline-eval", "data", "labels"))]

# AIR-Bench's own layout, with a field for each option.
SetItem = dict[Public, Text | int]


@dataclass(frozen=True, kw_only=True)
class SetSettings(Settings):
    title = "make-choices"

    model: ModelFacts | None = setting("model", None)
    # None takes a row's own options where it has some, and the task's other labels elsewhere.
    wrong: Public | None = setting("wrong", None)
    seed: int = setting("seed", 0)
    # Options a question.
    choices: int = 4
    output: Text = None
    questions: Text = None


class SetRow(TypedDict):
    task: TaskName
    n: int
    labels: int
    question_by: dict[Author, int]
    options_by: dict[Author, int]


QuestionSet = Result[SetSettings, SetRow, SetItem]


class Built(NamedTuple):
    origin: Labelled
    question: Phrasing
    options: list[str]
    options_by: str


def set_item(number: int, built: Built, folder: Path) -> SetItem:
    origin = built.origin
    row: SetItem = {}
    if origin.clip:
        clip = origin.clip.parent.resolve() / origin.clip.name
        row["path"] = Path(os.path.relpath(clip, folder.resolve())).as_posix()
    if origin.context:
        row["context"] = origin.context
    return row | {
        "question": built.question.text,
        **{f"choice_{k.lower()}": text for k, text in zip(LETTERS, built.options, strict=False)},
        "answer_gt": origin.label,
        "task_name": origin.task,
        "dataset_name": "own",
        "uniq_id": origin.identifier or number,
        "question_by": built.question.author,
        "options_by": built.options_by,
    }


def set_summary(built: Sequence[Built]) -> list[SetRow]:
    return [
        {
            "task": task,
            "n": len(questions),
            "labels": len({each.origin.label for each in questions}),
            "question_by": dict(Counter(each.question.author for each in questions)),
            "options_by": dict(Counter(each.options_by for each in questions)),
        }
        for task, questions in grouped(built, lambda each: each.origin.task).items()
    ]


def conclusions(result: QuestionSet) -> list[str]:
    written = counted(sum(row["n"] for row in result.summary), "question")
    phrasings = result.settings.questions
    sentences = [f"Wrote {written} to {result.settings.output or 'a file'}."]
    if not result.summary:
        sentences = ["No set was written."]
    if phrasings:
        sentences.append(f"The phrasings are in {phrasings}. Read and mend them, then run again.")
    return sentences


METHOD = Method(SetSettings, (SetRow, SetItem), conclusions)
