"""A table of cases that is made from the seed. Fields and plain checks settle each of them."""

import functools
import json
import random
import tomllib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from offline_eval.text.templates import built_in, fill
from offline_eval.values.questions import Checks, Question
from offline_eval.values.request import stable_seed

WORDING = "general-test.toml"
SKILLS = FIND, ABSENT, FIELDS, FORMAT, SUMS, LONG = (
    "find",
    "absent",
    "fields",
    "format",
    "sums",
    "long",
)
ROUNDS = 11
LEVELS = 4
# What a model gets that answers with any code of the passage.
GUESSING = 0.05
_FACTS_BY_LEVEL = (2, 4, 6, 4)
_FACTS_BESIDE_AN_ABSENT_ONE = (2, 4, 7, 7)
_LINES_OF_A_LONG_PASSAGE = (30, 45, 75)
_CONSONANTS = "bdfgklmnprstvz"
_VOWELS = "aeiou"

# It is passed where all its cases are. A question with no answer comes with a twin that has one.
Task = tuple[Question, ...]


def rounds(seed: int) -> list[list[Task]]:
    """Every round has each skill at each level, so any number of rounds is a fair test."""
    writer = _Writer(seed)
    return [writer.round(number) for number in range(ROUNDS)]


class _Writer:
    def __init__(self, seed: int) -> None:
        self._chance = random.Random(stable_seed(seed, WORDING))
        self._used: set[str] = set()
        self._written = 0

    def round(self, number: int) -> list[Task]:
        tasks = list(self._long(_LINES_OF_A_LONG_PASSAGE[number % 3]))
        for level in range(LEVELS):
            kind = 2 * level + number % 2
            tasks += [self._find(level), self._absent(level), self._fields(level)]
            tasks += [self._format(kind), self._sums(kind)]
        self._chance.shuffle(tasks)
        return tasks

    def _find(self, level: int) -> Task:
        thing, other_thing = self._chance.sample(_words()["things"], 2)
        codes = {self._name(): self._code() for _ in range(_FACTS_BY_LEVEL[level])}
        name, other = self._chance.sample(list(codes), 2)
        lines = _facts(thing, codes)
        every_code = list(codes.values())
        if level == 2:
            second_codes = {each: self._code() for each in (name, other)}
            lines += _facts(other_thing, second_codes)
            every_code += second_codes.values()
        question = fill(_words()["question"], thing=thing, name=name)
        if level == 3:
            deputies = {self._name(): each for each in (name, other)}
            lines += [fill(_words()["deputy"], name=a, other=b) for a, b in deputies.items()]
            question = fill(
                _words()["question_of_two_steps"], thing=thing, name=next(iter(deputies))
            )
        return (self._case(FIND, question, self._mixed(lines), _only(codes[name], every_code)),)

    def _absent(self, level: int) -> Task:
        thing, other_thing = self._chance.sample(_words()["things"], 2)
        codes = {self._name(): self._code() for _ in range(_FACTS_BESIDE_AN_ABSENT_ONE[level])}
        name = self._chance.choice(list(codes))
        passage = self._mixed(_facts(thing, codes))
        word = _words()["absent"]

        def case(thing: str, name: str, wanted: str) -> Question:
            question = fill(_words()["question"], thing=thing, name=name)
            text = f"{question} {fill(_words()['if_absent'], word=word)}"
            return self._case(ABSENT, text, passage, _only(wanted, [*codes.values(), word]))

        # A stranger is easier to notice than a known person's other code.
        lacking = (thing, self._name()) if level < LEVELS - 1 else (other_thing, name)
        return case(thing, name, codes[name]), case(*lacking, word)

    def _fields(self, level: int) -> Task:
        age, other_age = self._chance.sample(range(21, 80), 2)
        gold = {"name": self._name(), "age": age, "town": self._name(), "order_code": self._code()}
        decoys = {"other": self._name(), "other_town": self._name(), "other_order": self._code()}
        template = _words()["notes"][level]
        facts = {name: str(value) for name, value in (gold | decoys).items()}
        passage = fill(template, other_age=str(other_age), **facts)
        wanted = {name: value for name, value in gold.items() if f"{{{name}}}" in template}
        question = fill(_words()["extraction"], keys=", ".join(wanted))
        return (self._case(FIELDS, question, passage, Checks(), json.dumps(wanted)),)

    def _format(self, kind: int) -> Task:
        entry = _words()["formats"][kind]
        names = {slot: self._name() for slot in "abc"}
        holds = tuple(fill(each, **names) for each in entry["holds"])
        checks = Checks(holds, tuple(entry.get("lacks", ())), entry.get("words"))
        return (self._case(FORMAT, fill(entry["task"], **names), "", checks),)

    def _sums(self, kind: int) -> Task:
        draw = self._chance.randint
        a, b, c, d = draw(31, 59), draw(31, 59), draw(3, 8), draw(10, 14)
        year, hour = draw(1921, 1965), draw(9, 11)
        key, template = list(_words()["sums"].items())[kind]
        answers = {
            "adding": a + b,
            "years": year + a,
            "boxes": c * a - b,
            "clock": f"{hour + 1}:{(a + b) % 60:02}",
            "shares": a + c * a,
            "change": 1000 - c * a - b,
            "days": 31 - c + 30 + d,
            "wages": a * c + 2 * a * (d - c),
        }
        facts = {"a": a, "b": b, "c": c, "d": d, "year": year, "hour": hour}
        spelled = {name: str(value) for name, value in facts.items()}
        question = fill(template, name=self._name(), other=self._name(), **spelled)
        answer = str(answers[key])
        # A reply that only repeats the question must not pass, nor one that writes 1,024.
        if answer in spelled.values() or (key == "wages" and len(answer) > 3):
            return self._sums(kind)
        return (self._case(SUMS, question, "", Checks((answer,))),)

    def _long(self, size: int) -> Iterator[Task]:
        thing = self._chance.choice(_words()["things"])
        codes = {self._name(): self._code() for _ in range(size)}
        names = list(codes)
        passage = "\n".join(_facts(thing, codes))
        for level in range(LEVELS):
            # One from each quarter, the last first.
            start = (LEVELS - 1 - level) * size // LEVELS
            name = self._chance.choice(names[start : start + size // LEVELS])
            if level == LEVELS - 1:
                question = fill(_words()["question_backwards"], thing=thing, code=codes[name])
                checks = _only(name, names)
            else:
                question = fill(_words()["question"], thing=thing, name=name)
                checks = _only(codes[name], list(codes.values()))
            yield (self._case(LONG, question, passage, checks),)

    def _case(
        self, skill: str, text: str, passage: str, checks: Checks, gold: str = ""
    ) -> Question:
        self._written += 1
        answers = (gold,) if gold else ()
        return Question(
            self._written, text, answers, skill, passage, None, "en", checks, bool(gold)
        )

    def _mixed(self, lines: Sequence[str]) -> str:
        return " ".join(self._chance.sample(lines, len(lines)))

    def _name(self) -> str:
        pattern = _CONSONANTS, _VOWELS, "lnr", _CONSONANTS, _VOWELS, "knst"
        return self._unused(lambda: "".join(map(self._chance.choice, pattern)).title())

    def _code(self) -> str:
        letters = _CONSONANTS.upper()
        return self._unused(
            lambda: f"{self._chance.choice(letters)}{self._chance.randint(100, 999)}"
        )

    def _unused(self, draw: Callable[[], str]) -> str:
        while (text := draw()) in self._used:
            pass
        self._used.add(text)
        return text


def _facts(thing: str, codes: dict[str, str]) -> list[str]:
    return [fill(_words()["fact"], thing=thing, name=name, code=codes[name]) for name in codes]


def _only(wanted: str, among: Sequence[str]) -> Checks:
    """The others are decoys, so a reply that copies the passage fails."""
    return Checks((wanted,), tuple(each for each in among if each != wanted))


@functools.cache
def _words() -> Any:
    return tomllib.loads(built_in(WORDING))
