"""Grade answers: by a rule where that is certain, else by the judge, and else not at all."""

import functools
import statistics
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from offline_eval.judge.replies import thinking_caveat
from offline_eval.methods.asking import is_unanswerable
from offline_eval.methods.qa.fields import Fields, compare_fields
from offline_eval.methods.qa.inquiry import (
    ADMITTING,
    DECLINING,
    INQUIRIES,
    Scale,
    chance,
    log_odds,
    scale_of,
)
from offline_eval.methods.qa.language import LANGUAGE_PROMPT, named_languages
from offline_eval.methods.qa.matching import (
    echoes_question,
    is_exact,
    lacks_a_part,
    offers_rival,
    shared_words,
)
from offline_eval.methods.qa.refusals import refusals
from offline_eval.methods.qa.result import (
    CUT_OFF,
    DECLINES,
    DISAGREEMENT,
    NEEDS_LANGUAGE,
    NO_GOLD,
    NO_JUDGE,
    UNSURE,
    WEAK_JUDGE,
)
from offline_eval.methods.qa.values.ruling import Ruling, rule
from offline_eval.results.notice import Notice, caveat
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in, fill
from offline_eval.values.questions import (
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
_PROMPT = "qa-grade.txt"
_EXAMPLES = "qa-grader-examples.toml"
# Raise this with any change to the rules, or to the constants here and in support.py.
_RULES_VERSION = "3"
# From the judge's evidence, and the words shared with the gold, to the log-odds that people call
# an answer correct. `python -m benchmarks.grader` gives these, and how sure a grade must be.
_WEIGHTS = 0.297, 1.43
_OFFSET = 0.18
_LEAST_CERTAINTY = 0.58
_OBJECTIONS = echoes_question, offers_rival, lacks_a_part


class Grade(NamedTuple):
    # None where nothing could tell. Then `decided_by` says why not.
    grade: str | None
    decided_by: str
    judge_probabilities: dict[str, float] | None = None
    certainty: float | None = None
    fields: Fields | None = None


@dataclass(frozen=True)
class Grader:
    judge: Model | None
    kind: str = "corrected"
    notices: list[Notice] = field(default_factory=list)

    @property
    def prompts(self) -> dict[str, str]:
        if self.judge is None:
            return {}
        more = (
            {"declining": DECLINING.prompt, "admitting": ADMITTING.prompt}
            if self.kind == "corrected"
            else {}
        )
        return {"grading": built_in(_PROMPT), **more}

    @property
    def hash(self) -> str:
        files = _PROMPT, _EXAMPLES, INQUIRIES, LANGUAGE_PROMPT
        return short_hash(*map(built_in, files), _RULES_VERSION)

    def grade(self, predictions: Sequence[Prediction]) -> list[Grade]:
        plain = list(map(self._plain_to_see, predictions))
        left = [each for each, grade in zip(predictions, plain, strict=True) if grade is None]
        if self.kind == "plain":
            later = iter(self._as_the_judge_says(left))
        else:
            later = iter(self._by_rule_or_judge(left))
        return [grade or next(later) for grade in plain]

    def longest_requests(self, predictions: Sequence[Prediction]) -> list[Weigh]:
        return list(map(_request, [*predictions, *built_in_examples()]))

    def _plain_to_see(self, prediction: Prediction) -> Grade | None:
        question = prediction.question
        if prediction.cut_off:
            return Grade(None, prediction.failure or CUT_OFF)
        if question.has_fields:
            fields = compare_fields(prediction)
            return Grade(fields.grade, "fields" if fields.grade else fields.doubt, fields=fields)
        if not prediction.text:
            return Grade(NOT_ATTEMPTED, "empty")
        if not question.answers:
            return Grade(None, NO_GOLD)
        if self.kind == "corrected" and is_exact(prediction):
            return Grade(CORRECT, "exact match")
        return None

    def _by_rule_or_judge(self, predictions: Sequence[Prediction]) -> list[Grade]:
        rulings = dict(enumerate(map(rule, predictions)))
        refusable = [i for i in rulings if is_unanswerable(predictions[i].question.answers)]
        grades = {i: Grade(each.grade, "value") for i, each in rulings.items() if each.grade}
        if self.judge is None:
            reasons = [NEEDS_LANGUAGE if r.needs_language else NO_JUDGE for r in rulings.values()]
            return [grades.get(index) or Grade(None, why) for index, why in enumerate(reasons)]
        unread = {i: predictions[i] for i in rulings if rulings[i].needs_language}
        for index, language in named_languages(self.judge, unread).items():
            question = replace(predictions[index].question, language=language)
            rulings[index] = rule(replace(predictions[index], question=question))
            if rulings[index].grade:
                grades[index] = Grade(rulings[index].grade, "value and the judge's language")
        declined = _by_declining(self.judge, [predictions[index] for index in refusable])
        grades.update(zip(refusable, declined, strict=True))
        left = [index for index in rulings if index not in grades]
        judged = self._judged([predictions[i] for i in left], [rulings[i] for i in left])
        grades.update(zip(left, judged, strict=True))
        return [grades[index] for index in rulings]

    def _judged(self, predictions: Sequence[Prediction], rulings: Sequence[Ruling]) -> list[Grade]:
        if not predictions:
            return []
        pairs = list(zip(predictions, rulings, strict=True))
        probabilities = self.probabilities([as_shown(*pair) for pair in pairs])
        right, attempted = self.scales()
        if not right.is_usable:
            return [Grade(None, WEAK_JUDGE, _named(each)) for each in probabilities]
        evidence = right.evidence(odds_of_correct(probabilities))
        attempts = attempted.evidence(_odds_of_attempt(probabilities))
        grades = []
        for index, (prediction, ruling) in enumerate(pairs):
            features = evidence[index], shared_words(prediction)
            correct = chance(_OFFSET + float(np.dot(_WEIGHTS, features)))
            grade = CORRECT if correct > 0.5 else INCORRECT
            certainty = round(max(correct, 1 - correct), 4)
            doubt = _doubt(grade, certainty, prediction, ruling)
            if grade == INCORRECT and attempts[index] < 0:
                grade = NOT_ATTEMPTED
            named = _named(probabilities[index])
            grades.append(Grade(None if doubt else grade, doubt or "judge", named, certainty))
        return grades

    def _as_the_judge_says(self, predictions: Sequence[Prediction]) -> list[Grade]:
        if not predictions:
            return []
        grades = []
        for prediction, weights in zip(predictions, self.probabilities(predictions), strict=True):
            grade = GRADES[weights.argmax()]
            if grade == NOT_ATTEMPTED and is_unanswerable(prediction.question.answers):
                grade = CORRECT
            grades.append(Grade(grade, "judge", _named(weights), round(float(weights.max()), 4)))
        return grades

    def probabilities(self, predictions: Sequence[Prediction]) -> np.ndarray:
        """Of the three grades, a row for each answer."""
        assert self.judge
        probabilities = _weighed(self.judge, predictions, "grading")
        if (valid := statistics.fmean(probabilities.sum(axis=1))) < 0.5:
            text = f"Only {valid:.0%} of the judge's probability fell on the three grades."
            self.notices.extend(thinking_caveat(self.judge, _request(predictions[0])))
            advice = "Use a larger `judge`."
            self.notices.append(caveat(f"{text} It wanted to say something else.", advice))
        return probabilities

    def scales(self) -> tuple[Scale, Scale]:
        """For whether an answer is correct and, if not, whether it is an attempt."""
        assert self.judge
        examples = built_in_examples()
        truth = np.array([each.human for each in examples])
        known = _weighed(self.judge, examples, "trying the judge on examples")
        right = odds_of_correct(known)
        attempts = _odds_of_attempt(known)
        return (
            scale_of(right[truth == CORRECT], right[truth != CORRECT]),
            scale_of(attempts[truth == INCORRECT], attempts[truth == NOT_ATTEMPTED]),
        )


def as_shown(prediction: Prediction, ruling: Ruling) -> Prediction:
    return replace(prediction, text=ruling.respelled or prediction.text)


def odds_of_correct(probabilities: np.ndarray) -> np.ndarray:
    return log_odds(probabilities[:, 0], probabilities[:, 1:].sum(axis=1))


def _odds_of_attempt(probabilities: np.ndarray) -> np.ndarray:
    return log_odds(probabilities[:, 1], probabilities[:, 2])


def _doubt(grade: str, certainty: float, prediction: Prediction, ruling: Ruling) -> str | None:
    """Why the judge's grade cannot stand, if it cannot."""
    if grade in ruling.doubted:
        return NEEDS_LANGUAGE if ruling.needs_language else DISAGREEMENT
    if grade == CORRECT and any(each(prediction) for each in _OBJECTIONS):
        return DISAGREEMENT
    return UNSURE if certainty < _LEAST_CERTAINTY else None


def _by_declining(judge: Model, predictions: Sequence[Prediction]) -> list[Grade]:
    found = refusals(judge, predictions)
    if found is None:
        return [Grade(None, WEAK_JUDGE)] * len(predictions)
    grades = {True: (CORRECT, DECLINES), False: (INCORRECT, "answers anyway"), None: (None, UNSURE)}
    return [Grade(*grades[each.declines], certainty=each.certainty) for each in found]


def _weighed(judge: Model, predictions: Sequence[Prediction], step: str) -> np.ndarray:
    replies = np.array(judge.weigh(list(map(_request, predictions)), step))
    return np.asarray(replies.reshape(len(predictions), -1, len(GRADES)).sum(axis=1))


def _named(probabilities: np.ndarray) -> dict[str, float]:
    return dict(zip(GRADES, probabilities.tolist(), strict=True))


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
