"""Read sources, references and translations, as parallel files or as one table."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from offline_eval.dataset import Hypothesis
from offline_eval.errors import InputError
from offline_eval.readers.columns import Columns
from offline_eval.readers.held import has_columns, is_file, listed
from offline_eval.readers.tables import TableRow, read_table
from offline_eval.readers.text import (
    File,
    ReadContext,
    check_length,
    clean,
    read_lines,
    without_blank_end,
)
from offline_eval.words import listing

# A file with one segment a line, or the segments themselves.
Lines = File | Iterable[str]
Systems = Lines | Iterable[File] | Mapping[str, Lines]

COLUMNS = Columns(
    required={
        "source": ("src", "source_text"),
        "translation": ("mt", "hyp", "hypothesis", "target"),
    },
    optional={
        "reference": ("ref", "reference_text"),
        "system": ("sys", "system_name"),
        "segment": ("seg", "seg_id", "segment_id"),
        "domain": (),
    },
)


def read_parallel(
    source: Lines,
    systems: Systems,
    reference: Lines | None,
    docs: Lines | None,
    context: ReadContext,
) -> list[Hypothesis]:
    sources = without_blank_end(lines_of(source, "source", context))

    def aligned(lines: Lines, role: str) -> list[str]:
        return aligned_lines(lines, role, source, len(sources), context)

    blank = [None] * len(sources)
    references = blank if reference is None else aligned(reference, "reference")
    # mt-metrics-eval writes "domain<TAB>document".
    domains = blank if docs is None else [_domain(line) for line in aligned(docs, "docs")]
    hypotheses = [
        Hypothesis(system, index + 1, sources[index], text, references[index], domains[index])
        for system, lines in _named(systems).items()
        for index, text in enumerate(
            aligned(
                lines, "translations" if system == "translation" else f"translations[{system!r}]"
            )
        )
    ]
    used = {each.segment for each in hypotheses if each.source or each.translation}
    if blank_lines := sorted({each.segment for each in hypotheses} - used):
        context.warnings.append(
            f"Left out, with neither source nor translation: segment {listing(blank_lines)}."
        )
    return [each for each in hypotheses if each.segment in used]


def aligned_lines(
    lines: Lines, role: str, source: Lines, count: int, context: ReadContext
) -> list[str]:
    # A blank last line may be an empty translation, so only those past the source's end go.
    found = without_blank_end(lines_of(lines, role, context), keep=count)
    if len(found) != count:
        raise InputError(
            f"{_name(lines, role)} has {len(found)} lines, and {_name(source, 'source')} "
            f"has {count}. Each file needs one line for each segment, in the same order."
        )
    return found


def read_translation_table(path: File, context: ReadContext) -> list[Hypothesis]:
    return [each for each, _ in hypotheses_in(read_table(path, COLUMNS, context), path, context)]


def hypotheses_in(
    rows: list[TableRow], path: File, context: ReadContext
) -> list[tuple[Hypothesis, TableRow]]:
    """Each with the row that it came from."""
    if textless := [row.place for row in rows if not _has_text(row)]:
        rows = list(filter(_has_text, rows))
        if not rows:
            raise InputError(f"{path} has no text under source or translation. Fill them in.")
        context.warnings.append(
            f"Left out, with neither source nor translation: {listing(textless, 3)}."
        )
    filled = {name for name in COLUMNS.optional if any(row.text(name) for row in rows)}
    if "reference" not in filled and any("reference" in row.cells for row in rows):
        context.warnings.append(f"{path}: the reference column is empty, so none is used.")
    systems = [row.needed("system") if "system" in filled else Path(path).stem for row in rows]
    numbers = _given_numbers(rows, context) if "segment" in filled else _numbers(rows, systems)
    hypotheses: dict[tuple[str, int], Hypothesis] = {}
    first_rows: dict[int, TableRow] = {}
    other_references = []
    own_rows: dict[tuple[str, int], TableRow] = {}
    for row, system, number in zip(rows, systems, numbers, strict=True):
        first = first_rows.setdefault(number, row)
        if (earlier := own_rows.setdefault((system, number), row)) is not row:
            raise InputError(
                f"{row.place}: this segment already has a translation by {system} "
                f"(see {earlier.place}). Give each segment its own number."
            )
        for name in ("source", "reference"):
            texts = first.text(name), row.text(name)
            if texts[0] != texts[1] and name == "source":
                raise InputError(
                    f"{row.place}: this segment already has another source (see {first.place}). "
                    "Give each segment its own number."
                )
            if texts[0] != texts[1] and all(texts):
                other_references.append(row.place)
        hypotheses[system, number] = Hypothesis(
            system,
            number,
            row.text("source"),
            row.text("translation"),
            (row.text("reference") or first.text("reference")) if "reference" in filled else None,
            _domain(first.text("domain")) if "domain" in filled else None,
        )
    if other_references:
        text = "These rows have another reference than their segment's first row, and keep it"
        context.warnings.append(f"{text}: {listing(other_references, 3)}.")
    order = {system: index for index, system in enumerate(dict.fromkeys(systems))}
    keys = sorted(hypotheses, key=lambda key: (order[key[0]], key[1]))
    return [(hypotheses[key], own_rows[key]) for key in keys]


def lines_of(lines: Lines, role: str, context: ReadContext) -> list[str]:
    if isinstance(lines, str | os.PathLike):
        return read_lines(lines, context)
    texts = listed(lines, role)
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            kind = "NaN" if isinstance(text, float) and text != text else type(text).__name__
            raise InputError(
                f'`{role}`, row {number}: this must be text, not {kind}. Write "" for none.'
            )
        check_length(text, f"`{role}`, row {number}")
    if not "".join(texts).strip():
        raise InputError(f"`{role}` has no text. Give a file, or a list of strings.")
    return [clean(text) for text in texts]


def distinct_names(paths: Sequence[Path], names: Sequence[str]) -> list[str]:
    """Lengthen the names that clash, with the file's extension or with its folder."""
    distinct = list(names)
    for clash in {name for name in names if names.count(name) > 1}:
        indices = [index for index, name in enumerate(names) if name == clash]
        for longer in (
            [paths[index].name for index in indices],
            [f"{paths[index].absolute().parent.name}/{clash}" for index in indices],
            [f"{clash}#{number}" for number in range(1, len(indices) + 1)],
        ):
            if len(set(longer)) == len(indices):
                break
        for index, name in zip(indices, longer, strict=True):
            distinct[index] = name
    return distinct


