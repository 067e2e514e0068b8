"""Read single-choice questions: AIR-Bench's JSON, OpenTriviaQA's text, or a table."""

from collections.abc import Sequence
from pathlib import Path

from offline_eval.errors import InputError, UnusableError
from offline_eval.readers.air_bench import CATEGORIES, clip_path, index_in
from offline_eval.readers.columns import Columns
from offline_eval.readers.in_memory import MemoryTable
from offline_eval.readers.json_rows import Digits
from offline_eval.readers.options import OPTION_COLUMNS, keyed_options, options_of
from offline_eval.readers.questions import QUESTION_NAMES
from offline_eval.readers.tables import TableRow, read_table, report_malformed
from offline_eval.readers.text import ReadContext
from offline_eval.readers.trivia import is_trivia, read_trivia
from offline_eval.text.names import distinct_names
from offline_eval.values.options import File
from offline_eval.values.questions import LETTERS, TOTAL, ChoiceQuestion

_QUESTIONS = Columns(
    required={
        "question": (),
        "answer": ("answer_gt", "correct", "correct_answer", "gold", "answerkey"),
    },
    optional={
        **OPTION_COLUMNS,
        "task": ("task_name", "topic", "subject", "category"),
        "path": ("audio", "clip", "audio_path"),
        "context": ("passage",),
        "dataset_name": (),
        "uniq_id": ("id",),
        "question_by": (),
        "options_by": (),
    },
)
_RESPONSES = Columns({**_QUESTIONS.required, "response": ()}, {**_QUESTIONS.optional, "model": ()})

# A question or a fault, by its place.
_Read = list[tuple[str, ChoiceQuestion | str]]


def read_choices(
    paths: Sequence[File], audio_root: File | None, context: ReadContext
) -> list[ChoiceQuestion]:
    if paths and isinstance(paths[0], MemoryTable):
        table = paths[0]
        rows = read_table(table, _QUESTIONS, context, _check)
        read = _from_rows(rows, table.name, [Path(audio_root or "")], context)
        _report_malformed(read, table, context)
        return [each for _, each in read if isinstance(each, ChoiceQuestion)]
    files = [index_in(path) if path.is_dir() else path for path in map(Path, paths)]
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("A file of questions is given twice. Give each once.")
    questions = []
    for file, stem in zip(files, distinct_names(files, [f.stem for f in files]), strict=True):
        if is_trivia(file):
            read = _from_trivia(file, _task(stem), context)
        else:
            roots = [*([Path(audio_root)] if audio_root else []), file.parent]
            read = _from_rows(read_table(file, _QUESTIONS, context, _check), stem, roots, context)
        _report_malformed(read, file, context)
        questions += [each for _, each in read if isinstance(each, ChoiceQuestion)]
    return questions


def read_choice_responses(
    path: File, context: ReadContext
) -> list[tuple[ChoiceQuestion, str, str]]:
    """Each question of an AIR-Bench results file, with the model's name and its response."""
    rows = read_table(path, _RESPONSES, context, _check)
    read = _from_rows(rows, Path(path).stem, None, context)
    _report_malformed(read, path, context)
    has_model = any(row.text("model") for row in rows)
    return [
        (question, row.needed("model") if has_model else Path(path).stem, row.text("response"))
        for row, (_, question) in zip(rows, read, strict=True)
        if isinstance(question, ChoiceQuestion)
    ]


def _task(name: str) -> str:
    return f"{TOTAL} (task)" if name == TOTAL else name


def _from_trivia(path: Path, task: str, context: ReadContext) -> _Read:
    return [
        (
            entry.place,
            entry.fault
            or _fault(entry.question, entry.options, entry.answer)
            or ChoiceQuestion(task, number, entry.question, tuple(entry.options), entry.answer),
        )
        for number, entry in enumerate(read_trivia(path, context), 1)
    ]


def _from_rows(
    rows: list[TableRow], stem: str, roots: list[Path] | None, context: ReadContext
) -> _Read:
    """With no `roots` the questions are not asked, so their clips and repeats do not matter."""
    options = list(map(options_of, rows))
    if not any(options):
        raise InputError(
            f"{rows[0].place} has no options. Name their columns choice_a, choice_b and so on, "
            "or list them in a column named options."
        )
    read: _Read = []
    answers = _answers(rows, options, context)
    for row, row_options, answer in zip(rows, options, answers, strict=True):
        task = _task(row.text("task") or stem)
        text = row.text("question")
        # The reference code's padding.
        if task in CATEGORIES and row_options[2:] == ["None", "None"]:
            row_options = row_options[:2]
        checked = row_options if roots else list(dict.fromkeys(row_options))
        if fault := _fault(text, checked, answer):
            read.append((row.place, fault))
            continue
        clip = None
        if roots and row.text("path"):
            clip = clip_path(row.verbatim("path"), task, row.text("dataset_name"), roots)
        extra = clip, CATEGORIES.get(task), row.text("uniq_id") or None, row.text("context")
        read.append(
            (row.place, ChoiceQuestion(task, row.number, text, tuple(row_options), answer, *extra))
        )
    return read


