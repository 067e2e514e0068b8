"""Read a project's folder: every file gets a role, and every key an outcome in each language."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from offline_eval.errors import InputError
from offline_eval.readers.languages import agree
from offline_eval.readers.localization.files import (
    BILINGUAL,
    CATALOG,
    QT,
    READABLE,
    format_of,
    is_monolingual,
    kind_of,
)
from offline_eval.readers.localization.locale_names import DEFAULT
from offline_eval.readers.localization.naming import Slot, absolute
from offline_eval.readers.localization.pairing import (
    cleaned,
    doubt_keys,
    has_keys_for_sources,
    hypotheses_of,
    languages_of,
)
from offline_eval.readers.localization.units import Document
from offline_eval.readers.projects.families import Family, Member, sorted_into_families
from offline_eval.readers.projects.family_reader import read_family
from offline_eval.readers.projects.ledger import UNKNOWN_FORMAT, Ledger
from offline_eval.readers.projects.sources import Asked
from offline_eval.readers.projects.strays import read_named, read_stray
from offline_eval.readers.projects.tables import Read
from offline_eval.readers.projects.walking import Found
from offline_eval.readers.text import ReadContext, read_bytes
from offline_eval.text.words import listing
from offline_eval.values.translations import Hypothesis, LanguagePair

# Some apps keep their strings in these. They count where several languages are named alike.
_CODE = (".js", ".ts", ".mjs", ".php", ".toml", ".ini", ".json5", ".jsonc", ".lang", ".rc")
_PROSE = re.compile(r"[^\W\d_]{2} \S")


class ProjectFile(NamedTuple):
    """One language's strings of one file."""

    path: Path
    # Its path from the project's folder.
    name: str
    hypotheses: list[Hypothesis]
    languages: LanguagePair | None
    # None for a table.
    document: Document | None
    # The source's keys that it takes from another language, or that need no translation.
    inherited: int = 0


def read_project(
    given: Sequence[Path],
    root: Path,
    source: Path | None,
    pair: LanguagePair | None,
    context: ReadContext,
    leave_out: Path | None = None,
    only_pair: bool = False,
) -> list[ProjectFile]:
    """Files are named by their paths from `root`. `only_pair` leaves out other languages."""
    found, typed = _walked(given, source, leave_out)
    ledger = Ledger(root, typed, pair, context)
    asked = Asked(source and absolute(source), pair, [])
    named = {absolute(path) for path in given if not path.is_dir()}
    alone = [path for path in typed if path in named and _needs_no_family(path, asked, ledger)]
    read = [each for path in alone for each in read_named(path, asked, ledger)]
    if len(alone) < len(typed):
        found.add_beside([path for path in given if absolute(path) not in alone])
        folders = [absolute(path) for path in given if path.is_dir()]
        for each in _read_found(found, set(alone), asked, ledger):
            is_absent = each.path not in found.files
            if ledger.is_given(each.path) or (
                is_absent and any(map(each.path.is_relative_to, folders))
            ):
                read.append(each)
    files = [_project_file(each, pair, ledger) for each in sorted(read, key=lambda each: each.path)]
    files = [file for file in files if file.hypotheses or _only_inherits(file)]
    if only_pair and pair and files:
        files = _of_pair(files, pair, ledger, context)
    ledger.close(named)
    if not files and (refusal := ledger.first_refusal()):
        raise refusal
    return files


def _only_inherits(file: ProjectFile) -> bool:
    """The source's own language owes no file."""
    is_other = file.languages is not None and file.languages.source != file.languages.target
    return file.inherited > 0 and is_other


def _walked(
    given: Sequence[Path], source: Path | None, leave_out: Path | None
) -> tuple[Found, dict[Path, Path]]:
    found = Found({}, set())
    typed: dict[Path, Path] = {}
    for path in given:
        if path.is_dir():
            files = found.add_folder(path, absolute(path), leave_out)
        elif kind_of(path):
            read_bytes(path)
            found.files[absolute(path)] = absolute(path).parent
            files = [path]
        else:
            raise InputError(f"{path} is no localization file. Give XLIFF, PO or the like.")
        typed |= {absolute(file): file for file in files}
    if source:
        read_bytes(source)
    return found, typed


