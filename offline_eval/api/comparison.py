"""`compare`, `validate`, `report`, and saving a result in any format."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from offline_eval.api.run import Run
from offline_eval.errors import InputError
from offline_eval.methods.comparison import compare as comparing
from offline_eval.readers.results import complete, read_results
from offline_eval.readers.text import File
from offline_eval.render import exports
from offline_eval.render.findings import findings
from offline_eval.render.redaction import Redaction
from offline_eval.result import Result, short_hash, signature

Results = File | Result | Sequence[File | Result]

_ACCURACY = {"choice", "qa", "grade"}
_DERIVED = {"compare", "validate", "make-choices", "report"}


def compare(results: Results, *, seed: int = 0) -> Result:
    """Set results of any method side by side: a row a model, a column a measure."""
    named = _read(results)
    with Run({"seed": seed}) as run, complete(list(named)):
        return run.finish(comparing.compare(named, seed))


def validate(results: Results) -> Result:
    """Hold results of `dispersion` against the accuracy in results of `choice` or `qa`."""
    return _validate(_read(results))


def report(results: Results, output: File, *, text: bool = True) -> Result:
    """Write one HTML file that needs no network. Returns its findings.

    With `text=False` it holds none of the user's text or paths, and `settings["labels"]` of
    what is returned says which name each label stands for.
    """
    from offline_eval.render.report.page import report_page

    named = _read(results)
    with Run({}) as run, complete(list(named)):
        exports.check_writable(Path(output), [".html", ".htm"])
        parts = [*_overviews(named), *named.values()]
        redaction = Redaction()
        parts = parts if text else list(map(redaction.apply, parts))
        with exports.writing(Path(output)) as scratch:
            scratch.write_bytes(report_page(parts).encode(errors="replace"))
        summary = [{"finding": each} for part in parts for each in findings(part)]
        sources = short_hash(*(result.signature for result in named.values()))
        line = signature("report", {"results": f"{len(named)},{sources}"})
        settings = {"output": os.fspath(output), "labels": redaction.key}
        return run.finish(Result("report", line, settings, summary, []))


def export(result: Result, path: File, *, text: bool = True) -> None:
    """Write `result` in the format of the file's extension, whole or not at all."""
    exports.check_output(Path(path), result.method)
    exports.export(result if text else Redaction().apply(result), Path(path))


def _read(results: Results) -> dict[str, Result]:
    return read_results([results] if isinstance(results, str | os.PathLike | Result) else results)


def _validate(named: dict[str, Result]) -> Result:
    from offline_eval.methods.comparison import validate as validating

    with Run({}) as run, complete(list(named)):
        return run.finish(validating.validate(named))


def _overviews(named: dict[str, Result]) -> list[Result]:
    """What the results allow across their borders, unless the user has brought it."""
    methods = {result.method for result in named.values()}
    primary = {name: result for name, result in named.items() if result.method not in _DERIVED}
    overviews = []
    if len(primary) > 1 and "compare" not in methods:
        compared = comparing.compare(primary, seed=0)
        if any(cell["mark"] for row in compared.summary for cell in row["figures"].values()):
            overviews.append(compared)
    if "dispersion" in methods and methods & _ACCURACY and "validate" not in methods:
        with contextlib.suppress(InputError):  # no topic in common
            wanted = {"dispersion", *_ACCURACY}
            overviews.append(_validate({n: r for n, r in named.items() if r.method in wanted}))
    return overviews
