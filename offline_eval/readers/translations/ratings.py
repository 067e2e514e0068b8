"""Read translations with people's ratings: a table, or a score file with its texts."""

import dataclasses
import json
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.readers.columns import Columns
from offline_eval.readers.tables import TableRow
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.reviews import (
    RATING,
    REVIEW_COLUMNS,
    rated_rows,
    read_rating_table,
)
from offline_eval.readers.translations.tables import COLUMNS, hypotheses_in
from offline_eval.text.words import counted, listing
from offline_eval.values.options import File
from offline_eval.values.ratings import Rated, ScoreSet, Span, score_file_name
from offline_eval.values.translations import Hypothesis

_UNLIKELY_BY_CHANCE = 0.01
_COLUMNS = Columns(
    {**COLUMNS.required, "human": RATING},
    {
        **{
            name: aliases
            for name, aliases in REVIEW_COLUMNS.items()
            if name not in COLUMNS.required
        },
        **{"document": ("doc", "doc_id"), "rater": ("annotator", "rater_id"), "spans": ()},
        **{"languages": (), "note": ()},
    },
)


def read_rated_table(path: File, context: ReadContext) -> list[Rated]:
    rows = rated_rows(read_rating_table(path, _COLUMNS, context), context)
    ratings = {row.place: rating for row, rating in rows}
    pairs = hypotheses_in([row for row, _ in rows], path, context)
    rated = [
        Rated(
            dataclasses.replace(hypothesis, note=row.text("note") or hypothesis.note),
            rating,
            row.text("document") or None,
            rater=row.text("rater") or None,
            spans=_spans(row),
            languages=row.text("languages") or None,
        )
        for hypothesis, row in pairs
        if (rating := ratings[row.place]) is not None
    ]
    return _with_unrated_named(rated, len(pairs), str(path), context)


def favours_the_doubted(path: File, context: ReadContext) -> bool:
    """Our workbooks list the worst first, and a person may have rated from the top."""
    from scipy.stats import hypergeom  # slow to import, and few commands need it

    rows = read_rating_table(path, _COLUMNS, context)
    rated = [row for row in rows if row.text("human")]
    if any(row.text("sample") == "doubtful" for row in rated):
        return True
    shipped = sum(row.text("decision") == "ship" for row in rows)
    rated_shipped = sum(row.text("decision") == "ship" for row in rated)
    return bool(hypergeom.cdf(rated_shipped, len(rows), shipped, len(rated)) < _UNLIKELY_BY_CHANCE)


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


def _spans(row: TableRow) -> tuple[Span, ...] | None:
    """They count in the text as it stands, so they are of no use where cleaning changes that."""
    given = row.cells.get("spans")
    if given in (None, "") or row.text("translation") != str(row.cells["translation"]).rstrip():
        return None
    try:
        listed = json.loads(given) if isinstance(given, str) else given
        spans = tuple(
            Span(int(s["start"]), int(s["end"]), "minor" if s["severity"] == "minor" else "major")
            for s in listed
        )
        if all(0 <= each.start <= each.end for each in spans):
            return spans
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(
        f'{row.place}: write spans as [{{"start": 0, "end": 4, "severity": "minor"}}].'
    )


def _with_unrated_named(
    rated: list[Rated], total: int, origin: str, context: ReadContext
) -> list[Rated]:
    if not rated:
        raise InputError(f"{origin} has no rating. Fill some in.")
    if len(rated) < total:
        context.note(
            origin, f"{origin}: left out {counted(total - len(rated), 'unrated translation')}."
        )
    return rated
