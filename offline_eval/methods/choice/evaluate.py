"""Single-choice questions from top to bottom: shuffle, ask each model, count."""

from collections import Counter
from collections.abc import Sequence

from offline_eval.dataset import LETTERS, ChoiceQuestion
from offline_eval.methods.choice.asking import Asking, Hearing, Pick, Trial, read_reply
from offline_eval.methods.choice.summary import piled_letter, summarize
from offline_eval.methods.rounds import one_at_a_time
from offline_eval.request import Generation, Model
from offline_eval.result import Result, Row, model_label, model_settings, short_hash, signature


def choice(
    models: Sequence[Model], questions: Sequence[ChoiceQuestion], asking: Asking, hearing: Hearing
) -> Result:
    numbered = [(n, trial) for n, each in enumerate(questions, 1) for trial in asking.trials(each)]
    trials = [trial for _, trial in numbered]
    requests = [asking.request(trial, hearing) for trial in trials]
    items = [
        _item(model.info.name, number, trial, pick) | _heard(trial.question, hearing)
        for model in one_at_a_time(models, requests)
        for (number, trial), pick in zip(
            numbered, asking.picks(model, trials, requests), strict=True
        )
    ]
    asked = {
        "scoring": asking.scoring,
        "prompt": asking.hash,
        "rotate": asking.rotate,
        "seed": asking.seed,
    }
    result = _result(items, questions, models, asked)
    if asking.rotate and asking.scoring == "text":
        result.warnings.append("--scoring text shows no options, so --rotate changes nothing.")
    return result


def score_responses(rows: Sequence[tuple[ChoiceQuestion, str, str]], seed: int) -> Result:
    """Score replies made elsewhere. The options keep the order in which they were shown."""
    seen: Counter[object] = Counter()
    numbers: dict[object, int] = {}
    questions: list[ChoiceQuestion] = []
    items = []
    for question, model, response in rows:
        # The same question, in the rows of several models, gets one number.
        key = (question.task, question.identifier, question.text, question.options)
        seen[model, key] += 1
        number = numbers.setdefault((key, seen[model, key]), len(numbers) + 1)
        questions += [question] * (number > len(questions))
        trial = Trial(question, question.options)
        items.append(_item(model, number, trial, read_reply(trial, Generation(response))))
    asked = {"scoring": "responses", "prompt": None, "rotate": False, "seed": seed}
    return _result(items, questions, [], asked)


def _item(model: str, number: int, trial: Trial, pick: Pick) -> Row:
    question = trial.question
    picked = None if pick.index is None else trial.options[pick.index]
    return {
        "model": model,
        "task": question.task,
        "category": question.category,
        "question_number": number,
        "row": question.number,
        "id": question.identifier,
        "question": question.text,
        "options": list(trial.options),
        "answer": question.answer,
        "answer_letter": LETTERS[trial.options.index(question.answer)],
        "picked": picked,
        "picked_letter": None if pick.index is None else LETTERS[pick.index],
        "correct": picked == question.answer,
        **pick.details,
    }


def _heard(question: ChoiceQuestion, hearing: Hearing) -> Row:
    if question.clip is None:
        return {}
    return {"clip": str(question.clip), "transcript": hearing.transcripts.get(question.clip)}


def _result(
    items: list[Row], questions: Sequence[ChoiceQuestion], models: Sequence[Model], asked: Row
) -> Result:
    summary = summarize(items, asked["rotate"], asked["seed"])
    texts = (text for each in questions for text in (each.text, each.answer, *each.options))
    data_hash = short_hash(*texts)
    infos = [model.info for model in models]
    settings = asked | {"questions": len(questions), "data_hash": data_hash}
    settings["models"] = list(map(model_settings, infos))
    parts = {"model": model_label(*infos), **asked, "data": f"{len(questions)},{data_hash}"}
    parts["rotate"] = "yes" if asked["rotate"] else None
    warnings = [
        text
        for name in dict.fromkeys(item["model"] for item in items)
        for text in _warnings(name, [i for i in items if i["model"] == name], asked["scoring"])
    ]
    return Result("choice", signature("choice", parts), settings, summary, items, warnings)


def _warnings(model: str, items: Sequence[Row], scoring: str) -> list[str]:
    warnings = []
    if unreadable := sum(item["picked"] is None for item in items):
        cut = sum(item["picked"] is None and item.get("cut_off", False) for item in items)
        warnings.append(
            f"{unreadable:,} of {len(items):,} replies of {model} name no single option, and count "
            "as wrong." + (f" {cut:,} of them were cut off." if cut else "")
        )
    if scoring != "text" and (pile := piled_letter(items)):
        warnings.append(
            f"{model} picked {pile[0]} for {pile[1]:.0%} of the questions, so it may not be able "
            "to use letters. --scoring text weighs the options' own words."
        )
    return warnings
