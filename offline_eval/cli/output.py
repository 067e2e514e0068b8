"""Results go to stdout, and everything else to stderr."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

from offline_eval.cli.options import Output, WithEngine

if TYPE_CHECKING:
    from offline_eval.render.sheet import Sheet
    from offline_eval.result import Result

# A file or a pipe has no width, and a table should not fold for want of one.
_PIPE_WIDTH = 100


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, width=None if stream.isatty() else _PIPE_WIDTH, highlight=False)


def say(text: str, style: str = "") -> None:
    from offline_eval.render.terminal import plain

    console(stderr=True).print(plain(text, style), soft_wrap=True)


def evaluate(
    method: str, function: Callable[..., "Result"], shared: Output, /, **keywords: Any
) -> "Result":
    """Check the outputs, run with a progress bar, and save."""
    from offline_eval.cli.progress import progress_display
    from offline_eval.render.exports import check_output, export

    for path in shared.output or []:
        check_output(path, method, _paths_in(keywords.values()))
    with progress_display(console(stderr=True), shared.quiet) as progress:
        if isinstance(shared, WithEngine):
            keywords["progress"] = progress
        result = function(**keywords, **shared.keywords())
    if shared.no_text:
        result = _redacted(result, shared.quiet)
    try:
        for path in (shared.output or []) if result.method != "dry-run" else []:
            export(result, path)
    except BaseException:
        show(result, shared)  # a full disk must not cost the result
        raise
    return result


def say_labels(labels: Mapping[str, str]) -> None:
    if labels:
        say("Labels, for your eyes only: " + "; ".join(map(" = ".join, labels.items())))


def _redacted(result: "Result", quiet: bool) -> "Result":
    from offline_eval.render.redaction import Redaction

    redaction = Redaction()
    redacted = redaction.apply(result)
    if not quiet:
        for warning in result.warnings[: result.run["input_warnings"]]:
            say(f"Warning: {warning}", "yellow")
        say_labels(redaction.key)
    return redacted


def show(result: "Result", shared: Output, more: Sequence["Sheet"] = ()) -> None:
    from offline_eval.render.terminal import plain
    from offline_eval.render.views import sheets

    if shared.json:
        print_json(result.to_json())
    else:
        print_sheets([*sheets(result), *more])
        console().print(plain(result.signature, "dim"), soft_wrap=True)
    for warning in result.warnings:
        say(f"Warning: {warning}", "yellow")
    if shared.verbose:
        run = result.run
        say(
            f"{run['seconds']:.1f} s, {run['tokens_decoded']:,} tokens decoded, "
            f"{run['reused']:,} replies reused from the journal."
        )


def print_sheets(sheets: Sequence["Sheet"]) -> None:
    from offline_eval.render.terminal import draw

    for index, sheet in enumerate(sheets):
        console().print(*[""] * bool(index), draw(sheet), sep="\n")


def print_text(text: str) -> None:
    from offline_eval.render.terminal import plain

    console().print(plain(text), soft_wrap=True)


def print_json(text: str) -> None:
    # JSON is UTF-8 in any locale. The controls that JSON may leave bare are not for a terminal.
    escapes = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}
    sys.stdout.buffer.write(text.translate(escapes).encode() + b"\n")
    sys.stdout.buffer.flush()


def _paths_in(values: Iterable[object]) -> list[Path]:
    flat = [each for value in values for each in (value if isinstance(value, list) else [value])]
    return [each for each in flat if isinstance(each, Path)]
