"""Find a project's translations, each with its source, by the platform's convention."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from offline_eval.errors import InputError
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

_NOT_SEARCHED = ("node_modules", "build", "venv", "site-packages", "Pods")


def read_project(
    given: Sequence[Path], source: Path | None, context: ReadContext
) -> dict[Path, Document]:
    """A file that cannot be read is an error. What is no translation is named, and skipped."""
    documents: dict[Path, Document] = {}
    skipped: dict[str, list[str]] = defaultdict(list)
    for top in given:
        for path in _files_in(top, skipped) if top.is_dir() else [top]:
            if not kind_of(path):
                raise InputError(
                    f"{path} is no localization file. Give its folder, or XLIFF, PO and the like."
                )
            if reason := _add_document(path, source, documents, context):
                skipped[reason].append(str(path.relative_to(top) if top.is_dir() else path))
    context.warnings += [
        f"Skipped, as {reason}: {listing(names)}." for reason, names in skipped.items()
    ]
    return documents


def _files_in(folder: Path, skipped: dict[str, list[str]]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _NOT_SEARCHED:
            continue
        if path.is_dir():
            yield from () if path.is_symlink() else _files_in(path, skipped)
            continue
        try:
            is_readable = kind_of(path) is not None
        except InputError:
            skipped["of a format that is not read here"].append(path.name)
            continue
        if is_readable:
            yield path
        else:
            skipped["no localization file"].append(path.name)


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
            if (
                language
                and same_language(language, alone.source_language or "")
                and all(u.target in (u.source, "") for u in alone.units)
            ):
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
