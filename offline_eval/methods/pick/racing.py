"""Ask the general test round by round, and drop each model that is shown to be worse."""

import functools
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.errors import InputError
from offline_eval.methods.pick.general_test import GUESSING, LONG, SKILLS, SUMS, Task, rounds
from offline_eval.methods.pick.scoring import scored
from offline_eval.methods.qa.result import QaItem
from offline_eval.results.figures import Cell
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.stats.grouping import grouped
from offline_eval.stats.intervals import ALPHA, share_interval
from offline_eval.stats.margins import MARGIN
from offline_eval.stats.race import Race
from offline_eval.values.deadline import Deadline
from offline_eval.values.questions import Question
from offline_eval.values.request import Generate, Generation, Model, ask

# With fewer, the leader's share in each skill would say next to nothing.
FEWEST_ROUNDS = 2
# The most tokens in a reply, and about how many it usually has. Sums need room for their working.
_TOKENS = 160, 35
_TOKENS_FOR_SUMS = 400, 170
# A claim is about all such tasks, and not only about those that were drawn.
_ENDLESS = 20_000
# A gap in passes is often the whole scale, which would ruin a bolder bet.
_BOLDEST = 0.6


class Outcome(NamedTuple):
    cells: dict[str, Cell]
    skills: dict[str, dict[str, float]]
    items: list[QaItem]
    notices: list[Notice]


def race(models: Sequence[Model], seed: int, deadline: Deadline) -> Outcome:
    field = _Field(models)
    notices = []
    for number, tasks in enumerate(rounds(seed), 1):
        replies = deadline.within(functools.partial(_round, field.standing(), tasks, number))
        if replies is None:
            text = f"Time ran out after {field.asked} tasks of the general test."
            notices.append(caveat(text, "With a higher `max_time`, it goes on from there."))
            break
        field.record(tasks, replies)
        if number >= FEWEST_ROUNDS and field.is_settled():
            break
    if short := [each.info.name for each in models if each.info.name in field.too_short]:
        notices.append(warning("A long passage did not fit $models, and is failed.", models=short))
    return Outcome(field.cells(), field.skills(), field.items, notices)


def rehearse(models: Sequence[Model], seed: int) -> None:
    """Make the requests of the shortest race, for a dry run to count."""
    for number, tasks in enumerate(rounds(seed)[:FEWEST_ROUNDS], 1):
        _round(models, tasks, number)


def replies_to(model: Model, cases: Sequence[Question], step: str) -> list[Generation | None]:
    """None where the case does not fit the model's context."""
    replies: dict[Question, Generation] = {}
    # The long passage alone may fail to fit, and the long replies to sums would hold up the rest.
    for group in grouped(cases, lambda case: (case.topic == LONG, case.topic == SUMS)).values():
        requests = list(map(_request, group))
        try:
            model.check(requests)
        except InputError:
            if group[0].topic != LONG:
                raise
            continue
        replies.update(zip(group, model.generate(requests, step), strict=True))
    return [replies.get(case) for case in cases]


def _round(
    models: Sequence[Model], tasks: Sequence[Task], number: int
) -> dict[str, list[Generation | None]]:
    cases = [case for task in tasks for case in task]
    replies = {}
    for model in models:
        try:
            replies[model.info.name] = replies_to(model, cases, f"general test, round {number}")
        finally:
            model.close()
    return replies


def _request(case: Question) -> Generate:
    most, usual = _TOKENS_FOR_SUMS if case.topic == SUMS else _TOKENS
    messages = ask(f"{case.context}\n\n{case.text}".strip())
    return Generate(messages, most, name="the general test", cut_loops=True, usual_tokens=usual)


class _Field:
    """The models, their passes so far, and what these show."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._models = models
        self._left = list(range(len(models)))
        self._passes: list[list[tuple[str, bool]]] = [[] for _ in models]
        all_differ = np.arange(len(models))[:, None].repeat(_ENDLESS, axis=1)
        # Of two equal models, either could be found to lead.
        self._leads = Race(all_differ, 1, 0, "best", boldest=_BOLDEST, alpha=ALPHA / 2)
        self._keeps_up = Race(all_differ, 1, MARGIN, "best", boldest=_BOLDEST)
        self.asked = 0
        self.items: list[QaItem] = []
        self.too_short: set[str] = set()

    def standing(self) -> list[Model]:
        return [self._models[index] for index in self._left]

    def record(self, tasks: Sequence[Task], replies: dict[str, list[Generation | None]]) -> None:
        cases = [case for task in tasks for case in task]
        for index in self._left:
            name = self._models[index].info.name
            if None in replies[name]:
                self.too_short.add(name)
            items = scored(name, cases, replies[name])
            passed = {item["row"]: item["passed"] for item in items}
            for task in tasks:
                is_passed = all(passed[case.number] for case in task)
                self._passes[index].append((str(task[0].topic), is_passed))
            self.items += items
        cells = np.zeros_like(self._leads.judged)
        cells[self._left, self.asked : self.asked + len(tasks)] = True
        scores = [passed for index in self._left for _, passed in self._passes[index][self.asked :]]
        for each in (self._leads, self._keeps_up):
            each.record(cells, np.array(scores, float))
        self.asked += len(tasks)
        leader = max(self._left, key=self._share)
        self._left = [i for i in self._left if i == leader or not self._leads.shows(leader, i)]

    def is_settled(self) -> bool:
        smallest = min(self._left, key=lambda index: self._models[index].info.size or np.inf)
        if self._clears(smallest) and self._interval(smallest)[0] > GUESSING:
            return True
        return all(self._interval(index)[1] < 2 * GUESSING for index in self._left)

    def cells(self) -> dict[str, Cell]:
        cells = {}
        for index, model in enumerate(self._models):
            is_left = index in self._left
            cells[model.info.name] = Cell(
                value=self._share(index),
                ci=self._interval(index),
                flag=None,
                mark="worse" if not is_left else "tied" if len(self._left) > 1 else "best",
                p=None,
                n=len(self._passes[index]),
                beats_chance=self._interval(index)[0] > GUESSING,
                most_behind=MARGIN if is_left and self._clears(index) else 1.0,
            )
        return cells

    def skills(self) -> dict[str, dict[str, float]]:
        return {
            model.info.name: {
                skill: statistics.fmean(passed for name, passed in passes if name == skill)
                for skill in SKILLS
            }
            for model, passes in zip(self._models, self._passes, strict=True)
        }

    def _share(self, index: int) -> float:
        return statistics.fmean(passed for _, passed in self._passes[index])

    def _interval(self, index: int) -> list[float]:
        passes = self._passes[index]
        return share_interval(sum(passed for _, passed in passes), len(passes)) or [0, 1]

    def _clears(self, index: int) -> bool:
        return all(self._keeps_up.shows(index, other) for other in self._left if other != index)
