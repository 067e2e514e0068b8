"""Grade predictions as correct, incorrect or not attempted."""

import functools
import statistics
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from offline_eval.methods.qa import second_look
from offline_eval.methods.qa.correction import fit_correction
from offline_eval.methods.qa.matching import is_exact, is_unsupported, match, restates_question
from offline_eval.methods.replies import thinking_caveat
from offline_eval.results.notice import Notice, caveat
from offline_eval.results.result import short_hash
from offline_eval.text.templates import built_in, fill
from offline_eval.values.dataset import CORRECT, GRADES, NOT_ATTEMPTED, Prediction, Question
from offline_eval.values.request import Model, Weigh, ask

GRADERS = ("corrected", "plain")
_LABELS = (" Correct", " Incorrect", " Not attempted")
_CANDIDATES = (*_LABELS, *map(str.lower, _LABELS))
_PRUNE = 0.05
_ADVICE = "Use a larger `judge`."
_PROMPT = "qa-grade.txt"
_EXAMPLES = "qa-grader-examples.toml"
# A judge below this on the built-in examples is too near to guessing, which gets about 0.45.
_LEAST_SKILL = 0.6


class Grade(NamedTuple):
    grade: str
    decided_by: str
    judge_probabilities: dict[str, float] | None = None


@dataclass(frozen=True)
class Grader:
    judge: Model
    kind: str = "corrected"

    @property
    def hash(self) -> str:
        more = [_EXAMPLES, second_look.PROMPT] * (self.kind == "corrected")
        return short_hash(*map(built_in, [_PROMPT, *more]))

    def grade(self, predictions: Sequence[Prediction]) -> tuple[list[Grade], list[Notice]]:
        grades = {index: self._settled(each) for index, each in enumerate(predictions)}
        unsettled = [index for index, grade in grades.items() if grade is None]
        notices: list[Notice] = []
        if unsettled:
            judged = self._judge([predictions[index] for index in unsettled], notices)
            grades.update(zip(unsettled, judged, strict=True))
        return [grade for grade in grades.values() if grade], notices

    def check(self, predictions: Sequence[Prediction]) -> None:
        """Refuse a prompt that is too long for the judge, before any answer is generated."""
        self.judge.check([_request(each) for each in [*predictions, *built_in_examples()]])
        self.judge.close()

    def _settled(self, prediction: Prediction) -> Grade | None:
        if not prediction.text:
            return Grade(NOT_ATTEMPTED, "empty")
        if self.kind == "corrected" and is_exact(prediction):
            return Grade(CORRECT, "exact match")
        if self.kind == "corrected" and restates_question(prediction):
            return Grade(NOT_ATTEMPTED, "restates the question")
        return None

    def _judge(self, predictions: Sequence[Prediction], notices: list[Notice]) -> list[Grade]:
        probabilities = self._probabilities(predictions, "grading")
        if (valid := statistics.fmean(probabilities.sum(axis=1))) < 0.5:
            text = f"Only {valid:.0%} of the judge's probability fell on the three grades."
            notices += thinking_caveat(self.judge, _request(predictions[0]))
            notices.append(caveat(f"{text} It wanted to say something else.", _ADVICE))
        if self.kind == "plain":
            alone = final = probabilities
        else:
            alone, final = self._corrected(predictions, probabilities, notices)
        grades = [
            Grade(
                GRADES[grade],
                "judge" if grade == first_choice else "judge and matching",
                dict(zip(GRADES, row.tolist(), strict=True)),
            )
            for grade, first_choice, row in zip(
                final.argmax(1), alone.argmax(1), probabilities, strict=True
            )
        ]
        for index in self._overturned(predictions, grades):
            runner_up = GRADES[1 + final[index, 1:].argmax()]
            grades[index] = grades[index]._replace(grade=runner_up, decided_by="second look")
        return grades

    def _overturned(self, predictions: Sequence[Prediction], grades: list[Grade]) -> list[int]:
        doubted = {
            index: each
            for index, each in enumerate(predictions)
            if self.kind == "corrected" and grades[index].grade == CORRECT and is_unsupported(each)
        }
        if not doubted:
            return []
        upheld = second_look.mentions_gold(self.judge, list(doubted.values()), built_in_examples())
        return [index for index, stands in zip(doubted, upheld, strict=True) if not stands]

    def _corrected(
        self, predictions: Sequence[Prediction], probabilities: np.ndarray, notices: list[Notice]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The corrected judge's probabilities: alone, and with matching as evidence."""
        examples = built_in_examples()
        truth = np.array([GRADES.index(str(each.human)) for each in examples])
        known = self._probabilities(examples, "measuring the judge's bias")
        known_matches, matches = (np.array(list(map(match, p))) for p in (examples, predictions))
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
