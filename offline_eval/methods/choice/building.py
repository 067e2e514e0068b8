"""Build a single-choice set from labelled data, as AIR-Bench's section 3.2 does."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from offline_eval.dataset import LETTERS, Labelled, Phrasing
from offline_eval.errors import InputError
from offline_eval.methods.choice.writing import write_wrong_options
from offline_eval.request import Model, stable_seed
from offline_eval.result import counted

WRONG_OPTIONS = ("data", "labels", "model")

Item = TypeVar("Item")


class Built(NamedTuple):
    origin: Labelled
    question: Phrasing
    options: list[str]
    options_by: str


@dataclass(frozen=True)
class Recipe:
    options: int
    # None takes a row's own options where it has some, and the task's other labels elsewhere.
    wrong: str | None
    seed: int

    def __post_init__(self) -> None:
        if self.wrong not in (None, *WRONG_OPTIONS):
            raise InputError(f"Unknown --wrong {self.wrong}. Use {', '.join(WRONG_OPTIONS)}.")
        if not 2 <= self.options <= len(LETTERS):
            raise InputError(f"--options must be from 2 to {len(LETTERS)}, not {self.options}.")

    def check(self, rows: Sequence[Labelled]) -> None:
        labels = labels_by_task(rows)
        for row in rows if self.wrong != "model" else []:
            if not self._pool(row, labels)[0]:
                raise InputError(
                    f'There is no wrong option for the label "{row.label}" of {row.task}. Add '
                    "other labels or columns of options, or pass --wrong model."
                )

    def build(
        self,
        rows: Sequence[Labelled],
        labels: dict[str, list[str]],
        phrasings: Sequence[Phrasing],
        model: Model | None,
    ) -> tuple[list[Built], list[str]]:
        """`labels` holds each task's whole label set, which balancing may have thinned."""
        chance = random.Random(stable_seed(self.seed, "make-choices"))
        dealt = {
            task: _deal([each for each in phrasings if each.task in (None, task)], chance)
            for task in labels
        }
        questions = [_question(row, dealt[row.task]) for row in rows]
        if self.wrong == "model" and model:
            pairs = [(asked.text, row.label) for asked, row in zip(questions, rows, strict=True)]
            written = write_wrong_options(model, pairs, self.options - 1, self.seed)
            pools = [(each, written_by(model)) for each in written]
        else:
            pools = [self._pool(row, labels) for row in rows]
        # Dealt like cards, so that the right answer stands equally often in each place.
        places = {size: _deal(range(size), chance) for size in range(2, self.options + 1)}
        built = []
        for row, question, (pool, author) in zip(rows, questions, pools, strict=True):
            if options := chance.sample(pool, min(len(pool), self.options - 1)):
                options.insert(next(places[len(options) + 1]), row.label)
                built.append(Built(row, question, options, author))
        return built, self._warnings(built, len(rows))

    def _pool(self, row: Labelled, labels: dict[str, list[str]]) -> tuple[list[str], str]:
        own = self.wrong == "data" or (self.wrong is None and bool(row.wrong))
        distinct = {text.casefold(): text for text in (row.wrong if own else labels[row.task])}
        distinct.pop(row.label.casefold(), None)
        return list(distinct.values()), "data" if own else "labels"

    def _warnings(self, built: Sequence[Built], wanted: int) -> list[str]:
        warnings = []
        if short := sum(len(each.options) < self.options for each in built):
            warnings.append(f"{counted(short, 'question')} got fewer than {self.options} options.")
        if len(built) < wanted:
            lost = counted(wanted - len(built), "row")
            warnings.append(f"Left out {lost} for which the model wrote no usable wrong option.")
        if self.wrong == "model":
            warnings.append("A model wrote the wrong options. Read them: some may be right too.")
        return warnings


def written_by(model: Model) -> str:
    return f"model {model.info.name}"


def labels_by_task(rows: Sequence[Labelled]) -> dict[str, list[str]]:
    labels: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        labels[row.task].add(row.label)
    return {task: sorted(own) for task, own in labels.items()}


def balanced(rows: Sequence[Labelled], most: int | None, seed: int) -> list[Labelled]:
    """`most` rows of each task, or as many as the smallest has, spread evenly over its labels."""
    most = most or min(Counter(row.task for row in rows).values())
    order = list(range(len(rows)))
    random.Random(stable_seed(seed, "balance")).shuffle(order)
    turns: dict[object, Iterator[int]] = defaultdict(itertools.count)
    turn = {index: next(turns[rows[index].task, rows[index].label]) for index in order}
    kept = [i for i in sorted(order, key=turn.__getitem__) if next(turns[rows[i].task]) < most]
    return [rows[index] for index in sorted(kept)]


def _question(row: Labelled, phrasings: Iterator[Phrasing]) -> Phrasing:
    asked = Phrasing(row.question, "data") if row.question else next(phrasings)
    return asked._replace(text=f"{row.text}\n\n{asked.text}".strip())


def _deal(cards: Iterable[Item], chance: random.Random) -> Iterator[Item]:
    deck = list(cards)
    while deck:
        yield from chance.sample(deck, len(deck))
