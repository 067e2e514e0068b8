"""SimpleQA's figures from graded items: who is right most often, and what people say."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

from offline_eval.methods.asking import answered_anyway
from offline_eval.methods.qa.result import BY_PEOPLE, Agreement, Qa, QaItem, QaSettings, RatesRow
from offline_eval.results.figures import Figure, Measure, Outcome, Pairing, ranking
from offline_eval.results.method import Method
from offline_eval.results.notice import caveat
from offline_eval.results.wording import conclude
from offline_eval.stats.calibration import calibration
from offline_eval.stats.grouping import grouped, means, same_figures
from offline_eval.stats.intervals import clustered_share_interval, share_interval
from offline_eval.stats.rank_agreement import cohens_kappa
from offline_eval.values.dataset import CORRECT, GRADES, INCORRECT, TOTAL

# People's "false": either grade that is not correct.
NOT_CORRECT = "not_correct"

_CORRECT = Measure("correct", "question")
_F_SCORE = Measure("F-score", "question")
_BRIER = Measure("Brier score", "question", ".3f", "lower")
_AGREEMENT = Measure("agreement with people", "answer")
# The grader passes about this share of wrong answers: see docs/factuality.md.
_GRADER_NOISE = 0.02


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


def recount(result: Qa) -> list[RatesRow] | None:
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


def figures(result: Qa) -> Iterator[Figure]:
    settings = result.settings
    terms = result.settings.conditions()
    for row in totals(result.summary):
        model = row["model"]
        n = row["n"]
        answers = [item for item in result.items if item["model"] == model]
        scores = means((item["question_number"], item["grade"] == CORRECT) for item in answers)
        pairing = _pairing(result, answers)
        share = row["correct"], row["correct_ci"], n
        yield Figure(model, _CORRECT, *share, terms, scores, chance=_GRADER_NOISE, pairing=pairing)
        yield Figure(model, _F_SCORE, row["f_score"], row["f_score_ci"], n, terms, pairing=pairing)
        if stated := row.get("calibration"):
            errors = means((item["question_number"], _squared_error(item)) for item in answers)
            yield Figure(model, _BRIER, stated["brier"], stated["brier_ci"], n, terms, errors)
        if "agreement" in row and settings.judge:
            share = row["agreement"], row["agreement_ci"], row["rated"]
            about = settings.conditions("judge") | {"the answers": model}
            yield Figure(settings.judge["name"], _AGREEMENT, *share, about)


def outcomes(result: Qa) -> Iterator[Outcome]:
    for item in result.items:
        right = float(item["grade"] == CORRECT)
        sureness = (item["judge_probabilities"] or {}).get(CORRECT, right)
        texts = item["question"], item["prediction"]
        yield Outcome(item["model"], (item["row"], ""), right, *texts, sureness, item.get("id"))


def decide(result: Qa) -> None:
    result.rankings = [ranking([each for each in figures(result) if each.measure == _CORRECT])]
    result.caveats = []
    if 0 < max(cell["value"] or 0 for cell in result.cells.values()) <= _GRADER_NOISE:
        result.caveats.append(caveat("So few correct answers could all be mistakes of the grader."))


def conclusions(result: Qa) -> list[str]:
    found = conclude(result.cells, _CORRECT)
    rows = totals(result.summary)
    for row in rows:
        if "calibration" in row and (ece := row["calibration"]["ece"]) is not None:
            off = f"{100 * ece:.0f} points"
            found.append(f"The confidence of {row['model']} is off by {off} on average.")
        if "agreement" in row:
            share = f"{row['agreement']:.0%} of {row['rated']:,} answers"
            found.append(f"The grader agrees with people on {share} of {row['model']}.")
        found += answered_anyway(row["model"], row)
    if result.settings.use_human:
        given = sum(row.get("by_people", 0) for row in rows)
        found.append(f"People gave {given:,} of the {sum(row['n'] for row in rows):,} grades.")
    return found


def _pairing(result: Qa, answers: Sequence[QaItem]) -> Pairing | None:
    settings = result.settings
    if settings.no_text:
        return None
    grading = settings.conditions("data_hash", "prompt", "max_tokens", "calibration", "n")
    return Pairing(
        grading | {"chat": None},
        means((item["question"], item["grade"] == CORRECT) for item in answers),
        {item["question"]: item["answer"] for item in answers},
        from_elsewhere=not settings.models,
    )


def _squared_error(item: QaItem) -> float | None:
    confidence = item["confidence"]
    return None if confidence is None else (confidence - (item["grade"] == CORRECT)) ** 2


METHOD = Method(
    QaSettings,
    (RatesRow, QaItem),
    conclusions,
    decide,
    figures=figures,
    outcomes=outcomes,
    recount=recount,
)
