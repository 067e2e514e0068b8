"""What works on saved results: `show`, `compare`, `validate`, `report` and `export`."""

import contextlib
import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from offline_eval.api.result import Result, public, read_results, typed
from offline_eval.api.run import Run, at_least, check_among
from offline_eval.comparison import compare as comparing
from offline_eval.comparison import validate as validating
from offline_eval.comparison.schema import Finding, ReportSettings, sources
from offline_eval.comparison.verdict import ALL_METHODS, decide
from offline_eval.errors import InputError
from offline_eval.methods.gemba.ranking import rank_systems
from offline_eval.readers.text import File
from offline_eval.render.formats import exports
from offline_eval.render.redaction import Redaction
from offline_eval.result import AnyEvaluation, Evaluation
from offline_eval.storage import check_writable, writing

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
        systems = [row["system"] for row in saved.summary]
        check_among(systems, baseline, "baseline")
        for system in diff or []:
            check_among(systems, system, "diff")
        if baseline and saved.settings.stop:
            raise InputError(
                "That run stopped early, so a test of `baseline` would not hold. Run gemba."
            )
        if diff and (len(diff) != 2 or diff[0] == diff[1]):
            raise InputError("`diff` takes two different systems.")
        saved.settings = dataclasses.replace(
            saved.settings,
            baseline=baseline or saved.settings.baseline,
            worst=at_least(0, worst, "worst"),
            diff=list(diff) if diff else None,
        )
        if baseline:
            saved.summary, _ = rank_systems(saved.items, saved.settings)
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

    named, run, redaction = read_results(results), Run({}), Redaction()
    check_writable(Path(output), [".html", ".htm"])
    parts = [*map(run.complete, _overviews(named)), *named.values()]
    decided = [(part, decide(part)) for part in (parts if text else map(redaction.apply, parts))]
    with writing(Path(output)) as scratch:
        scratch.write_bytes(report_page(decided).encode(errors="replace"))
    summary = [Finding(finding=each) for _, verdict in decided for each in verdict.sentences]
    settings = ReportSettings(
        sources=sources([*named.values()]), output=os.fspath(output), labels={**redaction.key}
    )
    return run.finish(Evaluation("report", settings, summary, []))


def export(result: Result, path: File, *, text: bool = True) -> None:
    """Write `result` in the format of the file's extension, whole or not at all."""
    exports.check_output(Path(path), result.method)
    if not text:
        result = public(Redaction().apply(typed(result)))
    if Path(path).suffix.lower() == ".json":
        with writing(Path(path)) as scratch:
            scratch.write_bytes(f"{result.to_json()}\n".encode())
    else:
        saved = typed(result)
        exports.export(saved, decide(saved), Path(path))


def _overviews(named: dict[str, AnyEvaluation]) -> list[AnyEvaluation]:
    """What the results allow across their borders, unless the user has brought it."""
    methods = {result.method for result in named.values()}
    primary = {name: each for name, each in named.items() if ALL_METHODS[each.method].figures}
    overviews: list[AnyEvaluation] = []
    if len(primary) > 1 and "compare" not in methods:
        compared = comparing.compare(primary, seed=0)
        if any(cell["mark"] for row in compared.summary for cell in row["figures"].values()):
            overviews.append(compared)
    if "validate" not in methods:
        with contextlib.suppress(InputError):  # no dispersion with an accuracy on its topic
            usable = {
                n: each for n, each in named.items() if each.method in validating.METHODS_USED
            }
            overviews.append(validating.validate(usable))
    return overviews
