"""One linear classifier for each label against the rest, on TF-IDF.

Each minimises |w|²/2 + Σ_d C_d max(0, 1 - y_d w·x_d)², with the intercept as one more weight.
That is scikit-learn's LinearSVC, which the tests hold it to.
"""

from typing import Any

import numpy as np

from textmine import Array, Features, Model, Sparse, Tfidf, Training, option
from textmine.toolkit import product, side_by_side, with_data

from .scaling import Scaling

_COUNTS = {"terms": 1, "characters": 1, "opening": 0.5, "pairs": 1}
"""The blocks that get TF-IDF, each with its length beside the others."""
_FEW_DOCUMENTS, _LENGTH_WITH_FEW = 200, 2
"""Few documents share few words, so their characters count for more."""
_ADDED_LENGTH = 0.7
"""That of any other block. A longer one fits a strong column sooner, and a weak one's noise too."""
_USUAL_TERMS = 60
"""The distinct terms of a document for which the default cost is 1."""
_LEAST_COST, _MOST_COST = 0.5, 2
_DENSE_WEIGHTS = 1 << 23
_NEGLIGIBLE = 0.005
"""With more weights than `_DENSE_WEIGHTS`, those nearer to zero than this are not kept."""
_PRIOR_DOCUMENTS = 2
"""For `emphasis`: a feature's labels are smoothed as if by this many more typical documents."""
_LEAST_INFORMATION = 0.02


class Svm(Model):
    """A linear SVM on TF-IDF: one label against the rest, with the squared hinge loss."""

    name = "svm"
    state_version = 2
    weighted = True

    c: float | None = option(
        None, "The cost of an error; by default 0.5 to 2, by text length.", gt=0
    )
    balanced: bool = option(True, "Weigh each label inversely to its number of documents.")
    top_terms: int | None = option(
        None, "Use only this many terms, those of highest total TF-IDF.", ge=1
    )

    characters: bool = option(False, "Use character n-grams beside the terms.")
    pairs: bool = option(False, "In short texts, use pairs of words and function words too.")
    encoder: bool = option(
        False, "Insist on the recipe's `encoder`. In `auto`, only such a member gets it."
    )
    emphasis: float = option(
        0.0, "Weigh each feature by this power of what it says about the labels.", ge=0, le=1
    )

    tfidf_: dict[str, Tfidf]
    lengths_: list[float]
    """Of those blocks."""
    scaling_: dict[str, Scaling]
    """For each block that is not of counts."""
    weights_: Array | Sparse
    intercepts_: Array

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        options |= {"pairs": False, "encoder": False}
        state |= {"scaling_": {}, "lengths_": [_COUNTS[name] for name in state["tfidf_"]]}

    @property
    def needs(self) -> set[str]:  # type: ignore[override]
        blocks = {"terms": True, "characters": self.characters, "pairs": self.pairs}
        blocks["encoder"] = self.encoder
        if hasattr(self, "tfidf_"):
            blocks["pairs"] = "pairs" in self.tfidf_
        return {"features", "labels", *(name for name, wanted in blocks.items() if wanted)}

    def fit(self, training: Training) -> None:
        from scipy.sparse import csc_array, hstack

        from .solver import solve

        self._fit_blocks(training)
        x = self._vectors(training.features)
        dense = x.shape[1] * training.labels.shape[1] <= _DENSE_WEIGHTS
        blocks, intercepts = [], []
        costs = self._costs(training)
        for weights in solve(x, training.labels, costs, training.weights, training.seed):
            block = weights[:-1]
            blocks.append(block if dense else csc_array(block * (abs(block) >= _NEGLIGIBLE)))
            intercepts.append(weights[-1].copy())
        self.weights_ = np.hstack(blocks) if dense else hstack(blocks).tocsr()
        self.intercepts_ = np.concatenate(intercepts)

    def score(self, features: Features) -> Array:
        return product(self._vectors(features), self.weights_) + self.intercepts_

    def _fit_blocks(self, training: Training) -> None:
        features = training.features
        names = ["terms", *(name for name in features.added if name in _COUNTS)]
        if self.characters:
            names.append("characters")
            if features.characters.nnz > 2 * features.opening.nnz:  # Texts longer than titles.
                names.append("opening")
        if self.pairs and features.terms.nnz < _USUAL_TERMS * len(features):
            names.append("pairs")
        self.tfidf_ = {name: Tfidf().fit(getattr(features, name)) for name in names}
        lengths = dict(_COUNTS)
        if "pairs" in names:  # That block holds the words too.
            lengths["terms"] /= 2
        if len(features) < _FEW_DOCUMENTS:
            lengths["characters"] = _LENGTH_WITH_FEW
        self.lengths_ = [lengths[name] for name in self.tfidf_]
        others = {name: block for name, block in features.added.items() if name not in _COUNTS}
        self.scaling_ = {name: Scaling().fit(block) for name, block in others.items()}
        if self.top_terms:
            totals = self.tfidf_["terms"].transform(features.terms).sum(axis=0)
            self.tfidf_["terms"].idf_[np.argsort(-totals, kind="stable")[self.top_terms :]] = 0
        if self.emphasis:
            for name, tfidf in self.tfidf_.items():
                tfidf.idf_ *= _information(getattr(features, name), training) ** self.emphasis

    def _vectors(self, features: Features) -> Sparse:
        blocks = [tfidf.transform(getattr(features, name)) for name, tfidf in self.tfidf_.items()]
        if len(blocks) == 1 and not self.scaling_:
            return blocks[0]
        lengths = np.array(self.lengths_, np.float32)
        lengths /= np.linalg.norm(lengths)
        for name, scaling in self.scaling_.items():
            blocks.append(scaling.transform(features.added[name]))
            lengths = np.append(lengths, np.float32(_ADDED_LENGTH))
        return side_by_side(blocks, lengths)

    def _costs(self, training: Training) -> Array:
        """Two rows over the labels: the cost of a document without the label, and with it."""
        documents, labels = training.labels.shape
        # A short text is fitted by one rare word, so short texts need the smoother fit.
        length = training.features.terms.nnz / documents
        least = 1 if "pairs" in self.tfidf_ else _LEAST_COST  # Its many columns share the blame.
        cost = self.c or np.clip(np.sqrt(length / _USUAL_TERMS), least, _MOST_COST)
        costs = np.full((2, labels), cost, float)
        if not self.balanced:
            return costs
        # By numbers of documents: balancing their weights would undo what the user asked for.
        sizes = training.labels.sum(axis=0)
        if training.multilabel or labels <= 2:
            costs *= documents / (2 * np.maximum([documents - sizes, sizes], 1))
        else:
            costs[1] *= documents / (labels * np.maximum(sizes, 1))
        return costs


def _information(counts: Sparse, training: Training) -> Array:
    """How far the labels of the documents with each column diverge from those of all documents."""
    present = with_data(counts, np.ones(counts.nnz, np.float32))
    labels = (training.labels * training.weights[:, None]).T.tocsr().astype(np.float32)
    joint = (labels @ present).tocoo()
    priors = (training.support / training.support.sum())[joint.row]
    totals = np.bincount(joint.col, joint.data, counts.shape[1])[joint.col] + _PRIOR_DOCUMENTS
    smoothed = (joint.data + _PRIOR_DOCUMENTS * priors) / totals
    parts = joint.data / totals * np.log(smoothed / priors)
    return np.maximum(np.bincount(joint.col, parts, counts.shape[1]), 0) + _LEAST_INFORMATION
