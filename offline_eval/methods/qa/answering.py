"""Have a model answer questions: once, with a stated confidence, or many times over."""

import contextlib
import dataclasses
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from offline_eval.errors import InputError
from offline_eval.judge.replies import finished_part
from offline_eval.methods.qa.matching import words
from offline_eval.methods.qa.result import NO_REPLY, TOO_LONG, QaSettings
from offline_eval.text.names import short_hash
from offline_eval.text.repetition import ends_in_loop
from offline_eval.text.templates import built_in, fill
from offline_eval.text.thinking import without_thinking
from offline_eval.values.deployment import OUR_PROMPTS, Deployment
from offline_eval.values.questions import NO_CHECKS, Prediction, Question
from offline_eval.values.request import (
    Generate,
    Generation,
    Message,
    Model,
    NoReply,
    TooLong,
    ask,
    stable_seed,
)

_CONFIDENCE_TOKENS = 12
# Room for a reply makes a batch narrower, so only those that need it get the most.
_FEW_WORDS_TOKENS = 64
_USUAL_TOKENS = 320
_MOST_TOKENS = 2048
_PERCENTAGE = re.compile(r"(?<![\w.,-])(\d{1,3}(?:[.,]\d{1,2})?) *(?:%|per ?cent)", re.IGNORECASE)
_RANGE = re.compile(r"\d *%? *(?:[-–]|to|or|and) *\d")


@dataclass(frozen=True)
class Answering:
    settings: QaSettings
    deployment: Deployment = OUR_PROMPTS

    def prompts(self, questions: Sequence[Question]) -> dict[str, str]:
        built_ins = {
            "question with a passage" if each.context else "question": self._template(each)
            for each in questions
            if self._is_ours(each)
        }
        if self.settings.calibration == "stated":
            built_ins["confidence"] = built_in("qa-confidence.txt")
        return self.deployment.prompts | built_ins

    def hash(self, questions: Sequence[Question]) -> str | None:
        """Of our own prompts, if any is used."""
        own = self.prompts(questions).items() - self.deployment.prompts.items()
        return short_hash(*sorted(text for _, text in own)) if own else None

    def answer(self, model: Model, questions: Sequence[Question]) -> list[Prediction]:
        if self.settings.calibration == "frequency":
            return self._commonest_answers(model, questions)
        requests = [self._request(each) for each in questions]
        if self.settings.max_tokens:
            replies = model.generate(requests, "answering")
        else:
            replies = to_their_end(model, requests)
        predictions = [_prediction(model, *pair) for pair in zip(questions, replies, strict=True)]
        if self.settings.calibration is None:
            return predictions
        # A second turn, because small models do not keep to a format with two fields. It names
        # no percentage, since they would copy it.
        requests = [self._follow_up(each.question, each.text) for each in predictions]
        stated = model.generate(requests, "stating confidence")
        return [
            dataclasses.replace(each, confidence=parse_confidence(reply))
            for each, reply in zip(predictions, stated, strict=True)
        ]

    def longest_request(self, question: Question) -> Generate:
        if self.settings.calibration == "stated":
            return self._follow_up(question, self.longest_answer(question))
        return self._request(question)

    def longest_answer(self, question: Question) -> str:
        return " ".join(["word"] * self._first_limit(question))

    def _is_ours(self, question: Question) -> bool:
        """We ask for a few words only where the user gives no prompt, and wants a short answer."""
        is_plain = question.answers and not question.has_fields and question.checks == NO_CHECKS
        return bool(is_plain) and self.deployment == OUR_PROMPTS

    def _template(self, question: Question) -> str:
        if not self._is_ours(question):
            return "{context}\n\n{question}"
        # Calibration is about a best guess, so there the model is not offered a way out.
        if not self.settings.calibration:
            return built_in("qa-passage.txt" if question.context else "qa.txt")
        asked = built_in("passage.txt") if question.context else "{question}"
        return fill(built_in("qa-guess.txt"), question=asked)

    def _first_limit(self, question: Question) -> int:
        usual = _FEW_WORDS_TOKENS if self._is_ours(question) else _USUAL_TOKENS
        return self.settings.max_tokens or usual

    def _request(self, question: Question) -> Generate:
        text = self.deployment.text(question.text, question.context, self._template(question))
        messages = self.deployment.messages(text)
        return Generate(messages, self._first_limit(question), name=f"question {question.number}")

    def _follow_up(self, question: Question, answer: str) -> Generate:
        first = self._request(question)
        turns = (Message("assistant", answer), *ask(built_in("qa-confidence.txt")))
        return Generate(first.messages + turns, _CONFIDENCE_TOKENS, "Confidence:", name=first.name)

    def _commonest_answers(self, model: Model, questions: Sequence[Question]) -> list[Prediction]:
        samples = self.settings.n or 1
        requests = []
        for question in questions:
            greedy = self._request(question)
            seeds = [stable_seed(self.settings.seed, question.text, n) for n in range(samples)]
            requests += [dataclasses.replace(greedy, temperature=1.0, seed=each) for each in seeds]
        replies = iter(model.generate(requests, f"answering {samples} times"))
        predictions = []
        for question in questions:
            groups = defaultdict(list)
            for _ in range(samples):
                drawn = _prediction(model, question, next(replies))
                groups[tuple(words(drawn.text))].append(drawn)
            commonest = max(groups.values(), key=len)
            share = len(commonest) / samples
            predictions.append(dataclasses.replace(commonest[0], confidence=share))
        return predictions


def to_their_end(model: Model, requests: Sequence[Generate]) -> list[Generation]:
    """Ask again, with more room, for each reply that was cut off and is in no loop."""
    replies = model.generate(requests, "answering")
    again = {}
    for index, reply in enumerate(replies):
        is_unfinished = reply.cut_off and not (
            isinstance(reply, NoReply) or ends_in_loop(reply.text)
        )
        if is_unfinished and (longer := _with_most_room(model, requests[index])):
            again[index] = longer
    if again:
        longer_replies = model.generate(list(again.values()), "finishing long answers")
        for index, reply in zip(again, longer_replies, strict=True):
            replies[index] = reply
    return replies


def _with_most_room(model: Model, request: Generate) -> Generate | None:
    room = _MOST_TOKENS
    while room > request.max_tokens:
        longer = dataclasses.replace(request, max_tokens=room, cut_loops=True)
        with contextlib.suppress(InputError):  # the context does not hold so much
            model.check([longer])
            return longer
        room //= 2
    return None


def _prediction(model: Model, question: Question, reply: Generation) -> Prediction:
    text = without_thinking(reply.text)
    failure = None
    if isinstance(reply, NoReply):
        failure = TOO_LONG if isinstance(reply, TooLong) else NO_REPLY
    return Prediction(question, model.info.name, text, reply.cut_off, failure=failure)


def parse_confidence(reply: Generation) -> float | None:
    """The first percentage, or a bare whole number. A range, or 0.9, could mean two things."""
    text = unicodedata.normalize("NFKC", without_thinking(reply.text)).replace("*", "")
    found = _PERCENTAGE.search(text) or re.fullmatch(r"(\d{1,3})\.?", finished_part(reply).strip())
    if not found or _RANGE.search(text[: found.end() + 8]):
        return None
    percent = float(found[1].replace(",", "."))
    return percent / 100 if percent <= 100 else None
