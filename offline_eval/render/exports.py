"""Write a Result to a file, in the format that the file's name asks for."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from offline_eval.dataset import score_file_name
from offline_eval.errors import InputError, RunError
from offline_eval.render import data_files, documents
from offline_eval.result import Result
from offline_eval.storage import replacing

_SEGMENT_SCORES = ".seg.score"


def _html(result: Result) -> str:
    from offline_eval.render.report.page import report_page

    return report_page([result])


_TEXT_FORMATS: dict[str, Callable[[Result], str]] = {
    ".json": lambda result: result.to_json() + "\n",
    ".jsonl": data_files.json_lines,
    ".csv": functools.partial(data_files.delimited, delimiter=","),
    ".tsv": functools.partial(data_files.delimited, delimiter="\t"),
    ".md": documents.markdown,
    ".tex": documents.latex,
    ".html": _html,
}


def check_output(path: Path, method: str, inputs: Iterable[Path] = ()) -> None:
    endings = [*_TEXT_FORMATS, ".xlsx", *[_SEGMENT_SCORES] * (method == "gemba")]
    check_writable(path, endings, inputs)


def check_writable(path: Path, endings: list[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse now what could not be written after hours of work."""
    if not path.name.lower().endswith(tuple(endings)):
        raise InputError(f"Cannot tell a format from the name {path}. Use {' or '.join(endings)}.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}. Name a file in a folder that you can write to.")
    if path.exists() and any(each.exists() and each.samefile(path) for each in inputs):
        raise InputError(f"{path} is also an input of this run. Give -o another name.")


def export(result: Result, path: Path) -> None:
    ending = "." + path.name.lower().rpartition(".")[2]
    if ending == ".xlsx":
        with writing(path) as scratch:
            data_files.write_workbook(result, scratch)
    elif ending in _TEXT_FORMATS:
        _write(path, _TEXT_FORMATS[ending](result))
    else:
        _write_score_files(result, path)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[Path]:
    try:
        with replacing(path) as scratch:
            yield scratch
    except OSError as error:
        raise RunError(f"Cannot write {path}: {error.strerror}. Give -o another place.") from None


def _write(path: Path, text: str) -> None:
    with writing(path) as scratch:
        scratch.write_bytes(text.encode(errors="backslashreplace"))


def _write_score_files(result: Result, path: Path) -> None:
    """mt-metrics-eval's layout: a block a system in segment order, and system scores beside."""
    scores = {(item["system"], item["segment"]): item["score"] for item in result.items}
    means = {row["system"]: row["score"] for row in result.summary}
    segments = range(1, result.settings["last_segment"] + 1)
    names = {system: score_file_name(system) for system in sorted(means)}
    lines = (f"{names[s]}\t{scores.get((s, segment))}\n" for s in names for segment in segments)
    _write(path, "".join(lines))
    beside = path.with_name(path.name[: -len(_SEGMENT_SCORES)] + ".sys.score")
    _write(beside, "".join(f"{names[system]}\t{means[system]}\n" for system in names))
