"""Results go to stdout, and everything else to stderr."""

import contextlib
import glob
import os
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from rich.console import Console

import offline_eval
from offline_eval.cli.flags import can_follow, with_flags
from offline_eval.cli.options import Output, WithEngine
from offline_eval.errors import InputError, OfflineEvalError, RunError
from offline_eval.readers.text import STANDARD_INPUT, ReadContext
from offline_eval.render.formats.terminal import draw, plain
from offline_eval.render.layout import Table
from offline_eval.results.notice import sentence
from offline_eval.storage import expanded
from offline_eval.worker import MODEL_SERVICE, starting_early

if TYPE_CHECKING:
    from offline_eval.api.result import Result
    from offline_eval.readers.translations.test_set import TranslationFiles

_GATE_FAILED = 3
# Those of the command that runs.
FLAGS: set[str] = set()
# Its words, as they were given.
COMMAND: list[str] = []


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, highlight=False)


def say(text: str, style: str = "") -> None:
    console(stderr=True).print(plain(with_flags(text, FLAGS), style), soft_wrap=True)


def evaluate(method: str, shared: Output, **parameters: Any) -> "Result":
    """Run the public function of that name with a command's parameters. Save, and show."""
    runs_model = any(parameters.get(name) for name in ("model", "models", "judge"))
    with starting_early(MODEL_SERVICE) if runs_model else contextlib.nullcontext():
        result = run(method, shared, parameters)
    if shared.no_text:
        result = _redacted(result, shared.quiet)
    try:
        if result.method != "dry-run":
            _save(result, _outputs(shared))
    finally:
        _show(result, shared)  # a full disk must not cost the result
    return result


def run(method: str, shared: Output, parameters: dict[str, Any]) -> "Result":
    from offline_eval.cli.progress import progress_display
    from offline_eval.render.formats.exports import check_output

    keywords = _as_keywords(parameters | shared.keywords())
    inputs = _paths_in(keywords.values())
    if inputs.count(STANDARD_INPUT) > 1:
        raise InputError(
            'Only one input can be "-", the standard input. Name a file for the others.'
        )
    review = keywords.get("review")
    if isinstance(review, Path) and (shared.no_text or review in (shared.output or [])):
        raise InputError(
            "--review writes your text, in a file of its own. Drop --no-text, or rename it."
        )
    for path in _outputs(shared):
        check_output(path, "gemba" if method == "show" else method, inputs)
        if path.name.lower().endswith(".seg.score") and "data" in keywords:
            from offline_eval.api.outputs import check_fits_score_file

            check_fits_score_file(*translation_files(parameters, shared), path)
    with progress_display(console(stderr=True), shared.quiet) as progress:
        if isinstance(shared, WithEngine):
            keywords["progress"] = progress
        result: Result = getattr(offline_eval, method.replace("-", "_"))(**keywords)
    if method != "show":
        result.run["command"] = shlex.join(["offline-eval", *COMMAND])
    return result


def translation_files(
    parameters: Mapping[str, Any], shared: Output
) -> tuple["TranslationFiles", str | None, ReadContext]:
    """What a command is about to read, for a look before the run."""
    from offline_eval.readers.translations.test_set import TranslationFiles

    keywords = _as_keywords({**parameters, **shared.keywords()})
    files = TranslationFiles(
        **{name: keywords[name] for name in TranslationFiles._fields if name in keywords}
    )
    context = ReadContext(keywords.get("encoding"), sheets=keywords.get("sheet", []))
    return files, keywords.get("languages"), context


def end_gate(passes: bool, reason: str) -> None:
    if not passes:
        fail_gate(reason)
    say(f"The gate passes. {reason}")


def fail_gate(reason: str) -> NoReturn:
    """The run has finished, and a nightly job should fail."""
    say(f"The gate fails. {reason}", "red")
    sys.exit(_GATE_FAILED)