def _answers(rows: list[TableRow], options: list[list[str]], context: ReadContext) -> list[str]:
    """A file gives every answer in one way: as the option's text, key, letter or number."""
    cells = [row.text("answer") for row in rows]
    labels = [cell.upper().removesuffix(".0") for cell in cells]
    as_text = list(map(_spelled_as_option, cells, options))
    ways = {"letters": list(LETTERS), "numbers from 0": list(map(str, range(len(LETTERS))))}
    ways["numbers from 1"] = [str(number + 1) for number in range(len(LETTERS))]
    fits = {"keys": [keyed_options(row).get(key) for row, key in zip(rows, labels, strict=True)]}
    for name, keys in ways.items():
        pairs = zip(options, labels, strict=True)
        fits[name] = [
            dict(zip(keys, row_options, strict=False)).get(key) for row_options, key in pairs
        ]
    hits = {name: sum(map(bool, answers)) for name, answers in fits.items()}
    best = max(hits, key=hits.__getitem__)
    start = f"The answers from {rows[0].place} on"
    texts = sum(answer in row_options for answer, row_options in zip(as_text, options, strict=True))
    # AIR-Bench's layout always gives the text.
    if (
        texts > hits[best]
        or not hits[best]
        or (texts == hits[best] and "dataset_name" in rows[0].cells)
    ):
        return as_text
    if texts == hits[best]:
        by_place = best == "keys" or all(map(_is_index, rows))
        if as_text != fits[best]:
            context.gap(
                "unclear",
                None,
                len(rows),
                f"{start} fit both as the options' text and as {best}. They are read as "
                f"{best if by_place else 'text'}.",
                "If that is wrong, write them in a third way.",
            )
        if not by_place:
            return as_text
    if best.startswith("numbers"):
        if hits["numbers from 0"] == hits["numbers from 1"] and "choice_0" not in rows[0].cells:
            raise InputError(
                f"{rows[0].place}: the answers are numbers that could count from 0 or from 1. "
                "Give the right option's letter or its text."
            )
        context.note(None, f"{start} are read as {best}.")
    # An answer that does not fit must not pass as an option's text in a file of letters.
    return [answer or "" for answer in fits[best]]


def _is_index(row: TableRow) -> bool:
    """Whether the answer is a number by its type, and the options are not."""
    options = row.cells.get("options")
    texts = isinstance(options, list) and all(type(each) is str for each in options)
    return texts and isinstance(row.cells["answer"], Digits | int)


def _spelled_as_option(answer: str, options: list[str]) -> str:
    alike = [option for option in options if option.casefold() == answer.casefold()]
    return alike[0] if len(alike) == 1 else answer


def _fault(question: str, options: list[str], answer: str) -> str | None:
    if not question:
        return "the question is empty"
    if not 2 <= len(options) <= len(LETTERS):
        return f"it needs 2 to {len(LETTERS)} options"
    if "" in options:
        return "an option is empty"
    if len(set(options)) < len(options):
        return "an option appears twice"
    return None if answer in options else "the answer is none of the options"


def _check(row: TableRow) -> object:
    return options_of(row), [row.text(name) for name in row.cells if name != "options"]


def _report_malformed(read: _Read, path: File, context: ReadContext) -> None:
    faults = [
        UnusableError(f"{place}: {each}", "Mend it, or remove it.")
        for place, each in read
        if isinstance(each, str)
    ]
    report_malformed(faults, len(read) - len(faults), path, context)


def has_options(path: File, context: ReadContext) -> bool:
    """Whether a file of questions is for `choice`, and not for `qa`."""
    if Path(path).is_dir() or is_trivia(path):
        return True
    columns = Columns({"question": QUESTION_NAMES}, OPTION_COLUMNS)
    rows = read_table(path, columns, context.trial(), lambda _: None)
    return any(row.cells.keys() & OPTION_COLUMNS.keys() for row in rows)
