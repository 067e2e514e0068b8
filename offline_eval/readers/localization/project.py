"""Find a project's translations, each with its source, by the platform's convention."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from offline_eval.errors import InputError
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.localization.files import (
    has_keys_for_sources,
    is_monolingual,
    kind_of,
    read_document,
    read_units,
)
from offline_eval.readers.localization.naming import named
from offline_eval.readers.localization.units import Document
from offline_eval.readers.text import ReadContext
from offline_eval.text.locales import base_language, same_language
from offline_eval.text.words import listing
from offline_eval.values.dataset import Hypothesis, LanguagePair
from offline_eval.values.options import File

_NOT_SEARCHED = ("node_modules", "build", "venv", "site-packages", "Pods")
_UNREADABLE = "translations in a format that is not read here"


class ProjectFile(NamedTuple):
    path: Path
    # Its path from the project's folder.
    name: str
    hypotheses: list[Hypothesis]
    languages: LanguagePair | None
    # None for a table.
    document: Document | None


class Project(NamedTuple):
    files: list[ProjectFile]
    # Those that may hold translations, in a format that is not read here.
    unread: list[Path]


def read_project(
    given: Sequence[Path],
    root: Path,
    source: Path | None,
    pair: LanguagePair | None,
    context: ReadContext,
    leave_out: Path | None = None,
) -> Project:
    """A file that cannot be read is an error. What is no translation is named, and skipped.

    Files are named by their paths from `root`.
    """
    project = Project([], [])
    documents: dict[Path, Document] = {}
    skipped: dict[str, list[str]] = defaultdict(list)
    for top in given:
        if not top.is_dir() and not kind_of(top):
            raise InputError(f"{top} is no localization file. Give XLIFF, PO or the like.")
        paths = _files_in(top, leave_out) if top.is_dir() else [top]
        for path in paths:
            reason = _why_unread(path, project) or _add_document(path, source, documents, context)
            if reason:
                skipped[reason].append(str(path.relative_to(top) if top.is_dir() else path))
    for path, document in documents.items():
        name = name_under(path, root)
        languages = languages_of(document, path, pair, context)
        hypotheses = hypotheses_of(document, name)
        project.files.append(ProjectFile(path, name, hypotheses, languages, document))
    for reason, names in skipped.items():
        text = f"Skipped, as {reason}: {listing(names)}."
        if reason == _UNREADABLE:
            context.gap("unread", None, len(names), text, "Export them as XLIFF or PO.")
        else:
            context.note(None, text, count=len(names))
    return project


def languages_of(
    document: Document, path: File, given: LanguagePair | None, context: ReadContext
) -> LanguagePair | None:
    """As the file states them. `given` fills in its source language."""
    source = document.source_language or (given.source.tag if given else document.usual_source)
    if not (source and document.target_language):
        return None
    try:
        return parse_pair(f"{source}:{document.target_language}", context.notices)
    except InputError as error:
        if given is None:
            context.gap("unclear", path, 1, f"{path}: {error}")
        return None


def _files_in(folder: Path, leave_out: Path | None) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _NOT_SEARCHED:
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink() and path.resolve() != leave_out:
            yield from _files_in(path, leave_out)


def _why_unread(path: Path, project: Project) -> str | None:
    try:
        return None if kind_of(path) else "no localization file"
    except InputError:
        # YAML and XML serve for much else, and a compiled catalog only repeats its PO file.
        suffix = path.suffix.lower()
        if suffix in (".xcstrings", ".ts") or (named(path).language and suffix != ".mo"):
            project.unread.append(path)
            return _UNREADABLE
        return "of a format that is not read here"


def _add_document(
    path: Path, source: Path | None, documents: dict[Path, Document], context: ReadContext
) -> str | None:
    """Or else, why it is skipped."""
    if path.suffix.lower() == ".pot" or (source and source.samefile(path)):
        return "the source"
    if is_monolingual(path):
        language = named(path).language
        if source is None and language is None and path.suffix.lower() != ".arb":
            return "the source, or of no language that its name tells"
    else:
        alone = read_document(path, None, ReadContext(context.encoding))
        language = alone.target_language
        if not has_keys_for_sources(alone):
            is_copy = all(unit.target in (unit.source, "") for unit in alone.units)
            source_language = alone.source_language or alone.usual_source or ""
            if is_copy and language and same_language(language, source_language):
                return "the source"
            documents[path] = read_units(path, None, None, context)
            return None
    original = source or _source_of(path)
    if original is None:
        raise InputError(f"Cannot find the source of {path}. Name it as `source`.")
    if original.samefile(path):
        return "the source"
    documents[path] = read_units(path, original, None, context)
    return None


def _source_of(path: Path) -> Path | None:
    """Of its family, the file that names no language, or else the English one."""
    family = named(path).family
    folder = path.absolute().parent
    around = [
        *folder.glob(f"*{path.suffix}"),
        *(each / path.name for each in folder.parent.iterdir()),
    ]
    kin = {
        each: named(each).language
        for each in sorted(around)
        if each.is_file() and named(each).family == family
    }
    sources = [each for each, language in kin.items() if base_language(language or "en") == "en"]
    return min(sources, key=lambda each: len(kin[each] or ""), default=None)


def name_under(path: Path, top: Path) -> str:
    return Path(os.path.relpath(path, top)).as_posix()


def hypotheses_of(document: Document, system: str) -> list[Hypothesis]:
    return [
        Hypothesis(
            system,
            number,
            unit.source,
            unit.target,
            identifier=unit.identifier,
            extra=unit.extra,
            note=dict(unit.extra).get("note"),
            facts=unit.facts,
        )
        for number, unit in enumerate(document.units, 1)
    ]
