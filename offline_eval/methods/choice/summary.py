"""Accuracy from picks. An unreadable reply is wrong, and stays in the denominator."""

import itertools
import statistics
from collections import Counter
from collections.abc import Hashable, Sequence

from offline_eval.methods.choice.schema import AccuracyRow, ChoiceItem, Level
from offline_eval.methods.choice.settings import ChoiceSettings
from offline_eval.methods.verdict import grouped, means, same_figures
from offline_eval.results.result import Evaluation
from offline_eval.stats.intervals import ALPHA, mean_interval, share_interval
from offline_eval.stats.paired import Sample, difference_test, holm
from offline_eval.values.dataset import LETTERS, TOTAL

# Picks pile up where a letter's share of them is surely this far above its share of the answers.
_PILE = 0.1


def summarize(items: Sequence[ChoiceItem], rotated: bool) -> list[AccuracyRow]:
    """Every model's total first, then AIR-Bench's categories, then the tasks."""
    levels: dict[Level, dict[tuple[str, str | None], list[ChoiceItem]]] = {
        "total": grouped(items, lambda item: (item["model"], TOTAL)),
        "category": grouped(items, lambda item: (item["model"], item["category"])),
        "task": grouped(items, lambda item: (item["model"], item["task"])),
    }
    rows = [
        _row(name, level, members, rotated)
        for level, groups in levels.items()
        for (_, name), members in groups.items()
        if name
    ]
    _test_pairs([row for row in rows if row["level"] == "total"], items)
    return rows


def recount(
    result: Evaluation[ChoiceSettings, AccuracyRow, ChoiceItem],
) -> list[AccuracyRow] | None:
    summary = summarize(result.items, result.settings.rotate)
    stated, counted = (
        {(row["model"], row["level"], row["task"]): (row["accuracy"], row["n"]) for row in rows}
        for rows in (result.summary, summary)
    )
    return None if same_figures(stated, counted) else summary


def question_scores(items: Sequence[ChoiceItem]) -> dict[str, dict[Hashable, float]]:
    """By model. A question counts once, however often it was asked."""
    return {
        model: means((item["question_number"], item["correct"]) for item in answered)
        for model, answered in grouped(items, lambda item: item["model"]).items()
    }


def piled_letter(items: Sequence[ChoiceItem]) -> tuple[str, float] | None:
    """The letter that one model's picks pile up on, with its share of them."""
    picks = Counter(filter(None, (item["picked_letter"] for item in items)))
    for letter, count in picks.most_common(1):
        deserved = statistics.fmean(item["answer_letter"] == letter for item in items)
        if (share_interval(count, len(items)) or [0])[0] > deserved + _PILE:
            return letter, count / len(items)
    return None


def _share_right(items: Sequence[ChoiceItem]) -> float:
    return sum(item["correct"] for item in items) / len(items)


def _guesses(trials: Sequence[ChoiceItem]) -> bool:
    return any(item["picked_letter"] and not item["correct"] for item in trials)


def _row(task: str, level: Level, items: Sequence[ChoiceItem], rotated: bool) -> AccuracyRow:
    questions = grouped(items, lambda item: item["question_number"]).values()
    right = sum(map(_share_right, questions))
    row: AccuracyRow = {
        "model": items[0]["model"],
        "task": task,
        "level": level,
        "accuracy": right / len(questions),
        "ci": share_interval(right, len(questions)),
        "chance": statistics.fmean(1 / len(trials[0]["options"]) for trials in questions),
        "n": len(questions),
        "unreadable": sum(item["picked"] is None for item in items),
    }
    if guesses := [_guesses(trials) for trials in questions if trials[0].get("unanswerable")]:
        row["unanswerable"] = len(guesses)
        row["answered_anyway"] = sum(guesses)
    if rotated:
        picks = [{item["picked"] for item in trials} for trials in questions]
        steady = sum(len(each) == 1 and None not in each for each in picks)
        row["consistency"] = steady / len(questions)
        row["consistency_ci"] = share_interval(steady, len(questions))
        row["by_position"] = {
            letter: {"accuracy": _share_right(there), "n": len(there)}
            for letter in LETTERS
            if (there := [item for item in items if item["answer_letter"] == letter])
        }
    return row


def _test_pairs(totals: list[AccuracyRow], items: Sequence[ChoiceItem]) -> None:
    """Test each pair of models on the questions that both answered."""
    samples = {
        model: Sample(0, None, by_question) for model, by_question in question_scores(items).items()
    }
    tests = [
        (first, second["model"], test)
        for first, second in itertools.combinations(totals, 2)
        if (test := difference_test(samples[first["model"]], samples[second["model"]]))
    ]
    for (row, other, test), p in zip(tests, holm([test.p for *_, test in tests]), strict=True):
        assert test.gaps is not None
        row.setdefault("against", {})[other] = {
            "difference": test.difference,
            "ci": mean_interval(test.gaps, (-1, 1), ALPHA / len(tests)),
            "p": p,
            "n": len(test.gaps),
        }
