"""Everything that holds translations to judge, in whichever form it comes."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from offline_eval.errors import InputError
from offline_eval.readers.in_memory import files_or_table, has_columns, is_file, listed, one_or_many
from offline_eval.readers.languages import agree, check_agree, typed_pair
from offline_eval.readers.localization.files import CATALOG, is_monolingual, kind_of
from offline_eval.readers.localization.naming import common_folder, language_of, name_under
from offline_eval.readers.localization.pairing import hypotheses_of, languages_of, read_units
from offline_eval.readers.projects.project import ProjectFile, read_project
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.matching import matched, referring, with_reference
from offline_eval.readers.translations.parallel import aligned_lines, named_systems, read_parallel
from offline_eval.readers.translations.tables import read_translation_table
from offline_eval.results.record import SeenFile
from offline_eval.stats.grouping import grouped
from offline_eval.text.names import distinct_names
from offline_eval.text.words import counted, listing
from offline_eval.values.options import File, Options
from offline_eval.values.translations import Hypothesis, LanguagePair, lacking


class TranslationFiles(NamedTuple):
    """The files or lists that a test set comes in, as the user gave them."""

    source: Any = None
    translations: Any = None
    reference: Any = None
    data: Any = None
    docs: Any = None
    systems: Sequence[str] = ()

    @classmethod
    def of(cls, options: Options) -> Self:
        given = {name: value for name, value in vars(options).items() if name in cls._fields}
        given["systems"] = one_or_many(given.get("systems"), "systems")
        return cls(**given)


class Translations(NamedTuple):
    """Those of one language pair."""

    hypotheses: list[Hypothesis]
    languages: LanguagePair | None


class _Reading(NamedTuple):
    given: TranslationFiles
    pair: LanguagePair | None
    # Files are named by their paths from here.
    root: Path
    unique_ids: bool
    context: ReadContext


def read_by_language(
    given: TranslationFiles, languages: str | None, context: ReadContext, unique_ids: bool = False
) -> list[Translations]:
    """With `unique_ids`, or with several systems, IDs that a folder's files share get a prefix."""
    pair = typed_pair(languages, context.notices) if languages else None
    references = references_in(given.reference)
    systems = _systems(given)
    by_key = [bool(kind_of(each)) or _is_folder(each) for each in systems.values()]
    if given.data is None and not any(by_key):
        return [Translations(_from_lines(given, systems, references, context), pair)]
    if given.data is None and not all(by_key):
        raise InputError("`translations` mixes plain text and localization files. Give one kind.")
    beside = [*references, *filter(None, [given.source])]
    if not systems or given.docs is not None or not all(map(kind_of, beside)):
        raise InputError(
            "Tables and localization files bring their own source and domains, and are matched by "
            "ID. Give them with no plain `source`, `reference` or `docs`."
        )
    root = common_folder([Path(file) for file in systems.values()])
    reading = _Reading(given, pair, root, unique_ids or len(systems) > 1, context)
    groups: list[tuple[LanguagePair | None, dict[str, list[Hypothesis]]]] = []
    for name, file in systems.items():
        for hypotheses, stated in _from_file(file, name, reading):
            place = _place_among(groups, stated, f"{file}")
            if place is None:
                groups.append((stated, {f"{file}": hypotheses}))
            else:
                languages_so_far, files = groups[place]
                groups[place] = languages_so_far or stated, files | {f"{file}": hypotheses}
    found = [Translations(matched(files), stated) for stated, files in groups]
    if len(found) > 1 and references:
        raise _several_languages(found)
    for file in references:
        keyed = TranslationFiles(given.source, reference=file)
        ((reference, _),) = _from_file(file, "", reading._replace(given=keyed))
        found[0] = found[0]._replace(
            hypotheses=with_reference(found[0].hypotheses, reference, file)
        )
    if len(found) == 1 and pair:
        return [found[0]._replace(languages=pair)]
    return found


def _place_among(
    groups: Sequence[tuple[LanguagePair | None, Mapping[str, object]]],
    stated: LanguagePair | None,
    origin: str,
) -> int | None:
    """Another system's de-DE is a rival of de. One folder's pt-BR is none of its pt."""
    places = [
        (languages != stated, place)
        for place, (languages, files) in enumerate(groups)
        if agree(languages, stated) and origin not in files
    ]
    return min(places)[1] if places else None


def read_test_set(
    given: TranslationFiles, languages: str | None, context: ReadContext
) -> Translations:
    found = read_by_language(given, languages, context, unique_ids=True)
    if len(found) > 1:
        raise _several_languages(found)
    hypotheses = found[0].hypotheses
    absent = [each for each in hypotheses if each.facts.state == "missing"] + lacking(hypotheses)
    for system in dict.fromkeys(each.system for each in absent):
        names = [each.identifier or each.segment for each in absent if each.system == system]
        context.note(system, f"{system} lacks {counted(len(names), 'segment')}: {listing(names)}.")
    if extra := [each.identifier for each in hypotheses if each.facts.state == "extra"]:
        context.note(None, f"Left out, since the source has no such key: {listing(extra)}.")
    kept = [
        h
        for h in hypotheses
        if h.facts.state != "extra" and (h.translation or h.facts.state != "missing")
    ]
    if not kept:
        raise InputError("The translations share no key with the source. Check the files.")
    return found[0]._replace(hypotheses=kept)


