"""Combining models when a document has one label: a softmax of their weighted evidence."""

from collections.abc import Sequence

import numpy as np

from textmine import Array, Component, Training

_FIRST_WEIGHT, _OTHER_WEIGHT = 1.0, 0.15
_PRIOR_STRENGTH = 10
"""The pull towards those weights, which a few hundred documents outweigh."""
_NEGLIGIBLE = 0.04


class Blend(Component):
    name = "auto blend"

    squashed_: list[bool]
    weights_: Array
    """One for each member that is used."""
    offsets_: Array
    """One for each label, from its number of documents."""

    def fit(
        self,
        found: Sequence[Array],
        scales: Sequence[str],
        lengths: Array,
        gold: Array,
        training: Training,
    ) -> Array:
        """Returns each member's weight, 0 for those that `combine` will not be given."""
        from scipy.optimize import minimize

        squashed = [scale != "margin" for scale in scales]
        parts = list(map(_centred, found, squashed))
        spreads = np.array([max(part.std(axis=1).mean(), 1e-9) for part in parts])
        support = training.labels.sum(axis=0)
        # Without the document's own label, which would give it away.
        frequency = np.log1p(support - gold, dtype=np.float32)
        z = np.stack(
            [*(part / np.float32(s) for part, s in zip(parts, spreads, strict=True)), frequency]
        )
        at_gold = z[:, gold].sum(axis=1, dtype=float)
        # A model that needs labels starts from nothing, and grows as they come.
        ramp = support.sum() / (support.sum() + 2 * len(support))
        prior = np.array([_FIRST_WEIGHT, *[_OTHER_WEIGHT * ramp] * (len(parts) - 1), 0])
        strength = _PRIOR_STRENGTH / np.append(1, np.full(len(parts), ramp**2))

        def loss(weights: Array) -> tuple[float, Array]:
            shares, log_totals = _softmax(np.tensordot(weights.astype(np.float32), z, 1))
            value = (
                log_totals.sum(dtype=float)
                - at_gold @ weights
                + strength @ (weights - prior) ** 2 / 2
            )
            gradient = (
                z.reshape(len(z), -1) @ shares.ravel() - at_gold + strength * (weights - prior)
            )
            return value / len(gold), gradient / len(gold)

        weights = minimize(loss, prior, jac=True, bounds=[(0, None)] * len(prior), tol=1e-6).x
        members = weights[:-1]
        members[members.argmax()] += 1e-6
        members[members < _NEGLIGIBLE * members.sum()] = 0
        self.held_out = _softmax(np.tensordot(weights, z, 1))[0]
        self.squashed_ = [s for s, weight in zip(squashed, members, strict=True) if weight]
        self.weights_, self.offsets_ = (
            (members / spreads)[members > 0],
            weights[-1] * np.log1p(support),
        )
        return members

    def combine(self, found: Sequence[Array], lengths: Array) -> Array:
        parts = map(_centred, found, self.squashed_)
        return _softmax(
            self.offsets_ + sum(w * part for w, part in zip(self.weights_, parts, strict=True))
        )[0]


def _centred(found: Array, squashed: bool) -> Array:
    """Evidence about each row's mean, and 0 for a label that the member does not know.

    Models that multiply many words' probabilities are far too sure, so their gaps are squashed.
    """
    if squashed:
        found = -np.log1p(np.fmax.reduce(found, axis=1, keepdims=True) - found)
    known = ~np.isnan(found)
    mean = np.nansum(found, axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
    return np.where(known, found - mean, 0).astype(np.float32)


def _softmax(logits: Array) -> tuple[Array, Array]:
    peak = logits.max(axis=1, keepdims=True)
    shares = np.exp(logits - peak)
    totals = shares.sum(axis=1, keepdims=True)
    return shares / totals, np.log(totals) + peak
