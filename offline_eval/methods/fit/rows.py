"""The ratings as they are fitted: their sample, their states, and their folds."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from offline_eval.judge import features
from offline_eval.methods.fit.marker import can_fit_marker
from offline_eval.methods.fit.training import FOLDS, Rows, deal_folds, numbered
from offline_eval.results.notice import Notice, warning
from offline_eval.stats.sampling import sample
from offline_eval.values.head import Head, HeadPrompt
from offline_eval.values.ratings import Rated, RatedSet
from offline_eval.values.request import WHOLE_STATES, Model, ModelInfo, States


def sampled(ratings: RatedSet, limit: int | None, seed: int) -> RatedSet:
    """Whole segments."""
    chosen = set(sample(sorted({row.hypothesis.segment for row in ratings.rows}), limit, seed))
    return ratings._replace(rows=[row for row in ratings.rows if row.hypothesis.segment in chosen])


def all_have_references(sets: Sequence[RatedSet], notices: list[Notice]) -> bool:
    have = [bool(row.hypothesis.reference) for each in sets for row in each.rows]
    if any(have) and not all(have):
        lacking = f"{have.count(False):,} of {len(have):,} rows have no reference"
        notices.append(
            warning(f"{lacking}, so the head is fitted without any.", count=have.count(False))
        )
    return all(have)


def as_fitted(ratings: RatedSet, with_reference: bool, are_penalties: bool) -> RatedSet:
    rows = [_row(row, with_reference, are_penalties) for row in ratings.rows]
    return ratings._replace(rows=rows)


def _row(row: Rated, with_reference: bool, is_penalty: bool) -> Rated:
    reference = row.hypothesis.reference if with_reference else None
    hypothesis = dataclasses.replace(row.hypothesis, reference=reference, more_references=())
    rating = 0 - row.rating if is_penalty else row.rating  # -0.0 would be printed as such
    return dataclasses.replace(row, hypothesis=hypothesis, rating=rating)


class Reading(NamedTuple):
    prompt: HeadPrompt
    layers: tuple[int, ...]

    @classmethod
    def of(cls, model: ModelInfo, start: Head | None) -> Self:
        """A head that starts from another must read the same states."""
        if start:
            return cls(start.prompt, start.layers)
        return cls(features.built_in_prompt(), features.layers_for(model))


def read_states(model: Model, sets: Sequence[RatedSet], reading: Reading) -> list[States]:
    """Each token's states are large, so they are read only where spans can be learned."""
    has_spans = can_fit_marker([row for each in sets for row in each.rows])
    states = []
    for languages, rows in sets:
        probe = WHOLE_STATES if has_spans and any(row.spans for row in rows) else None
        requests = [
            features.request(reading.prompt, row.hypothesis, languages, reading.layers, probe)
            for row in rows
        ]
        states += model.embed(requests, f"reading {languages.tag}", lambda whole: whole)
    return states


def laid_out(sets: Sequence[RatedSet], states: Sequence[States], seed: int) -> tuple[Rows, str]:
    """With what the folds keep together: a document, or else a segment."""
    placed = [(index, row) for index, each in enumerate(sets) for row in each.rows]
    rated = [row for _, row in placed]
    segments = numbered([(index, row.hypothesis.segment) for index, row in placed])
    # A document can come in several files, so it goes by its name. A segment is in one document.
    names = {segment: row.document or segment for segment, row in zip(segments, rated, strict=True)}
    documents = numbered([names[segment] for segment in segments])
    by_document = rated[0].document is not None and documents.max() + 1 >= FOLDS
    if not by_document:
        sources = numbered([row.hypothesis.source for row in rated])
        documents = sources if sources.max() + 1 >= FOLDS else segments
    pooled = [each.pooled for each in states]
    surfaces = [features.surface(row.hypothesis) for row in rated]
    rows = Rows(
        features=np.hstack([pooled, surfaces], dtype=np.float32),
        ratings=np.array([row.rating for row in rated]),
        segments=segments,
        folds=deal_folds(documents, seed),
        by_people=np.array([row.by_people for row in rated]),
        derived=np.array([row.derived for row in rated]),
        weights=np.array([row.weight for row in rated]),
        systems=numbered([(index, row.hypothesis.system) for index, row in placed]),
        raters=numbered([(sets[index].languages, row.rater) for index, row in placed]),
    )
    return rows, "document" if by_document else "segment"
