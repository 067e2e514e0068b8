"""What changed between two results on the same data, item by item."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from offline_eval.methods.table import EVALUATIONS
from offline_eval.results.privacy import ModelName, Text
from offline_eval.results.result import AnyResult
from offline_eval.results.table import Changes, Rerun
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import counted


class ChangedItem(TypedDict):
    model: ModelName | None
    number: int
    id: NotRequired[Text]
    change: float
    before: float
    after: float
    question: Text
    before_text: Text
    after_text: Text


def changed_items(results: Sequence[AnyResult]) -> tuple[list[ChangedItem], Changes | None]:
    """The changed items, largest change first, and what was held against what."""
    outcomes = EVALUATIONS[results[0].method].outcomes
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


def _subject(result: AnyResult) -> tuple[object, ...]:
    settings = result.settings
    return result.method, getattr(settings, "data_hash", None), getattr(settings, "scale", None)


def as_rerun(results: Sequence[AnyResult]) -> Rerun | None:
    """None unless these are two runs with the same models, settings and input."""
    if len(results) != 2 or len({_recipe(each) for each in results}) > 1:
        return None
    first, second = results
    pairs = list(itertools.zip_longest(first.items, second.items))
    unequal = sum(not (old and new and _agree(old, new)) for old, new in pairs)
    inputs = [sorted(file["sha256"] for file in each.run.get("inputs", [])) for each in results]
    # A signature covers the questions that models answer, and not texts that were brought along.
    same_inputs = bool(inputs[0]) and inputs[0] == inputs[1]
    if unequal and not same_inputs and not getattr(first.settings, "models", None):
        return None
    changed = unequal
    if outcomes := EVALUATIONS[first.method].outcomes:
        sides = itertools.zip_longest(outcomes(first), outcomes(second))
        changed = sum(not (a and b and (a.score, a.reply) == (b.score, b.reply)) for a, b in sides)
    return Rerun(items=len(pairs), changed=changed, unequal=unequal) if pairs else None


def rerun_sentence(rerun: Rerun) -> str:
    items = counted(rerun["items"], "item")
    if rerun["changed"]:
        return f"The run and its rerun are not the same: {rerun['changed']:,} of {items} differ."
    if rerun["unequal"]:
        return (
            f"The run and its rerun have the same replies and scores on all {items}, "
            f"though details such as probabilities differ in {rerun['unequal']:,}."
        )
    return f"The run and its rerun are the same, item by item, on all {items}."


def _recipe(result: AnyResult) -> str:
    return str(dataclasses.replace(result.settings, engine=None, version="").signature())


def _agree(old: dict[str, object], new: dict[str, object]) -> bool:
    """A later release may keep more of an item."""
    return all(old[name] == new[name] for name in old.keys() & new.keys())
