"""Questions as readers hand them to methods, and what models reply."""

from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Literal, NamedTuple

GRADES = CORRECT, INCORRECT, NOT_ATTEMPTED = ("correct", "incorrect", "not_attempted")
# The name of the row for all topics together.
TOTAL = "all"

LETTERS = ascii_uppercase


class Checks(NamedTuple):
    """What a reply must be like, whatever its grade."""

    must_contain: tuple[str, ...] = ()
    must_not_contain: tuple[str, ...] = ()
    max_words: int | None = None


NO_CHECKS = Checks()


@dataclass(frozen=True, slots=True)
class Question:
    number: int
    text: str
    # None of them, where only checks or a passage test the reply.
    answers: tuple[str, ...]
    topic: str | None = None
    # The passage to answer from.
    context: str = ""
    identifier: str | None = None
    language: str | None = None
    checks: Checks = NO_CHECKS
    # The one answer is a JSON object, to be compared field by field.
    has_fields: bool = False
    # SimpleQA's rule: a number need only agree up to the gold's last significant figure.
    rounds: bool = False


@dataclass(frozen=True, slots=True)
class Prediction:
    question: Question
    model: str
    text: str
    cut_off: bool = False
    confidence: float | None = None
    # People's verdict: a grade, or False for either grade that is not correct.
    human: str | Literal[False] | None = None
    # Why a server gave no reply, if it gave none.
    failure: str | None = None


class Response(NamedTuple):
    model: str
    topic: str
    text: str
    cut_off: bool = False


@dataclass(frozen=True, slots=True)
class ChoiceQuestion:
    task: str
    # Its place among the questions of its file, from 1.
    number: int
    text: str
    options: tuple[str, ...]
    answer: str
    clip: Path | None = None
    # AIR-Bench's speech, sound or music.
    category: str | None = None
    identifier: str | None = None
    context: str = ""


@dataclass(frozen=True, slots=True)
class Labelled:
    """A clip or a text with its label: the makings of a single-choice question."""

    task: str
    label: str
    clip: Path | None = None
    text: str = ""
    question: str = ""
    wrong: tuple[str, ...] = ()
    # Further spellings of the label, which are no wrong options.
    also_right: tuple[str, ...] = ()
    topic: str = ""
    context: str = ""
    identifier: str = ""


class Phrasing(NamedTuple):
    text: str
    author: str
    # None stands for every task.
    task: str | None = None
