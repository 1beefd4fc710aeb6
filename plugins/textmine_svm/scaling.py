"""Bringing a block of any units to the size of a TF-IDF vector."""

import numpy as np

from textmine import Array, Component, Sparse
from textmine.toolkit import with_data

_FARTHEST = 4.0
"""In standard deviations. One huge value must not outvote all of a text."""


class Scaling(Component):
    """Dense columns are standardised, and sparse ones divided by their largest value.

    The training rows then have a mean squared length of 1.
    """

    name = "svm scaling"

    centres_: Array
    spreads_: Array
    length_: float

    def fit(self, block: Array | Sparse) -> "Scaling":
        if isinstance(block, np.ndarray):
            self.centres_, spreads = block.mean(axis=0, dtype=float), block.std(axis=0, dtype=float)
        else:
            self.centres_, spreads = np.empty(0), np.zeros(block.shape[1])
            np.maximum.at(spreads, block.indices, abs(block.data))
        self.spreads_ = np.where(spreads > 0, spreads, np.inf)
        self.length_ = 1.0
        squares = np.square(self.transform(block).data, dtype=float).sum()
        self.length_ = float(np.sqrt(squares / block.shape[0])) or 1.0
        return self

    def transform(self, block: Array | Sparse) -> Sparse:
        from scipy.sparse import csr_array

        if block.shape[1] != len(self.spreads_):
            raise ValueError("the block has other columns than those fitted")
        if isinstance(block, np.ndarray):
            block = csr_array(block - self.centres_)
        values = np.clip(block.data / self.spreads_[block.indices], -_FARTHEST, _FARTHEST)
        return with_data(block, (values / self.length_).astype(np.float32))
