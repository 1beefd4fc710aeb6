"""TF-IDF weighting."""

import numpy as np

from ..base.arrays import Array, Sparse, document_counts, with_data
from ..base.component import Component
from ..base.lazy import Lazy

kernels = Lazy("textmine.features.kernels")


class Tfidf(Component):
    """Sublinear term frequency times smoothed inverse document frequency, in unit rows."""

    name = "tfidf"

    idf_: Array

    def fit(self, counts: Sparse) -> "Tfidf":
        documents = document_counts(counts)
        self.idf_ = (np.log((1 + counts.shape[0]) / (1 + documents)) + 1).astype(np.float32)
        return self

    def transform(self, counts: Sparse) -> Sparse:
        if self.idf_.shape != counts.shape[1:]:
            raise ValueError("the counts have other columns than those fitted")
        weights = np.log(counts.data, dtype=np.float32)
        weights += 1
        kernels.unit_rows(weights, counts.indices, counts.indptr, self.idf_)
        return with_data(counts, weights)
