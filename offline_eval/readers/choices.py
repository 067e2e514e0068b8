"""Read single-choice questions: AIR-Bench's JSON, OpenTriviaQA's text, or a table."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from offline_eval.dataset import LETTERS, TOTAL, ChoiceQuestion
from offline_eval.errors import InputError
from offline_eval.readers.air_bench import CATEGORIES, clip_path, index_in
from offline_eval.readers.options import OPTION_COLUMNS, options_of
from offline_eval.readers.tables import Columns, TableRow, read_table
from offline_eval.readers.text import File, ReadContext
from offline_eval.readers.translations import distinct_names
from offline_eval.readers.trivia import is_trivia, read_trivia
from offline_eval.words import counted, listing

_QUESTIONS = Columns(
    required={"question": (), "answer": ("answer_gt", "correct", "correct_answer", "gold")},
    optional={
        **OPTION_COLUMNS,
        "task": ("task_name", "topic", "subject", "category"),
        "path": ("audio", "clip", "audio_path"),
        "dataset_name": (),
        "uniq_id": ("id",),
        "question_by": (),
        "options_by": (),
    },
)
_RESPONSES = Columns({**_QUESTIONS.required, "response": ()}, {**_QUESTIONS.optional, "model": ()})
_MALFORMED_NAMED = 30

# A question or a fault, by its place.
_Read = list[tuple[str, ChoiceQuestion | str]]


def read_choices(
    paths: Sequence[File], audio_root: File | None, context: ReadContext
) -> list[ChoiceQuestion]:
    files = [index_in(path) if path.is_dir() else path for path in map(Path, paths)]
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("A file of questions is given twice. Give each once.")
    questions = []
    for file, stem in zip(files, distinct_names(files, [f.stem for f in files]), strict=True):
        if is_trivia(file):
            read = _from_trivia(file, _task(stem), context)
        else:
            roots = [*([Path(audio_root)] if audio_root else []), file.parent]
            read = _from_rows(read_table(file, _QUESTIONS, context), stem, roots, context)
        _report_malformed(read, file, context)
        questions += [each for _, each in read if isinstance(each, ChoiceQuestion)]
    return questions


def read_choice_responses(
    path: File, context: ReadContext
) -> list[tuple[ChoiceQuestion, str, str]]:
    """Each question of an AIR-Bench results file, with the model's name and its response."""
    rows = read_table(path, _RESPONSES, context)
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
    for number, (row, own, answer) in enumerate(
        zip(rows, options, _answers(rows, options, context), strict=True), 1
    ):
        task, text = _task(row.text("task") or stem), row.text("question")
        if task in CATEGORIES and own[2:] == ["None", "None"]:  # the reference code's padding
            own = own[:2]
        if fault := _fault(text, own if roots else list(dict.fromkeys(own)), answer):
            # The user can mend a table of their own, but not a published benchmark.
            if task not in CATEGORIES:
                raise InputError(f"{row.place}: {fault}. Mend the row, or remove it.")
            read.append((row.place, fault))
            continue
        clip = None
        if roots and row.text("path"):
            clip = clip_path(row.verbatim("path"), task, row.text("dataset_name"), roots)
        extra = clip, CATEGORIES.get(task), row.text("uniq_id") or None
        read.append((row.place, ChoiceQuestion(task, number, text, tuple(own), answer, *extra)))
    return read


def _answers(rows: list[TableRow], options: list[list[str]], context: ReadContext) -> list[str]:
    """A file gives every answer in one way: as the option's text, its letter, or its number."""
    cells = [row.text("answer") for row in rows]
    pairs = list(zip(cells, options, strict=True))
    ways = {"letters": list(LETTERS), "numbers from 0": list(map(str, range(len(LETTERS))))}
    ways["numbers from 1"] = [str(number + 1) for number in range(len(LETTERS))]
    fits = {
        name: [dict(zip(keys, own, strict=False)).get(cell.upper()) for cell, own in pairs]
        for name, keys in ways.items()
    }
    hits = {name: sum(map(bool, answers)) for name, answers in fits.items()}
    best = max(hits, key=hits.__getitem__)
    if sum(cell in own for cell, own in pairs) >= hits[best]:
        return [_spelled_as_option(cell, own) for cell, own in pairs]
    if best != "letters":
        if hits["numbers from 0"] == hits["numbers from 1"]:
            raise InputError(
                f"{rows[0].place}: the answers are numbers that could count from 0 or from 1. "
                "Give the right option's letter or its text."
            )
        context.warnings.append(f"The answers from {rows[0].place} on are read as {best}.")
    # An answer that does not fit must not pass as an option's text in a file of letters.
    return [answer or "" for answer in fits[best]]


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


def _report_malformed(read: _Read, path: File, context: ReadContext) -> None:
    places = defaultdict(list)
    for place, outcome in read:
        if isinstance(outcome, str):
            places[outcome].append(place.removeprefix(f"{path}, "))
    if count := sum(map(len, places.values())):
        named = "; ".join(f"{listing(own, _MALFORMED_NAMED)} ({f})" for f, own in places.items())
        if count == len(read):
            raise InputError(f"{path} has no usable question: {named}. Mend the file.")
        context.warnings.append(
            f"{path}: left out {counted(count, 'malformed question')}: {named}."
        )
