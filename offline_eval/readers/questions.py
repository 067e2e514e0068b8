"""Read questions with gold answers: SimpleQA as published, or a table of the user's own."""

import re
from pathlib import Path
from typing import Literal

from offline_eval.errors import UnusableError
from offline_eval.readers.columns import Columns
from offline_eval.readers.json_rows import literal
from offline_eval.readers.tables import FILL_IT_IN, TableRow, as_text, read_table
from offline_eval.readers.text import ReadContext
from offline_eval.text.words import listing
from offline_eval.values.dataset import CORRECT, GRADES, TOTAL, Prediction, Question
from offline_eval.values.options import File

_QUESTIONS = Columns(
    required={"question": ("problem",), "answer": ("answers", "gold", "gold_answer")},
    optional={"topic": ("category",), "metadata": (), "context": ("passage",), "id": ()},
)
# A review workbook has these for its reader's sake.
_OF_A_REVIEW = {"grade": (), "decided_by": (), "comment": ()}
_PREDICTIONS = Columns(
    required={**_QUESTIONS.required, "prediction": ("predicted_answer", "response")},
    optional={**_QUESTIONS.optional, "human": (), "model": (), **_OF_A_REVIEW},
)
# As TriviaQA and SQuAD keep an answer.
_GOLD_KEYS = ("value", "text", "aliases")
_OBJECT = re.compile(r"""\s*\{\s*['"]\w+['"]\s*:""")


def read_questions(path: File, context: ReadContext) -> list[Question]:
    return _questions(read_table(path, _QUESTIONS, context, _check), context)


def read_predictions(path: File, context: ReadContext) -> list[Prediction]:
    rows = read_table(path, _PREDICTIONS, context, _check)
    has_model = any(row.text("model") for row in rows)
    return [
        Prediction(
            question,
            row.needed("model") if has_model else Path(path).stem,
            row.text("prediction"),
            human=_verdict(row),
        )
        for row, question in zip(rows, _questions(rows, context), strict=True)
    ]


def _check(row: TableRow) -> object:
    texts = [row.text(name) for name in ("prediction", "context", "id")]
    return row.needed("question"), accepted_answers(row), _topic(row), texts, _verdict(row)


def _questions(rows: list[TableRow], context: ReadContext) -> list[Question]:
    topics = [_topic(row) for row in rows]
    if any(topics):
        topics = [topic or "(none)" for topic in topics]
    if TOTAL in topics:
        context.note(None, f'The topic "{TOTAL}" is shown as "{TOTAL} (topic)".')
        topics = [f"{TOTAL} (topic)" if topic == TOTAL else topic for topic in topics]
    return [
        Question(
            row.number,
            row.needed("question"),
            accepted_answers(row),
            topic or None,
            row.text("context"),
            row.text("id") or None,
        )
        for row, topic in zip(rows, topics, strict=True)
    ]


def _topic(row: TableRow) -> str:
    metadata = literal(row.cells.get("metadata"))
    stated = metadata.get("topic") if isinstance(metadata, dict) else None
    return row.text("topic") or as_text(stated, f"{row.place}, topic")


def accepted_answers(row: TableRow, column: str = "answer") -> tuple[str, ...]:
    cell = row.cells[column]
    # In a CSV cell, ["a", "b"] lists accepted answers, while [0, 1] is itself an answer.
    listed = literal(cell)
    if isinstance(listed, list) and all(type(each) is str for each in listed):
        cell = listed
    elif isinstance(listed, dict) and listed.keys() & _GOLD_KEYS:
        cell = [each for key in _GOLD_KEYS for each in _as_list(listed.get(key) or [])]
    elif isinstance(cell, dict) or _OBJECT.match(str(cell)):
        raise UnusableError(
            f"{row.place}: the {column} is an object with none of the keys {listing(_GOLD_KEYS)}",
            "Give its text, or a list of accepted answers.",
        )
    texts = [as_text(each, f"{row.place}, {column}") for each in _as_list(cell)]
    if not any(texts):
        raise UnusableError(f"{row.place}: the {column} is empty", FILL_IT_IN)
    return tuple(dict.fromkeys(filter(None, texts)))


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _verdict(row: TableRow) -> str | Literal[False] | None:
    word = "_".join(row.text("human").casefold().removesuffix(".0").split())
    if word in ("true", "yes", "1"):
        return CORRECT
    if word in ("false", "no", "0"):
        return False
    if word and word not in GRADES:
        raise UnusableError(
            f"{row.place}: the human verdict must be true, false, {', '.join(GRADES)}, or empty"
        )
    return word or None
