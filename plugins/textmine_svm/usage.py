"""How the training documents use a block's columns, and which columns are worth their time."""

import math
from typing import NamedTuple

import numpy as np

from textmine import Array, Sparse
from textmine.toolkit import document_counts, with_data

_PRIOR_DOCUMENTS = 2
"""A column's labels are smoothed as if by this many more typical documents."""
_LEAST_INFORMATION = 0.02
_DENSE_CELLS = 1 << 22
"""Up to this size, dense tables add up sooner than sparse ones."""
_DULL_ENTRIES, _MOST_COLUMNS = 0.5, 100_000
"""The share of entries that go with the least telling columns, and the columns that may stay.
On splits of Sogou and 20 Newsgroups, that made the solver three times as fast and no less right."""


class Usage(NamedTuple):
    """That of some parts of a corpus adds up to the whole's."""

    documents: Array
    """For each column."""
    by_label: Array | Sparse
    """Labels by columns: the weight of the documents."""

    @classmethod
    def of(cls, counts: Sparse, labels: Sparse) -> "Usage":
        """`labels` has labels by documents, with their weights."""
        present = with_data(counts, np.ones(counts.nnz, np.float32))
        by_label = labels @ present
        is_small = math.prod(by_label.shape) <= _DENSE_CELLS
        return cls(document_counts(counts), by_label.toarray() if is_small else by_label)

    def plus(self, other: "Usage") -> "Usage":
        return Usage(self.documents + other.documents, self.by_label + other.by_label)

    def information(self, support: Array) -> Array:
        """How far the labels of the documents with each column diverge from those of all."""
        from scipy.sparse import coo_array

        joint, width = coo_array(self.by_label), len(self.documents)
        priors = (support / support.sum()).astype(np.float32)[joint.row]
        totals = np.bincount(joint.col, joint.data, width).astype(np.float32)
        totals = totals[joint.col] + _PRIOR_DOCUMENTS
        smoothed = (joint.data + _PRIOR_DOCUMENTS * priors) / totals
        parts = joint.data / totals * np.log(smoothed / priors)
        return np.maximum(np.bincount(joint.col, parts, width), 0) + _LEAST_INFORMATION

    def worthwhile(self, information: Array | None) -> Array:
        """Which columns are among the commonest and, given their `information`, the telling."""
        documents = self.documents
        if information is not None:
            dullest = np.argsort(information, kind="stable")
            dull = np.cumsum(documents[dullest]).searchsorted(_DULL_ENTRIES * documents.sum())
            documents = documents.copy()
            documents[dullest[:dull]] = 0
        floor = np.sort(documents)[-_MOST_COLUMNS] if len(documents) > _MOST_COLUMNS else 0
        return documents > max(floor, 1)
