"""Read translations from a table with a row for each, or with a column for each system."""

import dataclasses
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.columns import Columns, MissingColumnError, label_of
from offline_eval.readers.tables import TableRow, as_text, read_table
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.parallel import domain_of
from offline_eval.text.words import listing
from offline_eval.values.options import File
from offline_eval.values.translations import Hypothesis, UnitFacts

_MORE_REFERENCES = {
    f"reference_{n}": tuple(
        f"{stem}{gap}{key}"
        for stem in ("reference", "ref")
        for gap in ("", "_")
        for key in (n, letter)
    )
    for n, letter in enumerate("bcd", 2)
}
# A heading that ends so is no engine's name. "Microsoft Translator" and "Language Weaver" are.
_NO_SYSTEM = re.compile(
    r"(^|_)(id|key|notes?|comments?|remarks?|context|description|status|state|file|path|url|date"
    r"|rating|score|findings|sample|lang|language|locale|category|type|length|limit|name)(_?\d+)?$"
    r"|^(author|translator|reviewer|(\w+_)by|(notes?|comments?|date|max)_\w+)$"
)
COLUMNS = Columns(
    required={
        "source": ("src", "source_text"),
        "translation": ("mt", "hyp", "hypothesis", "target"),
    },
    optional={
        "reference": "ref reference_text reference_1 reference1 ref1 refa ref_a".split(),
        "system": ("sys", "system_name"),
        "segment": ("seg", "seg_id", "segment_id"),
        "id": ("key", "string_id", "unit_id", "identifier"),
        "domain": (),
        **_MORE_REFERENCES,
    },
    keeps_others=True,
)


def read_translation_table(
    path: File, context: ReadContext, systems: Sequence[str] = ()
) -> list[Hypothesis]:
    """`systems` names the columns of a wide table."""
    if not systems:
        trial = context.trial()
        try:
            rows = read_table(path, COLUMNS, trial)
        except MissingColumnError:
            systems = _wide_systems(_possible_systems(path, context))
            if len(systems) < 2:
                raise
            text = f"{path}: the columns {listing(systems, 30)} are taken as systems."
            context.note(path, text, "`systems` names others.", len(systems))
        else:
            context.notices += trial.notices
        _check_no_system_is_left_out(path, context)
    if systems:
        rows = _unfolded(path, systems, context)
    return [each for each, _ in hypotheses_in(rows, path, context)]


def _check_no_system_is_left_out(path: File, context: ReadContext) -> None:
    """A gate must not pass over a column that is only carried along, and may be a system's."""
    if not context.gated:
        return
    possible = _possible_systems(path, context)
    if any(COLUMNS.named(name) == "translation" for name in possible):
        doubtful = [name for name, varies in possible.items() if varies and not COLUMNS.named(name)]
    else:
        doubtful = [name for name in possible if name not in _wide_systems(possible)]
    if doubtful:
        raise InputError(
            f"{path}: these columns may be systems, and the gate would not check them: "
            f"{listing(doubtful, 30)}. Name each system's column with `systems`."
        )


def _wide_systems(possible: dict[str, bool]) -> list[str]:
    """Beside just one column of translations, one other column can only be its rival."""
    varying = [name for name, varies in possible.items() if varies]
    return list(possible) if len(varying) == 1 and len(possible) == 2 else varying


def _possible_systems(path: File, context: ReadContext) -> dict[str, bool]:
    """The columns whose name is not that of a note. With each, whether it holds words that vary."""
    columns = Columns({"source": COLUMNS.required["source"]}, COLUMNS.optional, keeps_others=True)
    rows = read_table(path, columns, context.trial())
    names: dict[str, str] = {}
    texts = defaultdict(set)
    for row in rows:
        for name, value in row.others.items():
            first_name = names.setdefault(label_of(name), name)
            text = _extra_text(value)
            if any(map(str.isalpha, text)):
                texts[first_name].add(text)
    sources = len({row.text("source") for row in rows})
    return {
        name: 2 * len(texts[name]) >= sources
        for label, name in names.items()
        if not _NO_SYSTEM.search(label)
    }


