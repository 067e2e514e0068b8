"""Ridge regression with many more features than rows, solved through the rows' kernel."""

import numpy as np


class Ridge:
    """It learns mostly what tells a group's rows apart: differences of groups count `between`.

    `scales` divides each feature, and so sets how hard its weight is held back.
    """

    def __init__(
        self,
        features: np.ndarray,
        groups: np.ndarray,
        scales: np.ndarray,
        between: float,
        strength: float,
    ) -> None:
        self._groups = groups
        self._scales = scales
        self._between = between
        self._strength = strength
        self._features = features
        self._rows = self._centred(features / scales.astype(features.dtype))
        self._kernel = self._rows @ self._rows.T

    def fit(self, targets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
        """The coefficients and the intercept. Weight 0 holds rows out: do so by whole groups."""
        from scipy.linalg import solve

        kept = np.flatnonzero(weights)
        mean = targets[kept].mean()
        wanted = (
            targets - (1 - self._between) * self._group_means(targets) - self._between * mean
        )[kept]
        system = self._kernel[np.ix_(kept, kept)].astype(float)
        system[np.diag_indices(len(kept))] += self._strength / weights[kept]
        duals = np.zeros(len(targets), self._rows.dtype)
        duals[kept] = solve(system, wanted, assume_a="pos", overwrite_a=True)
        coefficients = (duals @ self._rows / self._scales).astype(self._features.dtype)
        errors = targets - self._features @ coefficients
        return coefficients, float(np.average(errors, weights=weights))

    def _centred(self, values: np.ndarray) -> np.ndarray:
        values -= values.mean(axis=0)
        values -= (1 - self._between) * self._group_means(values)
        return values

    def _group_means(self, values: np.ndarray) -> np.ndarray:
        sums = np.zeros((self._groups.max() + 1, *values.shape[1:]), values.dtype)
        np.add.at(sums, self._groups, values)
        return np.asarray((sums.T / np.bincount(self._groups).astype(values.dtype)).T[self._groups])
