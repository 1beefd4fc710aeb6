"""Fisher's discriminant on an encoder's vectors, in which descriptions count as documents.

The constants were chosen on the training files of five corpora.
"""

import numpy as np

from textmine import Array, Features, Model, Sparse, Training
from textmine.toolkit import dense_product, unit

_HALF_SHRUNK, _LEAST_SHRINKAGE = 1000, 0.1
"""Of the covariance towards a sphere: half with this many documents, and less with more."""
_DESCRIPTIONS_WORTH = 3
"""A concept's descriptions together count as this many labelled documents."""
_SHARPNESS = 0.15
"""Of the logits. The dimensions are far from independent, so unscaled they are much too sure."""
_DESCRIBED_SHARPNESS = 7
"""The same for cosines, when there are only descriptions."""
_LEAST_LIKENESS, _NONE_SHARPNESS = 0.2, 10
"""With only descriptions, a text that is less like all of them than this is none."""
_KEYWORD_WEIGHT = 2
"""What a match then adds to the log odds."""
_LEAST_SPREAD = 0.3
"""Within a label, as a share of all the vectors' spread. A few documents may agree by chance."""
_TINY = 1e-9


class Meaning(Model):
    """By the encoder alone: from labels, and from the concepts' definitions and examples."""

    name = "meaning"
    needs = {"encoder", "keywords", "none"}
    scale = "log"
    weighted = True

    weights_: Array
    """Dimensions by labels, and by none if some document is labelled so."""
    intercepts_: Array
    usual_: Array | None
    """With only descriptions, and if there may be none: the vector of a text on any subject."""
    likeness_: Array | None
    """And the concepts' directions from there."""
    keywords_: Sparse | None
    """And keywords by labels."""

    def fit(self, training: Training) -> None:
        self.usual_ = self.likeness_ = self.keywords_ = None
        described, judged = training.descriptions, int((~training.unlabelled).sum())
        if judged or not described:
            self._fit_discriminant(*_examples(training))
        if not described:
            return
        weights, intercepts = _by_descriptions(described.vectors, described.labels)
        if judged:
            # The descriptions' own answer fades as labels come, and more slowly if they are many.
            share = len(described.vectors) / (len(described.vectors) + judged)
            self.weights_ *= 1 - share
            self.intercepts_ *= 1 - share
            self.weights_[:, : len(intercepts)] += share * weights
            self.intercepts_[: len(intercepts)] += share * intercepts
            return
        self.weights_, self.intercepts_ = weights, intercepts
        if not (training.taxonomy and training.taxonomy.aspects):
            self.usual_, self.keywords_ = described.usual, training.keyword_labels
            self.likeness_ = described.directions(described.usual)

    def score(self, features: Features) -> Array:
        vectors = features.added["encoder"]
        logits = dense_product(vectors, self.weights_) + self.intercepts_
        if self.likeness_ is None:
            return logits
        likeness = dense_product(unit(vectors - self.usual_), self.likeness_)
        matched = np.minimum((features.keywords @ self.keywords_).toarray(), 1)
        logits += _KEYWORD_WEIGHT * matched
        # None is at 0. A runner-up must pass it by its own likeness, should the best be excluded.
        own = _NONE_SHARPNESS * (likeness - _LEAST_LIKENESS) + _KEYWORD_WEIGHT * matched
        behind = logits - logits.max(axis=1, keepdims=True)
        logits = behind + own.max(axis=1, keepdims=True)
        return np.c_[np.where(behind < 0, np.minimum(logits, own), logits), np.zeros(len(logits))]

    def _fit_discriminant(self, x: Array, members: Array) -> None:
        sizes, weights = members.sum(axis=0), members.sum(axis=1)
        means = members.T @ x / np.maximum(sizes, _TINY)[:, None]
        centre = np.average(x, axis=0, weights=weights)
        within = ((x.T * weights) @ x - (means.T * sizes) @ means) / weights.sum()
        spread = max(np.trace(within), _LEAST_SPREAD * (1 - centre @ centre), _TINY)
        sphere = np.eye(len(centre)) * spread / len(centre)
        shrinkage = max(_LEAST_SHRINKAGE, _HALF_SHRUNK / (_HALF_SHRUNK + weights.sum()))
        covariance = (1 - shrinkage) * within + shrinkage * sphere
        directions = _SHARPNESS * np.linalg.solve(covariance, (means - centre).T)
        self.weights_ = directions.astype(np.float32)
        self.intercepts_ = -((centre + means) / 2 * directions.T).sum(axis=1)


def _by_descriptions(vectors: Array, labels: Sparse) -> tuple[Array, Array]:
    """Weights and intercepts. They are 0 for a label that nothing describes."""
    counts = labels.sum(axis=0)
    means = labels.T @ vectors / np.maximum(counts, 1)[:, None]
    centre = means[counts > 0].mean(axis=0)
    # At equal lengths, or the concept with the most varied examples would take every text.
    directions = unit(((means - centre) * (counts > 0)[:, None]).astype(np.float32))
    weights = np.ascontiguousarray(_DESCRIBED_SHARPNESS * directions.T)
    return weights, -centre @ weights


def _examples(training: Training) -> tuple[Array, Array]:
    """Vectors, and how much each counts for each label."""
    if training.none.any():
        training = training.with_none_as_label()
    x = training.features.added["encoder"].astype(np.float64)
    members = training.labels.toarray() * training.weights[:, None]
    if not (described := training.descriptions):
        return x, members
    worth = _DESCRIPTIONS_WORTH / np.maximum(described.labels.sum(axis=0), 1)
    return np.vstack([x, described.vectors]), np.vstack(
        [members, described.labels.toarray() * worth]
    )
