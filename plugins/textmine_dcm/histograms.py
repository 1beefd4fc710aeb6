"""All that a DCM needs of some documents: how often each count, and each length, is exceeded."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from textmine import Array, Sparse

from . import kernels


@dataclass(frozen=True)
class Histograms:
    """They add across shards, and a label's complement is the total less its own."""

    counts: Array
    """At `bounds[w] + j`, the number of documents that have word w more than j times."""
    bounds: Array
    lengths: Array
    """At j, the number of documents with more than j words."""

    @classmethod
    def of(cls, terms: Sparse, rows: Array, like: Histograms | None = None) -> Histograms:
        """Of some rows. `like`, made from these and more, lends its layout."""
        lengths = terms[rows].sum(axis=1) if like else terms.sum(axis=1)[rows]
        if like is None:
            most = np.zeros(terms.shape[1], terms.dtype)
            np.maximum.at(most, terms.indices, terms.data)
        bounds = like.bounds if like else np.append(0, np.cumsum(most))
        exactly = np.bincount(lengths, minlength=len(like.lengths) + 1 if like else 0)
        counts = kernels.exceedances(terms.data, terms.indices, terms.indptr, rows, bounds)
        return cls(counts, bounds, (len(rows) - np.cumsum(exactly))[:-1].astype(np.float64))

    def __sub__(self, other: Histograms) -> Histograms:
        return replace(
            self, counts=self.counts - other.counts, lengths=self.lengths - other.lengths
        )

    @cached_property
    def totals(self) -> Array:
        """How often each word occurs."""
        return np.diff(np.append(0, np.cumsum(self.counts))[self.bounds])

    @cached_property
    def seen(self) -> Array:
        return np.flatnonzero(self.totals)

    def by_length(self, total: float) -> tuple[float, float, float]:
        """Σ_d [lgamma(S + n_d) - lgamma(S)], its derivative by S, and its negated second one."""
        bounds = np.array([0, len(self.lengths)])
        value, slope, curvature = kernels.sums(np.array([total]), self.lengths, bounds, bounds[:1])
        return value, slope[0], curvature[0]

    def by_word(self, alpha: Array) -> tuple[float, Array, Array]:
        """The same for Σ_d Σ_w [lgamma(x_dw + alpha_w) - lgamma(alpha_w)], for the words `seen`."""
        return kernels.sums(alpha, self.counts, self.bounds, self.seen)

    def log_likelihood(self, alpha: Array) -> float:
        """Of all the documents, with the multinomial coefficients. `alpha` covers every word."""
        ones = np.ones(len(self.seen))
        coefficients = self.by_length(1.0)[0] - self.by_word(ones)[0]
        return self.by_word(alpha[self.seen])[0] - self.by_length(alpha.sum())[0] + coefficients
