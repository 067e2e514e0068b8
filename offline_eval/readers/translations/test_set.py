"""Everything that holds translations to judge, in whichever form it comes."""

import dataclasses
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from offline_eval.errors import InputError
from offline_eval.readers.in_memory import files_or_table, has_columns, is_file, listed
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.localization.files import is_bilingual, read_bilingual
from offline_eval.readers.text import File, ReadContext
from offline_eval.readers.translations.parallel import aligned_lines, named_systems, read_parallel
from offline_eval.readers.translations.tables import read_translation_table
from offline_eval.text.names import distinct_names
from offline_eval.text.words import counted, listing
from offline_eval.values.dataset import Hypothesis, LanguagePair

# A segment's ID or else its source, and how often that has come before.
_Key = tuple[str, int]


class TranslationFiles(NamedTuple):
    """The files or lists that a test set comes in, as the user gave them."""

    source: Any = None
    translations: Any = None
    reference: Any = None
    data: Any = None
    docs: Any = None
    systems: Sequence[str] = ()


def read_test_set(
    given: TranslationFiles, languages: str | None, context: ReadContext
) -> tuple[list[Hypothesis], LanguagePair | None]:
    pair = parse_pair(languages, context.warnings) if languages else None
    references = references_in(given.reference)
    if given.data is not None and given.source is None and given.translations is None:
        files = files_or_table(given.data, "data")
        names = distinct_names(list(map(Path, files)), [Path(file).stem for file in files])
        systems: Mapping[str, Any] = dict(zip(names, files, strict=True))
    elif given.data is None and given.translations is not None and not given.systems:
        systems = named_systems(given.translations)
        if not any(map(is_bilingual, systems.values())):
            return _from_lines(given, systems, references, context), pair
        if not all(map(is_bilingual, systems.values())):
            raise InputError("`translations` mixes plain text and bilingual files. Give one kind.")
    else:
        raise InputError(
            "Give `source` with `translations`, or else `data`. `systems` is for `data`."
        )
    if (
        not systems
        or given.docs is not None
        or not all(map(is_bilingual, [*references, *filter(None, [given.source])]))
    ):
        raise InputError(
            "Tables and bilingual files bring their own source and domains, and are matched by ID. "
            "Give them with no plain `source`, `reference` or `docs`."
        )
    stated: dict[tuple[str, str], File] = {}
    read = [
        _from_file(file, name, given.systems, pair, stated, context)
        for name, file in systems.items()
    ]
    hypotheses = read[0] if len(read) == 1 else _matched(read, list(systems.values()), context)
    for file in references:
        hypotheses = _with_reference(
            hypotheses, _from_file(file, "", (), pair, stated, context), file
        )
    return hypotheses, pair or _stated_pair(stated, context)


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


def _from_lines(
    given: TranslationFiles, systems: Mapping[str, Any], references: list[Any], context: ReadContext
) -> list[Hypothesis]:
    if given.source is None or any(map(is_bilingual, [given.source, *references])):
        raise InputError(
            "Plain `translations` need a plain `source` and `reference`, a segment a line."
        )
    first, *others = references or [None]
    hypotheses = read_parallel(given.source, systems, first, given.docs, context)
    count = max(each.segment for each in hypotheses)
    more = [aligned_lines(each, "reference", given.source, count, context) for each in others]
    if not more:
        return hypotheses
    return [
        _referring(h, [h.reference or "", *(lines[h.segment - 1] for lines in more)])
        for h in hypotheses
    ]


def _referring(hypothesis: Hypothesis, references: Sequence[str]) -> Hypothesis:
    first, *more = list(filter(None, references)) or [""]
    return dataclasses.replace(hypothesis, reference=first, more_references=tuple(more))


def _from_file(
    file: File,
    name: str,
    columns: Sequence[str],
    pair: LanguagePair | None,
    stated: dict[tuple[str, str], File],
    context: ReadContext,
) -> list[Hypothesis]:
    if not is_bilingual(file):
        found = read_translation_table(file, context, columns)
        stem = Path(file).stem
        if name == stem:
            return found
        return [dataclasses.replace(h, system=name) if h.system == stem else h for h in found]
    units, source, target = read_bilingual(file, pair, context)
    if source and target:
        stated.setdefault((source, target), file)
    return [
        Hypothesis(
            name,
            n,
            u.source,
            u.target,
            identifier=u.identifier,
            extra=u.extra,
            other_form=u.other_form,
            one_count=u.one_count,
        )
        for n, u in enumerate(units, 1)
    ]


def _keyed(hypotheses: Sequence[Hypothesis], by_id: bool) -> list[tuple[_Key, Hypothesis]]:
    seen: Counter[tuple[str, str]] = Counter()
    keyed = []
    for each in hypotheses:
        name = each.identifier if by_id and each.identifier else each.source
        seen[each.system, name] += 1
        keyed.append(((name, seen[each.system, name]), each))
    return keyed


def _share_ids(files: Sequence[Sequence[Hypothesis]]) -> bool:
    """Files of different formats name their segments differently, and are matched by source."""
    return bool(
        set.intersection(*({each.identifier for each in of_file} for of_file in files)) - {None}
    )


def _matched(
    files: list[list[Hypothesis]], paths: list[File], context: ReadContext
) -> list[Hypothesis]:
    by_id = _share_ids(files)
    firsts: dict[_Key, Hypothesis] = {}
    matched: dict[tuple[str, int], Hypothesis] = {}
    for path, of_file in zip(paths, files, strict=True):
        for key, each in _keyed(of_file, by_id):
            first = firsts.setdefault(key, dataclasses.replace(each, segment=len(firsts) + 1))
            if first.source != each.source or (each.system, first.segment) in matched:
                raise InputError(
                    f"{path}: segment {each.identifier or each.segment} has another source than in "
                    "an earlier file, or is there already. Give each system's file of one job."
                )
            matched[each.system, first.segment] = dataclasses.replace(
                first, system=each.system, translation=each.translation, extra=each.extra
            )
    for system, count in Counter(system for system, _ in matched).items():
        if count < len(firsts):
            absent = [
                h.identifier or h.segment
                for h in firsts.values()
                if (system, h.segment) not in matched
            ]
            context.warnings.append(
                f"{system} lacks {counted(len(absent), 'segment')}: {listing(absent)}."
            )
    if any(each.reference is not None for each in firsts.values()):
        return [
            dataclasses.replace(each, reference=each.reference or "") for each in matched.values()
        ]
    return list(matched.values())


def _with_reference(
    hypotheses: list[Hypothesis], reference: list[Hypothesis], path: File
) -> list[Hypothesis]:
    by_id = _share_ids([hypotheses, reference])
    known = {(key, each.source): each.translation for key, each in _keyed(reference, by_id)}
    texts = [known.get((key, each.source), "") for key, each in _keyed(hypotheses, by_id)]
    if not any(texts):
        raise InputError(f"{path} has none of these segments. Give the reference of the same job.")
    return [
        _referring(h, [h.reference or "", *h.more_references, text])
        for h, text in zip(hypotheses, texts, strict=True)
    ]


def _stated_pair(stated: dict[tuple[str, str], File], context: ReadContext) -> LanguagePair | None:
    pairs = [parse_pair(":".join(tags), context.warnings) for tags in stated]
    if len({tuple(side.tag.partition("-")[0] for side in pair) for pair in pairs}) > 1:
        named = listing(
            [f"{path} is {pair.tag}" for path, pair in zip(stated.values(), pairs, strict=True)]
        )
        raise InputError(
            f"The files differ in their languages: {named}. Give one pair, or `languages`."
        )
    return pairs[0] if pairs else None
