"""Bytes to text, in one place for every reader."""

import dataclasses
import functools
import hashlib
import json
import os
import sys
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from offline_eval.checks.accepted import Accepted
from offline_eval.errors import InputError, UnusableError
from offline_eval.results.notice import Gap, Notice, quoting
from offline_eval.values.options import File

# It brings in NumPy, which --help does without.
if TYPE_CHECKING:
    from offline_eval.results.record import SeenFile

MAX_FILE_BYTES = 500_000_000
_NOT_TEXT = (b"PK\x03\x04", b"\x1f\x8b", b"%PDF", b"\xd0\xcf\x11\xe0")
_NAME_IT = "Save the file as UTF-8, or name its encoding with `encoding`."
MAX_LINES = 5_000_000
MAX_TEXT_CHARACTERS = 1_000_000
# What the command line puts for "-".
STANDARD_INPUT = Path("<stdin>")


@dataclass
class ReadContext:
    """The encoding and sheets that the user named, and what readers have found."""

    encoding: str | None = None
    notices: list[Notice] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    # Of each file that was read.
    sha256: dict[str, str] = field(default_factory=dict)
    # Whether a gate rests on what is read.
    gated: bool = False
    # The files of a project, each with its role, and those that a person has accepted as unread.
    files: list["SeenFile"] = field(default_factory=list)
    accepted: Accepted = field(default_factory=Accepted)

    def note(self, about: object, text: str, advice: str = "", count: int = 1) -> None:
        self.notices.append(quoting("note", about, text, advice, count))

    def gap(self, kind: Gap, about: object, count: int, text: str, advice: str = "") -> None:
        self.notices.append(quoting(kind, about, text, advice, count))

    def seen(self) -> list["SeenFile"]:
        """Each file once, though several systems may share a source."""
        return list({each["file"]: each for each in self.files}.values())

    def trial(self) -> "ReadContext":
        """For a reading whose notices may not be wanted."""
        return dataclasses.replace(self, notices=[])

    def read(self, path: File) -> bytes:
        data = read_bytes(path)
        self.sha256[str(path)] = hashlib.sha256(data).hexdigest()
        return data

    def __post_init__(self) -> None:
        try:
            b"a".decode(self.encoding or "utf-8", errors="ignore")
        except LookupError:
            raise InputError(
                f"Unknown `encoding` {self.encoding}. Use a name such as cp1252 or gb18030."
            ) from None


def read_bytes(path: File) -> bytes:
    try:
        if Path(path) == STANDARD_INPUT:
            data = _standard_input()
            too_large = False
        else:
            with Path(path).expanduser().open("rb") as file:
                too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
                data = file.read(8 if too_large else MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if data.startswith(b"GGUF") and b"\0" in data[:8]:
        raise InputError(f"{path} is a GGUF model, and data is needed here. Give it as the model.")
    if too_large or len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it.")
    binary = data.startswith(_NOT_TEXT)
    if not binary and max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise InputError(f"{path} has more than {MAX_LINES:,} lines. Split it.")
    return data


def read_text(path: File, context: ReadContext) -> str:
    """The file's text, with \\n for every line end. It is never empty."""
    text = unify_line_ends(decode(context.read(path), path, context.encoding)[0])
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: a NUL byte. {_NAME_IT}")
    if not text.strip():
        raise InputError(f"{path} is empty. Check that this is the right file.")
    return text


def read_lines(path: File, context: ReadContext) -> list[str]:
    # Not splitlines(): U+2028, U+0085 and a stray CR can stand inside a segment.
    lines = read_text(path, context).removesuffix("\n").split("\n")
    longest = max(lines, key=len)
    check_length(longest, f"{path}, line {lines.index(longest) + 1}")
    return list(map(clean, lines))


def check_length(text: str, place: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        cause = f"{place}: the text is over {MAX_TEXT_CHARACTERS:,} characters"
        raise UnusableError(cause, "Split it.")
    return text


def unify_line_ends(text: str) -> str:
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    if "\n" not in text:
        return text.replace("\r", "\n")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n")


def clean(text: str) -> str:
    """One spelling for text that looks the same, since a model sees other tokens in each."""
    # Half a surrogate pair, as JSON can hold, is no text and cannot be tokenized.
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").lstrip("\ufeff").strip())


def without_blank_end(lines: list[str], keep: int = 0) -> list[str]:
    end = len(lines)
    while end > keep and not lines[end - 1]:
        end -= 1
    return lines[:end]


def decode(data: bytes, path: File, named: str | None) -> tuple[str, str]:
    """The text, and its encoding."""
    if data.startswith(_NOT_TEXT):
        raise InputError(f"{path} is a document or an archive. Save its content as UTF-8 text.")
    encodings: list[str] = [json.detect_encoding(data)]
    if named and encodings[0] not in ("utf-8-sig", "utf-16", "utf-32"):  # no byte order mark
        # One `encoding` serves all files of a run, and legacy text is next to never valid UTF-8.
        encodings = [named] if data.isascii() or b"\0" in data else ["utf-8", named]
    for encoding in encodings:
        try:
            return data.decode(encoding), encoding
        except UnicodeDecodeError as error:
            line = data[: error.start].decode(encoding, "replace").count("\n") + 1
    raise InputError(f"{path}, line {line}: the text is not valid {encoding}. {_NAME_IT}")


@functools.cache
def _standard_input() -> bytes:
    return sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
