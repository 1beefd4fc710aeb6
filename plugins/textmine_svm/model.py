"""One linear classifier for each label against the rest, on TF-IDF.

Each minimises |w|²/2 + Σ_d C_d max(0, 1 - y_d w·x_d)², with the intercept as one more weight.
That is scikit-learn's LinearSVC, which the tests hold it to.
"""

import numpy as np

from textmine import Array, Features, Model, Sparse, Tfidf, Training, option

_USUAL_TERMS = 60
"""The distinct terms of a document for which the default cost is 1."""
_DENSE_WEIGHTS = 1 << 23
_NEGLIGIBLE = 0.005
"""With more weights than `_DENSE_WEIGHTS`, those nearer to zero than this are not kept."""


class Svm(Model):
    """A linear SVM on TF-IDF: one label against the rest, with the squared hinge loss."""

    name = "svm"

    c: float | None = option(
        None, "The cost of an error; by default 0.5 to 2, by text length.", gt=0
    )
    balanced: bool = option(True, "Weigh each label inversely to its number of documents.")
    top_terms: int | None = option(
        None, "Use only this many terms, those of highest total TF-IDF.", ge=1
    )

    tfidf_: Tfidf
    weights_: Array | Sparse
    intercepts_: Array

    def fit(self, training: Training) -> None:
        from scipy.sparse import csc_array, hstack

        from .solver import solve

        counts = training.features.terms
        self.tfidf_ = Tfidf().fit(counts)
        if self.top_terms:
            totals = self.tfidf_.transform(counts).sum(axis=0)
            self.tfidf_.idf_[np.argsort(-totals, kind="stable")[self.top_terms :]] = 0
        dense = counts.shape[1] * training.labels.shape[1] <= _DENSE_WEIGHTS
        blocks, intercepts = [], []
        for weights in solve(
            self.tfidf_.transform(counts), training.labels, self._costs(training), training.seed
        ):
            block = weights[:-1]
            blocks.append(block if dense else csc_array(block * (abs(block) >= _NEGLIGIBLE)))
            intercepts.append(weights[-1].copy())
        self.weights_ = np.hstack(blocks) if dense else hstack(blocks).tocsr()
        self.intercepts_ = np.concatenate(intercepts)

    def score(self, features: Features) -> Array:
        return self.tfidf_.transform(features.terms) @ self.weights_ + self.intercepts_

    def _costs(self, training: Training) -> Array:
        """Two rows over the labels: the cost of a document without the label, and with it."""
        documents, labels = training.labels.shape
        sizes = training.labels.sum(axis=0)
        # A short text is fitted by one rare word, so short texts need the smoother fit.
        length = training.features.terms.nnz / documents
        costs = np.full(
            (2, labels), self.c or np.clip(np.sqrt(length / _USUAL_TERMS), 0.5, 2), float
        )
        if self.balanced and (training.multilabel or labels == 2):
            costs *= documents / (2 * np.maximum([documents - sizes, sizes], 1))
        elif self.balanced:
            costs[1] *= documents / (labels * np.maximum(sizes, 1))
        return costs
