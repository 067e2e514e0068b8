"""Write a Result to a file, in the format that the file's name asks for."""

import os
from collections.abc import Iterable
from pathlib import Path

from offline_eval.dataset import score_file_name
from offline_eval.errors import InputError, RunError
from offline_eval.result import Result
from offline_eval.storage import write_whole

_SEGMENT_SCORES = ".seg.score"


def check_output(path: Path, method: str, inputs: Iterable[Path] = ()) -> None:
    check_writable(path, [".json", *([_SEGMENT_SCORES] if method == "gemba" else [])], inputs)


def check_writable(path: Path, endings: list[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse now what could not be written after hours of work."""
    if not path.name.lower().endswith(tuple(endings)):
        raise InputError(f"Cannot tell a format from the name {path}. Use {' or '.join(endings)}.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}. Name a file in a folder that you can write to.")
    if path.exists() and any(each.exists() and each.samefile(path) for each in inputs):
        raise InputError(f"{path} is also an input of this run. Give -o another name.")


def export(result: Result, path: Path) -> None:
    try:
        if path.name.lower().endswith(_SEGMENT_SCORES):
            _write_score_files(result, path)
        else:
            result.save(path)
    except OSError as error:
        raise RunError(f"Cannot write {path}: {error.strerror}. Give -o another place.") from None


def _write_score_files(result: Result, path: Path) -> None:
    """mt-metrics-eval's layout: a block a system in segment order, and system scores beside."""
    scores = {(item["system"], item["segment"]): item["score"] for item in result.items}
    means = {row["system"]: row["score"] for row in result.summary}
    segments = range(1, result.settings["last_segment"] + 1)
    names = {system: score_file_name(system) for system in sorted(means)}
    lines = (f"{names[s]}\t{scores.get((s, segment))}\n" for s in names for segment in segments)
    write_whole(path, "".join(lines))
    beside = path.with_name(path.name[: -len(_SEGMENT_SCORES)] + ".sys.score")
    write_whole(beside, "".join(f"{names[system]}\t{means[system]}\n" for system in names))
