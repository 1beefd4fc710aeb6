"""Metrics that are means over documents."""

import numpy as np

from textmine import Array, Metric, Outcome, option


class Accuracy(Metric):
    """The share of documents answered rightly. With several gold labels, all and no others."""

    name = "accuracy"
    weighted = True

    def measure(self, outcome: Outcome) -> float:
        return outcome.mean(outcome.right)


class AtK(Metric):
    """A metric of the k best labels, whatever the decision's thresholds.

    A ranking says nothing of whether to answer, so documents labelled (none) are left out.
    """

    weighted = True

    k: int = option(
        5, "How many of the best labels count. Write it in the name, after the @.", ge=1
    )

    @property
    def title(self) -> str:
        return self.name.replace("@k", f"@{self.k}")

    @property
    def depth(self) -> int:
        return self.k

    def measure(self, outcome: Outcome) -> float:
        with np.errstate(invalid="ignore"):
            return outcome.mean(self.per_document(outcome), among=~outcome.none)

    def per_document(self, outcome: Outcome) -> Array:
        raise NotImplementedError


class PrecisionAtK(AtK):
    """The share of the k best labels that are right."""

    name = "precision@k"

    def per_document(self, outcome: Outcome) -> Array:
        return outcome.hits[:, : self.k].sum(axis=1) / self.k


class F1AtK(AtK):
    """The mean over documents of 2 hits / (suggestions, at most k, + gold labels)."""

    name = "f1@k"

    def per_document(self, outcome: Outcome) -> Array:
        hits = outcome.hits[:, : self.k].sum(axis=1)
        suggestions = (outcome.ranked[:, : self.k] >= 0).sum(axis=1)
        return 2 * hits / (suggestions + outcome.gold_sizes)


class NdcgAtK(AtK):
    """The k best labels' discounted cumulative gain, as a share of the best possible."""

    name = "ndcg@k"

    def per_document(self, outcome: Outcome) -> Array:
        hits = outcome.hits[:, : self.k]
        gains = 1 / np.log2(np.arange(2, max(hits.shape[1], outcome.gold_sizes.max()) + 2))
        best = gains.cumsum()[np.minimum(outcome.gold_sizes, self.k) - 1]
        return hits @ gains[: hits.shape[1]] / best


class Ndcg(NdcgAtK):
    """`ndcg@k` far down the ranking."""

    name = "ndcg"

    k: int = option(100, "How many of the best labels count.", ge=1)


class CalibrationError(Metric):
    """The mean gap between the best label's confidence and how often it is right, in ten bins."""

    name = "calibration-error"
    reads_scores = True
    lower_is_better = True
    weighted = True

    def measure(self, outcome: Outcome) -> float:
        confidence, right, sizes = np.transpose(outcome.reliability)
        return float(np.average(abs(right - confidence), weights=sizes))
