"""What a metric is given: gold labels beside a classifier's answers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array, Sparse


@dataclass(frozen=True)
class Outcome:
    """One round's answers. Every document has at least one gold label."""

    gold: Sparse
    """Documents by labels: 1 where the document has the label."""
    ranked: Array
    """Documents by places: the best label's number first, and -1 once there is no more."""
    scores: Array
    """The confidence of each label in `ranked`."""
    chosen: Array
    """Which places of `ranked` were given as the answer."""

    def __getitem__(self, rows: Array) -> Outcome:
        part = Outcome(self.gold[rows], self.ranked[rows], self.scores[rows], self.chosen[rows])
        vars(part)["hits"] = self.hits[rows]
        return part

    @cached_property
    def hits(self) -> Array:
        """Which places of `ranked` hold a gold label."""
        rows = np.arange(len(self.ranked))
        width = self.gold.shape[1] + 1
        gold = np.repeat(rows, self.gold_sizes) * width + self.gold.indices
        return np.isin(rows[:, None] * width + self.ranked, gold)

    @property
    def gold_sizes(self) -> Array:
        return np.diff(self.gold.indptr)

    @cached_property
    def right(self) -> Array:
        """Which documents were answered rightly.

        If each has one gold label, that is the first label given. If some have several, the labels
        given are exactly the gold ones.
        """
        found = self.hits & self.chosen
        if self.gold_sizes.max() == 1:
            return found[:, 0]
        return (found.sum(axis=1) == self.gold_sizes) & (self.chosen.sum(axis=1) == self.gold_sizes)

    @cached_property
    def counts(self) -> Array:
        """Three rows over the labels: how often each was rightly given, given, and gold."""
        cases = self.ranked[self.hits & self.chosen], self.ranked[self.chosen], self.gold.indices
        return np.array([np.bincount(c, minlength=self.gold.shape[1]) for c in cases])

    @cached_property
    def confusions(self) -> tuple[Array, Array, Array]:
        """For each gold label of each document: the document, the label, and what was given for it.

        One that was not given is set against the best wrong label that was, or against -1.
        """
        answers = np.where(self.chosen, self.ranked, -1)
        wrong = self.chosen & ~self.hits
        instead = np.where(
            wrong.any(axis=1), answers[np.arange(len(wrong)), wrong.argmax(axis=1)], -1
        )
        rows, gold = self.gold.nonzero()
        return (
            rows,
            gold,
            np.where((answers[rows] == gold[:, None]).any(axis=1), gold, instead[rows]),
        )
