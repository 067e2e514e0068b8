"""A built set as the rows of its file, in AIR-Bench's layout, and their summary."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from offline_eval.methods.choice.building import Built
from offline_eval.methods.choice.schema import SetItem, SetRow
from offline_eval.methods.verdict import grouped
from offline_eval.values.dataset import LETTERS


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
