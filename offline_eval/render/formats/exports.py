"""Write a Result to a file, in the format that the file's name asks for."""

import functools
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

from offline_eval.judge.scores import score_set
from offline_eval.methods.gemba.result import Gemba
from offline_eval.outputs import (
    check_not_somebodys_work,
    check_place,
    check_writable,
    write_output,
)
from offline_eval.render.formats import data_files, documents
from offline_eval.render.formats.accept_file import with_entries_of
from offline_eval.render.formats.triaged import write_queue
from offline_eval.results.notice import sentence
from offline_eval.results.result import AnyResult
from offline_eval.values.ratings import score_file_name

_SEGMENT_SCORES = ".seg.score"
_ACCEPTED = ".accept"
_OWN_FORMATS = {"gemba": [_SEGMENT_SCORES], "lint": [_ACCEPTED], "triage": [_ACCEPTED]}


def _html(result: AnyResult) -> str:
    from offline_eval.render.formats.html.page import report_page

    return report_page([result])


_TEXT_FORMATS: dict[str, Callable[[AnyResult], str]] = {
    ".json": lambda result: f"{result.to_json()}\n",
    ".jsonl": data_files.json_lines,
    ".csv": functools.partial(data_files.delimited, delimiter=","),
    ".tsv": functools.partial(data_files.delimited, delimiter="\t"),
    ".md": documents.markdown,
    ".tex": documents.latex,
    ".html": _html,
}


def check_output(path: Path, method: str, inputs: Iterable[Path] = ()) -> None:
    endings = [*_TEXT_FORMATS, ".xlsx", *_OWN_FORMATS.get(method, [])]
    if path.suffix.lower() == _ACCEPTED:  # it is only added to
        check_place(path, endings)
        return
    check_writable(path, endings, inputs)
    if path.name.lower().endswith(_SEGMENT_SCORES):
        check_not_somebodys_work(_system_scores_beside(path))


def export(result: AnyResult, path: Path) -> None:
    ending = "." + path.name.lower().rpartition(".")[2]
    if ending == ".xlsx" and result.method == "triage":
        for each in write_queue(result, path):
            warnings.warn(sentence(each), stacklevel=1)
    elif ending == ".xlsx":
        data_files.write_workbook(result, path)
    elif ending in _TEXT_FORMATS:
        _write(path, _TEXT_FORMATS[ending](result))
    elif ending == _ACCEPTED:
        _write(path, with_entries_of(result, path))
    else:
        _write_score_files(result, path)


def _write(path: Path, text: str) -> None:
    write_output(path, text.encode(errors="backslashreplace"))


def _write_score_files(result: Gemba, path: Path) -> None:
    """mt-metrics-eval's layout: a block a system in segment order, and system scores beside."""
    blocks = sorted(score_set(result, str(path)).segments.items())
    _write(path, "".join(f"{name}\t{score}\n" for name, scores in blocks for score in scores))
    means = sorted((score_file_name(row["system"]), row["score"]) for row in result.summary)
    beside = _system_scores_beside(path)
    _write(beside, "".join(f"{name}\t{mean}\n" for name, mean in means))


def _system_scores_beside(path: Path) -> Path:
    return path.with_name(path.name[: -len(_SEGMENT_SCORES)] + ".sys.score")
