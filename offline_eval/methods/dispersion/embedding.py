"""Turn responses into the matrix whose singular values are counted."""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

EMBEDDINGS = ("rss", "rss-semantic", "sentence")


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


def _unit(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-12))
