"""SimpleQA's figures from graded items, and the grader's agreement with people."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import cast

from offline_eval.methods.qa.schema import BY_PEOPLE, Agreement, QaItem, RatesRow
from offline_eval.methods.qa.settings import QaSettings
from offline_eval.methods.verdict import grouped, same_figures
from offline_eval.results.result import Evaluation
from offline_eval.stats.calibration import calibration
from offline_eval.stats.intervals import clustered_share_interval, share_interval
from offline_eval.stats.rater_agreement import cohens_kappa
from offline_eval.values.dataset import CORRECT, GRADES, INCORRECT, TOTAL

# People's "false": either grade that is not correct.
NOT_CORRECT = "not_correct"


def summarize(items: Sequence[QaItem]) -> list[RatesRow]:
    """Every model's total first, then its topics."""
    topical = sorted((item for item in items if item["topic"]), key=lambda item: str(item["topic"]))
    groups = grouped(items, lambda item: (item["model"], TOTAL))
    groups |= grouped(topical, lambda item: (item["model"], str(item["topic"])))
    rows = []
    for (model, topic), members in groups.items():
        row = _rates(model, topic, members)
        if "confidence" in members[0] and topic == TOTAL:
            readable = [item for item in members if item["confidence"] is not None]
            stated = [item["confidence"] or 0 for item in readable]
            table = calibration(stated, [item["grade"] == CORRECT for item in readable])
            row["calibration"] = {**table, "unreadable": len(members) - len(readable)}
        if by_people := sum(item["decided_by"] == BY_PEOPLE for item in members):
            row["by_people"] = by_people
        elif rated := [item for item in members if item.get("human") is not None]:
            row = _with_agreement(row, rated)
        rows.append(row)
    return rows


def totals(rows: Sequence[RatesRow]) -> list[RatesRow]:
    return [row for row in rows if row["topic"] == TOTAL]


def recount(result: Evaluation[QaSettings, RatesRow, QaItem]) -> list[RatesRow] | None:
    summary = summarize(result.items)
    return None if same_figures(_figures(result.summary), _figures(summary)) else summary


def _figures(rows: Sequence[RatesRow]) -> dict[tuple[str, str], list[float | None]]:
    return {
        (r["model"], r["topic"]): [r["correct"], r["incorrect"], r["f_score"], r["n"]] for r in rows
    }


def _rates(model: str, topic: str, items: Sequence[QaItem]) -> RatesRow:
    counts = Counter(item["grade"] for item in items)
    correct, incorrect, not_attempted = (counts[grade] for grade in GRADES)
    shares = {grade: (counts[grade], float(len(items))) for grade in GRADES}
    shares["correct_given_attempted"] = correct, correct + incorrect
    # F = 2c / (2c + 2i + n) is a share too, in which a question not attempted counts half.
    shares["f_score"] = correct, correct + incorrect + not_attempted / 2
    cut_off = sum(item["cut_off"] for item in items)
    row: dict[str, object] = {"model": model, "topic": topic, "n": len(items), "cut_off": cut_off}
    for name, (hits, trials) in shares.items():
        row[name] = hits / trials if trials else None
        row[f"{name}_ci"] = share_interval(hits, trials)
    if answered := [item["grade"] == INCORRECT for item in items if item.get("unanswerable")]:
        row["unanswerable"] = len(answered)
        row["answered_anyway"] = sum(answered)
    return cast(RatesRow, row)


def _with_agreement(row: RatesRow, items: Sequence[QaItem]) -> RatesRow:
    people = [str(item["human"] or NOT_CORRECT) for item in items]
    grades = [item["grade"] for item in items]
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
