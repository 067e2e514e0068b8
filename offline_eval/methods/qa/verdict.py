"""Which model is right most often, and how far the grader agrees with people."""

from collections.abc import Iterator

from offline_eval.methods.qa.evaluate import Qa
from offline_eval.methods.qa.schema import QaItem
from offline_eval.methods.verdict import Figure, Measure, Outcome, Verdict, conclude, means, rank
from offline_eval.results.notice import caveat
from offline_eval.values.dataset import CORRECT, TOTAL

_CORRECT = Measure("correct", "question")
_F_SCORE = Measure("F-score", "question")
_BRIER = Measure("Brier score", "question", ".3f", "lower")
_AGREEMENT = Measure("agreement with people", "answer")
# The grader passes about this share of wrong answers: see docs/factuality.md.
_GRADER_NOISE = 0.02


def figures(result: Qa) -> Iterator[Figure]:
    settings = result.settings
    terms = result.settings.conditions()
    for row in (row for row in result.summary if row["topic"] == TOTAL):
        model = row["model"]
        n = row["n"]
        answers = [item for item in result.items if item["model"] == model]
        scores = means((_question(item), item["grade"] == CORRECT) for item in answers)
        yield Figure(model, _CORRECT, row["correct"], row["correct_ci"], n, terms, scores)
        yield Figure(model, _F_SCORE, row["f_score"], row["f_score_ci"], n, terms)
        if stated := row.get("calibration"):
            errors = means((_question(item), _squared_error(item)) for item in answers)
            yield Figure(model, _BRIER, stated["brier"], stated["brier_ci"], n, terms, errors)
        if "agreement" in row:
            share = row["agreement"], row["agreement_ci"], row["rated"]
            about = settings.conditions("judge") | {"the answers": model}
            yield Figure(settings.judge["name"], _AGREEMENT, *share, about)


def outcomes(result: Qa) -> Iterator[Outcome]:
    for item in result.items:
        right = float(item["grade"] == CORRECT)
        sureness = (item["judge_probabilities"] or {}).get(CORRECT, right)
        texts = item["question"], item["prediction"]
        yield Outcome(item["model"], (item["row"], ""), right, *texts, sureness)


def verdict(result: Qa) -> Verdict:
    cells = rank({each.subject: each for each in figures(result) if each.measure == _CORRECT})
    conclusions = conclude(cells, _CORRECT)
    caveats = []
    for row in (row for row in result.summary if row["topic"] == TOTAL):
        if "calibration" in row and (ece := row["calibration"]["ece"]) is not None:
            off = f"{100 * ece:.0f} points"
            conclusions.append(f"The confidence of {row['model']} is off by {off} on average.")
        if "agreement" in row:
            share = f"{row['agreement']:.0%} of {row['rated']:,} answers"
            conclusions.append(f"The grader agrees with people on {share} of {row['model']}.")
    if 0 < max(cell["value"] or 0 for cell in cells.values()) <= _GRADER_NOISE:
        caveats.append(caveat("So few correct answers could all be mistakes of the grader."))
    return Verdict(conclusions, caveats, {"": cells})


def _question(item: QaItem) -> object:
    """Older results of `grade` have only a question's text to tell that it comes again."""
    older = item["question"] if "human" in item else None
    return item.get("question_number") or older or item["row"]


def _squared_error(item: QaItem) -> float | None:
    confidence = item["confidence"]
    return None if confidence is None else (confidence - (item["grade"] == CORRECT)) ** 2
