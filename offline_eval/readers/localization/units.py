"""What one localization file holds, and how it is written back."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from offline_eval.errors import InputError
from offline_eval.readers.text import ReadContext, decode, read_bytes, read_text
from offline_eval.values.options import File
from offline_eval.values.translations import UnitFacts

# Starts each note of ours, so that the next run can replace it.
OUR_NOTE = "offline-eval:"

# From where to where the text is replaced, and by what.
Edit = tuple[int, int, str]


class Unit(NamedTuple):
    """In a file of one language, the text is the `target`."""

    identifier: str | None
    source: str
    target: str
    facts: UnitFacts = UnitFacts()
    extra: tuple[tuple[str, str], ...] = ()
    # Where its note goes, in the adapter's own terms. The segments of one unit share it.
    place: Any = None
    # Its key and its category, where it is one form of a plural.
    form: tuple[str, str] | None = None
    # What else its platform's check needs, in the adapter's own terms.
    parsed: Any = None

    @property
    def key(self) -> str:
        return self.form[0] if self.form else self.identifier or ""


class Document(NamedTuple):
    units: list[Unit]
    source_language: str | None = None
    target_language: str | None = None
    # Gives the file's text with these notes, by place. None where the format has no notes.
    annotate: Callable[[Mapping[Any, str]], str] | None = None
    # Its platform's custom, where neither the file nor the user names the source language.
    usual_source: str | None = None
    # Its platform, where a format serves several and the file tells which.
    kind: str | None = None
    # A unit's `form` rests on how its key ends, so only the source can confirm it.
    may_be_forms: bool = False


def keys_in(document: Document | None) -> set[str]:
    return {unit.key for unit in document.units} if document else set()


def is_sentence_key(key: str) -> bool:
    """Some apps have the source's text itself as its key."""
    return " " in key.strip() or bool(re.fullmatch(r"[A-Z][a-z]+[.…:!?]*", key))


def invalid(path: File, text: str, position: int, cause: str) -> InputError:
    line = text.count("\n", 0, position) + 1
    return InputError(f"{path}, line {line}: {cause}. Mend it, or export the file again.")


def declaring(path: File, declaration: re.Pattern[bytes], context: ReadContext) -> ReadContext:
    """For a file that names its own encoding. The user's word counts for more."""
    named = declaration.search(read_bytes(path))
    if named and not context.encoding and not re.match(rb"(?i)utf|charset$", named[1]):
        return dataclasses.replace(context, encoding=named[1].decode())
    return context


def encoded_like(path: File, text: str, context: ReadContext) -> bytes:
    """In the encoding and with the line ends of the file at `path`."""
    original = read_bytes(path)
    if text == read_text(path, context):
        return original
    decoded, encoding = decode(original, path, context.encoding)
    line_end = "\r\n" if "\r\n" in decoded else "\n"
    return text.replace("\n", line_end).encode(encoding, "xmlcharrefreplace")


def edited(text: str, edits: Iterable[Edit]) -> str:
    parts = []
    done = 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[done:start], new]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def with_comments(
    text: str,
    comment_starts: Iterable[int],
    notes: Mapping[int, str],
    start: str,
    end: str = "",
    more: Iterable[Edit] = (),
) -> str:
    """Our comments give way to one before each of these places in the text."""
    ours = re.compile(rf"{re.escape(start)} {OUR_NOTE}.*?{re.escape(end)}\n[ \t]*")
    found = filter(None, (ours.match(text, each) for each in comment_starts))
    edits = [(*match.span(), "") for match in found]
    for place, note in notes.items():
        before = text[text.rfind("\n", 0, place) + 1 : place]
        # The note must not end its own comment.
        words = re.sub(r"(?<=\*)(?=/)|(?<=-)(?=-)", " ", " ".join(note.split()))
        indent = before if before.isspace() else ""
        edits.append((place, place, f"{start} {OUR_NOTE} {words}{end}\n{indent}"))
    return edited(text, [*edits, *more])


def notes_of(comments: Iterable[str], **more: str | None) -> tuple[tuple[str, str], ...]:
    """A unit's other columns. Our own notes are no part of them."""
    theirs = (each.strip() for each in comments if not each.strip().startswith(OUR_NOTE))
    columns = more | {"note": " ".join(filter(None, theirs))}
    return tuple((name, value) for name, value in columns.items() if value)


def unescaped(escape: re.Match[str]) -> str:
    """For a pattern whose groups are a code point in hex, and else the escaped character."""
    if escape[1]:
        return chr(int(escape[1], 16))
    return {"n": "\n", "t": "\t", "r": "\r"}.get(escape[2], escape[2] or "")
