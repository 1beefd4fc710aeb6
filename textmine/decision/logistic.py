"""Logistic regression on a few dense features."""

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from ..base.lazy import Lazy

kernels = Lazy("textmine.decision.kernels")

_MOST_STEPS, _MOST_HALVINGS = 50, 20
_TOLERANCE = 1e-6
"""Of the fall in the loss that a step promises."""
_NEGLIGIBLE = 1e-9


class Logistic(Component):
    """Ridge-penalised on standardised features, by Newton's method."""

    name = "logistic"

    weights_: Array
    intercept_: float

    def fit(
        self, x: Array, y: Array, ridge: float = 1.0, weights: Array | None = None
    ) -> "Logistic":
        """Like Platt's, the targets stop short of 0 and 1, so that the fit is always finite."""
        weights = np.ones(len(y)) if weights is None else weights
        positives = weights @ y
        negatives = weights.sum() - positives
        targets = np.where(y, (positives + 1) / (positives + 2), 1 / (negatives + 2))
        mean, spread = x.mean(axis=0), x.std(axis=0)
        spread = np.where(spread > _NEGLIGIBLE, spread, np.inf)
        design = np.c_[(x - mean) / spread, np.ones(len(x))]
        penalty = np.append(np.full(x.shape[1], ridge), _NEGLIGIBLE)

        def loss(w: Array) -> float:
            z = design @ w
            return weights @ (np.logaddexp(0, z) - targets * z) + penalty @ w**2 / 2

        rate = np.average(targets, weights=weights)
        w = np.append(np.zeros(x.shape[1]), np.log(rate / (1 - rate)))
        for _ in range(_MOST_STEPS):
            p = _sigmoid(design @ w)
            gradient = design.T @ (weights * (p - targets)) + penalty * w
            curved = design * np.sqrt(weights * p * (1 - p))[:, None]
            step = np.linalg.solve(curved.T @ curved + np.diag(penalty), gradient)
            if step @ gradient < _TOLERANCE:
                break
            before = loss(w)
            shorter = (w - step / 2**halvings for halvings in range(_MOST_HALVINGS))
            w = next((trial for trial in shorter if loss(trial) < before), w)
        self.weights_ = w[:-1] / spread
        self.intercept_ = float(w[-1] - mean @ self.weights_)
        return self

    def predict(self, x: Array) -> Array:
        """The probability for each row along the last axis."""
        if x.shape[-1] != len(self.weights_):
            raise ValueError("the features are not those that were fitted")
        rows = np.ascontiguousarray(x, np.float64).reshape(-1, x.shape[-1])
        return kernels.logistic(rows, self.weights_, self.intercept_).reshape(x.shape[:-1])


def _sigmoid(z: Array) -> Array:
    return np.exp(-np.logaddexp(0, -z))
