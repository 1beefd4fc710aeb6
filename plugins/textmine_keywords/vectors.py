"""The TF-IDF vectors that `seeded` learns on."""

from collections.abc import Iterable

import numpy as np

from textmine import Array, Component, Features, Sparse, Tfidf, Training
from textmine.toolkit import document_counts, indicator, side_by_side

_SHORT = 50
"""Texts with fewer distinct terms than this, on average, also get the parts of their words."""
_WEIGHTS = np.array([1, 0.7], np.float32) / np.float32(1.49**0.5)
"""Of words and of their parts, at length 1."""
_ENOUGH_DOCUMENTS = 200
"""With this many, a term that only one has is left out."""
_MOST_TERMS = 100_000
"""Each has a weight for every topic. Rarer ones add to the model's size, not to its accuracy."""


class Vectors(Component):
    """Words and, in short texts, their parts: Chinese characters, or a word's first letters."""

    name = "seeded vectors"

    columns_: Array
    """The terms that are used, which are the first columns of a vector."""
    parts_: Sparse
    """Terms by parts; None for long texts."""
    tfidf_: list[Tfidf]

    def fit(self, training: Training, shared: bool = False) -> "Vectors":
        """With `shared`, a term that only one document has is left out of any corpus."""
        counts = training.features.terms
        least = 2 if shared or counts.shape[0] >= _ENOUGH_DOCUMENTS else 1
        documents = document_counts(counts)
        commonest = np.argsort(-documents, kind="stable")[:_MOST_TERMS]
        self.columns_ = np.sort(commonest[documents[commonest] >= least])
        self.parts_ = None
        if counts.nnz < _SHORT * counts.shape[0]:
            numbers: dict[str, int] = {}
            parted = map(_parts, training.vocabulary)
            rows = [[numbers.setdefault(part, len(numbers)) for part in parts] for parts in parted]
            parts = indicator(rows, len(numbers))
            self.parts_ = parts[:, np.flatnonzero(documents @ parts >= least)]
        self.tfidf_ = [Tfidf().fit(block) for block in self._blocks(training.features)]
        return self

    @property
    def short(self) -> bool:
        return self.parts_ is not None

    def transform(self, features: Features) -> Sparse:
        blocks = [t.transform(b) for t, b in zip(self.tfidf_, self._blocks(features), strict=True)]
        return blocks[0] if len(blocks) == 1 else side_by_side(blocks, _WEIGHTS)

    def _blocks(self, features: Features) -> list[Sparse]:
        words = features.terms[:, self.columns_]
        return [words] if self.parts_ is None else [words, features.terms @ self.parts_]


def _parts(term: str) -> Iterable[str]:
    is_chinese = term >= "\u2e80"
    return term if is_chinese else (term[:4], term[:6])
