"""One linear classifier for each label against the rest, on TF-IDF.

Each minimises |w|²/2 + Σ_d C_d max(0, 1 - y_d w·x_d)², with the intercept as one more weight.
That is scikit-learn's LinearSVC, which the tests hold it to.
"""

import numpy as np

from textmine import Array, Features, Model, Sparse, Tfidf, Training, option
from textmine.toolkit import product, side_by_side, with_data

_BLOCK_WEIGHTS = {"terms": 1, "characters": 1, "opening": 0.5}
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

    characters: bool = option(False, "Use character n-grams beside the terms.")
    emphasis: float = option(
        0.0, "Weigh each feature by this power of what it says about the labels.", ge=0, le=1
    )

    tfidf_: dict[str, Tfidf]
    weights_: Array | Sparse
    intercepts_: Array

    @property
    def needs(self) -> set[str]:  # type: ignore[override]
        return {"terms", "labels", *["characters"] * self.characters}

    def fit(self, training: Training) -> None:
        from scipy.sparse import csc_array, hstack

        from .solver import solve

        features = training.features
        names = ["terms", *["characters"] * self.characters]
        if self.characters and features.characters.nnz > 2 * features.opening.nnz:
            names.append("opening")
        self.tfidf_ = {name: Tfidf().fit(getattr(features, name)) for name in names}
        if self.top_terms:
            totals = self.tfidf_["terms"].transform(features.terms).sum(axis=0)
            self.tfidf_["terms"].idf_[np.argsort(-totals, kind="stable")[self.top_terms :]] = 0
        for name in names if self.emphasis else ():
            self.tfidf_[name].idf_ *= (
                _information(getattr(features, name), training.labels) ** self.emphasis
            )
        x = self._vectors(features)
        dense = x.shape[1] * training.labels.shape[1] <= _DENSE_WEIGHTS
        blocks, intercepts = [], []
        for weights in solve(x, training.labels, self._costs(training), training.seed):
            block = weights[:-1]
            blocks.append(block if dense else csc_array(block * (abs(block) >= _NEGLIGIBLE)))
            intercepts.append(weights[-1].copy())
        self.weights_ = np.hstack(blocks) if dense else hstack(blocks).tocsr()
        self.intercepts_ = np.concatenate(intercepts)

    def score(self, features: Features) -> Array:
        return product(self._vectors(features), self.weights_) + self.intercepts_

    def _vectors(self, features: Features) -> Sparse:
        blocks = [tfidf.transform(getattr(features, name)) for name, tfidf in self.tfidf_.items()]
        if len(blocks) == 1:
            return blocks[0]
        weights = np.array([_BLOCK_WEIGHTS[name] for name in self.tfidf_], np.float32)
        return side_by_side(blocks, weights / np.linalg.norm(weights))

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


def _information(counts: Sparse, labels: Sparse) -> Array:
    """How far the labels of the documents with each column diverge from those of all documents."""
    present = with_data(counts, np.ones(counts.nnz, np.float32))
    joint = (labels.T.tocsr().astype(np.float32) @ present).tocoo()
    priors = (labels.sum(axis=0) / labels.sum())[joint.row]
    totals = np.bincount(joint.col, joint.data, counts.shape[1])[joint.col] + 2
    parts = joint.data / totals * np.log((joint.data + 2 * priors) / (totals * priors))
    return np.maximum(np.bincount(joint.col, parts, counts.shape[1]), 0) + 0.02
