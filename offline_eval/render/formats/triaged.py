"""What a reviewer gets from `triage`: the project's files with notes, or a workbook."""

import csv
import io
import itertools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.methods.triage.result import StringItem, Triage
from offline_eval.methods.triage.verdict import queue, reason
from offline_eval.outputs import check_not_somebodys_work, write_output
from offline_eval.readers.localization.files import context_for, format_of
from offline_eval.readers.localization.naming import folder_slots
from offline_eval.readers.localization.units import Document, encoded_like
from offline_eval.readers.projects.project import ProjectFile
from offline_eval.readers.text import ReadContext, read_bytes
from offline_eval.render.formats.data_files import defused
from offline_eval.render.formats.review import free_if_changed, write_for_rating
from offline_eval.render.layout import harmless
from offline_eval.results.notice import Notice
from offline_eval.stats.grouping import grouped

_HEADINGS = (
    *("File", "Languages", "ID", "Source", "Translation", "Note"),
    *("Decision", "Score", "Findings", "Rating", "Comment"),
)


def check_is_no_input(folder: Path, given: Sequence[Path]) -> None:
    """Inside the project the folder is not read, so it may hold only what we wrote."""
    projects = [each.resolve() for each in given if each.is_dir()]
    is_inside = any(map(folder.is_relative_to, projects))
    slot = next(folder_slots(folder / "_", folder), None)
    is_language = slot and (slot.is_platforms or slot.is_sure)
    if folder in projects or (is_inside and is_language):
        raise InputError(f"{folder} is an input, and is never changed. Name another `out_dir`.")
    for path in sorted(folder.rglob("*")) if is_inside else []:
        if format_of(path):
            check_not_somebodys_work(path)


def check_out_dir(folder: Path, files: Sequence[ProjectFile], given: Sequence[Path]) -> None:
    inputs = {path.resolve() for path in [*given, *(file.path for file in files)]}
    for file in files:
        for path in (folder / file.name, _table_beside(folder / file.name)):
            if path.resolve() in inputs:
                raise InputError(
                    f"{path} is an input, and is never changed. Name another `out_dir`."
                )
            check_not_somebodys_work(path)
    for file in files:
        try:
            (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None


def write_back(
    result: Triage, files: Sequence[ProjectFile], folder: Path, context: ReadContext
) -> list[Notice]:
    items = iter(result.items)
    doubted = [
        (
            file,
            [i for i in itertools.islice(items, len(file.hypotheses)) if i["decision"] == "review"],
        )
        for file in files
    ]
    notices = []
    # A string catalog comes once for each of its languages.
    for name, parts in grouped(doubted, lambda each: each[0].name).items():
        contents = {}
        unplaced = []
        for file, of_file in parts:
            if file.document and file.document.annotate:
                contents[folder / name], of_file = _annotated(
                    file.document, file.path, of_file, context
                )
            elif file.path.exists():
                contents.setdefault(folder / name, read_bytes(file.path))
            unplaced += of_file
        table = _table_beside(folder / name)
        if unplaced or table.exists():
            contents[table] = _as_table(unplaced)
        for wanted, data in contents.items():
            path, changed = free_if_changed(wanted)
            write_output(path, data)
            notices += changed
    return notices


def write_queue(result: Triage, path: Path) -> list[Notice]:
    """With every string: a threshold from ratings of the doubted ones alone would be too kind."""
    items = queue(result)
    rows = [
        [
            *(item["file"], item["languages"], item["id"] or str(item["segment"])),
            *(item["source"], item["translation"], item.get("note"), item["decision"]),
            None if item["score"] is None else round(item["score"], 2),
            "\n".join(f"{each['check']}: {each['detail'] or ''}" for each in item["findings"]),
            *(None, None),
        ]
        for item in items
    ]
    column = _HEADINGS.index("Translation")
    marks = {(row, column): i["spans"] for row, i in enumerate(items, 1) if i["translation"]}
    return write_for_rating(path, [_HEADINGS, *rows], marks)


def _annotated(
    document: Document, path: Path, items: Sequence[StringItem], context: ReadContext
) -> tuple[bytes, list[StringItem]]:
    """With the strings that the file has no place for, such as keys that it lacks."""
    assert document.annotate
    reasons = defaultdict(list)
    unplaced = []
    for item in items:
        place = document.units[item["segment"] - 1].place
        if place is None:
            unplaced.append(item)
        # The file says by itself what is unfinished.
        elif words := reason(item, leave_out="unfinished"):
            reasons[place].append(harmless(words).replace("\n", " "))
    notes = {place: " / ".join(dict.fromkeys(texts)) for place, texts in reasons.items()}
    text = document.annotate(notes)
    return encoded_like(path, text, context_for(path, context)), unplaced


def _table_beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.review.csv")


def _as_table(items: Sequence[StringItem]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "source", "translation", "reason", "languages"])
    for item in items:
        cells = [item["id"] or item["segment"], item["source"], item["translation"], reason(item)]
        writer.writerow(map(defused, [*cells, item["languages"]]))
    # Excel reads UTF-8 only after a byte order mark.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")
