"""Rounds of fitting topics and reassigning documents.

Each round fits naive Bayes on the words and Fisher's discriminant on the embedding. A document is
judged by the topics as they would be without it, or it would stay wherever it started.
"""

from typing import NamedTuple

import numpy as np

from textmine import Array, Features, Lazy, Sparse
from textmine.toolkit import dense_product, product, softmax

from .space import Embedding, Points

kernels = Lazy("textmine_keywords.kernels")

_BAYES_WEIGHT, _FISHER_WEIGHT = 2.0, 0.17
"""Of the two classifiers' logits."""
_LEAST_SHRINKAGE, _HALF_SHRUNK = 0.1, 50
"""Of the covariance towards a sphere: half with this many documents, and less with more."""
_ENCODER_WEIGHT, _ENCODER_SHRINKAGE = 0.22, 0.45
"""What an encoder adds to those of Fisher's, were it all of the embedding."""
_LEAST_VARIANCE = 0.5
_TINY = 1e-6


class Fitted(NamedTuple):
    """Two linear classifiers, whose scores add up."""

    words: Array
    """Columns of the vectors by topics."""
    directions: Array
    """Dimensions of the embedding by topics."""
    offsets: Array

    def logits(self, points: Points) -> Array:
        return product(points.x, self.words) + points.embedded @ self.directions + self.offsets

    def linear(self, embedding: Embedding) -> tuple[Array, Array]:
        """Weights for `linear_evidence` and intercepts, which need no embedding."""
        weights, intercepts = embedding.linear(self.directions, self.offsets)
        weights[: len(self.words)] += self.words
        return weights, intercepts


def linear_evidence(features: Features, x: Sparse, weights: Array) -> Array:
    evidence = product(x, weights[: x.shape[1]])
    if len(weights) > x.shape[1]:
        evidence += dense_product(features.added["encoder"], weights[x.shape[1] :])
    return evidence


def refine(
    points: Points, shares: Array, weights: Array, known: Array, rounds: int
) -> tuple[Fitted, Array]:
    """The topics, and the logits that they give their own documents.

    `shares` is the start, documents by topics. `known` is added to the logits in each round, and
    holds the keywords' evidence and the labels, as minus infinity for any topic that they rule out.
    """
    for _ in range(rounds):
        shares = shares.astype(np.float32)
        counted = shares * weights[:, None].astype(np.float32)
        words, mass = _bayes(points, counted)
        fitted = Fitted(words, *_fisher(points, shares))
        x = points.x
        own = kernels.own_evidence((x.data, x.indices, x.indptr), counted, mass)
        logits = fitted.logits(points) - _BAYES_WEIGHT * own
        shares = softmax(logits + known)
    return fitted, logits


def _bayes(points: Points, shares: Array) -> tuple[Array, Array]:
    """Log probabilities of terms, smoothed towards the corpus and centred on it; and their mass."""
    mass = product(points.transposed, shares)
    smoothing = points.background[:, None] * max(mass.sum(axis=0).mean(), _TINY)
    mass += smoothing
    weights = np.log(mass / smoothing)
    return _BAYES_WEIGHT * (weights - points.background @ weights), mass


def _fisher(points: Points, shares: Array) -> tuple[Array, Array]:
    """Linear discriminants, with the topics' common covariance shrunk towards a sphere."""
    count, size = points.embedded.shape
    sizes = shares.sum(axis=0)[:, None] + _TINY
    means = shares.T @ points.embedded / sizes
    within = (points.scatter - means.T @ (means * sizes)) / count
    shrinkage = max(
        _LEAST_SHRINKAGE + _ENCODER_SHRINKAGE * points.encoded,
        _HALF_SHRUNK / (_HALF_SHRUNK + count),
    )
    sphere = np.eye(size) * max(np.trace(within), _LEAST_VARIANCE) / max(size, 1)
    covariance = (1 - shrinkage) * within + shrinkage * sphere
    weight = _FISHER_WEIGHT + _ENCODER_WEIGHT * points.encoded
    directions = weight * np.linalg.solve(covariance, means.T)
    return directions.astype(np.float32), -(means * directions.T).sum(axis=1) / 2
