"""From the evidence for a document's best labels to the probability that each is right."""

import numpy as np

from ..arrays import Array
from ..component import Component, option
from .logistic import Logistic

PLACES = 20
"""How many of a document's best labels calibration looks at."""


class Calibration(Component):
    """With several labels a document, a logistic regression judges each place. With one, it judges
    the best label, and the rest share what is left.
    """

    name = "calibration"

    multilabel: bool = option(False)

    regression_: Logistic
    gap_: float
    """Stands for the gap to a label that is missing."""
    sharpness_: float

    def fit(self, evidence: Array, lengths: Array, hits: Array) -> "Calibration":
        """`evidence` and `hits` are documents by places, with NaN where there is no label."""
        gaps = evidence[:, :1] - evidence
        self.gap_, self.sharpness_ = float(np.nanmax(gaps)) + 1, 1.0
        x = self._features(evidence, lengths)
        if self.multilabel:
            present = ~np.isnan(evidence)
            self.regression_ = Logistic().fit(x[present], hits[present])
            return self
        self.regression_ = Logistic().fit(x, hits[:, 0], ridge=2)
        if (wrong := hits[:, 1:].any(axis=1)).any():
            candidates = np.geomspace(0.1, 30, 20) / max(np.nanmean(gaps), 1e-9)
            shares = (_shares(evidence[wrong, 1:], s)[hits[wrong, 1:]] for s in candidates)
            self.sharpness_ = float(candidates[np.argmax([np.log(s + 1e-3).sum() for s in shares])])
        return self

    def confidence(self, evidence: Array, lengths: Array) -> Array:
        probabilities = self.regression_.predict(self._features(evidence, lengths))
        if self.multilabel:
            return np.minimum.accumulate(probabilities, axis=1)
        best = probabilities[:, None]
        return np.hstack(
            [best, np.minimum(best, (1 - best) * _shares(evidence[:, 1:], self.sharpness_))]
        )

    def _features(self, evidence: Array, lengths: Array) -> Array:
        gaps = np.fmin(evidence[:, :1] - evidence, self.gap_)
        best, size = np.nan_to_num(evidence[:, 0]), np.log1p(lengths)
        if self.multilabel:
            places = np.arange(evidence.shape[1])
            columns = [
                best[:, None] - gaps,
                gaps,
                np.log1p(gaps),
                np.log1p(places),
                places == 0,
                size[:, None],
            ]
            return np.stack(np.broadcast_arrays(*columns), axis=-1)
        second, third = (gaps[:, min(place, gaps.shape[1] - 1)] for place in (1, 2))
        return np.stack([second, np.log1p(second), np.log1p(third), best, size], axis=-1)


def _shares(evidence: Array, sharpness: float) -> Array:
    weights = np.nan_to_num(np.exp(sharpness * (evidence - evidence[:, :1])))
    return weights / np.maximum(weights[:, : PLACES - 1].sum(axis=1, keepdims=True), 1e-12)


def learn_cutoffs(
    confidence: Array, labels: Array, hits: Array, gold: Array, support: Array
) -> Array:
    """Each label's threshold for the best sum of micro- and macro-F1 on held-out documents.

    There is one for common labels and one for rare ones, and a label lies between them by its
    `support`: a threshold for each label would fit the noise. `gold` counts the held-out labels.
    """
    commonness = support / (support + 30)
    first = np.arange(labels.shape[1]) == 0
    kept = (labels >= 0) & (first | (confidence > 0.05))
    forced, confidence, labels, hits = (
        np.broadcast_to(a, kept.shape)[kept] for a in (first, confidence, labels, hits)
    )

    def quality(cutoffs: Array) -> float:
        given = forced | (confidence >= cutoffs[labels])
        right, sizes = (np.bincount(labels[g], minlength=len(gold)) for g in (given & hits, given))
        seen = gold + sizes > 0
        return right.sum() / (gold + sizes).sum() + 0.25 * np.mean(
            right[seen] / (gold + sizes)[seen]
        )

    grid = np.arange(0.5, 0.09, -0.05)
    candidates = (
        rare + (common - rare) * commonness for common in grid for rare in grid if rare <= common
    )
    return max(candidates, key=quality)
