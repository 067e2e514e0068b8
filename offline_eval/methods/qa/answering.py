"""Have a model answer questions: once, with a stated confidence, or many times over."""

import dataclasses
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from offline_eval.judge.replies import finished_part
from offline_eval.methods.qa.matching import words
from offline_eval.methods.qa.result import QaSettings
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in, fill
from offline_eval.text.thinking import without_thinking
from offline_eval.values.dataset import Prediction, Question
from offline_eval.values.deployment import OUR_PROMPTS, Deployment
from offline_eval.values.request import Generate, Generation, Message, Model, ask, stable_seed

_CONFIDENCE_TOKENS = 12
_PERCENTAGE = re.compile(r"(?<![\w.,-])(\d{1,3}(?:[.,]\d{1,2})?) *(?:%|per ?cent)", re.IGNORECASE)
_RANGE = re.compile(r"\d *%? *(?:[-–]|to|or|and) *\d")


@dataclass(frozen=True)
class Answering:
    settings: QaSettings
    deployment: Deployment = OUR_PROMPTS

    @property
    def max_tokens(self) -> int:
        return self.settings.max_tokens or 1

    @property
    def template(self) -> str:
        # Calibration is about a best guess, so there the model is not offered a way out.
        return built_in("qa-guess.txt" if self.settings.calibration else "qa.txt")

    @property
    def passage_template(self) -> str:
        if self.settings.calibration:
            return fill(self.template, question=built_in("passage.txt"))
        return built_in("qa-passage.txt")

    def prompts(self, questions: Sequence[Question]) -> dict[str, str]:
        built_ins = {}
        if not self.deployment.template and not all(each.context for each in questions):
            built_ins["question"] = self.template
        if not self.deployment.template and any(each.context for each in questions):
            built_ins["question with a passage"] = self.passage_template
        if self.settings.calibration == "stated":
            built_ins["confidence"] = built_in("qa-confidence.txt")
        return self.deployment.prompts | built_ins

    @property
    def hash(self) -> str:
        follow_up = built_in("qa-confidence.txt") if self.settings.calibration == "stated" else ""
        return short_hash(self.template, follow_up)

    def answer(self, model: Model, questions: Sequence[Question]) -> list[Prediction]:
        if self.settings.calibration == "frequency":
            return self._commonest_answers(model, questions)
        replies = model.generate([self._request(each) for each in questions], "answering")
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
            return self._follow_up(question, self.longest_answer)
        return self._request(question)

    @property
    def longest_answer(self) -> str:
        return " ".join(["word"] * self.max_tokens)

    def _request(self, question: Question) -> Generate:
        usual = self.passage_template if question.context else self.template
        text = self.deployment.text(question.text, question.context, usual)
        messages = self.deployment.messages(text)
        return Generate(messages, self.max_tokens, name=f"question {question.number}")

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


def _prediction(model: Model, question: Question, reply: Generation) -> Prediction:
    return Prediction(question, model.info.name, without_thinking(reply.text), reply.cut_off)


def parse_confidence(reply: Generation) -> float | None:
    """The first percentage, or a bare whole number. A range, or 0.9, could mean two things."""
    text = unicodedata.normalize("NFKC", without_thinking(reply.text)).replace("*", "")
    found = _PERCENTAGE.search(text) or re.fullmatch(r"(\d{1,3})\.?", finished_part(reply).strip())
    if not found or _RANGE.search(text[: found.end() + 8]):
        return None
    percent = float(found[1].replace(",", "."))
    return percent / 100 if percent <= 100 else None
