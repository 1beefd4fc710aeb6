"""Learning hundreds or thousands of concepts, most of which few documents mention.

There is too little text for topics, so the concepts' own words lead. Each concept then gains
 the centroid of the documents that it scored best in, or that carry its label.
"""

import numpy as np

from textmine import Array, Component, Features, Sparse, Training

from .loose import LooseMatches

_CENTROID_TERMS = 100
_LEAST_COSINE = 0.03


class Thesaurus(Component):
    name = "seeded thesaurus"

    loose_: LooseMatches
    centroids_: Sparse
    """Columns of the vectors by labels."""
    trust_: Array

    def fit(self, training: Training, x: Sparse) -> Sparse:
        """Returns how much each document counts for each label."""
        features = training.features
        self.loose_ = LooseMatches().fit(training)
        scores = self.loose_.score(features)
        best = scores.max(axis=1).toarray()
        rows = np.repeat(np.arange(len(features)), np.diff(scores.indptr))
        scores.data = (scores.data / best[rows]) ** 2 * np.minimum(scores.data, 1)
        scores.data[(scores.data < 0.02) | training.labelled[rows]] = 0
        members = (scores + training.labels).tocsr()
        self.centroids_ = _strongest(members.T.tocsr() @ x).T.tocsr()
        support, labelled = members.sum(axis=0), training.labels.sum(axis=0)
        self.trust_ = 0.5 * support / (support + 3) + 4 * labelled / (labelled + 1)
        return members

    def score(self, features: Features, x: Sparse) -> Array:
        cosines = x @ self.centroids_
        cosines.data *= (cosines.data >= _LEAST_COSINE) * self.trust_[cosines.indices]
        scores = self.loose_.score(features) + cosines
        scores.data /= scores.data + 1
        return scores.toarray()


def _strongest(matrix: Sparse) -> Sparse:
    """Each row cut to its largest entries, at length 1."""
    for k in np.flatnonzero(np.diff(matrix.indptr) > _CENTROID_TERMS):
        row = matrix.data[matrix.indptr[k] : matrix.indptr[k + 1]]
        row[np.argpartition(-row, _CENTROID_TERMS)[_CENTROID_TERMS:]] = 0
    matrix.eliminate_zeros()
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix
