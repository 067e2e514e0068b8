"""Who passes most cases, why a case fails, and what people say of the grades."""

import json
from collections.abc import Iterator, Sequence

from offline_eval.methods.asking import answered_anyway
from offline_eval.methods.qa.checks import failures
from offline_eval.methods.qa.result import BY_SUPPORT, Qa, QaItem, QaSettings, RatesRow
from offline_eval.methods.qa.summary import recount, totals, with_gold
from offline_eval.results.figures import PASSED, Figure, Measure, Outcome, Pairing, ranking
from offline_eval.results.method import Method
from offline_eval.results.notice import caveat
from offline_eval.results.wording import conclude
from offline_eval.stats.grouping import means
from offline_eval.text.words import counted, listing
from offline_eval.values.questions import CORRECT, Checks

_CORRECT = Measure("correct", "question")
_F_SCORE = Measure("F-score", "question")
_UNSUPPORTED = Measure("unsupported", "reply", better="lower")
_BRIER = Measure("Brier score", "question", ".3f", "lower")
_AGREEMENT = Measure("agreement with people", "answer")
# A judge passes some wrong answers, so a share below this is taken for none.
_GRADER_NOISE = 0.02
_SUPPORT_IS_NO_PROOF = (
    "A pass with no gold answer is no proof. The judge misses many small changes of fact."
)


def tests_more_than_grades(items: Sequence[QaItem]) -> bool:
    return any(item["fields"] or "checks" in item or not item["answer"] for item in items)


def figures(result: Qa) -> Iterator[Figure]:
    settings = result.settings
    terms = result.settings.conditions()
    has_cases = tests_more_than_grades(result.items)
    noise = _GRADER_NOISE if settings.judge else 0
    for row in totals(result.summary):
        model = row["model"]
        items = [item for item in result.items if item["model"] == model]
        if has_cases:
            least = means((item["question_number"], item["passed"] is True) for item in items)
            most = means((item["question_number"], item["passed"] is not False) for item in items)
            passed = row["passed"], row["passed_ci"], row["n"]
            yield Figure(model, PASSED, *passed, terms, least, chance=noise, ceilings=most)
        if answers := with_gold(items):
            yield from _of_grades(result, row, answers, noise)
        if row["unsupported"] is not None:
            chances = means((item["question_number"], item["unsupported_chance"]) for item in items)
            mean = row["unsupported"], row["unsupported_ci"], len(chances)
            yield Figure(model, _UNSUPPORTED, *mean, terms, chances)
        if stated := row.get("calibration"):
            errors = means((item["question_number"], _squared_error(item)) for item in items)
            share = stated["brier"], stated["brier_ci"], row["n"]
            yield Figure(model, _BRIER, *share, terms, errors)
        if "agreement" in row and settings.judge:
            share = row["agreement"], row["agreement_ci"], row["rated"]
            about = settings.conditions("judge") | {"the answers": model}
            yield Figure(settings.judge["name"], _AGREEMENT, *share, about)


def _of_grades(
    result: Qa, row: RatesRow, answers: Sequence[QaItem], noise: float
) -> Iterator[Figure]:
    terms = result.settings.conditions()
    pairing = _pairing(result, answers)
    yield Figure(
        row["model"],
        _CORRECT,
        row["correct"],
        row["correct_ci"],
        len(answers),
        terms,
        means((item["question_number"], item["grade"] == CORRECT) for item in answers),
        chance=noise,
        pairing=pairing,
        ceilings=means((item["question_number"], _may_be_correct(item)) for item in answers),
    )
    share = row["f_score"], row["f_score_ci"], len(answers)
    yield Figure(row["model"], _F_SCORE, *share, terms, pairing=pairing)


def outcomes(result: Qa) -> Iterator[Outcome]:
    for item in result.items:
        score = None if item["passed"] is None else float(item["passed"])
        sureness = (item["judge_probabilities"] or {}).get(CORRECT, score or 0)
        texts = item["question"], item["prediction"]
        yield Outcome(
            item["model"],
            (item["row"], ""),
            score,
            *texts,
            sureness,
            item.get("id"),
            context=item.get("context") or "",
            expected=json.dumps([item["answer"], item.get("checks")]),
            reason="; ".join(reasons(item)),
        )


