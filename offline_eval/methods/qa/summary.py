"""The shares of graded items, for each model and topic. An ungraded one could be any grade."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import cast

import numpy as np

from offline_eval.methods.qa.result import (
    BY_PEOPLE,
    NO_GOLD,
    Agreement,
    Qa,
    QaItem,
    RatesRow,
    is_ungraded,
)
from offline_eval.stats.calibration import calibration
from offline_eval.stats.grouping import grouped, same_figures
from offline_eval.stats.intervals import (
    Interval,
    clustered_share_interval,
    mean_interval,
    share_interval,
)
from offline_eval.stats.rank_agreement import cohens_kappa
from offline_eval.values.questions import CORRECT, GRADES, INCORRECT, TOTAL

# People's "false": either grade that is not correct.
NOT_CORRECT = "not_correct"


def summarize(items: Sequence[QaItem]) -> list[RatesRow]:
    """Every model's total first, then its topics."""
    topical = sorted((item for item in items if item["topic"]), key=lambda item: str(item["topic"]))
    groups = grouped(items, lambda item: (item["model"], TOTAL))
    groups |= grouped(topical, lambda item: (item["model"], str(item["topic"])))
    rows = []
    for (model, topic), members in groups.items():
        named = {"model": model, "topic": topic, "n": len(members)}
        row = cast(RatesRow, named | _rates(members) | _of_cases(members))
        graded = [item for item in members if item["grade"]]
        if "confidence" in members[0] and topic == TOTAL:
            readable = [item for item in graded if item["confidence"] is not None]
            stated = [item["confidence"] or 0 for item in readable]
            table = calibration(stated, [item["grade"] == CORRECT for item in readable])
            row["calibration"] = {**table, "unreadable": len(graded) - len(readable)}
        if by_people := sum(item["decided_by"] == BY_PEOPLE for item in members):
            row["by_people"] = by_people
        elif rated := [item for item in graded if item.get("human") is not None]:
            row = _with_agreement(row, rated)
        rows.append(row)
    return rows


def totals(rows: Sequence[RatesRow]) -> list[RatesRow]:
    return [row for row in rows if row["topic"] == TOTAL]


def with_gold(items: Sequence[QaItem]) -> list[QaItem]:
    return [item for item in items if item["answer"] and item["decided_by"] != NO_GOLD]


def recount(result: Qa) -> list[RatesRow] | None:
    summary = summarize(result.items)
    return None if same_figures(_figures(result.summary), _figures(summary)) else summary


def _figures(rows: Sequence[RatesRow]) -> dict[tuple[str, str], list[float | None]]:
    return {
        (r["model"], r["topic"]): [r["correct"], r["incorrect"], r["f_score"], r["passed"], r["n"]]
        for r in rows
    }


def _rates(items: Sequence[QaItem]) -> dict[str, object]:
    counts = Counter(item["grade"] for item in with_gold(items))
    correct, incorrect, not_attempted = (counts[grade] for grade in GRADES)
    unknown = counts[None]
    shares = {grade: (counts[grade], float(counts.total())) for grade in GRADES}
    shares["correct_given_attempted"] = correct, correct + incorrect + unknown
    # F = 2c / (2c + 2i + n) is a share too, in which a question not attempted counts half.
    shares["f_score"] = correct, correct + incorrect + unknown + not_attempted / 2
    row: dict[str, object] = {"cut_off": sum(item["cut_off"] for item in items)}
    for name, (hits, trials) in shares.items():
        row[name] = hits / trials if trials else None
        row[f"{name}_ci"] = _either_way(hits, unknown, trials)
    if answered := [item["grade"] == INCORRECT for item in items if item.get("unanswerable")]:
        row["unanswerable"] = len(answered)
        row["answered_anyway"] = sum(answered)
    return row


def _of_cases(items: Sequence[QaItem]) -> dict[str, object]:
    outcomes = Counter(item["passed"] for item in items)
    checked = [item for item in items if item["unsupported_chance"] is not None]
    chances = np.array([item["unsupported_chance"] for item in checked])
    extractions = [item for item in items if item["fields"]]
    fields = defaultdict(list)
    for item in extractions:
        for name, right in (item["fields"] or {}).items():
            fields[name].append(bool(right))
    parsed = [item["parsed"] for item in extractions if "parsed" in item]
    return {
        "ungraded": sum(map(is_ungraded, items)),
        "passed": outcomes[True] / len(items),
        "passed_ci": _either_way(outcomes[True], outcomes[None], len(items)),
        "unsupported": float(chances.mean()) if checked else None,
        "unsupported_ci": mean_interval(chances, (0, 1)),
        "found_unsupported": sum(item["supported"] is False for item in checked),
        "support_unclear": sum(item["supported"] is None for item in checked),
        "parsed": statistics.fmean(parsed) if parsed else None,
        "fields": {name: statistics.fmean(each) for name, each in fields.items()},
    }


def _either_way(hits: float, unknown: int, trials: float) -> Interval | None:
    least, most = share_interval(hits, trials), share_interval(hits + unknown, trials)
    return [least[0], most[1]] if least and most else None


def _with_agreement(row: RatesRow, items: Sequence[QaItem]) -> RatesRow:
    people = [str(item["human"] or NOT_CORRECT) for item in items]
    grades = [str(item["grade"]) for item in items]
    contained = [CORRECT if item["contains_gold"] else INCORRECT for item in items]
    pairs = Counter(zip(people, grades, strict=True))
    verdicts = [label for label in (*GRADES, NOT_CORRECT) if label in people]
    return {
        **row,
        **_against_people(items, people, grades),
        "rated": len(items),
        "confusion": {verdict: {g: pairs[verdict, g] for g in GRADES} for verdict in verdicts},
        "containment": _against_people(items, people, contained),
    }


def _against_people(items: Sequence[QaItem], people: list[str], grades: list[str]) -> Agreement:
    # Several answers to one question tend to be graded alike.
    by_question = defaultdict(list)
    for item, verdict, grade in zip(items, people, grades, strict=True):
        agrees = verdict == grade or (verdict == NOT_CORRECT and grade != CORRECT)
        by_question[item["question"]].append(agrees)
    sides = [[label == CORRECT for label in side] for side in (people, grades)]
    return {
        "agreement": sum(map(sum, by_question.values())) / len(items),
        "agreement_ci": clustered_share_interval(list(by_question.values())),
        "kappa": cohens_kappa(*sides) if NOT_CORRECT in people else cohens_kappa(people, grades),
    }