def say_labels(labels: Mapping[str, str]) -> None:
    if labels:
        say("Labels, for your eyes only: " + "; ".join(map(" = ".join, labels.items())))


def _outputs(shared: Output) -> list[Path]:
    return list(map(expanded, shared.output or []))


def _save(result: "Result", paths: Sequence[Path]) -> None:
    """Each output is tried, whatever became of the others."""
    from offline_eval.render.formats.guarding import free_if_changed

    failures = []
    for path in paths:
        try:
            free, warnings = free_if_changed(path)
            offline_eval.export(result, free)
            for text in warnings:
                say(f"Warning: {text}", "yellow")
        except OfflineEvalError as error:
            failures.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    if failures:
        raise RunError("\n".join(failures))


def as_paths(value: Any) -> Any:
    """With "-" as the standard input, and the wildcards that a shell has left, as on Windows."""
    if isinstance(value, list):
        return [path for each in value for path in _matches(each)]
    first, *others = _matches(value)
    if others:
        raise InputError(f"{value} matches {len(others) + 1} files, and one is needed. Name it.")
    return first


def _matches(value: Any) -> list[Any]:
    if not isinstance(value, Path):
        return [value]
    if value == Path("-"):
        return [STANDARD_INPUT]
    return list(map(Path, wildcard_matches(str(value))))


def wildcard_matches(name: str) -> list[str]:
    name = name if os.path.lexists(name) else os.path.expanduser(name)  # noqa: PTH111
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _as_keywords(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """`no_audio=True` is `audio=False`. What was not given keeps the function's default."""
    return {
        name.removeprefix("no_"): not value if name.startswith("no_") else as_paths(value)
        for name, value in parameters.items()
        if value is not None
    }


def _redacted(result: "Result", quiet: bool) -> "Result":
    from offline_eval.api.result import public, typed
    from offline_eval.render.redaction import Redaction

    redaction = Redaction()
    whole = typed(result)
    redacted = public(redaction.apply(whole))
    if not quiet:
        for notice in whole.notices:
            if "quote" in notice["names"]:
                say(f"Warning: {sentence(notice, with_advice=True)}", "yellow")
        say_labels(redaction.key)
    return redacted


def _show(result: "Result", shared: Output) -> None:
    from offline_eval.api.result import typed
    from offline_eval.comparison.verdict import decide
    from offline_eval.render.views.table import tables

    saved = typed(result)
    verdict = decide(saved)
    if shared.json:
        print_json(result.to_json())
    else:
        for index, text in enumerate(verdict.sentences):
            style = "bold" if index < len(verdict.conclusions) else "yellow"
            console().print(plain(text, style), soft_wrap=True)
        console().print()
        print_tables(tables(saved, verdict))
        console().print(plain(result.signature, "dim"), soft_wrap=True)
    for notice in saved.notices:
        advises = can_follow(notice["advice"], FLAGS)
        if shared.json or advises or not notice["undermines"]:
            say(f"Warning: {sentence(notice, with_advice=advises)}", "yellow")
    if shared.verbose:
        run = result.run
        say(
            f"{run['seconds']:.1f} s, {run['tokens_decoded']:,} tokens decoded, "
            f"{run['reused']:,} replies reused from the cache."
        )


def print_tables(tables: Sequence[Table]) -> None:
    for index, table in enumerate(tables):
        if index:
            console().print()
        console().print(draw(table))


def print_text(text: str) -> None:
    console().print(plain(text), soft_wrap=True)


def print_json(text: str) -> None:
    # JSON is UTF-8 in any locale. The controls that JSON may leave bare are not for a terminal.
    escapes = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}
    sys.stdout.buffer.write(text.translate(escapes).encode() + b"\n")
    sys.stdout.buffer.flush()


def _paths_in(values: Iterable[object]) -> list[Path]:
    flat: list[object] = []
    for value in values:
        flat += value if isinstance(value, list) else [value]
    return [each for each in flat if isinstance(each, Path)]
