"""Accuracy from picks, and which model has most. An unreadable reply counts as wrong."""

import itertools
import statistics
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from offline_eval.methods.asking import answered_anyway
from offline_eval.methods.choice.result import (
    AccuracyRow,
    Choice,
    ChoiceItem,
    ChoiceSettings,
    Level,
)
from offline_eval.results.figures import Figure, Measure, Outcome, ranking
from offline_eval.results.method import Method
from offline_eval.results.notice import caveat
from offline_eval.results.wording import conclude
from offline_eval.stats.grouping import grouped, means, same_figures
from offline_eval.stats.intervals import ALPHA, mean_interval, share_interval
from offline_eval.stats.paired import Sample, difference_test, holm
from offline_eval.values.questions import LETTERS, TOTAL

# Picks pile up where a letter's share of them is surely this far above its share of the answers.
_PILE = 0.1

_ACCURACY = Measure("choice accuracy", "question")
_ROUTES = {
    "transcriber": "The models read transcripts. That route hears only speech: no sounds, music, "
    "voices or tone.",
    "none": "The clips were left out, so this is what can be guessed without them.",
}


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


def recount(result: Choice) -> list[AccuracyRow] | None:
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


def figures(result: Choice) -> list[Figure]:
    scores = question_scores(result.items)
    terms = result.settings.conditions()
    return [
        Figure(
            row["model"],
            _ACCURACY,
            row["accuracy"],
            row["ci"],
            row["n"],
            terms,
            scores.get(row["model"]),
            chance=row["chance"],
        )
        for row in result.summary
        if row["level"] == "total"
    ]


def outcomes(result: Choice) -> Iterator[Outcome]:
    for item in result.items:
        weights = item.get("probabilities") or []
        right = LETTERS.index(item["answer_letter"])
        sureness = weights[right] / sum(weights) if any(weights) else 0
        texts = (item["question"], item["picked"])
        place = (item["question_number"], "")
        yield Outcome(item["model"], place, float(item["correct"]), *texts, sureness, item["id"])


def decide(result: Choice) -> None:
    result.rankings = [ranking(figures(result))]
    result.caveats = []
    totals = [row for row in result.summary if row["level"] == "total"]
    if guessing := [row["model"] for row in totals if row["ci"] and row["ci"][0] <= row["chance"]]:
        text = "Not shown to do better than guessing: $models."
        result.caveats.append(caveat(text, count=len(guessing), models=guessing))
    audio = result.settings.audio
    if audio and audio["route"] in _ROUTES:
        result.caveats.append(caveat(_ROUTES[audio["route"]]))


def conclusions(result: Choice) -> list[str]:
    found = conclude(result.cells, _ACCURACY)
    for row in result.summary:
        if row["level"] == "total":
            found += answered_anyway(row["model"], row)
    return found


METHOD = Method(
    ChoiceSettings,
    (AccuracyRow, ChoiceItem),
    conclusions,
    decide,
    figures=figures,
    outcomes=outcomes,
    recount=recount,
)