def _needs_no_family(path: Path, asked: Asked, ledger: Ledger) -> bool:
    if asked.source or kind_of(path) == CATALOG:
        return True
    document = None if is_monolingual(path) else ledger.document(path)
    return document is not None and not has_keys_for_sources(document)


def _read_found(found: Found, done: set[Path], asked: Asked, ledger: Ledger) -> Iterator[Read]:
    formats = {path: _format(path) for path in found.files if path not in done}
    known = {path: format for path, format in formats.items() if format and format != CATALOG}
    families, strays = sorted_into_families(found, known)
    asked.strays.extend(path for path, format in formats.items() if format == CATALOG)
    asked.strays.extend(_less_bundles(strays, families, ledger))
    for family in families:
        members = [member for table in family.tables.values() for member in table]
        if not any(ledger.is_given(member.path) for member in members):
            continue
        if family.format in READABLE:
            yield from read_family(family, asked, ledger)
        else:
            _account_for_unreadable(family, members, ledger)
    for path in filter(ledger.is_given, asked.strays):
        if formats[path] in READABLE:
            yield from read_stray(path, asked, ledger, is_named=False)
        elif formats[path] == QT:
            ledger.leave_unread(path, UNKNOWN_FORMAT)


def _format(path: Path) -> str | None:
    suffix = path.suffix.lower()
    # A compiled catalog only repeats its PO file.
    if suffix == ".mo" or not path.is_file():
        return None
    return format_of(path) or (suffix if suffix in _CODE else None)


def _less_bundles(strays: list[Path], families: list[Family], ledger: Ledger) -> Iterator[Path]:
    """Properties of prose, beside translated ones, are a source that no language has yet."""
    bundles = {f.root: f for f in families if f.format == "properties" and not f.by_folder}
    for path in strays:
        family = bundles.get(path.parent) if path.suffix == ".properties" else None
        document = ledger.document(path) if family else None
        texts = [unit.target for unit in document.units] if document else []
        if family and 2 * sum(bool(_PROSE.search(text)) for text in texts) > len(texts):
            slot = Slot(path.parent, f"{path.stem}_", "", path.suffix)
            family.tables[path.stem].append(Member(path, slot, DEFAULT, is_sure=True))
        else:
            ledger.mark(path, "other")
            yield path


def _account_for_unreadable(family: Family, members: list[Member], ledger: Ledger) -> None:
    sure = [each for each in members if each.is_sure and each.tag]
    for table in family.tables.values():
        alike = sure if family.by_folder else [each for each in table if each in sure]
        if family.format in _CODE and len({each.locale for each in alike}) < 2:
            continue
        for member in table:
            if member.is_sure and member.tag:
                ledger.leave_unread(member.path, UNKNOWN_FORMAT, member.tag)


def _project_file(read: Read, pair: LanguagePair | None, ledger: Ledger) -> ProjectFile:
    name = ledger.name(read.path)
    context = ledger.context_of(read.path)
    document = read.document._replace(units=cleaned(read.document.units, name))
    if format_of(read.path) in BILINGUAL:
        doubt_keys(document, name, context)
    languages = languages_of(document, name, pair, context)
    hypotheses = hypotheses_of(document, name, name)
    return ProjectFile(read.path, name, hypotheses, languages, document, read.inherited)


def _of_pair(
    files: list[ProjectFile], pair: LanguagePair, ledger: Ledger, context: ReadContext
) -> list[ProjectFile]:
    """Of pt and pt-BR, the one that is named exactly."""
    is_exact = any(file.languages and file.languages.target == pair.target for file in files)
    kept = []
    others = []
    for file in files:
        is_near = is_exact and file.languages and file.languages.target != pair.target
        if agree(file.languages, pair) and not is_near:
            kept.append(file)
        else:
            others.append(file)
    names = sorted({file.name for file in others} - {file.name for file in kept})
    if names:
        context.note(None, f"Left out, as of other languages: {listing(names)}.", count=len(names))
    ledger.keep_only(pair.target.tag, {file.path for file in others} - {f.path for f in kept})
    return kept
