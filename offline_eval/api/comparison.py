"""What works on saved results: `show`, `compare`, `validate`, `report` and `export`."""

import os
from collections.abc import Sequence

from offline_eval.api.result import Result, public, read_results, typed
from offline_eval.api.run import Run
from offline_eval.comparison import compare as comparing
from offline_eval.comparison import validate as validating
from offline_eval.comparison.overview import overviews_of
from offline_eval.comparison.schema import Finding, ReportSettings, sources
from offline_eval.comparison.verdict import decide
from offline_eval.errors import InputError
from offline_eval.methods.gemba.evaluate import ask_again
from offline_eval.readers.text import File
from offline_eval.render.formats import exports
from offline_eval.render.redaction import Redaction
from offline_eval.results.result import Evaluation
from offline_eval.storage import check_writable, expanded, writing

Results = File | Result | Sequence[File | Result]


def show(
    result: File | Result,
    *,
    worst: int = 0,
    baseline: str | None = None,
    diff: Sequence[str] | None = None,
) -> Result:
    """A saved result with today's verdict. The keywords are for results of `gemba`."""
    (saved,) = read_results(result).values()
    if saved.method == "gemba":
        ask_again(saved, baseline, worst, diff or [])
    elif worst or baseline or diff:
        raise InputError(f"`worst`, `baseline` and `diff` are for gemba, not for {saved.method}.")
    return public(saved)


def compare(results: Results, *, seed: int = 0) -> Result:
    """Set results of any method side by side: a row a model, a column a measure."""
    return Run({"seed": seed}).finish(comparing.compare(read_results(results), seed))


def validate(results: Results) -> Result:
    """Hold results of `dispersion` against the accuracy in results of `choice` or `qa`."""
    return Run({}).finish(validating.validate(read_results(results)))


def report(results: Results, output: File, *, text: bool = True) -> Result:
    """Write one HTML file that needs no network. Returns its findings.

    With `text=False` it holds none of the user's text or paths, and `settings["labels"]` of
    what is returned says which name each label stands for.
    """
    from offline_eval.render.formats.html.page import report_page

    named = read_results(results)
    run = Run({})
    redaction = Redaction()
    check_writable(expanded(output), [".html", ".htm"])
    parts = [*map(run.complete, overviews_of(named)), *named.values()]
    if not text:
        parts = list(map(redaction.apply, parts))
    decided = [(part, decide(part)) for part in parts]
    with writing(expanded(output)) as scratch:
        scratch.write_bytes(report_page(decided).encode(errors="replace"))
    summary = [Finding(finding=each) for _, verdict in decided for each in verdict.sentences]
    settings = ReportSettings(
        sources=sources([*named.values()]), output=os.fspath(output), labels={**redaction.key}
    )
    return run.finish(Evaluation("report", settings, summary, []))


def export(result: Result, path: File, *, text: bool = True) -> None:
    """Write `result` in the format of the file's extension, whole or not at all."""
    exports.check_output(expanded(path), result.method)
    if not text:
        result = public(Redaction().apply(typed(result)))
    if expanded(path).suffix.lower() == ".json":
        with writing(expanded(path)) as scratch:
            scratch.write_bytes(f"{result.to_json()}\n".encode())
    else:
        saved = typed(result)
        exports.export(saved, decide(saved), expanded(path))
