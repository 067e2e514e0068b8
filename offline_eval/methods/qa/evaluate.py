"""SimpleQA from top to bottom: every model answers, and then the judge grades."""

from collections.abc import Sequence

from offline_eval.dataset import TOTAL, Prediction, Question
from offline_eval.methods.qa.answering import Answering
from offline_eval.methods.qa.grading import Grade, Grader
from offline_eval.methods.qa.matching import contains_gold
from offline_eval.methods.qa.summary import summarize
from offline_eval.methods.rounds import one_at_a_time
from offline_eval.request import Model
from offline_eval.result import Result, Row, model_label, model_settings, short_hash, signature


def qa(
    models: Sequence[Model], questions: Sequence[Question], answering: Answering, grader: Grader
) -> Result:
    grader.check([Prediction(each, "", answering.longest_answer) for each in questions])
    longest = [answering.longest_request(each) for each in questions]
    predictions = [
        each
        for model in one_at_a_time(models, longest)
        for each in answering.answer(model, questions)
    ]
    grades, warnings = grader.grade(predictions)
    items = [
        _item(each, grade) | ({"confidence": each.confidence} if answering.calibration else {})
        for each, grade in zip(predictions, grades, strict=True)
    ]
    summary = summarize(items)
    warnings += [
        f"{model.info.name} grades its own answers, and may favour them. Use another --judge."
        for model in models
        if model.info.sha256 == grader.judge.info.sha256
    ]
    warnings += [text for row in summary if row["topic"] == TOTAL for text in _warnings(row)]
    for name in (model.info.name for model in models):
        own = [each.confidence for each in predictions if each.model == name]
        warnings += _confidence_warnings(name, [c for c in own if c is not None], answering)
    asked = {
        "prompt": answering.hash,
        "max_tokens": answering.max_tokens,
        "calibration": answering.calibration,
        "n": answering.samples if answering.calibration == "frequency" else None,
        "seed": answering.seed,
    }
    settings, parts = _grading_settings(grader, questions)
    settings |= asked | {"models": [model_settings(model.info) for model in models]}
    label = model_label(*(model.info for model in models))
    line = signature("SimpleQA", {"model": label} | parts | asked)
    return Result("qa", line, settings, summary, items, warnings)


def grade(predictions: Sequence[Prediction], grader: Grader) -> Result:
    grades, warnings = grader.grade(predictions)
    items = [
        _item(each, grade) | {"human": each.human, "contains_gold": contains_gold(each)}
        for each, grade in zip(predictions, grades, strict=True)
    ]
    unrated = sum(each.human is None for each in predictions)
    if 0 < unrated < len(items):
        warnings.append(f"Agreement leaves out the {unrated} rows with no human verdict.")
    settings, parts = _grading_settings(grader, [each.question for each in predictions])
    return Result(
        "grade", signature("SimpleQA-grade", parts), settings, summarize(items), items, warnings
    )


def _item(prediction: Prediction, grade: Grade) -> Row:
    question = prediction.question
    return {
        "model": prediction.model,
        "row": question.number,
        "topic": question.topic,
        "question": question.text,
        "answer": list(question.answers),
        "prediction": prediction.text,
        "cut_off": prediction.cut_off,
        **grade._asdict(),
    }


def _warnings(total: Row) -> list[str]:
    warnings = []
    if total["cut_off"]:
        warnings.append(
            f"{total['cut_off']} of {total['n']} answers of {total['model']} were cut off by "
            "--max-tokens. They are graded as far as they go."
        )
    if unreadable := total.get("calibration", {}).get("unreadable"):
        warnings.append(
            f"{unreadable} of {total['n']} confidences of {total['model']} could not be read. "
            "They are left out of its calibration."
        )
    return warnings


def _confidence_warnings(model: str, confidences: list[float], answering: Answering) -> list[str]:
    """Such a model can still get a low ECE, by luck."""
    if len(confidences) > 1 and len(set(confidences)) == 1:
        return [
            f"Every confidence of {model} is {confidences[0]:.0%}, so it does not tell its right "
            "answers from its wrong ones, whatever its ECE."
        ]
    lone = confidences.count(1 / answering.samples) if answering.calibration == "frequency" else 0
    if lone > len(confidences) / 2:
        return [
            f"On {lone} of {len(confidences)} questions no two answers of {model} were alike, so "
            "the first was graded. Try more --samples."
        ]
    return []


def _grading_settings(grader: Grader, questions: Sequence[Question]) -> tuple[Row, Row]:
    """The settings that both commands share, and their part of the signature."""
    data_hash = short_hash(*(text for each in questions for text in (each.text, *each.answers)))
    settings = {
        "judge": model_settings(grader.judge.info),
        "grader": grader.kind,
        "grader_hash": grader.hash,
        "questions": len(questions),
        "data_hash": data_hash,
    }
    parts = {
        "judge": model_label(grader.judge.info),
        "grader": f"{grader.kind},{grader.hash}",
        "data": f"{len(questions)},{data_hash}",
    }
    return settings, parts
