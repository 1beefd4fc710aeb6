"""Scores on any scale as evidence that can be compared, and each document's best labels."""

import numpy as np

from ..base.arrays import Array
from ..base.lazy import Lazy
from ..models.scales import Scale

kernels = Lazy("textmine.decision.kernels")

_NAN = np.float64("nan")
_FLOOR, _CEILING = 1e-12, 1 + 1e-6
"""They keep the logarithm of a score of 0, or the odds of a score of 1, finite."""


def evidence(scores: Array, scale: Scale, lengths: Array) -> Array:
    """Scores as something like log odds, comparable between documents of different `lengths`.

    Each row must hold its document's best score. A score of minus infinity becomes NaN.
    """
    scores = np.where(scores > -np.inf, scores, _NAN)
    if scale == "margin":
        return scores
    best = np.fmax.reduce(scores, axis=1, keepdims=True)
    if scale == "log":
        return (scores - best) / np.sqrt(1 + lengths[:, None])
    if scale == "share":
        return np.log((scores + _FLOOR) / (best + _FLOOR))
    return np.log((scores + _FLOOR) / (_CEILING - np.minimum(scores, 1)))


def best_columns(
    scores: Array,
    depth: int,
    floor: float = -np.inf,
    silent: Array | None = None,
) -> tuple[Array, Array]:
    """Each row's `depth` best columns above `floor`, best first, and their scores.

    Of equal scores the first column wins. Empty places, and all those of `silent` rows, have -1.
    """
    silent = np.zeros(len(scores), bool) if silent is None else silent
    return kernels.best_columns(scores, silent, min(depth, scores.shape[1]), floor)
