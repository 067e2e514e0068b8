"""What a method does with its rows: it decides once, and can then put that into words."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from offline_eval.results.figures import Figure, Outcome
from offline_eval.results.notice import Notice, is_gap, sentences
from offline_eval.results.privacy import ModelName
from offline_eval.results.result import AnyResult, Gate
from offline_eval.results.settings import Settings


class Grounds(NamedTuple):
    against: list[Notice]
    # What to say where nothing stands against it.
    in_favour: Notice


class Method(NamedTuple):
    settings: type[Settings]
    # The types of a row of the summary, and of an item.
    rows: tuple[Any, Any]
    # It is given no items, so that it can only say what was decided.
    conclusions: Callable[[Any], list[str]]
    # Sets a result's rankings, caveats and decision.
    decide: Callable[[Any], None] | None = None
    gate: Callable[[Any], Grounds] | None = None
    # The type of the names that it ranks.
    subject: Any = ModelName
    # What `compare` takes from a result.
    figures: Callable[[Any], Iterable[Figure]] | None = None
    outcomes: Callable[[Any], Iterable[Outcome]] | None = None
    # The summary that the items give, where a result states another.
    recount: Callable[[Any], list[Any] | None] | None = None

    def conclude(self, result: AnyResult, gated: bool = False) -> None:
        if self.decide:
            self.decide(result)
        result.gate = None
        result.grounds = []
        if gated:
            assert self.gate
            grounds = self.gate(result)
            against = [*grounds.against, *filter(is_gap, result.notices)]
            result.grounds = against or [grounds.in_favour]
            result.gate = Gate(passes=not against, reasons=[])
        self.word(result)

    def word(self, result: AnyResult) -> None:
        conclusions = self.conclusions(dataclasses.replace(result, items=[]))
        result.verdict = conclusions + sentences(result.reservations)
        if result.gate and not result.gate["passes"]:
            result.gate = Gate(passes=False, reasons=sentences(result.grounds))


def gate_sentences(result: AnyResult) -> list[str]:
    if result.gate is None:
        return []
    outcome = "The gate passes." if result.gate["passes"] else "The gate fails."
    return [" ".join([outcome, *sentences(result.grounds)])]