def read_with_languages(
    given: TranslationFiles, languages: str | None, context: ReadContext
) -> tuple[list[Hypothesis], LanguagePair]:
    hypotheses, pair = read_test_set(given, languages, context)
    if pair is None:
        raise InputError("The files do not state their languages. Give `languages`, as in de-en.")
    return hypotheses, pair


def references_in(given: Any) -> list[Any]:
    """One reference is a file or its lines. Several are a list of those."""
    if given is None or is_file(given) or has_columns(given):
        return [] if given is None else [given]
    values = listed(given, "reference")
    several = all(map(_names_file, values)) or all(isinstance(v, list | tuple) for v in values)
    return values if values and several else [values]


def _names_file(value: object) -> bool:
    # Path.is_file raises on a long sentence.
    return isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value))  # noqa: PTH113


def is_table(file: File, source: object) -> bool:
    """JSON is a table, unless it comes with a source to be joined with."""
    is_json_table = Path(file).suffix.lower() == ".json" and source is None
    return not _is_folder(file) and (is_json_table or not kind_of(file))


def _systems(given: TranslationFiles) -> Mapping[str, Any]:
    if given.data is not None and given.translations is None:
        files = files_or_table(given.data, "data")
        names = distinct_names(
            list(map(Path, files)), [Path(file).absolute().stem for file in files]
        )
        return dict(zip(names, files, strict=True))
    if given.data is None and given.translations is not None and not given.systems:
        return named_systems(given.translations)
    raise InputError("Give `source` with `translations`, or else `data`. `systems` is for `data`.")


def _is_folder(given: object) -> bool:
    return isinstance(given, str | Path) and os.path.isdir(given)  # noqa: PTH112


def _from_lines(
    given: TranslationFiles, systems: Mapping[str, Any], references: list[Any], context: ReadContext
) -> list[Hypothesis]:
    if given.source is None or any(map(kind_of, [given.source, *references])):
        raise InputError(
            "Plain `translations` need a plain `source` and `reference`, a segment a line."
        )
    first, *others = references or [None]
    hypotheses = read_parallel(given.source, systems, first, given.docs, context)
    files = {name: Path(each).name for name, each in systems.items() if is_file(each)}
    hypotheses = [dataclasses.replace(each, file=files.get(each.system)) for each in hypotheses]
    count = max(each.segment for each in hypotheses)
    more = [aligned_lines(each, "reference", given.source, count, context) for each in others]
    if not more:
        return hypotheses
    return [
        referring(h, [h.reference or "", *(lines[h.segment - 1] for lines in more)])
        for h in hypotheses
    ]


def _from_file(file: File, name: str, reading: _Reading) -> list[Translations]:
    given, pair, root, _, context = reading
    if not is_table(file, given.source) and _is_project(file, given.source):
        return _from_project(Path(file), name, reading)
    shown = name_under(Path(file), root)
    if not is_table(file, given.source):
        document = read_units(file, given.source, pair, context)
        stated = languages_of(document, file, pair, context)
        check_agree(stated, pair, file)
        language = stated.target.tag if stated else None
        context.files.append(SeenFile(file=shown, language=language, role="checked"))
        return [Translations(hypotheses_of(document, name, shown), stated)]
    if given.source is not None:
        raise InputError(f"{file} is a table, and brings its own source. Give no `source`.")
    stem = Path(file).stem
    rows = read_translation_table(file, context, given.systems)
    rows = [
        dataclasses.replace(row, system=name if row.system == stem else row.system, file=shown)
        for row in rows
    ]
    language = pair.target.tag if pair else None
    context.files.append(SeenFile(file=shown, language=language, role="checked"))
    return [Translations(rows, None)]


def _is_project(file: File, source: object) -> bool:
    """Whether it has several languages, or its source is to be found beside it."""
    if _is_folder(file) or kind_of(file) == CATALOG:
        return True
    return source is None and is_monolingual(file) and bool(language_of(Path(file)))


def _from_project(path: Path, name: str, reading: _Reading) -> list[Translations]:
    """Its files are the parts of one system."""
    given, pair, root, unique_ids, context = reading
    source = None if given.source is None else Path(given.source)
    files = read_project([path], root, source, pair, context, only_pair=True)
    if not files:
        raise InputError(
            f"{path} holds no translations{f' of {pair.tag}' if pair else ''}. Name the files."
        )
    by_pair = grouped((file for file in files if file.hypotheses), lambda file: file.languages)
    top = path if unique_ids else None
    return [Translations(_in_one(each, name, top), stated) for stated, each in by_pair.items()]


def _in_one(files: Sequence[ProjectFile], system: str, top: Path | None) -> list[Hypothesis]:
    identifiers = [each.identifier for file in files for each in file.hypotheses]
    clash = len(files) > 1 and len(set(identifiers)) < len(identifiers)
    whole: list[Hypothesis] = []
    for file in files:
        prefix = f"{name_under(file.path, top)}/" if top and clash else ""
        for each in file.hypotheses:
            identifier = f"{prefix}{each.identifier}" if prefix else each.identifier
            number = len(whole) + 1
            whole.append(
                dataclasses.replace(each, system=system, segment=number, identifier=identifier)
            )
    return whole


def _several_languages(found: Sequence[Translations]) -> InputError:
    named = [
        f"{each.hypotheses[0].system} is {each.languages and each.languages.tag}" for each in found
    ]
    return InputError(
        f"The files differ in their languages: {listing(named)}. Give those of one pair."
    )
