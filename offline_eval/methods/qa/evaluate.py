"""SimpleQA from top to bottom: every model answers, and then the judge grades."""

import dataclasses
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.judge.replies import thinking_caveat
from offline_eval.methods.asking import is_unanswerable, one_at_a_time, signed
from offline_eval.methods.qa.answering import Answering
from offline_eval.methods.qa.grading import Grader
from offline_eval.methods.qa.matching import Grade, by_people, contains_gold
from offline_eval.methods.qa.result import Qa, QaItem, QaSettings, RatesRow
from offline_eval.methods.qa.verdict import summarize, totals
from offline_eval.results.notice import Notice, caveat, notice, warning
from offline_eval.results.record import model_facts
from offline_eval.results.result import Result
from offline_eval.text.names import short_hash
from offline_eval.text.words import counted, listing
from offline_eval.values.dataset import Prediction, Question
from offline_eval.values.deployment import OUR_PROMPTS, Deployment
from offline_eval.values.request import Model


def qa(
    models: Sequence[Model],
    questions: Sequence[Question],
    judge: Model,
    settings: QaSettings,
    deployment: Deployment = OUR_PROMPTS,
) -> Qa:
    answering = Answering(settings, deployment)
    grader = Grader(judge, settings.grader)
    grader.check([Prediction(each, "", answering.longest_answer) for each in questions])
    longest = [answering.longest_request(each) for each in questions]
    predictions = []
    thinking = []
    for model in one_at_a_time(models, longest):
        answers = answering.answer(model, questions)
        predictions += answers
        if sum(not each.text for each in answers) > len(answers) / 4:
            thinking += thinking_caveat(model, longest[0])
    grades, notices = grader.grade(predictions)
    notices[:0] = thinking
    items = _items(predictions, grades)
    if settings.calibration:
        for item, each in zip(items, predictions, strict=True):
            item["confidence"] = each.confidence
    summary = summarize(items)
    for model in models:
        if model.info.sha256 == judge.info.sha256:
            text = "$model grades its own answers, and may favour them."
            notices.append(caveat(text, "Use another `judge`.", model=model.info.name))
    for total in totals(summary):
        confidences = [each.confidence for each in predictions if each.model == total["model"]]
        notices += _notices(total, [each for each in confidences if each is not None], settings.n)
    facts = [model_facts(model.info) for model in models]
    passages = [each.context for each in questions]
    prompted = signed(deployment, passages, answering.passage_template)
    settings = dataclasses.replace(settings, models=facts, prompt=answering.hash, **prompted)
    result = Result("qa", _with_data(settings, grader, questions), summary, items, notices)
    result.run["prompts"] = {**answering.prompts(questions), **grader.prompts}
    return result


def grade(predictions: Sequence[Prediction], judge: Model | None, settings: QaSettings) -> Qa:
    grader = Grader(judge, settings.grader) if judge else None
    given = [by_people(each) if settings.use_human else None for each in predictions]
    rest = [each for each, verdict in zip(predictions, given, strict=True) if verdict is None]
    if settings.use_human and len(rest) == len(predictions):
        raise InputError("No row has a human verdict. Fill in that column, or drop `use_human`.")
    if grader is None and rest:
        numbers = listing([str(each.question.number) for each in rest], 10)
        raise InputError(
            f"There is no human verdict on {counted(len(rest), 'row')}, counted from the first "
            f"under the header: {numbers}. Fill them in, or give a `judge` to grade them."
        )
    judged, notices = grader.grade(rest) if grader else ([], [])
    in_turn = iter(judged)
    items = _items(predictions, [verdict or next(in_turn) for verdict in given])
    for item, each in zip(items, predictions, strict=True):
        item["human"] = each.human
        item["contains_gold"] = contains_gold(each)
    unrated = sum(each.human is None for each in predictions)
    if 0 < unrated < len(items) and not settings.use_human:
        notices.append(
            warning(
                f"Agreement leaves out the {unrated} rows with no human verdict.", count=unrated
            )
        )
    settings = _with_data(settings, grader, [each.question for each in predictions])
    result = Result("grade", settings, summarize(items), items, notices)
    result.run["prompts"] = {**grader.prompts} if grader else {}
    return result


def _items(predictions: Sequence[Prediction], grades: Sequence[Grade]) -> list[QaItem]:
    numbers: dict[tuple[str, str], int] = {}
    items = []
    for each, graded in zip(predictions, grades, strict=True):
        question = each.question
        item: QaItem = {
            "model": each.model,
            "row": question.number,
            "question_number": numbers.setdefault(
                (question.text, question.context), question.number
            ),
            "id": question.identifier,
            "topic": question.topic,
            "question": question.text,
            "answer": list(question.answers),
            "prediction": each.text,
            "cut_off": each.cut_off,
            "grade": graded.grade,
            "decided_by": graded.decided_by,
            "judge_probabilities": graded.judge_probabilities,
            "certainty": graded.certainty,
        }
        if question.context:
            item["context"] = question.context
        if is_unanswerable(question.answers):
            item["unanswerable"] = True
        items.append(item)
    return items


def _notices(total: RatesRow, confidences: list[float], samples: int | None) -> list[Notice]:
    notices = []
    model = total["model"]
    size = total["n"]
    if cut := total["cut_off"]:
        text = f"{cut} of {size} answers of $model were cut off, and are graded as far as they go."
        notices.append(
            notice("unclear", text, "Raise `max_tokens` for longer ones.", cut, model=model)
        )
    if "calibration" in total and (unreadable := total["calibration"]["unreadable"]):
        text = f"{unreadable} of {size} confidences of $model could not be read, and are left out."
        notices.append(notice("unclear", text, count=unreadable, model=model))
    # Such a model can still get a low ECE, by luck.
    if len(confidences) > 1 and len(set(confidences)) == 1:
        text = f"Every confidence of $model is {confidences[0]:.0%}, so it does not tell its right"
        notices.append(caveat(f"{text} answers from its wrong ones.", model=model))
    elif samples and (lone := confidences.count(1 / samples)) > len(confidences) / 2:
        text = f"On {lone} of {size} questions no two answers of $model were alike."
        notices.append(caveat(f"{text} The first was graded.", "Raise `n`.", model=model))
    return notices


def _with_data(
    settings: QaSettings, grader: Grader | None, questions: Sequence[Question]
) -> QaSettings:
    data_hash = short_hash(*(text for each in questions for text in (each.text, *each.answers)))
    return dataclasses.replace(
        settings,
        grader_hash=grader.hash if grader else "",
        questions=len(questions),
        data_hash=data_hash,
    )
