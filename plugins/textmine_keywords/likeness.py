"""Matching a concept by meaning: a text that is much like its descriptions counts as a match.

The constants were chosen on the training files of five corpora.
"""

import numpy as np

from textmine import Array, Component, Features, Training
from textmine.toolkit import dense_product, unit

_LEAST_LIKENESS, _FULL_LIKENESS = 0.15, 0.5
"""The cosines between which a match grows from nothing to all."""
_SURE_LIKENESS = 0.4
"""Weaker matches are right often enough to start a topic, but not to label a text."""
_WEIGHT, _WEIGHT_IF_LONG = 0.7, 0.3
"""Beside a keyword's match. A long text has more keywords, and the encoder reads only a part."""
_RUNNER_UP = 0.1
"""A concept that is this far behind the likest does not match."""
_HALF_KNOWN = 20
"""With so many documents, the centre is halfway from that of any texts to the archive's own."""


class Likeness(Component):
    name = "seeded likeness"

    centre_: Array
    """Encoders differ widely in how alike any two texts are."""
    directions_: Array
    """Dimensions by labels; zero for a label that nothing describes."""
    weights_: Array
    """For each label."""

    @classmethod
    def of(cls, training: Training, short: bool) -> "Likeness | None":
        if not (described := training.descriptions):
            return None
        likeness, vectors = cls(), training.features.added["encoder"]
        total = vectors.sum(axis=0) + _HALF_KNOWN * described.usual
        likeness.centre_ = total / np.float32(len(vectors) + _HALF_KNOWN)
        likeness.directions_ = described.directions(likeness.centre_)
        # A concept whose only keyword is its name has little else to go by.
        has_keywords = training.keyword_labels.sum(axis=0) > 1
        likeness.weights_ = np.where(has_keywords, _WEIGHT if short else _WEIGHT_IF_LONG, 1)
        return likeness

    def matches(self, features: Features, sure: bool = False) -> Array:
        """Documents by labels, from 0 to 1. With `sure`, only those that could stand alone."""
        vectors = features.added["encoder"]
        centred = unit(vectors - self.centre_) * vectors.any(axis=1, keepdims=True)
        cosines = dense_product(centred, self.directions_)
        strength = np.clip((cosines - _LEAST_LIKENESS) / (_FULL_LIKENESS - _LEAST_LIKENESS), 0, 1)
        if sure:
            strength *= cosines >= _SURE_LIKENESS
        behind = cosines.max(axis=1, keepdims=True) - cosines
        return self.weights_ * strength * np.clip(1 - behind / _RUNNER_UP, 0, 1)
