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

_CANDIDATES = 30
_RIDGE = 30.0


class Stack(Component):
    name = "auto stack"

    ranges_: list[tuple[float, float]]
    """The least and the greatest evidence that each member gave a candidate."""
    support_: Array
    neighbours_: Sparse
    """Labels by labels: parents, children and related concepts."""
    regression_: Logistic
    centre_: Array

    def fit(
        self,
        found: Sequence[Array],
        scales: Sequence[str],
        lengths: Array,
        gold: Array,
        training: Training,
    ) -> Array:
        """Returns how much each member's evidence moves the result."""
        self.support_, taxonomy = training.labels.sum(axis=0), training.taxonomy
        links = (
            [
                [*a, *b, *c]
                for a, b, c in zip(
                    taxonomy.parents, taxonomy.children, taxonomy.related, strict=True
                )
            ]
            if taxonomy
            else []
        )
        self.neighbours_ = indicator(
            links + [[]] * (gold.shape[1] - len(links)), gold.shape[1]
        ).astype(np.float32)
        self.ranges_ = [
            (float(np.fmin.reduce(f, None, initial=0)), float(np.fmax.reduce(f, None, initial=0)))
            for f in found
        ]
        candidates, votes = self._propose(found)
        hits = np.take_along_axis(gold, candidates, axis=1)
        # Without the document's own labels, which would give them away.
        x = self._features(found, lengths, candidates, votes, self.support_[candidates] - hits)
        self.centre_ = x.mean(axis=(0, 1))
        design = self._products(x)
        self.regression_ = Logistic().fit(design.reshape(hits.size, -1), hits.ravel(), _RIDGE)
        probabilities = self.regression_.predict(design)
        self.held_out = _spread(probabilities, candidates, gold.shape[1])
        sample, weights = x[:500], []
        for member in range(len(found)):
            without = sample.copy()
            without[..., 2 * member : 2 * member + 2] = self.centre_[2 * member : 2 * member + 2]
            weights.append(
                abs(self.regression_.predict(self._products(without)) - probabilities[:500]).mean()
                + 1e-9
            )
        return np.array(weights)

    def combine(self, found: Sequence[Array], lengths: Array) -> Array:
        candidates, votes = self._propose(found)
        x = self._features(found, lengths, candidates, votes, self.support_[candidates])
        return _spread(self.regression_.predict(self._products(x)), candidates, len(self.support_))

    def _propose(self, found: Sequence[Array]) -> tuple[Array, Array]:
        """Each document's candidates, and all labels' votes: the sum of their reciprocal ranks."""
        votes = np.zeros(found[0].shape, np.float32)
        for each, (least, _) in zip(found, self.ranges_, strict=True):
            best, _ = best_columns(each, _CANDIDATES, least)
            rows, places = np.nonzero(best >= 0)
            votes[rows, best[rows, places]] += 1 / (places + 1)
        return best_columns(votes, _CANDIDATES)[0], votes / len(found)

    def _features(
        self,
        found: Sequence[Array],
        lengths: Array,
        candidates: Array,
        votes: Array,
        support: Array,
    ) -> Array:
        rows, columns = np.arange(len(candidates))[:, None], []
        for each, bounds in zip(found, self.ranges_, strict=True):
            value = np.arcsinh(np.fmin(np.fmax(each[rows, candidates], bounds[0]), bounds[1]))
            columns += [value, value.max(axis=1, keepdims=True) - value]
        own, near = (
            votes[rows, candidates],
            product(_nonzero(votes), self.neighbours_)[rows, candidates],
        )
        columns += [
            np.sqrt(own),
            np.sqrt(near),
            np.log1p(support),
            support == 0,
            np.log1p(lengths)[:, None],
        ]
        x = np.empty((*candidates.shape, len(columns)))
        for place, column in enumerate(columns):
            x[..., place] = column
        return x

    def _products(self, x: Array) -> Array:
        x = x - self.centre_
        first, second = _pairs(x.shape[-1])
        return np.concatenate([x, x[..., first] * x[..., second]], axis=-1)


def _nonzero(values: Array) -> Sparse:
    rows, columns = np.nonzero(values)
    bounds = rows.searchsorted(np.arange(len(values) + 1))
    return sparse(values[rows, columns], np.ascontiguousarray(columns), bounds, values.shape[1])


_pairs = cache(np.triu_indices)


def _spread(values: Array, columns: Array, width: int) -> Array:
    result = np.zeros((len(values), width))
    np.put_along_axis(result, columns, values, axis=1)
    return result
