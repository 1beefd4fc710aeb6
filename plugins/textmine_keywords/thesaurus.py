"""Learning hundreds or thousands of concepts, most of which few documents mention.

There is too little text for topics, so the concepts' own words lead. Each concept then gains
 the centroid of the documents that it scored best in, or that carry its label.
"""

import numpy as np

from textmine import Array, Component, Features, Sparse, Training

from .loose import LooseMatches
from .space import Space

_CENTROID_TERMS = 100
_LEAST_COSINE = 0.03


class Thesaurus(Component):
    name = "seeded thesaurus"

    loose_: LooseMatches
    centroids_: Sparse
    """Columns of the vectors by labels."""
    trust_: Array
    reliability_: Array

    def fit(self, training: Training, space: Space) -> Sparse:
        """Returns how much each document counts for each label."""
        features = training.features
        self.loose_ = LooseMatches().fit(training)
        scores = self.loose_.score(features)
        best = scores.max(axis=1).toarray()
        # Where labelled documents match a concept, they show how far its words can be trusted.
        matched = (
            (scores.minimum(1) * np.sqrt(training.labelled * training.weights)[:, None])
            .tocsr()
            .power(2)
        )
        right, tried = (matched * training.labels).sum(axis=0), matched.sum(axis=0)
        usual = (right.sum() + 1) / (tried.sum() + 2)
        self.reliability_ = (right + usual) / (tried + 1) / usual
        rows = np.repeat(np.arange(len(features)), np.diff(scores.indptr))
        scores.data = (scores.data / best[rows]) ** 2 * np.minimum(scores.data, 1)
        scores.data[(scores.data < 0.02) | training.labelled[rows]] = 0
        members = (scores + training.labels * training.weights[:, None]).tocsr()
        self.centroids_ = _strongest(members.T.tocsr() @ space.x).T.tocsr()
        support, labelled = members.sum(axis=0), training.support
        self.trust_ = 0.5 * support / (support + 3) + 4 * labelled / (labelled + 1)
        return members

    def score(self, features: Features, x: Sparse) -> Array:
        cosines = x @ self.centroids_
        cosines.data *= (cosines.data >= _LEAST_COSINE) * self.trust_[cosines.indices]
        matches = self.loose_.score(features)
        matches.data *= self.reliability_[matches.indices]
        scores = matches + cosines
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
