"""A workbook in which a person checks grades, the most doubtful first. `grade` reads it back."""

import json
from pathlib import Path

from offline_eval.methods.qa.result import BY_PEOPLE, Qa, QaItem, is_ungraded
from offline_eval.methods.qa.verdict import reasons
from offline_eval.render.formats.review import Asked, write_for_rating
from offline_eval.results.notice import Notice
from offline_eval.values.questions import GRADES, Checks

_HUMAN = Asked("Human", "Give your own grade. Leave the cell empty to keep the judge's.", GRADES)
_BEYOND_DOUBT = ("empty", "exact match", BY_PEOPLE)
_CHECKS = {name: name.replace("_", " ").capitalize() for name in Checks._fields}


def write_grade_review(result: Qa, path: Path) -> list[Notice]:
    rows = list(map(_row, sorted(result.items, key=_sureness)))
    optional = {"ID", "Topic", "Why", "Context", "Language", *_CHECKS.values()}
    headings = [name for name in rows[0] if name not in optional or any(row[name] for row in rows)]
    cells = [[row[name] for name in headings] for row in rows]
    return write_for_rating(path, [headings, *cells], {}, _HUMAN)


def _sureness(item: QaItem) -> tuple[bool, bool, bool, float]:
    certainty = item.get("certainty")
    return (
        not is_ungraded(item),
        item["decided_by"] in _BEYOND_DOUBT,
        certainty is None,
        certainty or 0,
    )


def _row(item: QaItem) -> dict[str, object]:
    first, *others = item["answer"] or [None]
    is_listed = others or (str(first).startswith(("[", "{")) and not item["fields"])
    checks: dict[str, object] = {
        _CHECKS[name]: json.dumps(value, ensure_ascii=False)
        for name, value in item.get("checks", {}).items()
        if value
    }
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
        "Why": "; ".join(reasons(item))
        if item["unsupported_spans"] or item["fields"] or item["failed_checks"]
        else None,
        "Context": item.get("context"),
        "Language": item.get("language"),
        **{heading: checks.get(heading) for heading in _CHECKS.values()},
    }
