"""Read OpenTriviaQA's text files as they are, though their lines mix encodings."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from offline_eval.readers.text import ReadContext, check_length, clean, read_bytes, read_text
from offline_eval.text.words import listing
from offline_eval.values.options import File
from offline_eval.values.questions import LETTERS

_START = re.compile(r"[\s\ufeff]*#Q\b")
# Some UTF-8 lines passed through Windows-1252, which turned the bytes that it lacks into "?".
_BROKEN_UTF8 = re.compile(rb"[\xe0-\xef][\x80-\xbf]\?|[\xc2-\xdf]\?[A-Za-z\xc2-\xdf]")
_LOST = "\ufffd"


class Entry(NamedTuple):
    place: str
    question: str
    answer: str
    options: list[str]
    fault: str | None


def is_trivia(path: File) -> bool:
    start = read_bytes(path)[:200]
    return bool(_START.match(start.decode(json.detect_encoding(start), "ignore")))


def read_trivia(path: File, context: ReadContext) -> Iterator[Entry]:
    lines = _decode_lines(path, context)
    starts = [index for index, line in enumerate(lines) if _START.match(line)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        place = f"{path}, line {start + 1}"
        check_length("".join(lines[start:end]), place)
        yield _entry(place, list(map(clean, lines[start:end])))


def _entry(place: str, lines: list[str]) -> Entry:
    # The answer's line ends the question, whose own lines may start with "A ".
    middle = next((i for i, line in enumerate(lines) if line.startswith("^")), len(lines))
    question = "\n".join(filter(None, lines[:middle])).removeprefix("#Q").strip()
    parts: list[str] = []
    marks = f"^{LETTERS}"
    for line in filter(None, lines[middle:]):
        mark, _, text = line.replace("\t", " ", 1).partition(" ")
        if mark == marks[len(parts) : len(parts) + 1]:
            parts.append(text.strip())
        elif parts:
            parts[-1] += f" {line}"
    answer, *options = parts or [""]
    fault = "damaged characters" if any(_LOST in line for line in lines) else None
    return Entry(place, question, answer, options, fault)


def _decode_lines(path: File, context: ReadContext) -> list[str]:
    data = context.read(path)
    if not json.detect_encoding(data).startswith("utf-8"):
        return read_text(path, context).split("\n")
    fallback = context.encoding or "cp1252"
    lines = []
    legacy = []
    for number, line in enumerate(data.split(b"\n" if b"\n" in data else b"\r"), 1):
        try:
            lines.append(line.decode())
        except UnicodeDecodeError:
            broken = _BROKEN_UTF8.search(line)
            lines.append(line.decode("utf-8" if broken else fallback, "replace"))
            legacy += [] if broken else [number]
    if legacy and not context.encoding:
        context.gap(
            "unclear",
            path,
            len(legacy),
            f"{path}: line {listing(legacy)} is not UTF-8; read as cp1252.",
            "`encoding` names the right one.",
        )
    return lines
