"""From the evidence for a document's best labels to the probability that each is right."""

import numpy as np

from ..base.arrays import Array
from ..base.component import Component, option
from ..base.lazy import Lazy
from .logistic import Logistic

PLACES = 20
"""How many of a document's best labels calibration looks at."""


kernels = Lazy("textmine.decision.kernels")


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
            rest = np.zeros(wrong.sum()), evidence[wrong]
            shares = (
                kernels.share_rest(*rest, s, PLACES, False)[:, 1:][hits[wrong, 1:]]
                for s in candidates
            )
            self.sharpness_ = float(candidates[np.argmax([np.log(s + 1e-3).sum() for s in shares])])
        return self

    def confidence(self, evidence: Array, lengths: Array) -> Array:
        probabilities = self.regression_.predict(self._features(evidence, lengths))
        if self.multilabel:
            return np.minimum.accumulate(probabilities, axis=1)
        return kernels.share_rest(probabilities, evidence, self.sharpness_, PLACES, True)

    def _features(self, evidence: Array, lengths: Array) -> Array:
        if not self.multilabel:
            return kernels.leads(evidence, lengths, self.gap_)
        gaps, places = np.fmin(evidence[:, :1] - evidence, self.gap_), np.arange(evidence.shape[1])
        x = np.empty((*evidence.shape, 6))
        x[..., 0] = np.where(np.isnan(evidence[:, :1]), 0, evidence[:, :1]) - gaps
        x[..., 1], x[..., 2] = gaps, np.log1p(gaps)
        x[..., 3], x[..., 4] = np.log1p(places), places == 0
        x[..., 5] = np.log1p(lengths)[:, None]
        return x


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
