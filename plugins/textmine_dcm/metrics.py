"""The paper's three indexes. The classes are those that have a test document."""

import numpy as np

from textmine import Array, Metric, Outcome


class Ind1(Metric):
    """The share of documents answered rightly: accuracy."""

    name = "ind1"

    def measure(self, outcome: Outcome) -> float:
        return float(outcome.right.mean())


class Ind3(Metric):
    """The mean of the classes' recall."""

    name = "ind3"

    def per_label(self, outcome: Outcome) -> Array:
        right, _, gold = outcome.counts
        return np.where(gold > 0, right / np.maximum(gold, 1), np.nan)

    def measure(self, outcome: Outcome) -> float:
        return float(np.nanmean(self.per_label(outcome)))


class Ind2(Ind3):
    """The share of classes with at least one right answer."""

    name = "ind2"

    def per_label(self, outcome: Outcome) -> Array:
        return np.sign(super().per_label(outcome))
