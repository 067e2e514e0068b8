"""Ridge regression with many more features than rows, solved through the rows' kernel."""

from typing import Any

import numpy as np

# The mean of fewer rows says little about their system.
_FEWEST_OF_A_SYSTEM = 8


class Ridge:
    """It learns mostly what tells a group's rows apart: differences of groups count `between`.

    That is one number, or one for each row. `scales` divides each feature, and so sets how hard
    its weight is held back.
    """

    def __init__(
        self,
        features: np.ndarray,
        groups: np.ndarray,
        scales: np.ndarray,
        between: float | np.ndarray,
    ) -> None:
        self._groups = groups
        self._scales = scales
        self._between = np.broadcast_to(between, len(groups)).astype(features.dtype)
        self._features = features
        self._rows = features / scales.astype(features.dtype)
        self._rows -= self._between**2 @ self._rows / (self._between**2).sum()
        self._rows -= (1 - self._between)[:, None] * self._group_means(self._rows)
        self._kernel = self._rows @ self._rows.T

    def fit(
        self,
        targets: np.ndarray,
        weights: np.ndarray,
        strength: float,
        systems: np.ndarray | None = None,
        system_weight: float = 0.0,
    ) -> tuple[np.ndarray, float]:
        """The coefficients and the intercept. Weight 0 holds rows out: do so by whole groups.

        Each system's mean is fitted too, and counts `system_weight` times as much as its rows
        together. A row of system -1 is in no mean.
        """
        from scipy import sparse
        from scipy.linalg import solve

        kept = np.flatnonzero(weights)
        centred = targets - np.average(targets, weights=weights * self._between**2)
        centred -= (1 - self._between) * self._group_means(centred)
        # Each equation is a row, or a mean of rows.
        equations = sparse.eye_array(len(targets), dtype=self._rows.dtype, format="csr")[kept]
        equation_weights = weights[kept]
        if systems is not None and system_weight:
            means, sizes = self._means_of(np.where(weights > 0, systems, -1), _FEWEST_OF_A_SYSTEM)
            equations = sparse.vstack([equations, means], format="csr")
            equation_weights = np.append(equation_weights, system_weight * sizes)
        matrix = equations @ (equations @ self._kernel).T
        matrix[np.diag_indices(len(matrix))] += strength / equation_weights
        wanted = (equations @ centred).astype(matrix.dtype)
        duals = equations.T @ solve(matrix, wanted, assume_a="pos", overwrite_a=True)
        coefficients = (duals @ self._rows / self._scales).astype(self._features.dtype)
        errors = targets - self._features @ coefficients
        return coefficients, float(np.average(errors, weights=weights * self._between**2))

    def _group_means(self, values: np.ndarray) -> np.ndarray:
        means, _ = self._means_of(self._groups, 0)
        return np.asarray((means @ values)[self._groups])

    def _means_of(self, labels: np.ndarray, fewest: int) -> tuple[Any, np.ndarray]:
        """A sparse matrix that averages the rows of each label, and their counts."""
        from scipy import sparse

        places = np.flatnonzero(labels >= 0)
        sizes = np.bincount(labels[places], minlength=1)
        shares = (1 / sizes[labels[places]]).astype(self._rows.dtype)
        means = sparse.csr_array((shares, (labels[places], places)), (len(sizes), len(labels)))
        return means[sizes >= fewest], sizes[sizes >= fewest]
