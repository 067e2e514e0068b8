"""Read what a row wants of a reply: accepted answers, a JSON object, or plain checks."""

import dataclasses
import json
import re
from typing import Any

from offline_eval.errors import InputError, UnusableError
from offline_eval.readers.json_rows import Digits, literal, object_fault
from offline_eval.readers.tables import FILL_IT_IN, TableRow, as_text
from offline_eval.readers.text import check_length
from offline_eval.text.words import listing
from offline_eval.values.questions import Checks

# As TriviaQA and SQuAD keep an answer.
_GOLD_KEYS = ("value", "text", "aliases")
_BESIDE_GOLD_KEYS = {"answer_start", "type", "normalized_aliases", "normalized_value"}
_BESIDE_GOLD_KEYS |= {"matched_wiki_entity_name", "normalized_matched_wiki_entity_name"}
_OBJECT = re.compile(r"""\s*\{\s*(?:['"“„‘]|\w+\s*:\s*["'\d\[{])""")
_FENCED = re.compile(r"\s*```(?:json)?\s*(\{.*?)\s*```\s*", re.DOTALL)
_ASSERTION = re.compile(r"([a-z][a-z-]*)(?:\([\d.]+\))?:\s*(.*)|(?:not-)?(?:is|contains)-\w+", re.S)
_ASSERTIONS = {"equals": "answer", "contains": "must_contain", "icontains": "must_contain"}
_ASSERTIONS |= dict.fromkeys(("not-contains", "not-icontains"), "must_not_contain")


def checks_of(row: TableRow) -> Checks:
    return Checks(_texts(row, "must_contain"), _texts(row, "must_not_contain"), _most_words(row))


def with_assertion(row: TableRow) -> TableRow:
    """promptfoo writes "contains: Paris", or else the whole expected reply."""
    if not (cell := row.text("_expected")):
        return row
    found = _ASSERTION.fullmatch(cell)
    column = _ASSERTIONS.get(found[1]) if found else "answer"
    if column is None or row.text(column):
        raise InputError(
            f"{row.place}: __expected cannot be used. It may be a plain answer, or one of "
            f"{listing(list(_ASSERTIONS))}, where the row has no such column of its own."
        )
    return dataclasses.replace(row, cells=row.cells | {column: found[2] if found else cell})


def _texts(row: TableRow, column: str) -> tuple[str, ...]:
    cell = row.cells.get(column)
    listed = literal(cell)
    place = f"{row.place}, {column}"
    if isinstance(listed, list) and all(isinstance(each, str | int | float) for each in listed):
        texts = tuple(as_text(each, place) for each in listed)
        if all(texts):
            return texts
    elif not (isinstance(cell, list | dict) or re.match(r"""\s*\[\s*["'“„‘\[{]""", str(cell))):
        return tuple(filter(None, [as_text(cell, place)]))
    raise InputError(
        f'{row.place}: {column} cannot be read. Write one text, or a list such as ["a", "b"].'
    )


def _most_words(row: TableRow) -> int | None:
    cell = row.cells.get("max_words")
    text = "a list" if isinstance(cell, list | dict) else row.text("max_words")
    if not text:
        return None
    if not (found := re.fullmatch(r"([1-9][0-9]{0,5})(?:[.,]0{1,2})?", text)):
        raise InputError(
            f'{row.place}: max_words is "{text[:40]}". Write a whole number, such as 50.'
        )
    return int(found[1])


def object_of(row: TableRow) -> str | None:
    """As JSON, where the answer is an object with fields of its own."""
    cell = row.cells.get("answer")
    if isinstance(cell, str):
        fenced = _FENCED.fullmatch(check_length(cell, f"{row.place}, answer"))
        text = fenced[1] if fenced else cell
        if not _OBJECT.match(text):
            return None
        cell = literal(text)
        if fault := object_fault(text, cell):
            raise InputError(f"{row.place}: the answer is not valid JSON ({fault}). Mend it.")
    if not isinstance(cell, dict) or not cell:
        return None
    if cell.keys() & _GOLD_KEYS and cell.keys() <= {*_GOLD_KEYS, *_BESIDE_GOLD_KEYS}:
        return None
    return as_json(cell, f"{row.place}, answer")


def as_json(cell: object, place: str) -> str:
    return json.dumps(_plain(cell, place), ensure_ascii=False)


def _plain(value: Any, place: str) -> object:
    if isinstance(value, dict):
        return {as_text(key, place): _plain(each, place) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, place) for each in value]
    if isinstance(value, Digits) and len(value) < 100:
        return json.loads(value)
    is_plain = value is None or isinstance(value, bool | int | float)
    return value if is_plain else as_text(value, place)


def accepted_answers(row: TableRow, column: str) -> tuple[str, ...]:
    if answers := answers_in(row, column):
        return answers
    raise UnusableError(f"{row.place}: the {column} is empty", FILL_IT_IN)


def answers_in(row: TableRow, column: str) -> tuple[str, ...]:
    cell = row.cells.get(column)
    # In a CSV cell, ["a", "b"] lists accepted answers, while [0, 1] is itself an answer.
    listed = literal(cell)
    if isinstance(listed, list) and all(type(each) is str for each in listed):
        cell = listed
    elif isinstance(listed, dict) and listed.keys() & _GOLD_KEYS:
        cell = [each for key in _GOLD_KEYS for each in as_list(listed.get(key) or [])]
        if not cell:  # so SQuAD 2 marks a question that has no answer
            raise UnusableError(f"{row.place}: the {column} is empty", FILL_IT_IN)
    elif isinstance(listed, dict) and listed:
        raise UnusableError(
            f"{row.place}: the {column} is an object with none of the keys {listing(_GOLD_KEYS)}",
            "Give its text, or a list of accepted answers.",
        )
    texts = [as_text(each, f"{row.place}, {column}") for each in as_list(cell)]
    return tuple(dict.fromkeys(filter(None, texts)))


def as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
