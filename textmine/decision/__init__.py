"""From scores to confidence, and from confidence to the labels that are given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..component import Component, option
from ..contracts import Scale

_MOST_LABELS = 20


class Ranking(NamedTuple):
    """Each document's best labels, best first."""

    labels: Array
    """Documents by places: label numbers, then -1 once there is no more to say."""
    confidence: Array
    chosen: Array
    """How many of each row's first places are given as the answer."""


class Decision(Component):
    """Which of the scored labels are given. The same for every model."""

    name = "decision"

    threshold: float | None = option(
        None, "Give no label whose confidence is below this.", ge=0, le=1
    )
    max_labels: int | None = option(
        None,
        "The most labels for a document; by default 1, or 20 if training documents have several.",
        ge=1,
    )
    never: list[str] = option([], "Labels that are never given.")

    multilabel_: bool
    barred_: list[int]

    def fit(self, barred: Sequence[int], multilabel: bool) -> None:
        """`barred` has the numbers of the labels in `never`."""
        self.barred_, self.multilabel_ = list(barred), multilabel

    def rank(self, scores: Array, scale: Scale, silent: Array, depth: int = 1) -> Ranking:
        """Rank at least `depth` labels for each row of scores, and none for the `silent` rows."""
        from .kernels import best_columns

        most = self.max_labels or (_MOST_LABELS if self.multilabel_ else 1)
        allowed = np.ones(scores.shape[1], bool)
        allowed[self.barred_] = False
        floor = 0.0 if scale in ("share", "confidence") else -np.inf
        labels, best = best_columns(
            scores, allowed, silent, min(max(depth, most), len(allowed)), floor
        )
        sure = np.where(labels >= 0, confidence(best, scores, scale), 0)
        if self.threshold is not None:
            given = sure >= self.threshold
        elif scale in ("share", "log"):  # Labels that divide a whole cannot each pass a half.
            given = sure >= sure[:, :1] / 2
        else:
            given = sure >= np.minimum(sure[:, :1], 0.5)
        return Ranking(labels, sure, (given & (labels >= 0))[:, :most].sum(axis=1))


def confidence(best: Array, scores: Array, scale: Scale) -> Array:
    """Some of each row's `scores`, put between 0 and 1."""
    with np.errstate(all="ignore"):
        if scale == "margin":
            return 1 / (1 + np.exp(-2 * best))
        if scale == "share":
            return best / scores.sum(axis=1, keepdims=True)
        if scale == "log":
            peak = scores.max(axis=1, keepdims=True)
            return np.exp(best - peak) / np.exp(scores - peak).sum(axis=1, keepdims=True)
    return np.minimum(best, 1)
