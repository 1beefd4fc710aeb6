"""Matching a keyword's words wherever they stand, and some of them if not all.

Thesaurus labels such as "amnesty pardon remission" never occur as phrases. A keyword scores by the
share of its words that occur, and by how rare the corpus shows those to be.
"""

import numpy as np

from textmine import Array, Component, Features, Sparse, Training
from textmine.toolkit import document_counts, with_data

_SHARE_POWER, _RARITY_POWER = 3.5, 1.5
"""Half of a keyword is worth far less than half, and a rare one more than in proportion."""
_NORM = 4
"""A concept's keywords add up in this norm, which is nearly their maximum."""
_PHRASE_BONUS = 0.2
"""For a keyword whose words also stand in order."""
_COMMONNESS = 5
"""Besides its idf, a word loses weight by this times the share of documents that have it."""


class LooseMatches(Component):
    name = "loose matches"

    words_: Sparse
    """Terms by keywords: the weight of each of a keyword's words."""
    totals_: Array
    """The weight of each whole keyword."""
    concepts_: Sparse
    typical_: float
    """The score of a typical document's best concept."""

    def fit(self, training: Training, least_words: int = 0) -> "LooseMatches":
        """Only keywords with at least `least_words` words count."""
        features = training.features

        def weights(block: Sparse) -> Array:
            documents = document_counts(block)
            idf = np.log((len(features) + 1) / (documents + 1)) + 1
            return idf / (1 + _COMMONNESS * documents / len(features))

        self.words_ = (training.keyword_terms.sign() * weights(features.terms)).T.tocsr()
        totals = self.words_.sum(axis=0)
        self.totals_ = np.where(totals > 0, totals, weights(features.keywords))
        long_enough = np.diff(training.keyword_terms.indptr)[:, None] >= least_words
        self.concepts_, self.typical_ = (training.keyword_labels * long_enough).tocsr(), 1.0
        scores = self.score(features)
        best = scores.max(axis=1).toarray()
        self.typical_ = float(np.median(best[best > 0])) if best.any() else 1.0
        return self

    def score(self, features: Features) -> Sparse:
        """Documents by labels: about the score of each label's best keyword."""
        shares = with_data(features.terms, np.ones(len(features.terms.data))) @ self.words_
        shares.data /= self.totals_[shares.indices]
        if features.scattered is not None and features.scattered.nnz:
            shares -= shares * features.scattered
        whole = with_data(features.keywords, np.minimum(features.keywords.data, 1))
        scores = shares.maximum(whole)
        scores.data **= _SHARE_POWER
        scores += with_data(whole, _PHRASE_BONUS * whole.data)
        scores.data *= self.totals_[scores.indices] ** _RARITY_POWER / self.typical_
        scores.data **= _NORM
        scores = scores @ self.concepts_
        scores.data **= 1 / _NORM
        return scores
