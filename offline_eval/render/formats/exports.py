"""Write a Result to a file, in the format that the file's name asks for."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path

from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.gemba.score_files import score_set
from offline_eval.methods.verdict import Verdict
from offline_eval.render.formats import data_files, documents
from offline_eval.results.result import AnyEvaluation
from offline_eval.storage import check_writable, writing
from offline_eval.values.dataset import score_file_name

_SEGMENT_SCORES = ".seg.score"


def _html(result: AnyEvaluation, verdict: Verdict) -> str:
    from offline_eval.render.formats.html.page import report_page

    return report_page([(result, verdict)])


_TEXT_FORMATS: dict[str, Callable[[AnyEvaluation, Verdict], str]] = {
    ".jsonl": data_files.json_lines,
    ".csv": functools.partial(data_files.delimited, delimiter=","),
    ".tsv": functools.partial(data_files.delimited, delimiter="\t"),
    ".md": documents.markdown,
    ".tex": documents.latex,
    ".html": _html,
}


def check_output(path: Path, method: str, inputs: Iterable[Path] = ()) -> None:
    endings = [".json", *_TEXT_FORMATS, ".xlsx", *([_SEGMENT_SCORES] if method == "gemba" else [])]
    check_writable(path, endings, inputs)


def export(result: AnyEvaluation, verdict: Verdict, path: Path) -> None:
    ending = "." + path.name.lower().rpartition(".")[2]
    if ending == ".xlsx":
        with writing(path) as scratch:
            data_files.write_workbook(result, verdict, scratch)
    elif ending in _TEXT_FORMATS:
        _write(path, _TEXT_FORMATS[ending](result, verdict))
    else:
        _write_score_files(result, path)


def _write(path: Path, text: str) -> None:
    with writing(path) as scratch:
        scratch.write_bytes(text.encode(errors="backslashreplace"))


def _write_score_files(result: Gemba, path: Path) -> None:
    """mt-metrics-eval's layout: a block a system in segment order, and system scores beside."""
    blocks = sorted(score_set(result, str(path)).segments.items())
    _write(path, "".join(f"{name}\t{score}\n" for name, scores in blocks for score in scores))
    means = sorted((score_file_name(row["system"]), row["score"]) for row in result.summary)
    beside = path.with_name(path.name[: -len(_SEGMENT_SCORES)] + ".sys.score")
    _write(beside, "".join(f"{name}\t{mean}\n" for name, mean in means))
