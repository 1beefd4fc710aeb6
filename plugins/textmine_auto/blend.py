"""Combining models when a document has one label: a softmax of their weighted evidence."""

from typing import Any

import numpy as np

from textmine import Array, Component, Training
from textmine.toolkit import NONE, softmax

from .panel import Opinions, Weighing

_LEADER_WEIGHT, _OTHER_WEIGHT = 1.0, 0.15
_PRIOR_STRENGTH = 10
"""The pull towards those weights, which a few hundred documents outweigh."""
_HALF_GROWN = 2
"""The documents for each label at which the other members have half of their prior weight."""
_NEGLIGIBLE = 0.04
"""A member with a smaller share of the weight costs time and changes hardly an answer."""
_NONE_HANDICAP = 0.7
"""In log odds. F1 is highest if a concept is given from about half the probability of none."""
_HALVING = 3
"""The standard deviations below the usual margin at which the shares are halved."""
_LEAST_SPREAD = 0.4
"""Of the best margin, as a share of the usual spread of a document's margins."""


class Blend(Component):
    name = "auto blend"
    state_version = 2

    squashed_: list[bool]
    weights_: Array
    """One for each member that is used."""
    offsets_: Array
    """One for each label, from its number of documents."""
    margin_: tuple[int, float, float] | None
    """Of the first member with margins: its place, and the mean and spread of its best margin."""

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        state["margin_"] = None

    def fit(
        self, opinions: Opinions, training: Training, rows: Array, leader: int, keep_first: bool
    ) -> Weighing:
        """The opinions are of those `rows`. The member `leader` counts most while they are few."""
        from scipy.optimize import minimize

        gold = training.labels[rows].toarray() > 0
        squashed = [scale != "margin" for scale in opinions.scales]
        parts = list(map(_centred, opinions.evidence, squashed))
        spreads = np.array([max(part.std(axis=1).mean(), 1e-9) for part in parts])
        support, row_weights = training.support, training.weights[rows]
        # Without the document's own label, which would give it away.
        others = np.maximum(support - gold * row_weights[:, None], 0)
        scaled = (part / np.float32(spread) for part, spread in zip(parts, spreads, strict=True))
        z = np.stack([*scaled, np.log1p(others, dtype=np.float32)])
        at_gold = z[:, gold] @ row_weights
        # A model that needs labels starts from nothing, and grows as they come.
        growth = support.sum() / (support.sum() + _HALF_GROWN * len(support))
        prior = np.append(np.full(len(parts), _OTHER_WEIGHT * growth), 0)
        strength = np.full(len(prior), _PRIOR_STRENGTH / max(growth, 1e-3) ** 2)
        prior[leader], strength[leader] = _LEADER_WEIGHT, _PRIOR_STRENGTH

        def loss(weights: Array) -> tuple[float, Array]:
            logits = np.tensordot(weights.astype(np.float32), z, 1)
            shares = softmax(logits)
            log_totals = logits.max(axis=1) - np.log(shares.max(axis=1))
            shares *= row_weights[:, None]
            pull = strength * (weights - prior)
            value = row_weights @ log_totals - at_gold @ weights + pull @ (weights - prior) / 2
            gradient = z.reshape(len(z), -1) @ shares.ravel() - at_gold + pull
            return value / len(gold), gradient / len(gold)

        weights = minimize(loss, prior, jac=True, bounds=[(0, None)] * len(prior), tol=1e-6).x
        members = weights[:-1]
        members[members.argmax()] += 1e-6  # At least one is used.
        members[members < _NEGLIGIBLE * members.sum()] = 0
        if keep_first:
            members[0] = max(members[0], 1e-6)
        self.squashed_ = [s for s, weight in zip(squashed, members, strict=True) if weight]
        self.weights_ = (members / spreads)[members > 0]
        handicaps = _NONE_HANDICAP * (np.array(training.label_ids) == NONE)
        self.offsets_ = weights[-1] * np.log1p(support) - handicaps
        used = [opinions.evidence[i] for i in np.flatnonzero(members)]
        self.margin_ = None
        if not all(self.squashed_):
            place = self.squashed_.index(False)
            best = _best(used[place])
            least = _LEAST_SPREAD * spreads[members > 0][place]
            self.margin_ = place, float(best.mean()), float(max(best.std(), least))
        logits = np.tensordot(weights, z, 1) - handicaps
        return Weighing(members, self._lowered(softmax(logits), used))

    def combine(self, opinions: Opinions) -> Array:
        parts = map(_centred, opinions.evidence, self.squashed_)
        weighted = (weight * part for weight, part in zip(self.weights_, parts, strict=True))
        return self._lowered(softmax(self.offsets_ + sum(weighted)), opinions.evidence)

    def _lowered(self, shares: Array, evidence: list[Array]) -> Array:
        """A softmax hides that no label fits at all. A margin far below the usual tells it."""
        if not self.margin_:
            return shares
        place, usual, spread = self.margin_
        shortfall = (usual - _best(evidence[place])) / spread
        return shares / (1 + np.exp(shortfall - _HALVING))[:, None]


def _best(evidence: Array) -> Array:
    best = np.fmax.reduce(evidence, axis=1)
    return np.where(np.isnan(best), 0, best)


def _centred(evidence: Array, squashed: bool) -> Array:
    """Evidence about each row's mean, and 0 for a label that the member does not know.

    Models that multiply many words' probabilities are far too sure, so their gaps are squashed.
    """
    if squashed:
        evidence = -np.log1p(np.fmax.reduce(evidence, axis=1, keepdims=True) - evidence)
    known = ~np.isnan(evidence)
    evidence = np.where(known, evidence, 0)
    mean = evidence.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
    return (known * (evidence - mean)).astype(np.float32)
