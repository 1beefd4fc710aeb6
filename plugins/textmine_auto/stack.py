"""Combining models when a document has several labels.

Each member proposes its best labels. A logistic regression then judges each candidate by every
member's evidence, by how many examples the label has, by its neighbours in the hierarchy, and by
the products of those: a label's words count for most where it has no example.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from textmine import Array, Component, Sparse, Training
from textmine.toolkit import Logistic, best_columns, indicator, product, sparse

from .panel import Opinions, Weighing

_CANDIDATES = 30
_RIDGE = 30.0
_SAMPLE = 500
"""The documents on which each member's influence is measured."""
_DIGITS = 9
"""A difference of weights that is 0 but for rounding must be 0."""


class Stack(Component):
    name = "auto stack"

    ranges_: list[tuple[float, float]]
    """The least and the greatest evidence that each member gave a candidate."""
    support_: Array
    neighbours_: Sparse
    """Labels by labels: parents, children and related concepts."""
    regression_: Logistic
    centre_: Array

    def fit(self, opinions: Opinions, training: Training, rows: Array) -> Weighing:
        """The opinions are of those `rows`. Every member is kept."""
        gold = training.labels[rows].toarray() > 0
        self.support_ = training.support
        self.neighbours_ = _neighbours(training)
        self.ranges_ = [
            (float(np.fmin.reduce(e, None, initial=0)), float(np.fmax.reduce(e, None, initial=0)))
            for e in opinions.evidence
        ]
        candidates, votes = self._propose(opinions.evidence)
        hits = np.take_along_axis(gold, candidates, axis=1)
        weights = training.weights[rows]
        # Without the document's own labels, which would give them away.
        others = (self.support_[candidates] - hits * weights[:, None]).round(_DIGITS)
        x = self._features(opinions, candidates, votes, others)
        self.centre_ = x.mean(axis=(0, 1))
        design = self._products(x)
        self.regression_ = Logistic().fit(
            design.reshape(hits.size, -1), hits.ravel(), _RIDGE, weights.repeat(hits.shape[1])
        )
        probabilities = self.regression_.predict(design)
        members = range(len(opinions.evidence))
        influence = [self._influence(member, x[:_SAMPLE]) for member in members]
        return Weighing(np.array(influence), _spread(probabilities, candidates, gold.shape[1]))

    def combine(self, opinions: Opinions) -> Array:
        candidates, votes = self._propose(opinions.evidence)
        x = self._features(opinions, candidates, votes, self.support_[candidates])
        return _spread(self.regression_.predict(self._products(x)), candidates, len(self.support_))

    def _influence(self, member: int, x: Array) -> float:
        """How far the result moves when a member's evidence is replaced by its mean. Never 0."""
        its = slice(2 * member, 2 * member + 2)
        without = x.copy()
        without[..., its] = self.centre_[its]
        before, after = (self.regression_.predict(self._products(each)) for each in (x, without))
        return abs(after - before).mean() + 1e-9

    def _propose(self, evidence: Sequence[Array]) -> tuple[Array, Array]:
        """Each document's candidates, and all labels' votes: the sum of their reciprocal ranks."""
        votes = np.zeros(evidence[0].shape, np.float32)
        for each, (least, _) in zip(evidence, self.ranges_, strict=True):
            best, _ = best_columns(each, _CANDIDATES, least)
            rows, places = np.nonzero(best >= 0)
            votes[rows, best[rows, places]] += 1 / (places + 1)
        return best_columns(votes, _CANDIDATES)[0], votes / len(evidence)

    def _features(
        self, opinions: Opinions, candidates: Array, votes: Array, support: Array
    ) -> Array:
        rows = np.arange(len(candidates))[:, None]
        columns = []
        for each, (least, most) in zip(opinions.evidence, self.ranges_, strict=True):
            value = np.arcsinh(np.fmin(np.fmax(each[rows, candidates], least), most))
            columns += [value, value.max(axis=1, keepdims=True) - value]
        own = votes[rows, candidates]
        near = product(_nonzero(votes), self.neighbours_)[rows, candidates]
        columns += [
            np.sqrt(own),
            np.sqrt(near),
            np.log1p(support),
            support == 0,
            np.log1p(opinions.lengths)[:, None],
        ]
        x = np.empty((*candidates.shape, len(columns)))
        for place, column in enumerate(columns):
            x[..., place] = column
        return x

    def _products(self, x: Array) -> Array:
        x = x - self.centre_
        first, second = _pairs(x.shape[-1])
        return np.concatenate([x, x[..., first] * x[..., second]], axis=-1)


def _neighbours(training: Training) -> Sparse:
    links: list[list[int]] = [[] for _ in training.label_ids]
    if taxonomy := training.taxonomy:
        for k in range(len(taxonomy)):
            links[k] = [*taxonomy.parents[k], *taxonomy.children[k], *taxonomy.related[k]]
    return indicator(links, len(links)).astype(np.float32)


def _nonzero(values: Array) -> Sparse:
    rows, columns = np.nonzero(values)
    bounds = rows.searchsorted(np.arange(len(values) + 1))
    return sparse(values[rows, columns], np.ascontiguousarray(columns), bounds, values.shape[1])


_pairs = cache(np.triu_indices)


def _spread(values: Array, columns: Array, width: int) -> Array:
    result = np.zeros((len(values), width))
    np.put_along_axis(result, columns, values, axis=1)
    return result
