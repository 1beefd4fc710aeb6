"""Reading scores on each of the scales that a model may declare."""

import numpy as np

from ..arrays import Array
from ..contracts import Scale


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
    scores = np.where(scores > -np.inf, scores, np.nan).astype(np.float64)
    if scale == "margin":
        return scores
    best = np.fmax.reduce(scores, axis=1, keepdims=True)
    if scale == "log":
        return (scores - best) / np.sqrt(1 + lengths[:, None])
    if scale == "share":
        return np.log((scores + 1e-12) / (best + 1e-12))
    return np.log((scores + 1e-12) / (1 + 1e-6 - np.minimum(scores, 1)))
