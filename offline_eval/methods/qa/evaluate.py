"""SimpleQA from top to bottom: every model answers, and then the answers are graded."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.judge.replies import thinking_caveat
from offline_eval.methods.asking import one_at_a_time, signed
from offline_eval.methods.qa import support
from offline_eval.methods.qa.answering import Answering
from offline_eval.methods.qa.cases import settle
from offline_eval.methods.qa.grading import Grader
from offline_eval.methods.qa.inquiry import SUPPORT
from offline_eval.methods.qa.matching import contains_gold
from offline_eval.methods.qa.result import UNGRADED, Qa, QaItem, QaSettings, RatesRow, is_ungraded
from offline_eval.methods.qa.summary import summarize, totals
from offline_eval.results.notice import Notice, caveat, notice, warning
from offline_eval.results.record import model_facts
from offline_eval.results.result import Result
from offline_eval.stats.grouping import grouped
from offline_eval.text.names import short_hash
from offline_eval.text.words import counted, listing
from offline_eval.values.deployment import OUR_PROMPTS, Deployment
from offline_eval.values.questions import NO_CHECKS, Prediction, Question
from offline_eval.values.request import Model


def qa(
    models: Sequence[Model],
    questions: Sequence[Question],
    judge: Model | None,
    settings: QaSettings,
    deployment: Deployment = OUR_PROMPTS,
) -> Qa:
    answering = Answering(settings, deployment)
    grader = _grader(judge, settings)
    if judge:
        # Refuse a prompt that is too long for the judge, before any answer is generated.
        replies = [Prediction(each, "", answering.longest_answer(each)) for each in questions]
        judge.check(grader.longest_requests(replies) + support.longest_requests(judge, replies))
        judge.close()
    longest = [answering.longest_request(each) for each in questions]
    predictions = []
    notices = []
    for model in one_at_a_time(models, longest):
        answers = answering.answer(model, questions)
        predictions += answers
        if sum(not each.text for each in answers) > len(answers) / 4:
            notices += thinking_caveat(model, longest[0])
        if judge and model.info.sha256 == judge.info.sha256:
            text = "$model grades its own answers, and may favour them."
            notices.append(caveat(text, "Use another `judge`.", model=model.info.name))
    items = settle(predictions, grader, use_human=False)
    if settings.calibration:
        for item, each in zip(items, predictions, strict=True):
            item["confidence"] = each.confidence
    facts = [model_facts(model.info) for model in models]
    passages = [each.context for each in questions]
    prompted = signed(deployment, passages, "")
    prompt = answering.hash(questions)
    settings = dataclasses.replace(settings, models=facts, prompt=prompt, **prompted)
    result = _result("qa", settings, grader, questions, items)
    result.notices[:0] = notices
    for total in totals(result.summary):
        stated = [each.confidence for each in predictions if each.model == total["model"]]
        result.notices += _of_confidences(total, [c for c in stated if c is not None], settings.n)
    result.run["prompts"] = answering.prompts(questions) | result.run["prompts"]
    return result


def grade(predictions: Sequence[Prediction], judge: Model | None, settings: QaSettings) -> Qa:
    unrated = sum(each.human is None for each in predictions)
    if settings.use_human and unrated == len(predictions):
        raise InputError("No row has a human verdict. Fill in that column, or drop `use_human`.")
    grader = _grader(judge, settings)
    items = settle(predictions, grader, settings.use_human)
    for item, each in zip(items, predictions, strict=True):
        item["human"] = each.human
        item["contains_gold"] = contains_gold(each)
    result = _result("grade", settings, grader, [each.question for each in predictions], items)
    if 0 < unrated < len(items) and not settings.use_human:
        text = f"Agreement leaves out the {unrated} rows with no human verdict."
        result.notices.append(warning(text, count=unrated))
    return result


def _grader(judge: Model | None, settings: QaSettings) -> Grader:
    if judge is None and settings.grader == "plain":
        raise InputError("`grader='plain'` takes the judge's word alone. Give a `judge`.")
    return Grader(judge, settings.grader)


def _result(
    method: str,
    settings: QaSettings,
    grader: Grader,
    questions: Sequence[Question],
    items: list[QaItem],
) -> Qa:
    checks = [repr(each.checks) for each in questions if each.checks != NO_CHECKS]
    texts = [text for each in questions for text in (each.text, *each.answers)]
    settings = dataclasses.replace(
        settings,
        grader_hash=grader.hash,
        questions=len(questions),
        data_hash=short_hash(*texts, *checks),
        language=",".join(sorted({each.language or "" for each in questions} - {""})) or None,
    )
    notices = [*grader.notices, *_of_ungraded(items)]
    result = Result(method, settings, summarize(items), items, notices)
    result.run["prompts"] = {**grader.prompts}
    if any(item["unsupported_chance"] is not None for item in items):
        result.run["prompts"]["support"] = SUPPORT.prompt
    return result


def _of_ungraded(items: Sequence[QaItem]) -> list[Notice]:
    notices = []
    for model, answers in grouped(items, lambda item: item["model"]).items():
        reasons = Counter(item["decided_by"] for item in answers if is_ungraded(item))
        if not reasons:
            continue
        size = counted(len(answers), "answer")
        why = listing(
            [f"{count:,} {UNGRADED[name].words}" for name, count in reasons.most_common()]
        )
        # In the verdict itself, since nothing can be acted on until they are graded.
        cure = listing(
            list(dict.fromkeys(UNGRADED[name].cure for name, _ in reasons.most_common()))
        )
        text = f"Not graded: {reasons.total():,} of {size} of $model ({why}). That takes {cure}."
        advice = " ".join(dict.fromkeys(UNGRADED[name].advice for name in reasons))
        notices.append(notice("unjudged", text, advice, reasons.total(), model=model))
    return notices


def _of_confidences(total: RatesRow, confidences: list[float], samples: int | None) -> list[Notice]:
    notices = []
    model = total["model"]
    size = total["n"]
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
