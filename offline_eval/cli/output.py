"""Results go to stdout, and everything else to stderr."""

import sys
from collections.abc import Mapping, Sequence

from rich.console import Console

from offline_eval.cli.flags import with_flags
from offline_eval.render.formats.terminal import draw, plain
from offline_eval.render.layout import Table

# Those of the command that runs, by the names of their parameters.
FLAGS: dict[str, str] = {}
# Its words, as they were given.
COMMAND: list[str] = []


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, highlight=False)


def say(text: str, style: str = "") -> None:
    console(stderr=True).print(plain(with_flags(text, FLAGS), style), soft_wrap=True)


def warn(text: object) -> None:
    say(f"Warning: {text}", "yellow")


def say_labels(labels: Mapping[str, str]) -> None:
    if labels:
        say("Labels, for your eyes only: " + "; ".join(map(" = ".join, labels.items())))


def print_tables(tables: Sequence[Table]) -> None:
    for index, table in enumerate(tables):
        if index:
            console().print()
        console().print(draw(table))


def print_text(text: str, style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)


def print_json(text: str) -> None:
    # JSON is UTF-8 in any locale. The controls that JSON may leave bare are not for a terminal.
    escapes = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}
    sys.stdout.buffer.write(text.translate(escapes).encode() + b"\n")
    sys.stdout.buffer.flush()
