"""Read questions with what tests their answers: SimpleQA as published, or a user's own table."""

import dataclasses
from pathlib import Path
from typing import Literal

from offline_eval.errors import InputError, UnusableError
from offline_eval.readers.columns import Columns
from offline_eval.readers.expectations import (
    answers_in,
    as_json,
    as_list,
    checks_of,
    object_of,
    with_assertion,
)
from offline_eval.readers.json_rows import literal
from offline_eval.readers.languages import language_named
from offline_eval.readers.tables import FILL_IT_IN, TableRow, as_text, read_table
from offline_eval.readers.text import ReadContext, check_length
from offline_eval.text.locales import locale_of
from offline_eval.values.options import File
from offline_eval.values.questions import (
    CORRECT,
    GRADES,
    NO_CHECKS,
    TOTAL,
    Checks,
    Prediction,
    Question,
)

QUESTION_NAMES = ("problem", "input", "user_input", "prompt", "query")
_GOLD_NAMES = ("answers", "gold", "gold_answer", "expected", "expected_answer", "expected_output")
_QUESTIONS = Columns(
    required={"question": QUESTION_NAMES},
    optional={
        "answer": (*_GOLD_NAMES, "ground_truth", "ground_truths", "reference"),
        "context": ("passage", "document", "contexts"),
        # DeepEval's tables have this beside `context`, and fill in either.
        "retrieved_contexts": ("retrieval_context",),
        **dict.fromkeys(Checks._fields, ()),
        # promptfoo's __expected.
        "_expected": (),
        **{"topic": ("category",), "id": (), "language": (), "metadata": (), "answer_type": ()},
    },
    one_of=("answer", "context", "retrieved_contexts", *Checks._fields, "_expected"),
    # In older Ragas tables, "answer" is what the model said.
    renamed=(("answer", "ground_truth", "prediction"), ("answer", "ground_truths", "prediction")),
)
# A review workbook has these for its reader's sake.
_OF_A_REVIEW = {"grade": (), "decided_by": (), "comment": (), "why": ()}
_PREDICTIONS = dataclasses.replace(
    _QUESTIONS,
    required={
        **_QUESTIONS.required,
        "prediction": ("predicted_answer", "response", "actual_output", "output"),
    },
    optional={**_QUESTIONS.optional, "human": (), "model": (), **_OF_A_REVIEW},
)


def read_questions(path: File, context: ReadContext, language: str | None = None) -> list[Question]:
    return _questions(read_table(path, _QUESTIONS, context, _question), context, language)


def read_predictions(
    path: File, context: ReadContext, language: str | None = None
) -> list[Prediction]:
    def check(row: TableRow) -> object:
        return _question(row), _reply(row), _verdict(row)

    rows = read_table(path, _PREDICTIONS, context, check)
    has_model = any(row.text("model") for row in rows)
    return [
        Prediction(
            question,
            row.needed("model") if has_model else Path(path).stem,
            _reply(row),
            cut_off=row.text("decided_by") in ("cut off", "no reply", "prompt too long"),
            human=_verdict(row),
        )
        for row, question in zip(rows, _questions(rows, context, language), strict=True)
    ]


def _questions(rows: list[TableRow], context: ReadContext, language: str | None) -> list[Question]:
    usual = _language(language, "`language`") if language else None
    questions = list(map(_question, rows))
    topics = [each.topic for each in questions]
    if any(topics):
        topics = [topic or "(none)" for topic in topics]
    if TOTAL in topics:
        context.note(None, f'The topic "{TOTAL}" is shown as "{TOTAL} (topic)".')
        topics = [f"{TOTAL} (topic)" if topic == TOTAL else topic for topic in topics]
    return [
        dataclasses.replace(each, topic=topic, language=each.language or usual)
        for each, topic in zip(questions, topics, strict=True)
    ]


def _question(row: TableRow) -> Question:
    row = with_assertion(row)
    text = row.needed("question")
    checks = checks_of(row)
    passage = _passage(row)
    gold_object = object_of(row)
    answers = (gold_object,) if gold_object else answers_in(row, "answer")
    if not (answers or passage or checks != NO_CHECKS):
        raise UnusableError(f"{row.place}: the answer is empty", FILL_IT_IN)
    metadata = literal(row.cells.get("metadata"))
    stated = metadata if isinstance(metadata, dict) else {}
    is_simple_qa = "answer_type" in stated or "answer_type" in row.cells
    language = "en" if is_simple_qa else None
    if named := row.text("language"):
        language = _language(named, f"{row.place}: the language")
    return Question(
        row.number,
        text,
        answers,
        row.text("topic") or as_text(stated.get("topic"), f"{row.place}, topic") or None,
        passage,
        row.text("id") or None,
        language,
        checks,
        has_fields=bool(gold_object),
        rounds=is_simple_qa,
    )


def _passage(row: TableRow) -> str:
    given = set()
    for column in ("context", "retrieved_contexts"):
        listed = literal(row.cells.get(column))
        is_list = isinstance(listed, list) and all(type(each) is str for each in listed)
        parts = as_list(listed if is_list else row.cells.get(column))
        passage = "\n\n".join(as_text(each, f"{row.place}, {column}") for each in parts)
        given.add(check_length(passage.strip(), f"{row.place}, {column}"))
    if len(given - {""}) > 1:
        raise InputError(
            f"{row.place} has both a context and a retrieved one. Which should the model read? "
            "Remove or rename the other column."
        )
    return max(given)


def _language(name: str, place: str) -> str:
    language = language_named(name)
    if language is None or locale_of(language.tag) is None:
        raise InputError(f'{place} "{name[:40]}" is not known. Write a code, such as de or de-CH.')
    return language.tag


def _reply(row: TableRow) -> str:
    cell = row.cells["prediction"]
    if isinstance(cell, dict):
        return as_json(cell, f"{row.place}, prediction")
    return row.text("prediction")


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
