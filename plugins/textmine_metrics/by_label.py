"""Metrics of each label's counts. Means are over the labels that were gold or given."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from textmine import Array, Metric, Outcome

_TINY = 1e-300


def _rates(counts: Array) -> Array:
    """Each label's precision and recall; NaN for a label that was neither gold nor given."""
    right, given, gold = counts
    return np.where(given + gold, right / np.maximum([given, gold], _TINY), np.nan)


def _harmonic(precision: Any, recall: Any) -> Any:
    return 2 * precision * recall / np.maximum(precision + recall, _TINY)


class OfCounts(Metric):
    """A metric of `Outcome.counts`, which follow the documents' weights."""

    weighted = True


class LabelMean(OfCounts):
    """A metric that is the mean of its values per label."""

    def per_label(self, outcome: Outcome) -> Array:
        raise NotImplementedError

    def measure(self, outcome: Outcome) -> float:
        return float(np.nanmean(self.per_label(outcome)))


class Precision(LabelMean):
    """The share of a label's answers that are right, averaged over labels."""

    name = "precision"

    def per_label(self, outcome: Outcome) -> Array:
        return _rates(outcome.counts)[0]


class Recall(LabelMean):
    """The share of a label's documents that are found, averaged over labels."""

    name = "recall"

    def per_label(self, outcome: Outcome) -> Array:
        return _rates(outcome.counts)[1]


class MacroF1(LabelMean):
    """Each label's F1, averaged over labels, as in scikit-learn."""

    name = "macro-f1"

    def per_label(self, outcome: Outcome) -> Array:
        return _harmonic(*_rates(outcome.counts))


class MicroF1(OfCounts):
    """The F1 of all labels' counts together, as in scikit-learn."""

    name = "micro-f1"

    def measure(self, outcome: Outcome) -> float:
        return float(_harmonic(*_rates(outcome.counts.sum(axis=1))))


class MicroPrecision(OfCounts):
    """The share of all labels given that are right: what `min_precision` aims at."""

    name = "micro-precision"

    def measure(self, outcome: Outcome) -> float:
        return float(_rates(outcome.counts.sum(axis=1))[0])


class OverRounds(OfCounts):
    """A metric that is defined over all rounds at once."""

    def measure(self, outcome: Outcome) -> float:
        return self.combine([outcome])

    def per_label(self, outcome: Outcome) -> Array | None:
        return self.combine_per_label([outcome])


class AveragedF1(OverRounds):
    """Bai and Wang's "Macro-F1": the F1 of precision and recall, each averaged over rounds."""

    name = "averaged-f1"

    def combine(self, rounds: Sequence[Outcome]) -> float:
        return float(_harmonic(Precision().combine(rounds), Recall().combine(rounds)))

    def combine_per_label(self, rounds: Sequence[Outcome]) -> Array:
        return _harmonic(Precision().combine_per_label(rounds), Recall().combine_per_label(rounds))


class PooledF1(OverRounds):
    """Bai and Wang's "Micro-F1": the F1 of precision and recall over the rounds' pooled counts."""

    name = "pooled-f1"

    def combine(self, rounds: Sequence[Outcome]) -> float:
        return float(_harmonic(*np.nanmean(self._pooled(rounds), axis=1)))

    def combine_per_label(self, rounds: Sequence[Outcome]) -> Array:
        return _harmonic(*self._pooled(rounds))

    def _pooled(self, rounds: Sequence[Outcome]) -> Array:
        return _rates(np.sum([outcome.counts for outcome in rounds], axis=0))
