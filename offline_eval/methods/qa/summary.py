"""SimpleQA's figures from graded items, and the grader's agreement with people."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from offline_eval.dataset import CORRECT, GRADES, INCORRECT, TOTAL
from offline_eval.result import Row
from offline_eval.stats.calibration import calibration
from offline_eval.stats.intervals import clustered_share_interval, share_interval
from offline_eval.stats.rater_agreement import cohens_kappa

# People's "false": either grade that is not correct.
NOT_CORRECT = "not_correct"


def summarize(items: Sequence[Row]) -> list[Row]:
    """Every model's total first, then its topics."""
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for item in items:
        groups[item["model"], TOTAL].append(item)
    for item in sorted(items, key=lambda item: item["topic"] or ""):
        if item["topic"]:
            groups[item["model"], item["topic"]].append(item)
    rows = []
    for (model, topic), own in groups.items():
        row = {"model": model, "topic": topic, **_rates(own)}
        if "confidence" in own[0] and topic == TOTAL:
            row["calibration"] = _calibration(own)
        if rated := [item for item in own if item.get("human") is not None]:
            row |= _agreement(rated)
        rows.append(row)
    return rows


def _rates(items: Sequence[Row]) -> Row:
    counts = Counter(item["grade"] for item in items)
    correct, incorrect, not_attempted = (counts[grade] for grade in GRADES)
    shares = {grade: (counts[grade], float(len(items))) for grade in GRADES}
    shares["correct_given_attempted"] = correct, correct + incorrect
    # F = 2c / (2c + 2i + n) is a share too, in which a question not attempted counts half.
    shares["f_score"] = correct, correct + incorrect + not_attempted / 2
    row: Row = {"n": len(items), "cut_off": sum(item["cut_off"] for item in items)}
    for name, (hits, trials) in shares.items():
        row[name] = hits / trials if trials else None
        row[f"{name}_ci"] = share_interval(hits, trials)
    return row


def _calibration(items: Sequence[Row]) -> Row:
    readable = [item for item in items if item["confidence"] is not None]
    confidences = [item["confidence"] for item in readable]
    figures = calibration(confidences, [item["grade"] == CORRECT for item in readable])
    return figures | {"unreadable": len(items) - len(readable)}


def _agreement(items: Sequence[Row]) -> Row:
    people = [item["human"] or NOT_CORRECT for item in items]
    grades = [item["grade"] for item in items]
    contained = [CORRECT if item["contains_gold"] else INCORRECT for item in items]
    pairs = Counter(zip(people, grades, strict=True))
    verdicts = [label for label in (*GRADES, NOT_CORRECT) if label in people]
    return _against_people(items, people, grades) | {
        "rated": len(items),
        "confusion": {verdict: {g: pairs[verdict, g] for g in GRADES} for verdict in verdicts},
        "containment": _against_people(items, people, contained),
    }


def _against_people(items: Sequence[Row], people: list[str], grades: list[str]) -> Row:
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
