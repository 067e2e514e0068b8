"""A table of cases that is made from the seed. Fields and plain checks settle each of them."""

import functools
import json
import random
import tomllib
from collections.abc import Iterable, Iterator, Sequence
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
# How a question points to a thing. Matching words is enough only for the first.
_BY_NAME, _BY_USE, _BY_OWNER = range(3)
# By level: that way, and the number of facts.
_FINDING = (_BY_NAME, 3), (_BY_USE, 3), (_BY_USE, 6), (_BY_OWNER, 4)
_MISSING = (_BY_NAME, 2), (_BY_NAME, 4), (_BY_USE, 3), (_BY_USE, 5)
_WAYS_INTO_A_LONG_PASSAGE = _BY_NAME, _BY_NAME, _BY_USE, _BY_USE
_LINES_OF_A_LONG_PASSAGE = (40, 60, 100)
_CONSONANTS = "bdfgklmnprstvz"
_VOWELS = "aeiou"
_CODES = [f"{letter}{number}" for letter in _CONSONANTS.upper() for number in range(10, 100)]

# It is passed where all its cases are. A question with no answer comes with a twin that has one.
Task = tuple[Question, ...]


def rounds(seed: int) -> list[list[Task]]:
    """Every round has each skill at each level, so any number of rounds is a fair test."""
    writer = _Writer(seed)
    return [writer.round(number) for number in range(ROUNDS)]


class _Writer:
    def __init__(self, seed: int) -> None:
        self._chance = random.Random(stable_seed(seed, WORDING))
        self._names: set[str] = set()
        self._written = 0

    def round(self, number: int) -> list[Task]:
        tasks = list(self._long(_LINES_OF_A_LONG_PASSAGE[number % 3]))
        for level in range(LEVELS):
            tasks += [self._find(level), self._absent(level), self._fields(level)]
            tasks += [self._format(4 * level + number % 4), self._sums(2 * level + number % 2)]
        self._chance.shuffle(tasks)
        return tasks

    def _find(self, level: int) -> Task:
        way, size = _FINDING[level]
        codes = self._boxed(self._things(size))
        thing, other = list(codes)[:2]
        lines = _facts(codes)
        asked = _described(thing, way)
        if way == _BY_OWNER:
            owners = {thing: self._name(), other: self._name()}
            lines += [fill(_words()["owner"], name=owners[each], thing=each) for each in owners]
            asked = fill(_words()["by_owner"], name=owners[thing])
        question = fill(self._wording(), thing=asked)
        checks = _only(codes[thing], codes.values())
        return (self._case(FIND, question, self._mixed(lines), checks),)

    def _absent(self, level: int) -> Task:
        way, size = _MISSING[level]
        lacking, *things = self._things(size + 1)
        codes = self._boxed(things)
        passage = self._mixed(_facts(codes))
        wording = self._wording()
        word = _words()["absent"]

        def case(thing: str, wanted: str) -> Question:
            question = fill(wording, thing=_described(thing, way))
            text = f"{question} {fill(_words()['if_absent'], word=word)}"
            return self._case(ABSENT, text, passage, _only(wanted, [*codes.values(), word]))

        return case(things[0], codes[things[0]]), case(lacking, word)

    def _fields(self, level: int) -> Task:
        age, other_age = self._chance.sample(range(21, 80), 2)
        order, other_order = self._chance.sample(_CODES, 2)
        gold = {"name": self._name(), "age": age, "town": self._name(), "order_code": order}
        decoys = {"other": self._name(), "other_town": self._name(), "other_order": other_order}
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
        task = fill(entry["task"], subject=self._chance.choice(_words()["subjects"]), **names)
        return (self._case(FORMAT, task, "", checks),)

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
        things = self._things(2 * size // 5)
        lines = things + self._chance.sample(_words()["foods"], size - len(things))
        self._chance.shuffle(lines)
        codes = self._boxed(lines)
        passage = "\n".join(_facts(codes))
        for thing, way in zip(things, _WAYS_INTO_A_LONG_PASSAGE, strict=False):
            question = fill(self._wording(), thing=_described(thing, way))
            yield (self._case(LONG, question, passage, _only(codes[thing], codes.values())),)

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

    def _things(self, count: int) -> list[str]:
        return self._chance.sample(list(_words()["uses"]), count)

    def _boxed(self, things: Sequence[str]) -> dict[str, str]:
        return dict(zip(things, self._chance.sample(_CODES, len(things)), strict=True))

    def _wording(self) -> str:
        return str(self._chance.choice(_words()["questions"]))

    def _name(self) -> str:
        pattern = _CONSONANTS, _VOWELS, "lnr", _CONSONANTS, _VOWELS, "knst"
        name = "".join(map(self._chance.choice, pattern)).title()
        if name in self._names:
            return self._name()
        self._names.add(name)
        return name


def _facts(codes: dict[str, str]) -> list[str]:
    return [fill(_words()["fact"], thing=thing, code=code) for thing, code in codes.items()]


def _described(thing: str, way: int) -> str:
    return fill(_words()["by_use"], use=_words()["uses"][thing]) if way == _BY_USE else thing


def _only(wanted: str, among: Iterable[str]) -> Checks:
    """The others are decoys, so a reply that copies the passage fails."""
    return Checks((wanted,), tuple(each for each in among if each != wanted))


@functools.cache
def _words() -> Any:
    return tomllib.loads(built_in(WORDING))
