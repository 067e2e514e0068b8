"""Single-choice questions from top to bottom: shuffle, ask each model, count."""

import dataclasses
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from offline_eval.judge.replies import thinking_caveat
from offline_eval.methods.asking import is_unanswerable, one_at_a_time, signed
from offline_eval.methods.choice.asking import (
    Asking,
    AudioInput,
    Pick,
    Trial,
    mean_pick,
    read_reply,
)
from offline_eval.methods.choice.result import Choice, ChoiceItem, ChoiceSettings
from offline_eval.methods.choice.verdict import piled_letter, summarize
from offline_eval.results.notice import Notice, caveat, notice, warning
from offline_eval.results.record import model_facts
from offline_eval.results.result import Result
from offline_eval.stats.grouping import grouped
from offline_eval.stats.sampling import sample
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in
from offline_eval.values.deployment import OUR_PROMPTS, Deployment
from offline_eval.values.questions import LETTERS, ChoiceQuestion
from offline_eval.values.request import Generation, Model, ModelInfo, Request, needs_its_file

_WORTH_A_LOOK = 0.05
# An option in words is one of countless ways to answer, so its probability is always small.
_TOO_LITTLE = {"letter": 0.05, "text": 1e-15}
# With the number of its question.
Answer = tuple[int, Trial, Pick]


def sample_by_task(
    questions: list[ChoiceQuestion], most: int | None, seed: int
) -> list[ChoiceQuestion]:
    if most is None:
        return questions
    tasks = grouped(questions, lambda question: question.task)
    return [each for of_task in tasks.values() for each in sample(of_task, most, seed)]


def scoring_for(models: Sequence[ModelInfo], wanted: str | None) -> str:
    """A server gives too few probabilities, and all models of a run must be asked alike."""
    served = [each for each in models if each.served]
    if served and wanted not in (None, "generate"):
        raise needs_its_file(served[0], f"`scoring='{wanted}'`", "use `scoring='generate'`")
    return wanted or ("generate" if served else "letter")


def choice(
    models: Sequence[Model],
    questions: Sequence[ChoiceQuestion],
    settings: ChoiceSettings,
    audio: AudioInput,
    deployment: Deployment = OUR_PROMPTS,
) -> Choice:
    passages = [each.context for each in questions]
    settings = dataclasses.replace(
        settings, **signed(deployment, passages, built_in("passage.txt"))
    )
    averaged = settings.scoring == "letter" and not settings.rotate
    settings = dataclasses.replace(settings, averaged=averaged)
    asking = Asking(settings, deployment)
    numbered = [(n, trial) for n, each in enumerate(questions, 1) for trial in asking.trials(each)]
    trials = [trial for _, trial in numbered]
    requests = [asking.request(trial, audio) for trial in trials]
    items = []
    notices = []
    for model in one_at_a_time(models, requests):
        picks = asking.picks(model, trials, requests)
        notices += _off_the_options(model, picks, requests[0], settings.scoring)
        answers = [
            (number, trial, pick) for (number, trial), pick in zip(numbered, picks, strict=True)
        ]
        for number, trial, pick in _one_a_question(answers) if averaged else answers:
            item = _item(model.info.name, number, trial, pick)
            items.append(item)
            if clip := trial.question.clip:
                item["clip"] = str(clip)
                item["transcript"] = audio.transcripts.get(clip)
    facts = [model_facts(model.info) for model in models]
    result = _result(
        items, questions, dataclasses.replace(settings, models=facts, prompt=asking.hash)
    )
    result.notices[:0] = notices
    if any(model.info.served for model in models) and not all(m.info.served for m in models):
        result.notices.append(warning("Since one is served, every model wrote its pick."))
    result.run["prompts"] = {**asking.prompts}
    return result


def _one_a_question(answers: Sequence[Answer]) -> Iterator[Answer]:
    for number, in_all_orders in grouped(answers, lambda answer: answer[0]).items():
        _, trials, picks = zip(*in_all_orders, strict=True)
        yield number, trials[0], mean_pick(trials, picks)


def _off_the_options(
    model: Model, picks: Sequence[Pick], request: Request, scoring: str
) -> list[Notice]:
    """A likeliest option exists even where the model wanted to say none of them."""
    on_options = statistics.median(
        sum(pick.details.get("probabilities", [pick.option is not None])) for pick in picks
    )
    if on_options >= _WORTH_A_LOOK:
        return []
    notices = thinking_caveat(model, request)
    if on_options < _TOO_LITTLE.get(scoring, 0):
        text = (
            f"On a typical question, all options together held {on_options:.1g} of the "
            "probability of $model, so its picks mean little."
        )
        notices.append(caveat(text, model=model.info.name))
    return notices


def score_responses(rows: Sequence[tuple[ChoiceQuestion, str, str]], seed: int) -> Choice:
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
        if number > len(questions):
            questions.append(question)
        trial = Trial(question, question.options)
        items.append(_item(model, number, trial, read_reply(trial, Generation(response))))
    return _result(items, questions, ChoiceSettings(scoring="responses", seed=seed))


def _item(model: str, number: int, trial: Trial, pick: Pick) -> ChoiceItem:
    question = trial.question
    picked = None if pick.option is None else trial.options[pick.option]
    item: ChoiceItem = {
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
        "picked_letter": None if pick.option is None else LETTERS[pick.option],
        "correct": picked == question.answer,
    }
    if question.context:
        item["context"] = question.context
    if is_unanswerable([question.answer]):
        item["unanswerable"] = True
    return cast(ChoiceItem, item | pick.details)


def _result(
    items: list[ChoiceItem], questions: Sequence[ChoiceQuestion], settings: ChoiceSettings
) -> Choice:
    texts = (text for each in questions for text in (each.text, each.answer, *each.options))
    settings = dataclasses.replace(settings, questions=len(questions), data_hash=short_hash(*texts))
    notices = list(_notices(items, settings))
    return Result("choice", settings, summarize(items, settings.rotate), items, notices)


def _notices(items: Sequence[ChoiceItem], settings: ChoiceSettings) -> Iterator[Notice]:
    for model, answered in grouped(items, lambda item: item["model"]).items():
        if unreadable := [item for item in answered if item["picked"] is None]:
            text = f"{len(unreadable):,} of {len(answered):,} replies of $model "
            text += "name no single option, and count as wrong."
            if cut := sum(item.get("cut_off", False) for item in unreadable):
                text += f" {cut:,} of them were cut off."
            yield notice("unclear", text, count=len(unreadable), model=model)
        if settings.scoring != "text" and (pile := piled_letter(answered)):
            text = f"$model picked {pile[0]} for {pile[1]:.0%} of the questions, so it may not be"
            advice = "`scoring='text'` weighs the options' own words." if settings.models else ""
            yield caveat(f"{text} able to use letters.", advice, model=model)
    if settings.rotate and settings.scoring == "text":
        yield warning("Scoring by text shows no options, so rotating them changes nothing.")
