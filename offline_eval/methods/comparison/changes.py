"""The items that changed most between two results on the same data."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from offline_eval.dataset import CORRECT, LETTERS
from offline_eval.result import Result, Row


class _Outcome(NamedTuple):
    score: float | None
    # Orders changes of the same size.
    sureness: float
    question: str | None
    reply: str | None


def _translation(item: Row) -> _Outcome:
    return _Outcome(item["score"], 0.0, item["source"], item["translation"])


def _damage(item: Row) -> _Outcome:
    return _Outcome(float(item["detected"]), 0.0, item["reference"], item["damaged"])


def _grade(item: Row) -> _Outcome:
    sureness = (item["judge_probabilities"] or {}).get(CORRECT, float(item["grade"] == CORRECT))
    return _Outcome(float(item["grade"] == CORRECT), sureness, item["question"], item["prediction"])


def _pick(item: Row) -> _Outcome:
    weights = item.get("probabilities") or []
    sureness = weights[LETTERS.index(item["answer_letter"])] / sum(weights) if any(weights) else 0
    return _Outcome(float(item["correct"]), sureness, item["question"], item["picked"])


# For each method: the field of an item's subject, those that place it, and its outcome.
_LAYOUTS: dict[str, tuple[str | None, tuple[str, ...], Callable[[Row], _Outcome]]] = {
    "gemba": ("system", ("segment",), _translation),
    "check-judge": (None, ("segment", "damage"), _damage),
    "qa": ("model", ("row",), _grade),
    "grade": ("model", ("row",), _grade),
    "choice": ("model", ("question_number",), _pick),
}


def changed_items(results: Mapping[str, Result]) -> tuple[list[Row], Row | None]:
    """The changed items, largest change first, and what was held against what."""
    if len(results) != 2:
        return [], None
    first, second = results.values()
    same_data = first.settings.get("data_hash") == second.settings.get("data_hash")
    same_scale = first.settings.get("scale") == second.settings.get("scale")
    if first.method != second.method or first.method not in _LAYOUTS:
        return [], None
    if not (same_data and same_scale):
        return [], None
    before, after = _outcomes(first), _outcomes(second)
    pairs = [(name, name) for name in before if name in after]
    if len(before) == len(after) == 1:
        pairs = [(*before, *after)]  # type: ignore[list-item]
    rows, compared = [], 0
    for old_name, new_name in pairs:
        for place, old in before[old_name].items():
            new = after[new_name].get(place)
            if new is None or old.score is None or new.score is None:
                continue
            compared += 1
            if new.score != old.score:
                row = {
                    "model": old_name if len(pairs) > 1 else None,
                    "number": place[0],
                    "change": new.score - old.score,
                    "before": old.score,
                    "after": new.score,
                    "question": old.question,
                    "before_text": old.reply,
                    "after_text": new.reply,
                }
                rows.append((abs(new.score - old.score), abs(new.sureness - old.sureness), row))
    rows.sort(key=lambda entry: entry[:2], reverse=True)
    sides = {"method": first.method, "compared": compared} if compared else None
    return [row for *_, row in rows], sides


def _outcomes(result: Result) -> dict[str, dict[tuple[object, ...], _Outcome]]:
    subject, place, outcome = _LAYOUTS[result.method]
    found: dict[str, dict[tuple[object, ...], _Outcome]] = {}
    for item in result.items:
        own = found.setdefault(item[subject] if subject else "", {})
        own.setdefault(tuple(item[name] for name in place), outcome(item))
    return found