def _has_text(row: TableRow) -> bool:
    return bool(row.text("source") or row.text("translation"))


def _name(lines: Lines, role: str) -> str:
    return os.fspath(lines) if isinstance(lines, str | os.PathLike) else f"`{role}`"


def _domain(line: str) -> str:
    return line.partition("\t")[0].strip() or "(none)"


def _named(systems: Any) -> Mapping[str, Lines]:
    """A DataFrame has a column for each system."""
    if is_file(systems):
        systems = [Path(systems)]
    given = list(systems) if has_columns(systems) else listed(systems, "translations")
    if not given:
        raise InputError("`translations` is empty. Give at least one system.")
    if has_columns(systems):
        return {str(name): systems[name] for name in given}
    all_files = all(isinstance(each, str) and os.path.isfile(each) for each in given)  # noqa: PTH113
    if not all_files and not any(isinstance(each, os.PathLike) for each in given):
        return {"translation": given}
    if not all(map(is_file, given)):
        raise InputError(
            "`translations` mixes files and texts. Give a dict, by the systems' names."
        )
    paths = [Path(each) for each in given]
    return dict(zip(distinct_names(paths, [path.stem for path in paths]), paths, strict=True))


def _given_numbers(rows: list[TableRow], context: ReadContext) -> list[int]:
    labels = [row.needed("segment").removesuffix(".0") for row in rows]
    if all(label.isdecimal() and len(label) < 10 for label in labels):
        numbers = list(map(int, labels))
        if min(numbers) > 0:
            return numbers
        context.warnings.append("The segment column starts at 0. Results count from 1.")
        return [number + 1 for number in numbers]
    context.warnings.append("The segment column holds labels. Results number them in order.")
    order = {label: number for number, label in enumerate(dict.fromkeys(labels), 1)}
    return [order[label] for label in labels]


def _numbers(rows: list[TableRow], systems: list[str]) -> list[int]:
    """Pair the systems' rows by their source. A source that comes again is a new segment."""
    seen: Counter[tuple[str, str]] = Counter()
    order: dict[tuple[str, int], int] = {}
    numbers = []
    for row, system in zip(rows, systems, strict=True):
        source = row.text("source")
        seen[system, source] += 1
        numbers.append(order.setdefault((source, seen[system, source]), len(order) + 1))
    return numbers
