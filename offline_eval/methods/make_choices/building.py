"""Give each labelled row a question and wrong options."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from offline_eval.errors import InputError
from offline_eval.methods.make_choices.result import Built, SetSettings
from offline_eval.methods.make_choices.writing import write_wrong_options, written_by
from offline_eval.results.notice import Notice, caveat, warning
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import counted
from offline_eval.values.questions import Labelled, Phrasing
from offline_eval.values.request import Model, stable_seed

Item = TypeVar("Item")
# By task and topic. The topic "" has all labels of its task.
LabelSets = dict[tuple[str, str], list[str]]


@dataclass(frozen=True)
class SetBuilder:
    settings: SetSettings

    def check(self, rows: Sequence[Labelled]) -> None:
        if self.settings.wrong == "model":
            return
        labels = label_sets(rows)
        for row in rows:
            if not self._pool(row, labels)[0]:
                raise InputError(
                    f'There is no wrong option for the label "{row.label}" of {row.task}. Add '
                    "other labels or columns of options, or pass `wrong='model'`."
                )

    def build(
        self,
        rows: Sequence[Labelled],
        labels: LabelSets,
        phrasings: Sequence[Phrasing],
        model: Model | None,
    ) -> tuple[list[Built], list[Notice]]:
        """`labels` is of all rows, which balancing may have thinned."""
        chance = random.Random(stable_seed(self.settings.seed, "make-choices"))
        dealt = {
            task: _deal([each for each in phrasings if each.task in (None, task)], chance)
            for task in dict.fromkeys(task for task, _ in labels)
        }
        questions = [_question(row, dealt[row.task]) for row in rows]
        if self.settings.wrong == "model" and model:
            pairs = [(asked.text, row.label) for asked, row in zip(questions, rows, strict=True)]
            written = write_wrong_options(
                model, pairs, self.settings.choices - 1, self.settings.seed
            )
            pools = [(each, written_by(model)) for each in written]
        else:
            pools = [self._pool(row, labels) for row in rows]
        # Dealt like cards, so that the right answer stands equally often in each place.
        places = {size: _deal(range(size), chance) for size in range(2, self.settings.choices + 1)}
        built = []
        for row, question, (pool, author) in zip(rows, questions, pools, strict=True):
            if options := chance.sample(pool, min(len(pool), self.settings.choices - 1)):
                options.insert(next(places[len(options) + 1]), row.label)
                built.append(Built(row, question, options, author))
        return built, self._notices(built, len(rows))

    def _pool(self, row: Labelled, labels: LabelSets) -> tuple[list[str], str]:
        if self.settings.wrong == "data" or (self.settings.wrong is None and row.wrong):
            return _wrong_among(row.wrong, row), "data"
        # An option from another topic gives itself away. It is the last resort.
        of_topic = _wrong_among(labels[row.task, row.topic], row)
        return of_topic or _wrong_among(labels[row.task, ""], row), "labels"

    def _notices(self, built: Sequence[Built], wanted: int) -> list[Notice]:
        notices = []
        size = self.settings.choices
        if short := sum(len(each.options) < size for each in built):
            notices.append(warning(f"{counted(short, 'question')} got fewer than {size} options."))
        if len(built) < wanted:
            lost = counted(wanted - len(built), "row")
            notices.append(warning(f"Left out {lost} with no usable wrong option from the model."))
        if self.settings.wrong == "model":
            notices.append(caveat("A model wrote the wrong options: some may be right too."))
        return notices


def _wrong_among(texts: Sequence[str], row: Labelled) -> list[str]:
    distinct = {text.casefold(): text for text in texts}
    for right in (row.label, *row.also_right):
        distinct.pop(right.casefold(), None)
    return list(distinct.values())


def label_sets(rows: Sequence[Labelled]) -> LabelSets:
    labels: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in rows:
        labels[row.task, ""].add(row.label)
        labels[row.task, row.topic].add(row.label)
    return {key: sorted(names) for key, names in labels.items()}


def balanced(
    rows: Sequence[Labelled], most: int | None, seed: int, notices: list[Notice]
) -> list[Labelled]:
    """`most` rows of each task, or as many as the smallest has, spread evenly over its labels."""
    most = most or min(Counter(row.task for row in rows).values())
    order = list(range(len(rows)))
    random.Random(stable_seed(seed, "balance")).shuffle(order)
    # The labels take turns: first one row of each, then a second of each, and so on.
    by_label = grouped(order, lambda index: (rows[index].task, rows[index].label))
    turn = {index: place for each in by_label.values() for place, index in enumerate(each)}
    by_task = grouped(sorted(order, key=turn.__getitem__), lambda index: rows[index].task)
    kept = [index for of_task in by_task.values() for index in of_task[:most]]
    if len(kept) < len(rows):
        left = counted(len(rows) - len(kept), "row")
        text = f"Balancing the tasks left out {left}."
        notices.append(warning(text, "`per_task` sets their size.", len(rows) - len(kept)))
    return [rows[index] for index in sorted(kept)]


def _question(row: Labelled, phrasings: Iterator[Phrasing]) -> Phrasing:
    asked = Phrasing(row.question, "data") if row.question else next(phrasings)
    return asked._replace(text=f"{row.text}\n\n{asked.text}".strip())


def _deal(cards: Iterable[Item], chance: random.Random) -> Iterator[Item]:
    deck = list(cards)
    while deck:
        yield from chance.sample(deck, len(deck))
