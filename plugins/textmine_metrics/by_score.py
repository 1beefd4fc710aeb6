"""Metrics of how well a label's scores order the documents, whatever the threshold."""

import numpy as np

from textmine import Array, Metric, Outcome

_PLACES = 20
"""A label that is ranked lower for a document has the score 0 there."""


class OfScores(Metric):
    """The mean over labels. Of two, the rarer is the yes of a yes/no task, and counts alone."""

    reads_scores = True
    weighted = True

    @property
    def depth(self) -> int:
        return _PLACES

    def of_curve(self, hits: Array, misses: Array) -> float:
        """From the weight of the documents with the label and without, at each score, downwards."""
        raise NotImplementedError

    def per_label(self, outcome: Outcome) -> Array:
        weights = np.ones(len(outcome.ranked)) if outcome.weights is None else outcome.weights
        gold = outcome.gold.tocsc()
        values = np.full(gold.shape[1], np.nan)
        for label in np.flatnonzero(np.diff(gold.indptr)):
            has = gold[:, [label]].toarray()[:, 0] > 0
            scores = (outcome.scores * (outcome.ranked == label)).sum(axis=1)
            level = np.unique(-scores, return_inverse=True)[1]
            hits, misses = (np.bincount(level, weights * some) for some in (has, ~has))
            if hits.any() and misses.any():
                values[label] = self.of_curve(hits, misses)
        return values

    def measure(self, outcome: Outcome) -> float:
        values = self.per_label(outcome)
        defined = np.flatnonzero(~np.isnan(values))
        sizes = outcome.counts[2, defined]
        if len(defined) == 2 and (outcome.gold_sizes == 1).all():
            defined = defined[sizes == sizes.min()]
        return float(values[defined].mean()) if len(defined) else np.nan


class RocAuc(OfScores):
    """The chance that a document with a label scores above one without it."""

    name = "roc-auc"

    def of_curve(self, hits: Array, misses: Array) -> float:
        above = np.cumsum(hits) - hits / 2  # A tie counts half.
        return float(above @ misses / hits.sum() / misses.sum())


class AveragePrecision(OfScores):
    """The precision at the score of each of a label's documents, averaged over them."""

    name = "average-precision"

    def of_curve(self, hits: Array, misses: Array) -> float:
        found = np.cumsum(hits)
        precision = found / np.maximum(found + np.cumsum(misses), np.finfo(float).tiny)
        return float(precision @ hits / hits.sum())
