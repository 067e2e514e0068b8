"""A workbook in which a person checks grades, the most doubtful first. `grade` reads it back."""

import json
from pathlib import Path

from offline_eval.methods.qa.result import BY_PEOPLE, Qa, QaItem
from offline_eval.render.formats.review import Asked, write_for_rating
from offline_eval.results.notice import Notice
from offline_eval.values.dataset import GRADES

_HUMAN = Asked("Human", "Give your own grade. Leave the cell empty to keep the judge's.", GRADES)
_BEYOND_DOUBT = ("empty", "exact match", BY_PEOPLE)


def write_grade_review(result: Qa, path: Path) -> list[Notice]:
    rows = list(map(_row, sorted(result.items, key=_sureness)))
    optional = {"ID", "Topic", "Context"}
    headings = [name for name in rows[0] if name not in optional or any(row[name] for row in rows)]
    cells = [[row[name] for name in headings] for row in rows]
    return write_for_rating(path, [headings, *cells], {}, _HUMAN)


def _sureness(item: QaItem) -> tuple[bool, bool, float]:
    certainty = item.get("certainty")
    return item["decided_by"] in _BEYOND_DOUBT, certainty is None, certainty or 0


def _row(item: QaItem) -> dict[str, object]:
    first, *others = item["answer"]
    is_listed = others or str(first).startswith(("[", "{"))
    human = item.get("human")
    return {
        "ID": item.get("id"),
        "Model": item["model"],
        "Topic": item["topic"],
        "Question": item["question"],
        "Answer": json.dumps(item["answer"], ensure_ascii=False) if is_listed else first,
        "Prediction": item["prediction"],
        "Grade": item["grade"],
        "Human": "false" if human is False else human,
        "Comment": None,
        "Decided by": item["decided_by"],
        "Context": item.get("context"),
    }
