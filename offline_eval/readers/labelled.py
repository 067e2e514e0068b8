"""Read labelled clips or texts: a table, one folder a label, or clips named by their label."""

from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.clips import AUDIO_SUFFIXES
from offline_eval.readers.columns import Columns
from offline_eval.readers.expectations import accepted_answers
from offline_eval.readers.in_memory import MemoryTable
from offline_eval.readers.options import OPTION_COLUMNS, options_of
from offline_eval.readers.tables import TableRow, read_table
from offline_eval.readers.text import ReadContext, clean, read_text
from offline_eval.text.words import listing
from offline_eval.values.options import File
from offline_eval.values.questions import Labelled

_COLUMNS = Columns(
    required={"label": ("answer", "answer_gt", "class")},
    optional={
        **OPTION_COLUMNS,
        "path": ("audio", "clip", "audio_path", "file", "filename"),
        "text": (),
        "question": (),
        "task": ("task_name",),
        "topic": ("category",),
        "context": ("passage",),
        "id": (),
    },
)


def read_labelled(given: File, audio_root: File | None, context: ReadContext) -> list[Labelled]:
    path = Path(given)
    if path.is_dir() and not isinstance(given, MemoryTable):
        return _from_folder(path, context)
    root = Path(audio_root) if audio_root else path.parent
    return [_from_row(row, path.stem, root) for row in read_table(given, _COLUMNS, context)]


def _from_row(row: TableRow, stem: str, root: Path) -> Labelled:
    if not any(map(row.text, ("path", "text", "question"))):
        raise InputError(f"{row.place} has no path, text or question. Fill one in.")
    clip = root / row.verbatim("path").replace("\\", "/") if row.text("path") else None
    label, *also_right = accepted_answers(row, "label")
    return Labelled(
        row.text("task") or stem,
        label,
        clip,
        text=row.text("text"),
        question=row.text("question"),
        wrong=tuple(filter(None, options_of(row))),
        also_right=tuple(also_right),
        topic=row.text("topic"),
        context=row.text("context"),
        identifier=row.text("id"),
    )


def _from_folder(folder: Path, context: ReadContext) -> list[Labelled]:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    clips = [name for name in names if name.suffix.lower() in AUDIO_SUFFIXES]
    files = clips or [name for name in names if name.suffix.lower() == ".txt"]
    labels = {name: name.parts[0].replace("_", " ") for name in files if len(name.parts) > 1}
    if not labels:
        labels = {name: name.stem.partition("_")[0] for name in clips if "_" in name.stem[1:]}
        found = listing(sorted(set(labels.values())), 12)
        context.note(folder, f'The labels are the clips\' names up to the first "_": {found}.')
    if not labels:
        raise InputError(
            f"{folder} holds no labelled files. Put the clips or .txt files of each label in a "
            "folder of that name, or give a table with the columns path and label."
        )
    if unused := [name for name in names if name not in labels]:
        context.gap(
            "unread", folder, len(unused), f"{folder}: these files are not used: {listing(unused)}."
        )
    task = clean(folder.resolve().name)
    if clips:
        return [Labelled(task, clean(label), clip=folder / name) for name, label in labels.items()]
    return [
        Labelled(task, clean(label), text=clean(read_text(folder / name, context)))
        for name, label in labels.items()
    ]
