"""Accuracy from picks. An unreadable reply is wrong, and stays in the denominator."""

import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from offline_eval.dataset import LETTERS, TOTAL
from offline_eval.result import Row
from offline_eval.stats.intervals import ALPHA, mean_interval, share_interval
from offline_eval.stats.paired import holm, p_values

# Picks pile up where a letter's share of them is surely this far above its share of the answers.
_PILE = 0.1


def summarize(items: Sequence[Row], rotated: bool, seed: int) -> list[Row]:
    """Every model's total first, then AIR-Bench's categories, then the tasks."""
    rows = []
    for level in ("total", "category", "task"):
        groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for item in items:
            if name := TOTAL if level == "total" else item[level]:
                groups[item["model"], name].append(item)
        rows += [
            {"model": model, "task": name, "level": level, **_figures(own, rotated)}
            for (model, name), own in groups.items()
        ]
    _compare([row for row in rows if row["level"] == "total"], items, seed)
    return rows


def piled_letter(items: Sequence[Row]) -> tuple[str, float] | None:
    """The letter that one model's picks pile up on, with its share of them."""
    picks = Counter(filter(None, (item["picked_letter"] for item in items)))
    for letter, count in picks.most_common(1):
        deserved = statistics.fmean(item["answer_letter"] == letter for item in items)
        if (share_interval(count, len(items)) or [0])[0] > deserved + _PILE:
            return letter, count / len(items)
    return None


def _by_question(items: Sequence[Row]) -> dict[int, list[Row]]:
    questions = defaultdict(list)
    for item in items:
        questions[item["question_number"]].append(item)
    return questions


def _share_right(items: Sequence[Row]) -> float:
    return sum(item["correct"] for item in items) / len(items)


def _figures(items: Sequence[Row], rotated: bool) -> Row:
    # A question counts once, however often it was asked.
    questions = _by_question(items).values()
    right = sum(map(_share_right, questions))
    row: Row = {
        "accuracy": right / len(questions),
        "ci": share_interval(right, len(questions)),
        "chance": statistics.fmean(1 / len(own[0]["options"]) for own in questions),
        "n": len(questions),
        "unreadable": sum(item["picked"] is None for item in items),
    }
    if rotated:
        picks = [{item["picked"] for item in own} for own in questions]
        steady = sum(len(each) == 1 and None not in each for each in picks)
        row["consistency"] = steady / len(questions)
        row["consistency_ci"] = share_interval(steady, len(questions))
        row["by_position"] = {
            letter: {"accuracy": _share_right(there), "n": len(there)}
            for letter in LETTERS
            if (there := [item for item in items if item["answer_letter"] == letter])
        }
    return row


def _compare(totals: list[Row], items: Sequence[Row], seed: int) -> None:
    """Test each pair of models on the questions that both answered."""
    scores = {
        row["model"]: _by_question([item for item in items if item["model"] == row["model"]])
        for row in totals
    }
    tests = []
    for pair in itertools.combinations(totals, 2):
        sides = [scores[row["model"]] for row in pair]
        if common := sorted(sides[0].keys() & sides[1].keys()):
            matrix = np.array([[_share_right(side[key]) for key in common] for side in sides])
            tests.append((pair, matrix[0] - matrix[1], p_values(matrix, seed)[0, 1]))
    for ((first, second), gaps, _), p in zip(tests, holm([t[2] for t in tests]), strict=True):
        first.setdefault("against", {})[second["model"]] = {
            "difference": float(gaps.mean()),
            "ci": mean_interval(gaps, (-1, 1), ALPHA / len(tests)),
            "p": p,
            "n": len(gaps),
        }
