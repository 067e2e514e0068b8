"""Read translations with people's ratings: a table, or a score file with its texts."""

import math
from collections.abc import Sequence

from offline_eval.dataset import Hypothesis, Rated, ScoreSet, score_file_name
from offline_eval.errors import InputError
from offline_eval.readers.columns import Columns
from offline_eval.readers.scores import MISSING
from offline_eval.readers.tables import TableRow, read_table
from offline_eval.readers.text import File, ReadContext
from offline_eval.readers.translations import COLUMNS, hypotheses_in
from offline_eval.words import counted, listing

_COLUMNS = Columns(
    {**COLUMNS.required, "human": ("rating", "human_score", "mqm")},
    {**COLUMNS.optional, "document": ("doc", "doc_id")},
)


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
