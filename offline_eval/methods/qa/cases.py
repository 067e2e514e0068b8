"""From replies to cases that pass or fail: by their grade, their checks and their support."""

from collections.abc import Sequence

from offline_eval.methods.asking import is_unanswerable
from offline_eval.methods.qa.checks import failures
from offline_eval.methods.qa.fields import field_names
from offline_eval.methods.qa.grading import Grade, Grader
from offline_eval.methods.qa.result import BY_PEOPLE, BY_SUPPORT, DECLINES, NO_GOLD, UNSURE, QaItem
from offline_eval.methods.qa.support import ONLY_THE_GOLD, Support, check_support
from offline_eval.results.notice import caveat
from offline_eval.values.questions import CORRECT, INCORRECT, NO_CHECKS, NOT_ATTEMPTED, Prediction

_SAYS_NO_MORE = ("exact match", "value")


def settle(predictions: Sequence[Prediction], grader: Grader, use_human: bool) -> list[QaItem]:
    given = [_by_people(each) if use_human else None for each in predictions]
    rest = [each for each, grade in zip(predictions, given, strict=True) if grade is None]
    judged = iter(grader.grade(rest))
    grades = [grade or next(judged) for grade in given]
    supports = _supports(predictions, grades, grader)
    first_rows: dict[tuple[str, str], int] = {}
    items = []
    for each, grade, support in zip(predictions, grades, supports, strict=True):
        question = each.question
        number = first_rows.setdefault((question.text, question.context), question.number)
        items.append(_item(each, number, grade, support))
    return items


def _by_people(prediction: Prediction) -> Grade | None:
    if prediction.human is None:
        return None
    not_correct = INCORRECT if prediction.text else NOT_ATTEMPTED
    return Grade(prediction.human or not_correct, BY_PEOPLE)


def _supports(
    predictions: Sequence[Prediction], grades: Sequence[Grade], grader: Grader
) -> list[Support | None]:
    """None where it was not looked for."""
    supports: list[Support | None] = [None] * len(predictions)
    if grader.judge is None:
        return supports
    wanted = []
    for index, (each, grade) in enumerate(zip(predictions, grades, strict=True)):
        question = each.question
        if not question.context or question.has_fields or each.cut_off or not each.text:
            continue
        if grade.grade == CORRECT and grade.decided_by in _SAYS_NO_MORE:
            supports[index] = ONLY_THE_GOLD
        elif grade.decided_by != BY_PEOPLE:
            wanted.append(index)
    found = check_support(grader.judge, [predictions[index] for index in wanted])
    if found is None:
        text = "$model is too weak to tell what a passage supports, and gives no verdict on that."
        grader.notices.append(caveat(text, "Use a larger `judge`.", model=grader.judge.info.name))
        return [None] * len(predictions)
    for index, support in zip(wanted, found, strict=True):
        supports[index] = support
    return supports


def _item(prediction: Prediction, number: int, grade: Grade, support: Support | None) -> QaItem:
    question = prediction.question
    supported = support.supported if support else None
    if supported is False and grade.decided_by == DECLINES:
        # "The text does not say" is in no passage, and the judge may have taken it for a claim.
        grade = grade._replace(grade=None, decided_by=UNSURE)
        support, supported = support and Support(None, support.chance), None
    elif supported is False and question.answers and grade.grade in (CORRECT, None):
        grade = grade._replace(grade=INCORRECT, decided_by=BY_SUPPORT)
    failed = dict.fromkeys(name for name, _ in failures(prediction.text, question.checks))
    if prediction.cut_off:  # the rest might have held it
        failed.pop("must_contain", None)
    item: QaItem = {
        "model": prediction.model,
        "row": question.number,
        "question_number": number,
        "id": question.identifier,
        "topic": question.topic,
        "question": question.text,
        "answer": list(question.answers),
        "prediction": prediction.text,
        "cut_off": prediction.cut_off,
        "grade": grade.grade,
        "decided_by": grade.decided_by,
        "judge_probabilities": grade.judge_probabilities,
        "certainty": grade.certainty,
        "supported": supported,
        "unsupported_chance": support.chance if support else None,
        "unsupported_spans": [{"start": a, "end": b} for a, b in support.spans] if support else [],
        "fields": None,
        "failed_checks": list(failed),
        "passed": False if failed else _passed(prediction, grade, supported),
    }
    if grade.fields:
        item["fields"] = grade.fields.right
        item["parsed"] = grade.fields.parsed
    elif question.has_fields:
        item["fields"] = dict.fromkeys(field_names(question))
    if question.context:
        item["context"] = question.context
    if question.language:
        item["language"] = question.language
    if question.checks != NO_CHECKS:
        item["checks"] = {
            "must_contain": list(question.checks.must_contain),
            "must_not_contain": list(question.checks.must_not_contain),
            "max_words": question.checks.max_words,
        }
    if is_unanswerable(question.answers):
        item["unanswerable"] = True
    return item


def _passed(prediction: Prediction, grade: Grade, supported: bool | None) -> bool | None:
    """Of a reply that fails no plain check."""
    if supported is False:
        return False
    if grade.decided_by != NO_GOLD:
        return None if grade.grade is None else grade.grade == CORRECT
    return True if prediction.question.checks != NO_CHECKS else supported
