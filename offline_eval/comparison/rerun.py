"""Whether a run and its rerun are the same, item by item."""

import dataclasses
import itertools
from collections.abc import Sequence

from offline_eval.comparison.schema import Rerun
from offline_eval.methods.table import METHODS
from offline_eval.results.result import AnyEvaluation
from offline_eval.text.words import counted


def as_rerun(results: Sequence[AnyEvaluation]) -> Rerun | None:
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
    if outcomes := METHODS[first.method].outcomes:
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


def _recipe(result: AnyEvaluation) -> str:
    return str(dataclasses.replace(result.settings, engine=None, version="").signature())


def _agree(old: dict[str, object], new: dict[str, object]) -> bool:
    """A later release may keep more of an item."""
    return all(old[name] == new[name] for name in old.keys() & new.keys())
