"""Grade predictions as correct, incorrect or not attempted."""

import functools
import statistics
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from offline_eval.judge.replies import thinking_caveat
from offline_eval.methods.asking import is_unanswerable
from offline_eval.methods.qa.correction import SECOND_LOOK, fit_correction, mentions_gold
from offline_eval.methods.qa.matching import Grade, by_wording, is_exact, is_unsupported, match
from offline_eval.methods.qa.values.ruling import Ruling, rule
from offline_eval.results.notice import Notice, caveat
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in, fill
from offline_eval.values.dataset import (
    CORRECT,
    GRADES,
    INCORRECT,
    NOT_ATTEMPTED,
    Prediction,
    Question,
)
from offline_eval.values.request import Model, Weigh, ask

_LABELS = (" Correct", " Incorrect", " Not attempted")
_CANDIDATES = (*_LABELS, *map(str.lower, _LABELS))
_PRUNE = 0.05
_ADVICE = "Use a larger `judge`."
_PROMPT = "qa-grade.txt"
_EXAMPLES = "qa-grader-examples.toml"
# Raise this with any change to what is settled without the judge.
_RULES_VERSION = "2"
# A judge below this on the built-in examples is too near to guessing, which gets about 0.45.
_LEAST_SKILL = 0.6


@dataclass(frozen=True)
class Grader:
    judge: Model
    kind: str = "corrected"

    @property
    def prompts(self) -> dict[str, str]:
        more = {"second look": built_in(SECOND_LOOK)} if self.kind == "corrected" else {}
        return {"grading": built_in(_PROMPT), **more}

    @property
    def hash(self) -> str:
        if self.kind == "plain":
            return short_hash(built_in(_PROMPT))
        return short_hash(*self.prompts.values(), built_in(_EXAMPLES), _RULES_VERSION)

    def grade(self, predictions: Sequence[Prediction]) -> tuple[list[Grade], list[Notice]]:
        rulings = [rule(each) if self.kind == "corrected" else Ruling() for each in predictions]
        grades = dict(enumerate(map(self._settled, predictions, rulings)))
        unsettled = [index for index, grade in grades.items() if grade is None]
        notices: list[Notice] = []
        if unsettled:
            shown = [_as_shown(predictions[index], rulings[index]) for index in unsettled]
            barred = [rulings[index].is_not_correct for index in unsettled]
            grades.update(zip(unsettled, self._judge(shown, barred, notices), strict=True))
        return [grade for grade in grades.values() if grade], notices

    def check(self, predictions: Sequence[Prediction]) -> None:
        """Refuse a prompt that is too long for the judge, before any answer is generated."""
        self.judge.check([_request(each) for each in [*predictions, *built_in_examples()]])
        self.judge.close()

    def _settled(self, prediction: Prediction, ruling: Ruling) -> Grade | None:
        if not prediction.text:
            return Grade(NOT_ATTEMPTED, "empty")
        if self.kind == "plain":
            return None
        if is_exact(prediction):
            return Grade(CORRECT, "exact match")
        return Grade(ruling.grade, "value") if ruling.grade else by_wording(prediction)

    def _judge(
        self, predictions: Sequence[Prediction], barred: Sequence[bool], notices: list[Notice]
    ) -> list[Grade]:
        """An answer that is `barred` holds another value than the gold, and cannot be correct."""
        probabilities = self._probabilities(predictions, "grading")
        if (valid := statistics.fmean(probabilities.sum(axis=1))) < 0.5:
            text = f"Only {valid:.0%} of the judge's probability fell on the three grades."
            notices += thinking_caveat(self.judge, _request(predictions[0]))
            notices.append(caveat(f"{text} It wanted to say something else.", _ADVICE))
        if self.kind == "plain":
            alone = probabilities
            final = probabilities
        else:
            alone, final = self._corrected(predictions, probabilities, notices)
        chosen = final.argmax(axis=1)
        deciders = np.where(chosen == alone.argmax(axis=1), "judge", "judge and matching").tolist()
        passed = [index for index, grade in enumerate(chosen) if GRADES[grade] == CORRECT]
        for index in passed:
            if barred[index]:
                chosen[index] = GRADES.index(INCORRECT)
                deciders[index] = "judge and value"
        for index in self._overturned({i: predictions[i] for i in passed if not barred[i]}):
            chosen[index] = 1 + final[index, 1:].argmax()
            deciders[index] = "second look"
        grades = []
        for index, prediction in enumerate(predictions):
            grade = GRADES[chosen[index]]
            if grade == NOT_ATTEMPTED and is_unanswerable(prediction.question.answers):
                grade = CORRECT
            weighed = dict(zip(GRADES, probabilities[index].tolist(), strict=True))
            certainty = round(float(final[index, chosen[index]]), 4)
            grades.append(Grade(grade, deciders[index], weighed, certainty))
        return grades

    def _overturned(self, passed: Mapping[int, Prediction]) -> list[int]:
        doubted = {index: each for index, each in passed.items() if is_unsupported(each)}
        if self.kind == "plain" or not doubted:
            return []
        upheld = mentions_gold(self.judge, list(doubted.values()), built_in_examples())
        return [index for index, stands in zip(doubted, upheld, strict=True) if not stands]

    def _corrected(
        self, predictions: Sequence[Prediction], probabilities: np.ndarray, notices: list[Notice]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The corrected judge's probabilities: alone, and with matching as evidence."""
        examples = built_in_examples()
        truth = np.array([GRADES.index(str(each.human)) for each in examples])
        known = self._probabilities(examples, "measuring the judge's bias")
        known_matches = np.array(list(map(match, examples)))
        matches = np.array(list(map(match, predictions)))
        unaided = fit_correction(known, 0 * known_matches, truth)
        alone = unaided.grades(probabilities, 0 * matches)
        skill = float((unaided.grades(known, 0 * known_matches).argmax(axis=1) == truth).mean())
        if skill < _LEAST_SKILL:
            # Beside such a judge, matching would decide alone, and pass "Paris and Lyon".
            text = f"Do not trust these grades: $model got only {skill:.0%} of the examples right."
            notices.append(caveat(text, _ADVICE, model=self.judge.info.name))
            return alone, alone
        aided = fit_correction(known, known_matches, truth)
        return alone, aided.grades(probabilities, matches)

    def _probabilities(self, predictions: Sequence[Prediction], step: str) -> np.ndarray:
        replies = np.array(self.judge.weigh([_request(each) for each in predictions], step))
        return np.asarray(replies.reshape(len(predictions), -1, len(GRADES)).sum(axis=1))


def _as_shown(prediction: Prediction, ruling: Ruling) -> Prediction:
    return replace(prediction, text=ruling.respelled or prediction.text)


def _request(prediction: Prediction) -> Weigh:
    question = prediction.question
    text = fill(
        built_in(_PROMPT),
        question=question.text,
        gold=" | ".join(question.answers),
        prediction=prediction.text,
    )
    return Weigh(ask(text), _CANDIDATES, "Grade:", _PRUNE, f"grading question {question.number}")


@functools.cache
def built_in_examples() -> list[Prediction]:
    entries = tomllib.loads(built_in(_EXAMPLES))["question"]
    return [
        Prediction(Question(0, entry["text"], tuple(entry["answers"])), "", text, human=grade)
        for entry in entries
        for grade in GRADES
        for text in entry.get(grade, [])
    ]
