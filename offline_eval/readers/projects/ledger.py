"""The account of a project's files. Each gets one role, and none is passed over in silence."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from offline_eval.errors import InputError, LimitError, UnusableError
from offline_eval.readers.localization.files import read_document
from offline_eval.readers.localization.naming import name_under
from offline_eval.readers.localization.units import Document
from offline_eval.readers.text import ReadContext
from offline_eval.results.notice import is_gap
from offline_eval.results.record import Role, SeenFile
from offline_eval.text.locales import same_language
from offline_eval.text.words import listing
from offline_eval.values.translations import LanguagePair

T = TypeVar("T")

UNKNOWN_LANGUAGE = "Not checked, since the language is not known"
NO_SOURCE = "Not checked, since the source was not found"
UNKNOWN_FORMAT = "Not checked, since the format is not read here"
_ADVICE = {
    UNKNOWN_LANGUAGE: "Name it by its language's code.",
    NO_SOURCE: "Name a file in the source language as `source`.",
    UNKNOWN_FORMAT: "Export it as XLIFF or PO.",
}
_ERRORS_SPELLED = 3


class Ledger:
    def __init__(
        self,
        root: Path,
        given: Mapping[Path, Path],
        pair: LanguagePair | None,
        context: ReadContext,
    ) -> None:
        """`given` has the files to account for: each absolute path, with the one that was typed."""
        self._root = root
        self._given = given
        self._pair = pair
        self._context = context
        self._roles: dict[Path, tuple[Role, str | None]] = {}
        self._causes: dict[Path, str | InputError] = {}
        self._read: dict[Path, Document | None] = {}
        self._contexts: dict[Path, ReadContext] = {}

    def name(self, path: Path) -> str:
        return name_under(path, self._root)

    def is_given(self, path: Path) -> bool:
        return path in self._given

    def typed(self, path: Path) -> Path:
        return self._given.get(path, path)

    def context_of(self, path: Path) -> ReadContext:
        """What is found in a file counts only if the file turns out to be of the project."""
        if path not in self._contexts:
            self._contexts[path] = dataclasses.replace(self._context, notices=[], sha256={})
        return self._contexts[path]

    def document(self, path: Path) -> Document | None:
        if path not in self._read:
            self._read[path] = self.attempt(path, self._read_document)
        return self._read[path]

    def attempt(self, path: Path, read: Callable[[Path, ReadContext], T]) -> T | None:
        """A file that cannot be read does not stop the others."""
        try:
            return read(self.typed(path), self.context_of(path))
        except InputError as error:
            self.leave_unread(path, error)
            return None

    def mark(self, path: Path, role: Role, language: str | None = None) -> None:
        self._roles[path] = role, language or None
        self._causes.pop(path, None)

    def leave_unread(
        self, path: Path, cause: str | InputError, language: str | None = None
    ) -> None:
        self._roles[path] = "unread", language or None
        self._causes.setdefault(path, cause)

    def place_unread(self, path: Path, language: str | None) -> None:
        """Say whose a file is that could not be read. Data of another shape is nobody's."""
        if language is None and isinstance(self._causes.get(path), UnusableError):
            self.mark(path, "other")
        else:
            self._roles[path] = "unread", language

    def keep_only(self, language: str, left_out: set[Path]) -> None:
        """Where one language was asked for, nothing is owed for the others."""
        for path, (role, own) in list(self._roles.items()):
            is_of_another = role == "unread" and own and not same_language(own, language)
            if path in left_out or is_of_another:
                self.mark(path, "other", own)

    def close(self, typed_files: set[Path]) -> None:
        """A file that was named itself, or that is past a limit, must be read."""
        for path, cause in self._causes.items():
            if isinstance(cause, LimitError) or path in typed_files:
                raise self._refusal(path, cause)
        for path in self._given:
            role, language = self._roles.get(path, ("other", None))
            self._context.files.append(SeenFile(file=self.name(path), language=language, role=role))
        for path, context in self._contexts.items():
            if self._roles.get(path, ("other",))[0] in ("source", "checked"):
                self._take_over(path, context)
        self._report_unread()

    def first_refusal(self) -> InputError | None:
        """For a project in which nothing could be checked."""
        causes = sorted(self._causes.items(), key=lambda each: isinstance(each[1], str))
        return next((self._refusal(path, cause) for path, cause in causes), None)

    def _read_document(self, path: Path, context: ReadContext) -> Document:
        return read_document(path, self._pair, context)

    def _refusal(self, path: Path, cause: str | InputError) -> InputError:
        if isinstance(cause, InputError):
            return cause
        return InputError(f"{cause}: {self.typed(path)}. {_ADVICE[cause]}")

    def _take_over(self, path: Path, context: ReadContext) -> None:
        self._context.sha256.update(context.sha256)
        is_accepted = self._context.accepted.names(self.name(path))
        for notice in context.notices:
            if is_gap(notice):
                notice["about"] = self.name(path)
            if not (is_gap(notice) and is_accepted):
                self._context.notices.append(notice)

    def _report_unread(self) -> None:
        names = defaultdict(list)
        errors = 0
        for path, cause in sorted(self._causes.items()):
            name = self.name(path)
            if path not in self._given or self._context.accepted.names(name):
                continue
            errors += isinstance(cause, InputError)
            if isinstance(cause, str):
                names[cause].append(name)
            elif errors <= _ERRORS_SPELLED:
                self._context.gap("unread", name, 1, f"Not checked: {cause}")
            else:
                names["Not checked, since they cannot be read either"].append(name)
        for cause, of_cause in names.items():
            about = of_cause[0] if len(of_cause) == 1 else None
            text = f"{cause}: {listing(of_cause)}."
            self._context.gap("unread", about, len(of_cause), text, _ADVICE.get(cause, ""))
