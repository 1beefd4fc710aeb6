"""All that a DCM needs of some documents: how often each count, and each length, is exceeded."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from textmine import Array, Sparse

from . import kernels

_BITS = 26
"""Enough for any count or length, since a document has at most 50 million characters."""


def tally(terms: Sparse, labels: Sparse, everyone: bool = False) -> tuple[Sparse, Sparse]:
    """For each label, then for all with a label: the documents with each count of each word, and
    those of each length. These add across shards.
    """
    labelled = csr_array((np.diff(labels.indptr)[None] > 0) | everyone)
    groups = vstack([labels.T, labelled], "csr", np.int64)
    cells, lengths = kernels.tally(
        (terms.data, terms.indices, terms.indptr),
        groups.indices,
        groups.indptr,
        terms.shape[1],
        _BITS,
    )
    shape = groups.shape[0], terms.shape[1] << _BITS
    by_length = (groups.data, (groups.tocoo().row, lengths[groups.indices]))
    return csr_array(cells, shape=shape), csr_array(by_length, shape=(shape[0], 1 << _BITS))


def tally_all(terms: Sparse, labels: Sparse = None) -> tuple[Sparse, Sparse]:
    """The same with one row, for all the documents."""
    return tally(terms, csr_array((terms.shape[0], 0)), True)


def seen_words(cells: Sparse) -> Sparse:
    """From the first matrix of `tally`: words by labels, 1 where the label has the word."""
    cells = cells[:-1]
    shape = cells.shape[0], cells.shape[1] >> _BITS
    parts = (
        np.ones(cells.nnz, bool),
        (cells.indices >> _BITS).astype(np.int32),
        cells.indptr.astype(np.int32),
    )
    seen = csr_array(parts, shape=shape).T.tocsr()
    seen.sum_duplicates()
    return seen.astype(np.int8)


@dataclass(frozen=True)
class Histograms:
    """A label's complement is the total less its own."""

    counts: Array
    """At `bounds[w] + j`, the number of documents that have word w more than j times."""
    bounds: Array
    lengths: Array
    """At j, the number of documents with more than j words."""

    @classmethod
    def of(
        cls, tallies: tuple[Sparse, ...], row: int = -1, like: Histograms | None = None
    ) -> Histograms:
        """From a row of `tally`. `like`, made from these documents and more, lends its layout."""
        cells, lengths = (matrix[[row]] for matrix in tallies)
        words = cells.indices >> _BITS
        counts = cells.indices & ((1 << _BITS) - 1)
        if like is None:
            most = np.zeros(cells.shape[1] >> _BITS, np.int64)
            np.maximum.at(most, words, counts)
            bounds = np.append(0, np.cumsum(most))
            longest = 0
        else:
            bounds = like.bounds
            longest = len(like.lengths)
        exactly = np.bincount(lengths.indices, lengths.data, longest + 1)
        longer = (exactly.sum() - np.cumsum(exactly))[:-1].astype(np.float64)
        exceeded = kernels.exceedances(words, counts, cells.data, bounds)
        return cls(exceeded, bounds, longer)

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