def reasons(item: QaItem) -> Iterator[str]:
    """Why a case did not pass. A result with no text gives the bare names."""
    if item["passed"] is None:
        yield f"not graded: {item['decided_by']}"
        return
    reply = item["prediction"] or ""
    wrong = [name for name, right in (item["fields"] or {}).items() if right is False]
    if item.get("parsed") is False:
        yield "holds no JSON object"
    elif wrong:
        yield f"wrong in {listing(wrong)}"
    elif item["grade"] not in (CORRECT, None) and item["decided_by"] != BY_SUPPORT:
        yield str(item["grade"]).replace("_", " ")
    for span in item["unsupported_spans"]:
        sentence = reply[span["start"] : span["end"]]
        yield f'unsupported: "{sentence}"' if sentence not in ("", reply) else "unsupported"
    checks = item.get("checks")
    if checks and item["question"]:
        wanted, banned = (tuple(map(str, checks[n])) for n in ("must_contain", "must_not_contain"))
        failed = failures(reply, Checks(wanted, banned, checks["max_words"]))
        yield from (how for name, how in failed if name in item["failed_checks"])
    else:
        yield from item["failed_checks"]


def decide(result: Qa) -> None:
    found = list(figures(result))
    main = PASSED if tests_more_than_grades(result.items) else _CORRECT
    of_measures = ([each for each in found if each.measure == m] for m in (main, _UNSUPPORTED))
    result.rankings = [ranking(each) for each in of_measures if each]
    result.caveats = []
    best = max(cell["value"] or 0 for cell in result.cells.values())
    if result.settings.judge and 0 < best <= _GRADER_NOISE:
        result.caveats.append(caveat("So few correct answers could all be mistakes of the grader."))
    if any(item["passed"] and item["supported"] and not item["grade"] for item in result.items):
        result.caveats.append(caveat(_SUPPORT_IS_NO_PROOF))


def conclusions(result: Qa) -> list[str]:
    rows = totals(result.summary)
    main = PASSED if result.rankings[0]["by"] == PASSED.name else _CORRECT
    if all(row["ungraded"] == row["n"] and row["passed_ci"] == [0, 1] for row in rows):
        found = ["There is no result yet: no answer could be graded."]
    else:
        found = conclude(result.cells, main)
    for row in rows:
        found += _of_support(row)
        if "calibration" in row and (ece := row["calibration"]["ece"]) is not None:
            off = f"{100 * ece:.0f} points"
            found.append(f"The confidence of {row['model']} is off by {off} on average.")
        if "agreement" in row:
            share = f"{row['agreement']:.0%} of {counted(row['rated'], 'graded answer')}"
            found.append(f"The grader agrees with people on {share} of {row['model']}.")
        if row.get("answered_anyway") or not row["ungraded"]:
            found += answered_anyway(row["model"], row)
    if result.settings.use_human:
        given = sum(row.get("by_people", 0) for row in rows)
        found.append(f"People gave {given:,} of the {sum(row['n'] for row in rows):,} grades.")
    return found


def _of_support(row: RatesRow) -> list[str]:
    found, unclear = row["found_unsupported"], row["support_unclear"]
    if not (found or unclear):
        return []
    if not found:
        answers = f"{counted(unclear, 'answer')} of {row['model']}"
        return [f"The judge cannot tell whether the passage supports {answers}."]
    text = f"The passage does not support {counted(found, 'answer')} of {row['model']}"
    return [f"{text}, and for {unclear:,} the judge cannot tell." if unclear else f"{text}."]


def _pairing(result: Qa, answers: Sequence[QaItem]) -> Pairing | None:
    settings = result.settings
    if settings.no_text:
        return None
    grading = settings.conditions("data_hash", "max_tokens", "calibration", "n")
    return Pairing(
        grading | {"chat": None},
        means((item["question"], item["grade"] == CORRECT) for item in answers),
        means((item["question"], _may_be_correct(item)) for item in answers),
        {item["question"]: item["answer"] for item in answers},
        from_elsewhere=not settings.models,
    )


def _may_be_correct(item: QaItem) -> bool:
    return item["grade"] in (CORRECT, None)


def _squared_error(item: QaItem) -> float | None:
    confidence = item["confidence"]
    if confidence is None or item["grade"] is None:
        return None
    return (confidence - (item["grade"] == CORRECT)) ** 2


METHOD = Method(
    QaSettings,
    (RatesRow, QaItem),
    conclusions,
    decide,
    figures=figures,
    outcomes=outcomes,
    recount=recount,
)
