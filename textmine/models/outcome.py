"""What a metric is given: gold labels beside a classifier's answers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse, row_sizes

_BINS = 10
NO_LABEL = -1
"""In place of a label's number: no answer, or the gold of a document labelled (none)."""


class Confusions(NamedTuple):
    """An entry for each gold label of each document, and for each document labelled (none)."""

    rows: Array
    gold: Array
    given: Array
    """The gold label if it was given, or else the best wrong label that was, or `NO_LABEL`."""


class ConfidenceBin(NamedTuple):
    """The documents whose best label has about the same confidence."""

    confidence: float
    right: float
    """The share of them in which that label is right."""
    size: float


@dataclass(frozen=True)
class Outcome:
    """One round's answers. A document with no gold label was labelled (none)."""

    gold: Sparse
    """Documents by labels: 1 where the document has the label."""
    ranked: Array
    """Documents by places: the best label's number first, and -1 once there is no more."""
    scores: Array
    """The confidence of each label in `ranked`."""
    chosen: Array
    """Which places of `ranked` were given as the answer."""
    weights: Array | None = None
    """How much each document counts, unless all count alike."""

    def __getitem__(self, rows: Array) -> Outcome:
        weights = None if self.weights is None else self.weights[rows]
        answers = self.ranked[rows], self.scores[rows], self.chosen[rows]
        part = Outcome(self.gold[rows], *answers, weights)
        vars(part)["hits"] = self.hits[rows]
        return part

    def mean(self, values: Array, among: Array | None = None) -> float:
        """The weighted mean of a value for each document, over all or `among` some."""
        weights = np.ones(len(values)) if self.weights is None else self.weights
        if among is not None:
            values, weights = values[among], weights[among]
        return float(values @ weights / weights.sum()) if len(weights) else np.nan

    @cached_property
    def hits(self) -> Array:
        """Which places of `ranked` hold a gold label."""
        rows = np.arange(len(self.ranked))
        width = self.gold.shape[1] + 1
        gold = np.repeat(rows, self.gold_sizes) * width + self.gold.indices
        return np.isin(rows[:, None] * width + self.ranked, gold)

    @property
    def gold_sizes(self) -> Array:
        return row_sizes(self.gold)

    @property
    def none(self) -> Array:
        """Which documents were labelled (none)."""
        return self.gold_sizes == 0

    @property
    def answered(self) -> Array:
        """Which documents were given a label."""
        return np.asarray(self.chosen.any(axis=1))

    @cached_property
    def right(self) -> Array:
        """Which documents were answered rightly. For one labelled (none), no answer is right.

        If each has one gold label, that is the first label given. If some have several, the labels
        given are exactly the gold ones.
        """
        rightly_given = self.hits & self.chosen
        sizes = self.gold_sizes
        if sizes.max() == 1:
            first = rightly_given[np.arange(len(sizes)), self.chosen.argmax(axis=1)]
            return np.where(self.none, ~self.answered, first)
        return (rightly_given.sum(axis=1) == sizes) & (self.chosen.sum(axis=1) == sizes)

    @cached_property
    def counts(self) -> Array:
        """Three rows over the labels: how often each was rightly given, given, and gold.

        With weights, a document counts by its weight.
        """
        rightly_given = self.hits & self.chosen
        cases = (
            (self.ranked[rightly_given], rightly_given.sum(axis=1)),
            (self.ranked[self.chosen], self.chosen.sum(axis=1)),
            (self.gold.indices, self.gold_sizes),
        )
        counts = []
        for labels, per_document in cases:
            weights = None if self.weights is None else self.weights.repeat(per_document)
            counts.append(np.bincount(labels, weights, self.gold.shape[1]))
        return np.array(counts)

    @cached_property
    def confusions(self) -> Confusions:
        answers = np.where(self.chosen, self.ranked, NO_LABEL)
        wrong = self.chosen & ~self.hits
        best_wrong = answers[np.arange(len(wrong)), wrong.argmax(axis=1)]
        instead = np.where(wrong.any(axis=1), best_wrong, NO_LABEL)
        rows, gold = self.gold.nonzero()
        given = np.where((answers[rows] == gold[:, None]).any(axis=1), gold, instead[rows])
        none = np.flatnonzero(self.none)
        return Confusions(
            np.append(rows, none),
            np.append(gold, np.full(len(none), NO_LABEL)),
            np.append(given, instead[none]),
        )

    def by_commonest(self) -> Outcome:
        """Of always giving the answer that is right for most of these documents."""
        sizes = self.counts[2] / (len(self.ranked) if self.weights is None else self.weights.sum())
        order = np.argsort(-sizes, kind="stable")[: self.ranked.shape[1]]
        chosen = (np.arange(len(order)) == 0) & (sizes[order[0]] >= self.mean(self.none))
        rows = (np.tile(row, (len(self.ranked), 1)) for row in (order, sizes[order], chosen))
        ranked, scores, given = rows
        return Outcome(self.gold, ranked, scores, given, self.weights)

    @property
    def reliability(self) -> list[ConfidenceBin]:
        """Of each document's best label."""
        return confidence_bins(self.scores[:, 0], self.hits[:, 0], self.weights)


def confidence_bins(
    confidence: Array, right: Array, weights: Array | None = None
) -> list[ConfidenceBin]:
    """Those of ten equally wide bins that are not empty."""
    weights = np.ones(len(right)) if weights is None else weights
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    sums = (np.bincount(bins, weights * values).tolist() for values in (confidence, right, 1))
    return [
        ConfidenceBin(sure / size, hits / size, size)
        for sure, hits, size in zip(*sums, strict=True)
        if size
    ]