def _unfolded(path: File, systems: Sequence[str], context: ReadContext) -> list[TableRow]:
    roles = {f"{name} (system)": (label_of(name),) for name in systems}
    optional = {name: aliases for name, aliases in COLUMNS.optional.items() if name != "system"}
    columns = Columns({**roles, "source": COLUMNS.required["source"]}, optional, keeps_others=True)
    return [
        dataclasses.replace(row, cells=row.cells | {"system": name, "translation": row.cells[role]})
        for row in read_table(path, columns, context)
        for name, role in zip(systems, roles, strict=False)
    ]


def hypotheses_in(
    rows: list[TableRow], path: File, context: ReadContext
) -> list[tuple[Hypothesis, TableRow]]:
    """Each with the row that it came from."""
    if textless := [row.place for row in rows if not _has_text(row)]:
        rows = list(filter(_has_text, rows))
        if not rows:
            raise InputError(f"{path} has no text under source or translation. Fill them in.")
        context.note(
            path, f"Left out, with neither source nor translation: {listing(textless, 3)}."
        )
    filled = {name for name in COLUMNS.optional if any(row.text(name) for row in rows)}
    if "reference" not in filled and any("reference" in row.cells for row in rows):
        context.note(path, f"{path}: the reference column is empty, so none is used.")
    stem = Path(path).stem
    systems = [row.needed("system") if "system" in filled else stem for row in rows]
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
        if row.text("source") != first.text("source"):
            raise InputError(
                f"{row.place}: this segment already has another source (see {first.place}). "
                "Give each segment its own number."
            )
        if len({row.text("reference"), first.text("reference")} - {""}) > 1:
            other_references.append(row.place)
        hypotheses[system, number] = Hypothesis(
            system,
            number,
            row.text("source"),
            row.text("translation"),
            (row.text("reference") or first.text("reference")) if "reference" in filled else None,
            domain_of(first.text("domain")) if "domain" in filled else None,
            row.text("id") or row.text("segment").removesuffix(".0") or None,
            tuple((name, _extra_text(value)) for name, value in row.others.items()),
            tuple(filter(None, map(row.text, _MORE_REFERENCES))),
            facts=UnitFacts(max_length=_length_limit(row)),
        )
    if other_references:
        text = "These rows have another reference than their segment's first row, and keep it"
        context.note(path, f"{text}: {listing(other_references, 3)}.")
    order = {system: index for index, system in enumerate(dict.fromkeys(systems))}
    keys = sorted(hypotheses, key=lambda key: (order[key[0]], key[1]))
    return [(hypotheses[key], own_rows[key]) for key in keys]


def _length_limit(row: TableRow) -> int | None:
    cells = (
        _extra_text(cell) for name, cell in row.others.items() if label_of(name) == "max_length"
    )
    return next((int(text) for text in cells if text.isdecimal() and len(text) < 10), None)


def _has_text(row: TableRow) -> bool:
    return bool(row.text("source") or row.text("translation"))


def _extra_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return as_text(value, "")


def _given_numbers(rows: list[TableRow], context: ReadContext) -> list[int]:
    labels = [row.needed("segment").removesuffix(".0") for row in rows]
    if all(label.isdecimal() and len(label) < 10 for label in labels):
        numbers = list(map(int, labels))
        if min(numbers) > 0:
            return numbers
        return [number + 1 for number in numbers]
    stray = [row.place for row in rows if not any(map(str.isdecimal, row.text("segment")))]
    if 0 < 2 * len(stray) < len(rows):
        context.note(None, f"The segment is no number, unlike most: {listing(stray, 3)}.")
    order = {label: number for number, label in enumerate(dict.fromkeys(labels), 1)}
    return [order[label] for label in labels]


def _numbers(rows: list[TableRow], systems: list[str]) -> list[int]:
    """Pair the systems' rows by their source. A source that comes again is a new segment."""
    seen: Counter[tuple[str, str]] = Counter()
    order: dict[tuple[str, int], int] = {}
    numbers = []
    # An ID that names a row, and not a segment, cannot pair rows.
    named = {(row.text("id"), system) for row, system in zip(rows, systems, strict=True)}
    shared = len({identifier for identifier, _ in named}) < len(named)
    for row, system in zip(rows, systems, strict=True):
        source = row.text("source") + (f"\0{row.text('id')}" if shared else "")
        seen[system, source] += 1
        numbers.append(order.setdefault((source, seen[system, source]), len(order) + 1))
    return numbers
