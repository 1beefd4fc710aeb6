"""TF-IDF weighting."""

import numpy as np

from ..arrays import Array, Sparse
from ..component import Component


class Tfidf(Component):
    """Sublinear term frequency times smoothed inverse document frequency, in rows of unit length."""

    name = "tfidf"

    idf_: Array

    def fit(self, counts: Sparse) -> "Tfidf":
        documents = np.bincount(counts.indices, minlength=counts.shape[1])
        self.idf_ = (np.log((1 + counts.shape[0]) / (1 + documents)) + 1).astype(np.float32)
        return self

    def transform(self, counts: Sparse) -> Sparse:
        from .kernels import unit_rows

        weights = np.log(counts.data, dtype=np.float32)
        weights += 1
        weights *= self.idf_.take(counts.indices)
        unit_rows(weights, counts.indptr)
        return type(counts)((weights, counts.indices, counts.indptr), shape=counts.shape)
