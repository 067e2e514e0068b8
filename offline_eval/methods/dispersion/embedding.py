"""Turn responses into a matrix, count its singular values, and say what that costs."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist
from threadpoolctl import threadpool_limits

from offline_eval.errors import InputError
from offline_eval.methods.dispersion.result import DispersionSettings
from offline_eval.results.record import Cost
from offline_eval.stats.intervals import Interval
from offline_eval.stats.spectrum import (
    Count,
    jackknife_interval,
    seconds_to_count,
    singular_value_count,
)
from offline_eval.values.questions import Response

EMBEDDINGS = ("rss", "rss-semantic", "sentence")

# An interval needs a few responses, and the time of the count grows with their cube.
FEWEST_RESPONSES = 3
MOST_RESPONSES = 5000
_SMALL_MATRIX = 500


def needs_encoder(embeddings: Sequence[str]) -> bool:
    return any(embedding != "rss" for embedding in embeddings)


def embed(
    embedding: str,
    responses: Sequence[str],
    references: Sequence[str],
    vectors: Mapping[str, np.ndarray],
) -> np.ndarray:
    """A row for each response. `vectors` holds the encoder's vector of every text."""
    if embedding == "rss":
        return cdist(responses, references, scorer=Indel.normalized_similarity, dtype=np.float64)
    rows = np.array([vectors[text] for text in responses], float)
    if embedding == "sentence":
        return rows
    return np.asarray(_unit(rows) @ _unit(np.array([vectors[text] for text in references])).T)


def count_with_interval(matrix: np.ndarray, square: bool, center: bool) -> tuple[Count, Interval]:
    """In a `square` matrix, a response that is left out takes its column with it."""

    def interpolated(kept: np.ndarray) -> float:
        part = matrix[np.ix_(kept, kept)] if square else matrix[kept]
        return singular_value_count(part, center).interpolated

    count = singular_value_count(matrix, center)
    # On small matrices more threads gain nothing, and on a busy machine they wait for each other.
    with threadpool_limits(1 if len(matrix) <= _SMALL_MATRIX else None, "blas"):
        return count, jackknife_interval(interpolated, count.interpolated, len(matrix))


def _unit(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-12))


def check_size(count: int, what: str) -> None:
    if not FEWEST_RESPONSES <= count <= MOST_RESPONSES:
        raise InputError(f"{what} is {count}. Give from {FEWEST_RESPONSES} to {MOST_RESPONSES}.")


def counting_cost(responses: Sequence[Response], settings: DispersionSettings) -> Cost | None:
    sizes = Counter((each.model, each.topic) for each in responses).values()
    seconds = len(settings.embeddings) * seconds_to_count(list(sizes))
    if settings.models and seconds < 1:
        return None
    return Cost(
        model="counting",
        requests=0,
        in_journal=None,
        prompt_tokens=0,
        reply_tokens=0,
        memory=0,
        seconds=round(seconds, 1),
    )
