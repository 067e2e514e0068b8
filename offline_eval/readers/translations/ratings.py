"""Read translations with people's ratings: a table, or a score file with its texts."""

import contextlib
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.columns import Columns
from offline_eval.readers.tables import SPREADSHEETS, TableRow, read_table
from offline_eval.readers.text import File, ReadContext, read_text
from offline_eval.readers.translations.scores import MISSING
from offline_eval.readers.translations.tables import COLUMNS, hypotheses_in
from offline_eval.text.words import counted, listing
from offline_eval.values.dataset import Hypothesis, Rated, ScoreSet, score_file_name

_RATING = ("rating", "human_score", "mqm")
_RATINGS_HEADER = re.compile(r"(?im)^(?=.*\b(?:id|key|seg\w*)\b).*\b(?:rating|human|mqm)")
_BY_ID = Columns(
    {"human": _RATING},
    {
        **COLUMNS.required,
        **COLUMNS.optional,
        **dict.fromkeys(("sample", "score", "findings", "comment"), ()),
    },
)
_COLUMNS = Columns(
    {**COLUMNS.required, "human": _RATING},
    {
        **{k: v for k, v in _BY_ID.optional.items() if k not in COLUMNS.required},
        "document": ("doc", "doc_id"),
    },
)


def is_ratings_table(path: Path, context: ReadContext) -> bool:
    """A score file has no header, whatever its name."""
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return bool(_RATINGS_HEADER.search(read_text(path, context)[:2000]))
    return path.suffix.lower() in (*SPREADSHEETS, ".jsonl", ".ndjson")


def read_rated_table(path: File, context: ReadContext) -> list[Rated]:
    pairs = hypotheses_in(read_table(path, _COLUMNS, context), path, context)
    rated = [
        Rated(hypothesis, rating, row.text("document") or None)
        for hypothesis, row in pairs
        if (rating := _rating(row)) is not None
    ]
    return _with_unrated_named(rated, len(pairs), str(path), context)


def rated_by(
    scores: ScoreSet,
    hypotheses: Sequence[Hypothesis],
    documents: Sequence[str],
    context: ReadContext,
) -> list[Rated]:
    last = max(each.segment for each in hypotheses)
    if unknown := sorted({score_file_name(h.system) for h in hypotheses} - scores.segments.keys()):
        raise InputError(
            f"{scores.origin} has no ratings for {listing(unknown)}. "
            f"Name the files as it names the systems: {listing(sorted(scores.segments))}."
        )
    if (size := len(next(iter(scores.segments.values())))) != last:
        raise InputError(
            f"{scores.origin} has {size} segments, and the texts {last}. Give the same test set."
        )
    rated = [
        Rated(each, rating, documents[each.segment - 1] if documents else None)
        for each in hypotheses
        if (rating := scores.segments[score_file_name(each.system)][each.segment - 1]) is not None
    ]
    return _with_unrated_named(rated, len(hypotheses), scores.origin, context)


def rated_by_id(
    path: File, hypotheses: Sequence[Hypothesis], context: ReadContext
) -> list[tuple[Rated, bool]]:
    """From a table of ID, system and rating. With each, whether it was marked doubtful."""
    known = {
        (h.system, name): h
        for h in hypotheses
        for name in (f"#{h.segment}", h.identifier or str(h.segment))
    }
    systems = {each.system for each in hypotheses}
    ratings: dict[Hypothesis, list[float]] = defaultdict(list)
    doubtful = set()
    unknown = []
    for row in read_table(path, _BY_ID, context):
        if (rating := _rating(row)) is None:
            continue
        system = row.text("system") or (min(systems) if len(systems) == 1 else row.needed("system"))
        name = row.text("id") or row.needed("segment").removesuffix(".0")
        # A review has the number too, which tells apart segments that share an ID.
        found = known.get((system, f"#{row.text('segment')}"))
        if not found or name != (found.identifier or str(found.segment)):
            found = known.get((system, name))
        if not found or len({row.text("translation"), found.translation} - {""}) > 1:
            unknown.append(row.place)
        else:
            ratings[found].append(rating)
            doubtful |= {found} if row.text("sample").casefold() == "doubtful" else set()
    if not ratings:
        raise InputError(
            f"{path} has no rating of these translations. Fill in its rating column, and use the "
            f"result's IDs and systems: {listing(sorted(systems))}."
        )
    if unknown:
        text = (
            f"Left out {counted(len(unknown), 'rating')} whose ID, system or text matches nothing"
        )
        context.warnings.append(f"{text}: {listing(unknown, 3)}.")
    # Several people's ratings of one translation count as their mean.
    return [
        (Rated(each, statistics.fmean(given)), each in doubtful) for each, given in ratings.items()
    ]


def is_blank_review(path: File) -> bool:
    with contextlib.suppress(InputError):
        rows = read_table(path, _BY_ID, ReadContext())
        return all("sample" in r.cells and not (r.text("human") or r.text("comment")) for r in rows)
    return False


def _rating(row: TableRow) -> float | None:
    text = row.text("human").replace("−", "-")
    if not text or text.lower() in MISSING:
        return None
    try:
        if math.isfinite(rating := float(text)):
            return rating
    except ValueError:
        pass
    raise InputError(f"{row.place}: the human rating must be a number such as -1.5, or empty.")


def _with_unrated_named(
    rated: list[Rated], total: int, origin: str, context: ReadContext
) -> list[Rated]:
    if not rated:
        raise InputError(f"{origin} has no rating. Fill some in.")
    if len(rated) < total:
        context.warnings.append(
            f"{origin}: left out {counted(total - len(rated), 'unrated translation')}."
        )
    return rated
