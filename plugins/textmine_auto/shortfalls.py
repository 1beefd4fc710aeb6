"""The labels that cross-validation cannot speak for, since the labelled documents miss them.

A concept may have keywords and no example, and most of an archive may be none though no document
is labelled so. Held-out labels then never show the first member right about them. They do show
how often it gives such an answer wrongly, so what it finds beyond that is real.
"""

import numpy as np

from textmine import Array, Component, Pair, Training
from textmine.toolkit import confidence

_SAMPLE = 3000
"""The unlabelled documents from which the labels' true sizes are estimated."""
_MISSED = 0.25
"""A label whose documents are labelled at under this share of the usual rate is partly missed."""
_RARE = 0.1
"""So is one that has keywords, and under this share of the median number of examples."""
_DOUBT = 2
"""The standard errors by which the first member's false answers may have been too few."""
_JUST_BELOW = 0.99


def knows_more(first: Pair, training: Training) -> bool:
    """Whether the first member reads anything beside the labelled documents."""
    reads_keywords = "keywords" in first.model.needs and training.keyword_labels.nnz > 0
    reads_unlabelled = "unlabelled" in first.model.needs and training.unlabelled.any()
    return bool(reads_keywords or reads_unlabelled)


class Shortfalls(Component):
    name = "auto shortfalls"

    trust_: Array
    """For each label and none: how far the first member alone speaks for it, from 0 to 1."""
    believes_none_: bool
    """If not, what the first member gives to none goes to its labels."""

    @classmethod
    def found(cls, first: Pair, held_out: Array, training: Training) -> "Shortfalls | None":
        """`held_out` has the first member's scores for the rows of the training's folds."""
        width = len(training.label_ids)
        unlabelled = np.flatnonzero(training.unlabelled)
        sample = unlabelled[:: len(unlabelled) // _SAMPLE + 1]
        scores = np.empty((0, width + 1))
        if len(sample):
            scores = first.with_none(first.judge(training.features[sample]), width)
        stands_for = len(unlabelled) / max(len(sample), 1)
        nones = stands_for * (scores.argmax(axis=1) == width).sum()
        held_out = first.with_none(held_out, width)
        believed = bool(training.none.any()) or _is_none_real(nones, held_out, training)
        answers = (scores if believed else scores[:, :width]).argmax(axis=1)
        shortfalls = cls()
        shortfalls.believes_none_ = believed
        shortfalls.trust_ = _missed(
            stands_for * np.bincount(answers, minlength=width + 1), training
        )
        return shortfalls if shortfalls.trust_.any() else None

    def apply(self, combined: Array, first: Pair, scores: Array) -> Array:
        """The combined confidences, with the first member's where labels fall short."""
        width = len(self.trust_) - 1
        if combined.shape[1] == width:
            combined = np.c_[combined, np.zeros(len(combined))]
        own = confidence(first.with_none(scores, width), first.scale)
        if not self.believes_none_:
            labels = own[:, :-1]
            own[:, :-1] += (
                own[:, -1:] * labels / np.maximum(labels.sum(axis=1, keepdims=True), 1e-9)
            )
            own[:, -1] = 0
        alone = self.trust_ * own
        left = np.clip(1 - alone.sum(axis=1), 0, 1)
        # Where its best is one of those, that stays the best by as much as it is trusted.
        yielding = np.minimum(left, _JUST_BELOW * alone.max(axis=1))
        left += self.trust_[own.argmax(axis=1)] * (yielding - left)
        return alone + left[:, None] * combined


def _is_none_real(nones: float, held_out: Array, training: Training) -> bool:
    """Whether most of so many unlabelled documents that get none are rightly given it."""
    labelled = training.labelled[training.folds.rows]
    mistakes = (held_out[labelled].argmax(axis=1) == held_out.shape[1] - 1).sum()
    rate = (mistakes + _DOUBT * np.sqrt(mistakes + 1)) / max(labelled.sum(), 1)
    return bool(nones > 2 * rate * (len(training.features) - nones))


def _missed(unseen: Array, training: Training) -> Array:
    """For each label and none, given its number of unlabelled documents: 1 if missed altogether."""
    examples = np.append(training.labels.sum(axis=0), training.none.sum())
    rates = examples / np.maximum(examples + unseen, 1)
    fullness = np.where(unseen > 0, rates / (_MISSED * np.median(rates[examples > 0])), 1)
    has_keywords = np.append(training.keyword_labels.sum(axis=0) > 0, False)
    scarcity = examples / (_RARE * np.median(examples[examples > 0]))
    fullness = np.where(has_keywords, np.minimum(fullness, scarcity), fullness)
    return 1 - np.minimum(fullness, 1)
