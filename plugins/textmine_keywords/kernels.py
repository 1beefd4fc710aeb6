"""Taking a document out of the topics that it helped to fit."""

import numpy as np

from textmine import Array
from textmine.toolkit.compiled import kernel

_NEGLIGIBLE = 0.02
"""A document with a smaller share in a topic has hardly shaped it."""


@kernel(fastmath=True)
def own_evidence(x: tuple[Array, Array, Array], shares: Array, mass: Array) -> Array:
    """Documents by topics: how far each log likelihood falls without the document's own words.

    `mass` is terms by topics, smoothed, to which each document added its vector times its share.
    """
    data, indices, indptr = x
    falls = np.zeros(shares.shape, np.float32)
    for row in range(len(shares)):
        for topic in range(shares.shape[1]):
            if shares[row, topic] > _NEGLIGIBLE:
                for i in range(indptr[row], indptr[row + 1]):
                    left = 1 - data[i] * shares[row, topic] / mass[indices[i], topic]
                    falls[row, topic] -= data[i] * np.log(max(left, 1e-6))
    return falls
