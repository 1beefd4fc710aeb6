"""Logistic regression on a few dense features."""

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from ..base.lazy import Lazy

kernels = Lazy("textmine.decision.kernels")


class Logistic(Component):
    """Ridge-penalised on standardised features, by Newton's method."""

    name = "logistic"

    weights_: Array
    intercept_: float

    def fit(self, x: Array, y: Array, ridge: float = 1.0) -> "Logistic":
        """Like Platt's, the targets stop short of 0 and 1, so that the fit is always finite."""
        positives = y.sum()
        targets = np.where(y, (positives + 1) / (positives + 2), 1 / (len(y) - positives + 2))
        mean, spread = x.mean(axis=0), x.std(axis=0)
        spread = np.where(spread > 1e-9, spread, np.inf)
        design = np.c_[(x - mean) / spread, np.ones(len(x))]
        penalty = np.append(np.full(x.shape[1], ridge), 1e-9)

        def loss(w: Array) -> float:
            z = design @ w
            return (np.logaddexp(0, z) - targets * z).sum() + penalty @ w**2 / 2

        w = np.append(np.zeros(x.shape[1]), np.log(targets.mean() / (1 - targets.mean())))
        for _ in range(50):
            p = _sigmoid(design @ w)
            gradient = design.T @ (p - targets) + penalty * w
            weighted = design * np.sqrt(p * (1 - p))[:, None]
            step = np.linalg.solve(weighted.T @ weighted + np.diag(penalty), gradient)
            if step @ gradient < 1e-6:
                break
            before = loss(w)
            w = next((v for v in (w - step / 2**n for n in range(20)) if loss(v) < before), w)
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
