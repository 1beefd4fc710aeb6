"""Reading scores on each of the scales that a model may declare."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..base.lazy import Lazy
from ..models.contracts import Scale

kernels = Lazy("textmine.decision.kernels")

_NAN = np.float64("nan")


def lowest(scale: Scale) -> float:
    return 0.0 if scale in ("share", "confidence") else -np.inf


def confidence(best: Array, scores: Array, scale: Scale) -> Array:
    """Some of each row's `scores`, put between 0 and 1 without calibration."""
    with np.errstate(all="ignore"):
        if scale == "margin":
            return 1 / (1 + np.exp(-2 * best))
        if scale == "share":
            return best / scores.sum(axis=1, keepdims=True)
        if scale == "log":
            peak = scores.max(axis=1, keepdims=True)
            return np.exp(best - peak) / np.exp(scores - peak).sum(axis=1, keepdims=True)
    return np.minimum(best, 1)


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
        return np.log((scores + 1e-12) / (best + 1e-12))
    return np.log((scores + 1e-12) / (1 + 1e-6 - np.minimum(scores, 1)))


def best_columns(
    scores: Array,
    depth: int,
    floor: float = -np.inf,
    barred: Sequence[int] = (),
    silent: Array | None = None,
) -> tuple[Array, Array]:
    """Each row's `depth` best columns above `floor`, best first, and their scores.

    Of equal scores the first column wins. Empty places, and all those of `silent` rows, have -1.
    """
    allowed = _allowed(scores.shape[1], *barred)
    silent = np.zeros(len(scores), bool) if silent is None else silent
    return kernels.best_columns(scores, allowed, silent, min(depth, len(allowed)), floor)


@lru_cache(64)
def _allowed(labels: int, *barred: int) -> Array:
    return ~np.isin(np.arange(labels), barred)
