"""Combining models when a document has several labels.

Each member proposes its best labels. A logistic regression then judges each candidate by every
member's evidence, by how many examples the label has, by its neighbours in the hierarchy, and by
the products of those: a label's words count for most where it has no example.
"""

from collections.abc import Sequence

import numpy as np

from textmine import Array, Component, Logistic, Sparse, Training, indicator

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
            best = _best(np.fmax(each, least))
            worth = (np.take_along_axis(each, best, axis=1) > least) / np.arange(
                1, best.shape[1] + 1
            )
            votes[np.arange(len(votes))[:, None], best] += worth
        return _best(votes), votes / len(found)

    def _features(
        self,
        found: Sequence[Array],
        lengths: Array,
        candidates: Array,
        votes: Array,
        support: Array,
    ) -> Array:
        columns = []
        for each, bounds in zip(found, self.ranges_, strict=True):
            value = np.clip(
                np.fmax(np.take_along_axis(each, candidates, axis=1), bounds[0]), *bounds
            )
            value = np.arcsinh(value)
            columns += [value, value.max(axis=1, keepdims=True) - value]
        own, near = (
            np.take_along_axis(v, candidates, axis=1) for v in (votes, votes @ self.neighbours_)
        )
        columns += [
            np.sqrt(own),
            np.sqrt(near),
            np.log1p(support),
            support == 0,
            np.log1p(lengths)[:, None],
        ]
        return np.stack(np.broadcast_arrays(*columns), axis=-1)

    def _products(self, x: Array) -> Array:
        x = x - self.centre_
        first, second = np.triu_indices(x.shape[-1])
        return np.concatenate([x, x[..., first] * x[..., second]], axis=-1)


def _best(values: Array) -> Array:
    """Each row's best columns, best first."""
    count = min(_CANDIDATES, values.shape[1])
    columns = np.sort(np.argpartition(-values, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(values, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


def _spread(values: Array, columns: Array, width: int) -> Array:
    result = np.zeros((len(values), width))
    np.put_along_axis(result, columns, values, axis=1)
    return result
