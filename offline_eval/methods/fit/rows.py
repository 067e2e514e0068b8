"""Read the states of rated translations, and lay them out as rows with their folds."""

from collections.abc import Sequence

import numpy as np

from offline_eval.methods.fit.marker import can_fit_marker
from offline_eval.methods.fit.training import FOLDS, Rows, deal_folds, numbered
from offline_eval.methods.gemba import features
from offline_eval.values.dataset import RatedSet
from offline_eval.values.request import WHOLE_STATES, Model, States


def read_states(model: Model, sets: Sequence[RatedSet], layers: tuple[int, ...]) -> list[States]:
    """Each token's states are large, so they are read only where spans can be learned."""
    has_spans = can_fit_marker([row for each in sets for row in each.rows])
    probe = WHOLE_STATES if has_spans else None
    states = []
    for languages, rows in sets:
        requests = [features.request(row.hypothesis, languages, layers, probe) for row in rows]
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
        damaged=np.array([row.damaged for row in rated]),
        synthetic=np.array([row.synthetic for row in rated]),
        systems=numbered([(index, row.hypothesis.system) for index, row in placed]),
        raters=numbered([(sets[index].languages, row.rater) for index, row in placed]),
    )
    return rows, "document" if by_document else "segment"
