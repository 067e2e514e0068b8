"""Compare the JSON object in a reply with the gold one, field by field."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from offline_eval.methods.qa.matching import undressed
from offline_eval.methods.qa.result import NEEDS_LANGUAGE, SEVERAL_OBJECTS
from offline_eval.methods.qa.values.ruling import rule
from offline_eval.values.questions import CORRECT, INCORRECT, Prediction, Question

_OBJECT_START = re.compile(r'\{\s*["}]')
_DECODER = json.JSONDecoder()


class Fields(NamedTuple):
    parsed: bool
    # By name, with dots for nested ones. None where it cannot be told.
    right: dict[str, bool | None]
    doubt: str = NEEDS_LANGUAGE

    @property
    def grade(self) -> str | None:
        if False in self.right.values():
            return INCORRECT
        return None if None in self.right.values() else CORRECT


def compare_fields(prediction: Prediction) -> Fields:
    gold = json.loads(prediction.question.answers[0])
    language = prediction.question.language
    objects = _objects_in(prediction.text)
    # An object with none of the gold's keys is an aside, such as an example.
    wanted = set(map(_key, gold))
    offered = [each for each in objects if wanted & set(map(_key, each))]
    if not offered:
        return Fields(bool(objects), dict.fromkeys(field_names(prediction.question), False))
    first, *others = [dict(_compared(gold, each, language)) for each in offered]
    agreed = {
        name: right if all(other[name] == right for other in others) else None
        for name, right in first.items()
    }
    return Fields(True, agreed, NEEDS_LANGUAGE if agreed == first else SEVERAL_OBJECTS)


def field_names(question: Question) -> list[str]:
    return [name for name, _ in _compared(json.loads(question.answers[0]), {}, None)]


def _objects_in(text: str) -> list[dict[str, Any]]:
    """Up to the first that is broken, since what lies inside that one is no answer."""
    objects = []
    start = 0
    while found := _OBJECT_START.search(text, start):
        try:
            value, start = _DECODER.raw_decode(text, found.start())
        except (ValueError, RecursionError):
            break
        objects.append(value)
    return objects


def _compared(
    gold: dict[str, Any], said: object, language: str | None, prefix: str = ""
) -> Iterator[tuple[str, bool | None]]:
    given = said if isinstance(said, dict) else {}
    by_key = {_key(name): value for name, value in given.items()}
    for name, wanted in gold.items():
        value = given.get(name, by_key.get(_key(name)))
        if isinstance(wanted, dict) and wanted:
            yield from _compared(wanted, value, language, f"{prefix}{name}.")
        else:
            yield prefix + name, _is_same(wanted, value, language)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _is_same(wanted: object, value: object, language: str | None) -> bool | None:
    if _is_empty(wanted) or _is_empty(value):
        return _is_empty(wanted) and _is_empty(value)
    if isinstance(wanted, dict):
        found = {right for _, right in _compared(wanted, value, language)}
        return False if False in found else None if None in found else True
    if isinstance(wanted, list):
        return _is_same_list(wanted, value if isinstance(value, list) else [value], language)
    if isinstance(value, list | dict):
        return False
    if {type(wanted), type(value)} <= {int, float}:
        return wanted == value
    gold, said = _text(wanted), _text(value)
    if undressed(gold) == undressed(said):
        return True
    ruling = rule(Prediction(Question(0, "", (gold,), language=language), "", said))
    return (
        None if ruling.needs_language and INCORRECT in ruling.doubted else ruling.grade == CORRECT
    )


def _is_same_list(wanted: list[object], values: list[object], language: str | None) -> bool | None:
    """In any order."""
    if len(wanted) != len(values):
        return False
    left = list(values)
    for each in wanted:
        found = [_is_same(each, value, language) for value in left]
        if True not in found:
            return None if None in found else False
        del left[found.index(True)]
    return True


def _is_empty(value: object) -> bool:
    return value is None or value in ("", [], {})


def _text(value: object) -> str:
    if isinstance(value, float) and re.search(r"\.\d{3}$", str(value)):
        return f"{value}0"  # JSON's 1.234 is no thousand, in any language
    return value if isinstance(value, str) else json.dumps(value)
