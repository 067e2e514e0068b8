"""The ratings as they are fitted."""

import dataclasses
from collections.abc import Sequence

from offline_eval.stats.sampling import sample
from offline_eval.values.dataset import Rated, RatedSet


def sampled(ratings: RatedSet, limit: int | None, seed: int) -> RatedSet:
    """Whole segments."""
    chosen = set(sample(sorted({row.hypothesis.segment for row in ratings.rows}), limit, seed))
    return ratings._replace(rows=[row for row in ratings.rows if row.hypothesis.segment in chosen])


def all_have_references(sets: Sequence[RatedSet], warnings: list[str]) -> bool:
    have = [bool(row.hypothesis.reference) for each in sets for row in each.rows]
    if any(have) and not all(have):
        lacking = f"{have.count(False):,} of {len(have):,} rows have no reference"
        warnings.append(f"{lacking}, so the head is fitted without any.")
    return all(have)


def as_fitted(ratings: RatedSet, with_reference: bool, are_penalties: bool) -> RatedSet:
    rows = [_row(row, with_reference, are_penalties) for row in ratings.rows]
    return ratings._replace(rows=rows)


def _row(row: Rated, with_reference: bool, is_penalty: bool) -> Rated:
    reference = row.hypothesis.reference if with_reference else None
    hypothesis = dataclasses.replace(row.hypothesis, reference=reference, more_references=())
    rating = 0 - row.rating if is_penalty else row.rating  # -0.0 would be printed as such
    return dataclasses.replace(row, hypothesis=hypothesis, rating=rating)
