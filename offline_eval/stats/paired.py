"""Paired permutation tests between rows that were scored on the same items."""

from collections.abc import Iterator, Sequence

import numpy as np

from offline_eval.stats.intervals import ALPHA

PERMUTATIONS = 9_999
_CHUNK_CELLS = 2_000_000


def p_values(scores: np.ndarray, seed: int) -> np.ndarray:
    """Two-sided p for every pair of rows. Exact where all sign patterns can be listed."""
    observed, tolerance = _differences(scores.sum(axis=1)), _tolerance(scores)
    extreme, drawn = np.zeros_like(observed), 0
    for null in _null_differences(scores, seed, PERMUTATIONS):
        extreme += (np.abs(null) >= np.abs(observed) - tolerance).sum(axis=0)
        drawn += len(null)
    return np.asarray(extreme / drawn)


def one_sided_mid_p(scores: np.ndarray, seed: int, permutations: int) -> np.ndarray:
    """p for "row i beats row j". A tie counts half, so the order of the rows cannot matter."""
    observed, tolerance = _differences(scores.sum(axis=1)), _tolerance(scores)
    above, drawn = np.zeros_like(observed), 0
    for null in _null_differences(scores, seed, permutations):
        above += (null > observed + tolerance).sum(axis=0) / 2
        above += (null >= observed - tolerance).sum(axis=0) / 2
        drawn += len(null)
    return np.asarray(above / drawn)


def holm(p: Sequence[float]) -> list[float]:
    """Holm's correction: the chance of any false finding among them all stays within alpha."""
    adjusted = [0.0] * len(p)
    floor = 0.0
    for rank, index in enumerate(np.argsort(p, kind="stable")):
        floor = max(floor, min(1.0, (len(p) - rank) * float(p[index])))
        adjusted[index] = floor
    return adjusted


def clusters(p: np.ndarray) -> list[int]:
    """For rows in rank order. As at WMT, a cluster ends where all above beat all below."""
    numbers = [1]
    for border in range(1, len(p)):
        numbers.append(numbers[-1] + bool((p[:border, border:] < ALPHA).all()))
    return numbers


def _differences(totals: np.ndarray) -> np.ndarray:
    return np.asarray(totals[..., :, None] - totals[..., None, :], float)


def _tolerance(scores: np.ndarray) -> float:
    # Sums in another order differ in their last bits, and a tie must stay a tie.
    return 1e-12 * float(np.abs(scores).sum(axis=1).max())


def _null_differences(scores: np.ndarray, seed: int, permutations: int) -> Iterator[np.ndarray]:
    """Swapping two rows' scores on an item flips the sign of their difference there."""
    rows, items = scores.shape
    if 2**items <= permutations:
        flips = (np.arange(2**items)[:, None] >> np.arange(items)) & 1
        yield _differences((1.0 - 2.0 * flips) @ scores.T)
        return
    yield _differences(scores.sum(axis=1))[None]  # the observed pattern counts, so p is never 0
    generator = np.random.default_rng(seed)
    chunk = max(1, _CHUNK_CELLS // max(items, rows**2))
    for start in range(0, permutations, chunk):
        flips = generator.integers(0, 2, (min(chunk, permutations - start), items), np.int8)
        yield _differences((1.0 - 2.0 * flips) @ scores.T)
