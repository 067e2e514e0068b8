"""Which model is right most often, and how far the grader agrees with people."""

from collections.abc import Iterator, Sequence

from offline_eval.methods.passages import answered_anyway
from offline_eval.methods.qa.evaluate import Qa
from offline_eval.methods.qa.schema import BY_PEOPLE, QaItem
from offline_eval.methods.qa.summary import totals
from offline_eval.methods.verdict import (
    Figure,
    Measure,
    Outcome,
    Pairing,
    Verdict,
    conclude,
    means,
    rank,
)
from offline_eval.results.notice import caveat
from offline_eval.values.dataset import CORRECT

_CORRECT = Measure("correct", "question")
_F_SCORE = Measure("F-score", "question")
_BRIER = Measure("Brier score", "question", ".3f", "lower")
_AGREEMENT = Measure("agreement with people", "answer")
# The grader passes about this share of wrong answers: see docs/factuality.md.
_GRADER_NOISE = 0.02


def figures(result: Qa) -> Iterator[Figure]:
    settings = result.settings
    terms = result.settings.conditions()
    for row in totals(result.summary):
        model = row["model"]
        n = row["n"]
        answers = [item for item in result.items if item["model"] == model]
        scores = means((_question(item), item["grade"] == CORRECT) for item in answers)
        pairing = _pairing(result, answers)
        share = row["correct"], row["correct_ci"], n
        yield Figure(model, _CORRECT, *share, terms, scores, chance=_GRADER_NOISE, pairing=pairing)
        yield Figure(model, _F_SCORE, row["f_score"], row["f_score_ci"], n, terms, pairing=pairing)
        if stated := row.get("calibration"):
            errors = means((_question(item), _squared_error(item)) for item in answers)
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


def verdict(result: Qa) -> Verdict:
    cells = rank({each.subject: each for each in figures(result) if each.measure == _CORRECT})
    conclusions = conclude(cells, _CORRECT)
    caveats = []
    for row in totals(result.summary):
        if "calibration" in row and (ece := row["calibration"]["ece"]) is not None:
            off = f"{100 * ece:.0f} points"
            conclusions.append(f"The confidence of {row['model']} is off by {off} on average.")
        if "agreement" in row:
            share = f"{row['agreement']:.0%} of {row['rated']:,} answers"
            conclusions.append(f"The grader agrees with people on {share} of {row['model']}.")
        conclusions += answered_anyway(row["model"], row)
    if result.settings.use_human:
        given = sum(item["decided_by"] == BY_PEOPLE for item in result.items)
        conclusions.append(f"People gave {given:,} of the {len(result.items):,} grades.")
    if 0 < max(cell["value"] or 0 for cell in cells.values()) <= _GRADER_NOISE:
        caveats.append(caveat("So few correct answers could all be mistakes of the grader."))
    return Verdict(conclusions, caveats, {"": cells})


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


def _question(item: QaItem) -> object:
    """Older results of `grade` have only a question's text to tell that it comes again."""
    older = item["question"] if "human" in item else None
    return item.get("question_number") or older or item["row"]


def _squared_error(item: QaItem) -> float | None:
    confidence = item["confidence"]
    return None if confidence is None else (confidence - (item["grade"] == CORRECT)) ** 2
