"""Telling text that is unlike every labelled document, with no example of such text.

So the boundary cannot be fitted. It is put where it costs a set share of right answers.
"""

from __future__ import annotations

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from ..features.blocks import Features
from ..models.training import Training

_COST = 0.005
"""The share of documents like the labelled ones whose right answer may be lost."""
_WEIGHTS = np.array([1, 1, 0.75])
"""Of the signs, once standardised. The first two find a neighbouring subject, the last a far
one."""
_LEAST_SPREADS = np.array([0.3, 1, 0.1])
"""Labelled documents that are all alike must not make every other text strange."""
_LEAST_RIGHT = 20
_FEW_EXAMPLES = 5
_LEAST_LOST = 5
"""With fewer held-out answers past the boundary, it is extrapolated from the `_TAIL`."""
_TAIL = 0.2
_LEAST_SCALE = 0.5
_SUREST = 1e-4


def signs(evidence: Array, confidence: Array, features: Features) -> Array:
    """Documents by what a familiar one has more of. The first two are of its best label."""
    confidence = np.minimum(np.maximum(confidence, _SUREST), 1 - _SUREST)
    # An added block may know a text whose words are all new.
    known = np.ones(len(features)) if features.added else features.known_share
    return np.array([evidence, np.log(confidence / (1 - confidence)), known]).T


class Novelty(Component):
    name = "novelty"

    weights_: Array
    boundary_: float
    exempt_: Array
    """For each label and none: whether it rests on keywords, so that its texts are unlike any."""

    @classmethod
    def fitted(cls, held_out: Array, right: Array, training: Training) -> Novelty | None:
        """From the `signs` of held-out documents, and which of them were answered rightly."""
        if right.sum() < _LEAST_RIGHT:
            return None
        novelty = cls()
        novelty.weights_ = _WEIGHTS / np.maximum(held_out.std(axis=0), _LEAST_SPREADS)
        familiarity = novelty._familiarity(held_out)
        if _COST * len(familiarity) >= _LEAST_LOST:
            boundary = np.quantile(familiarity[right], _COST / right.mean())
        else:  # As an exponential tail of all the answers, which is the cautious guess.
            start = np.quantile(familiarity, _TAIL)
            scale = max(np.mean(start - familiarity[familiarity <= start]), _LEAST_SCALE)
            boundary = min(start - scale * np.log(_TAIL / _COST), familiarity.min())
        novelty.boundary_ = float(boundary)
        novelty.exempt_ = np.zeros(len(training.label_ids) + 1, bool)
        if training.keyword_labels is not None and not training.multilabel:
            has_keywords = training.keyword_labels.sum(axis=0) > 0
            novelty.exempt_[:-1] = has_keywords & (training.labels.sum(axis=0) < _FEW_EXAMPLES)
        return novelty

    def unfamiliar(self, documents: Array, best: Array) -> Array:
        """Which of some `signs`, with those best labels, are past the boundary."""
        return (self._familiarity(documents) < self.boundary_) & ~self.exempt_[best]

    def _familiarity(self, documents: Array) -> Array:
        """Not a matrix product, whose rounding depends on the other rows."""
        return (documents * self.weights_).sum(axis=1)
