"""Learning hundreds or thousands of concepts, most of which few documents mention.

There is too little text for topics, so the concepts' own words lead. Each concept then gains
the centroid of the documents that it scored best in, or that carry its label.
"""

from typing import Any

import numpy as np

from textmine import Array, Component, Features, Sparse, Training
from textmine.toolkit import row_sizes

from .loose import LooseMatches
from .space import Space
from .start import USUAL_OFF_TOPIC

_CENTROID_TERMS = 100
_LEAST_COSINE = 0.03
_LEAST_MEMBERSHIP = 0.02
_INFERRED_TRUST, _HALF_SUPPORT = 0.5, 3
"""The most that a centroid of unlabelled documents counts for, and how many give half of that."""
_LABELLED_TRUST = 4
"""The same for labelled ones, of which one gives half."""
_NONE_SCORE = 0.5
"""At the usual `off_topic`, the best concept must pass this. One whole label scores about 1."""
_STRANGENESS_POWER = 2
"""The bar rises by this power of how much less of a text is known than of the archive's."""
_SAMPLE = 2000
_LEAST_KNOWN = 0.05


class Thesaurus(Component):
    name = "seeded thesaurus"
    state_version = 2

    off_topic: float = 0.0

    loose_: LooseMatches
    centroids_: Sparse
    """Columns of the vectors by labels."""
    trust_: Array
    reliability_: Array
    usually_known_: float
    """The share of an archive document's words that other documents have too."""

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        options["off_topic"] = state["usually_known_"] = 0.0

    def fit(self, training: Training, space: Space) -> Sparse:
        """Returns how much each document counts for each label."""
        features, judged = training.features, ~training.unlabelled
        self.loose_ = LooseMatches().fit(training)
        scores = self.loose_.score(features)
        best = scores.max(axis=1).toarray()
        # Where labelled documents match a concept, they show how far its words can be trusted.
        matched = (scores.minimum(1).power(2) * (judged * training.weights)[:, None]).tocsr()
        right, tried = (matched * training.labels).sum(axis=0), matched.sum(axis=0)
        usual = (right.sum() + 1) / (tried.sum() + 2)
        self.reliability_ = (right + usual) / (tried + 1) / usual
        rows = np.repeat(np.arange(len(features)), row_sizes(scores))
        scores.data = (scores.data / best[rows]) ** 2 * np.minimum(scores.data, 1)
        scores.data[(scores.data < _LEAST_MEMBERSHIP) | judged[rows]] = 0
        members = (scores + training.labels * training.weights[:, None]).tocsr()
        self.centroids_ = _strongest(members.T.tocsr() @ space.x).T.tocsr()
        support, labelled = members.sum(axis=0), training.support
        self.trust_ = _INFERRED_TRUST * support / (support + _HALF_SUPPORT)
        self.trust_ += _LABELLED_TRUST * labelled / (labelled + 1)
        sample = training.as_new(np.arange(min(len(features), _SAMPLE)))
        self.usually_known_ = float(sample.known_share.mean()) if len(sample) else 0.0
        return members

    def score(self, features: Features, x: Sparse) -> Array:
        cosines = x @ self.centroids_
        cosines.data *= (cosines.data >= _LEAST_COSINE) * self.trust_[cosines.indices]
        matches = self.loose_.score(features)
        matches.data *= self.reliability_[matches.indices]
        scores = matches + cosines
        scores.data /= scores.data + 1
        if not self.off_topic:
            return scores.toarray()
        strangeness = np.maximum(self.usually_known_ / (features.known_share + _LEAST_KNOWN), 1)
        none = _NONE_SCORE * self.off_topic / USUAL_OFF_TOPIC * strangeness**_STRANGENESS_POWER
        return np.c_[scores.toarray(), none / (none + 1)]


def _strongest(matrix: Sparse) -> Sparse:
    """Each row cut to its largest entries, at length 1."""
    for k in np.flatnonzero(np.diff(matrix.indptr) > _CENTROID_TERMS):
        row = matrix.data[matrix.indptr[k] : matrix.indptr[k + 1]]
        row[np.argpartition(-row, _CENTROID_TERMS)[_CENTROID_TERMS:]] = 0
    matrix.eliminate_zeros()
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix
