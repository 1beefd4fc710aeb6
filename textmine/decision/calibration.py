"""From the evidence for a document's best labels to the probability that each is right."""

from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from ..base.lazy import Lazy
from ..base.options import option
from ..models.outcome import Outcome
from .logistic import Logistic

PLACES = 20
"""How many of a document's best labels calibration looks at."""
_RIDGE = 2.0
_SHARPNESSES = np.geomspace(0.1, 30, 20)
"""Those tried for the softmax over the later places, in units of their mean gap."""
_LEAST_SHARE = 1e-3
"""So that one right label far down cannot decide the sharpness."""
_CUTOFFS = np.arange(0.5, 0.09, -0.05)
"""Those tried. Where two are as good, the earlier and stricter wins."""
_HOPELESS = 0.05
"""A confidence below every cutoff."""
_HALF_COMMON = 30
"""The support at which a label's threshold lies midway between a rare and a common label's."""
_MACRO_WEIGHT = 0.25
"""Beside micro-F1. More favours rare labels, at a cost in precision."""

kernels = Lazy("textmine.decision.kernels")


class Calibration(Component):
    """With several labels a document, a logistic regression judges each place. With one, it judges
    the best label, and the rest share what is left.
    """

    name = "calibration"
    state_version = 2

    multilabel: bool = option(False)
    binary: bool = option(False, "There are two answers, so the better has at least a half.")

    regression_: Logistic
    gap_: float
    """Stands for the gap to a label that is missing."""
    sharpness_: float

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        options["binary"] = False

    def fit(self, evidence: Array, lengths: Array, hits: Array, weights: Array) -> "Calibration":
        """`evidence` and `hits` are documents by places, with NaN where there is no label."""
        gaps = evidence[:, :1] - evidence
        self.gap_ = float(np.nanmax(gaps)) + 1
        self.sharpness_ = 1.0
        x = self._features(evidence, lengths)
        if self.multilabel:
            present = ~np.isnan(evidence)
            weights = weights.repeat(present.sum(axis=1))
            self.regression_ = Logistic().fit(x[present], hits[present], weights=weights)
            return self
        self.regression_ = Logistic().fit(x, hits[:, 0], _RIDGE, weights)
        lower = hits[:, 1:].any(axis=1)  # The right label is there, but not first.

        def likelihood(sharpness: float) -> float:
            rest = evidence[lower]
            shares = kernels.share_rest(np.zeros(len(rest)), rest, sharpness, PLACES, False)
            return weights[lower] @ np.log(shares[hits[lower]] + _LEAST_SHARE)

        if lower.any():
            candidates = _SHARPNESSES / max(np.nanmean(gaps), 1e-9)
            self.sharpness_ = float(max(candidates, key=likelihood))
        return self

    def confidence(self, evidence: Array, lengths: Array) -> Array:
        probabilities = self.regression_.predict(self._features(evidence, lengths))
        if self.multilabel:
            return np.minimum.accumulate(probabilities, axis=1)
        if self.binary:
            probabilities = np.maximum(probabilities, 1 / 2)
        return kernels.share_rest(probabilities, evidence, self.sharpness_, PLACES, True)

    def _features(self, evidence: Array, lengths: Array) -> Array:
        if not self.multilabel:
            return kernels.leads(evidence, lengths, self.gap_)
        best = evidence[:, :1]
        gaps = np.fmin(best - evidence, self.gap_)
        places = np.arange(evidence.shape[1])
        columns = [
            np.where(np.isnan(best), 0, best) - gaps,
            gaps,
            np.log1p(gaps),
            np.log1p(places),
            places == 0,
            np.log1p(lengths)[:, None],
        ]
        x = np.empty((*evidence.shape, len(columns)))
        for place, column in enumerate(columns):
            x[..., place] = column
        return x


def learn_cutoffs(held_out: Outcome, support: Array) -> Array:
    """Each label's threshold for the best sum of micro- and macro-F1 on held-out documents.

    There is one for common labels and one for rare ones, and a label lies between them by its
    `support`: a threshold for each label would fit the noise.
    """
    commonness = support / (support + _HALF_COMMON)
    gold = held_out.counts[2]
    hopeful = held_out.scores > _HOPELESS
    hopeful[:, 0] = True
    rows, places = np.nonzero(hopeful & (held_out.ranked >= 0))
    labels, hits = held_out.ranked[rows, places], held_out.hits[rows, places]
    confidence = held_out.scores[rows, places]
    weights = np.ones(len(rows)) if held_out.weights is None else held_out.weights[rows]

    def quality(cutoffs: Array) -> float:
        given = (places == 0) | (confidence >= cutoffs[labels])
        right = np.bincount(labels, weights * (given & hits), len(gold))
        totals = gold + np.bincount(labels, weights * given, len(gold))
        micro = right.sum() / totals.sum()
        macro = np.mean(right[totals > 0] / totals[totals > 0])
        return micro + _MACRO_WEIGHT * macro

    pairs = ((common, rare) for common in _CUTOFFS for rare in _CUTOFFS if rare <= common)
    return max((rare + (common - rare) * commonness for common, rare in pairs), key=quality)
