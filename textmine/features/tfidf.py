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
        return self.fit_frequencies(document_counts(counts), counts.shape[0])

    def fit_frequencies(self, documents: Array, total: int) -> "Tfidf":
        """From each column's number of documents, of so many in all."""
        self.idf_ = (np.log((1 + total) / (1 + documents)) + 1).astype(np.float32)
        return self

    def transform(self, counts: Sparse) -> Sparse:
        if self.idf_.shape != counts.shape[1:]:
            raise ValueError("the counts have other columns than those fitted")
        weights = np.log(counts.data, dtype=np.float32)
        weights += 1
        kernels.unit_rows(weights, counts.indices, counts.indptr, self.idf_)
        return with_data(counts, weights)
