"""Combining models when a document has one label: a softmax of their weighted evidence."""

import numpy as np

from textmine import Array, Component, Training
from textmine.toolkit import softmax

from .panel import Opinions, Weighing

_FIRST_WEIGHT, _OTHER_WEIGHT = 1.0, 0.15
_PRIOR_STRENGTH = 10
"""The pull towards those weights, which a few hundred documents outweigh."""
_HALF_GROWN = 2
"""The documents for each label at which the other members have half of their prior weight."""
_NEGLIGIBLE = 0.04
"""A member with a smaller share of the weight costs time and changes hardly an answer."""


class Blend(Component):
    name = "auto blend"

    squashed_: list[bool]
    weights_: Array
    """One for each member that is used."""
    offsets_: Array
    """One for each label, from its number of documents."""

    def fit(self, opinions: Opinions, gold: Array, training: Training) -> Weighing:
        from scipy.optimize import minimize

        squashed = [scale != "margin" for scale in opinions.scales]
        parts = list(map(_centred, opinions.evidence, squashed))
        spreads = np.array([max(part.std(axis=1).mean(), 1e-9) for part in parts])
        support, row_weights = training.support, training.weights[training.folds.rows]
        # Without the document's own label, which would give it away.
        others = np.maximum(support - gold * row_weights[:, None], 0)
        scaled = (part / np.float32(spread) for part, spread in zip(parts, spreads, strict=True))
        z = np.stack([*scaled, np.log1p(others, dtype=np.float32)])
        rows, labels = np.nonzero(gold)  # A document labelled (none) favours no label.
        judged, row_weights = z[:, rows], row_weights[rows]
        places = np.arange(len(rows))
        at_gold = judged[:, places, labels] @ row_weights
        # A model that needs labels starts from nothing, and grows as they come.
        growth = support.sum() / (support.sum() + _HALF_GROWN * len(support))
        prior = np.array([_FIRST_WEIGHT, *[_OTHER_WEIGHT * growth] * (len(parts) - 1), 0])
        strength = _PRIOR_STRENGTH / np.append(1, np.full(len(parts), max(growth, 1e-3) ** 2))

        def loss(weights: Array) -> tuple[float, Array]:
            logits = np.tensordot(weights.astype(np.float32), judged, 1)
            shares = softmax(logits)
            log_totals = logits.max(axis=1) - np.log(shares.max(axis=1))
            shares *= row_weights[:, None]
            pull = strength * (weights - prior)
            value = row_weights @ log_totals - at_gold @ weights + pull @ (weights - prior) / 2
            gradient = judged.reshape(len(z), -1) @ shares.ravel() - at_gold + pull
            return value / len(gold), gradient / len(gold)

        weights = minimize(loss, prior, jac=True, bounds=[(0, None)] * len(prior), tol=1e-6).x
        members = weights[:-1]
        members[members.argmax()] += 1e-6  # At least one is used.
        members[members < _NEGLIGIBLE * members.sum()] = 0
        self.squashed_ = [s for s, weight in zip(squashed, members, strict=True) if weight]
        self.weights_ = (members / spreads)[members > 0]
        self.offsets_ = weights[-1] * np.log1p(support)
        return Weighing(members, softmax(np.tensordot(weights, z, 1)))

    def combine(self, opinions: Opinions) -> Array:
        parts = map(_centred, opinions.evidence, self.squashed_)
        weighted = (weight * part for weight, part in zip(self.weights_, parts, strict=True))
        return softmax(self.offsets_ + sum(weighted))


def _centred(evidence: Array, squashed: bool) -> Array:
    """Evidence about each row's mean, and 0 for a label that the member does not know.

    Models that multiply many words' probabilities are far too sure, so their gaps are squashed.
    """
    if squashed:
        evidence = -np.log1p(np.fmax.reduce(evidence, axis=1, keepdims=True) - evidence)
    known = ~np.isnan(evidence)
    mean = np.nansum(evidence, axis=1, keepdims=True) / np.maximum(
        known.sum(axis=1, keepdims=True), 1
    )
    return np.where(known, evidence - mean, 0).astype(np.float32)
