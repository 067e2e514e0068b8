"""The items that changed most between two results on the same data."""

from collections.abc import Sequence

from offline_eval.comparison.schema import ChangedItem, Changes
from offline_eval.methods.table import METHODS
from offline_eval.methods.verdict import grouped
from offline_eval.results.result import AnyEvaluation


def changed_items(results: Sequence[AnyEvaluation]) -> tuple[list[ChangedItem], Changes | None]:
    """The changed items, largest change first, and what was held against what."""
    outcomes = METHODS[results[0].method].outcomes
    if len(results) != 2 or outcomes is None:
        return [], None
    if _subject(results[0]) != _subject(results[1]):
        return [], None
    before, after = (grouped(outcomes(each), lambda one: one.subject) for each in results)
    pairs = [(name, name) for name in before if name in after]
    if len(before) == len(after) == 1:
        pairs = [(min(before), min(after))]
    rows = []
    compared = 0
    for old_name, new_name in pairs:
        later = grouped(after[new_name], lambda one: one.place)
        for place, (old, *_) in grouped(before[old_name], lambda one: one.place).items():
            new = later[place][0] if place in later else None
            if new is None or old.score is None or new.score is None:
                continue
            compared += 1
            if new.score != old.score:
                row: ChangedItem = {
                    "model": old_name if len(pairs) > 1 else None,
                    "number": place[0],
                    "id": old.identifier,
                    "change": new.score - old.score,
                    "before": old.score,
                    "after": new.score,
                    "question": old.question,
                    "before_text": old.reply,
                    "after_text": new.reply,
                }
                rows.append((abs(new.score - old.score), abs(new.sureness - old.sureness), row))
    rows.sort(key=lambda entry: entry[:2], reverse=True)
    sides = Changes(method=results[0].method, compared=compared) if compared else None
    return [row for *_, row in rows], sides


def _subject(result: AnyEvaluation) -> tuple[object, ...]:
    settings = result.settings
    return result.method, getattr(settings, "data_hash", None), getattr(settings, "scale", None)
