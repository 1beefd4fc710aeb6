"""Learning a few dozen concepts as the topics of a corpus.

1. Embed the documents by LSA, and take each concept's centroid from the documents that match its
   keywords or carry its label.
2. Cut the corpus into many small clusters, and let each vote by the keywords found in it. This
   reaches the parts of a concept that lie far from its centroid.
3. Refine by EM. Each round fits naive Bayes on the words and Fisher's discriminant on the
   embedding; keyword matches add to the evidence, and given labels stay fixed.
4. Clusters with hardly any keyword start one more topic, the background, and a second EM finds how
   far it reaches. It only vetoes, so it takes no documents from the concepts.

Both classifiers are linear, so the result is one weight for each term and topic.
"""

import numpy as np

from textmine import Array, Component, Features, Sparse, Training
from textmine.toolkit import document_counts, product, softmax, unit

from .keywords import damped
from .loose import LooseMatches
from .space import CLUSTERINGS, Space

_CLUSTERS_PER_CONCEPT = 8
_ROUNDS = 7
_CENTROID_SHARPNESS = 10
_BAYES_WEIGHT, _FISHER_WEIGHT = 2.0, 0.2
_VETO_MARGIN = 6.0
_LEAST_EVIDENCE = 1.0
_LABEL_WEIGHT = 3.0
_MANY_PHRASES = 10
"""With more phrases than this for each concept, they come from a thesaurus and match loosely."""


class Topics(Component):
    name = "seeded topics"

    off_topic: float = 0.0

    anchors_: Sparse
    """Keywords by labels: a match's weight, higher for a keyword that is rare."""
    loose_: LooseMatches | None
    trust_: float
    """How much keyword matches count beside the learned topics."""
    vetoes_: bool
    """Whether text can be off topic, which only keywords can show."""
    learned_: Array
    """The labels that some document matched or carried."""
    weights_: Array
    """Columns of the vectors by the learned topics, then the same and the background, if any."""
    intercepts_: Array

    def fit(self, training: Training, space: Space) -> Array:
        """Returns each document's probability of each label."""
        x = space.x
        matches, count = training.features.keywords, x.shape[0]
        found = document_counts(matches)
        rarity = np.log1p(count / (1 + found))
        rarity /= rarity[found > 0].mean() if found.any() else rarity.max(initial=1)
        self.anchors_ = (training.keyword_labels * rarity[:, None]).tocsr()
        phrases = np.diff(training.keyword_terms.indptr) > 1
        self.loose_ = (
            LooseMatches().fit(training, 2)
            if phrases.sum() > _MANY_PHRASES * len(training.label_ids)
            else None
        )
        hits = self._hits(training.features)
        given = training.labels.toarray()
        self.learned_ = np.flatnonzero(hits.any(axis=0) | given.any(axis=0))
        if not len(self.learned_):
            self.vetoes_ = False
            self.trust_, self.weights_, self.intercepts_ = (
                1.0,
                np.zeros((x.shape[1], 0), np.float32),
                np.zeros(0),
            )
            return hits
        hits, given, topics = hits[:, self.learned_], given[:, self.learned_], len(self.learned_)
        # The more keywords an expert gave, and the less text there is, the more they count.
        keywords = (found > 0) @ training.keyword_labels.sum(axis=1) / topics
        self.trust_ = float(2 * max(keywords / 3, 1) ** 0.75 * (1 + 50 * topics / count))

        self.vetoes_ = bool(self.off_topic and hits.any())
        space.embed(topics)
        em = _Em(space, given, training.weights)
        seeds = hits**2 / np.maximum((hits**2).sum(axis=1, keepdims=True), 1)
        seeds[em.fixed] = em.weights[em.fixed] * em.given
        anchors = self.trust_ * np.log1p(hits)
        clusters = space.clusters(max(_CLUSTERS_PER_CONCEPT * len(training.label_ids), 32))
        votes = clusters.T @ (seeds / np.maximum(seeds.sum(axis=0), 1e-9)) + 1e-9
        votes = clusters @ (votes / votes.sum(axis=1, keepdims=True)) / CLUSTERINGS
        closeness = space.embedded @ unit(seeds.T @ space.embedded).T
        start = softmax(_CENTROID_SHARPNESS * closeness + np.log(votes + 0.01) + anchors)
        self.weights_, self.intercepts_, probabilities = em.run(start, anchors)

        strength = np.log1p(hits)
        rates = clusters @ (
            (clusters.T @ strength + strength.mean(axis=0)).max(axis=1) / (clusters.sum(axis=0) + 1)
        )
        weights = strength.max(axis=1) ** 2
        background = rates * weights.sum() < self.off_topic * (rates @ weights)
        background &= clusters @ (clusters.T @ em.fixed.astype(np.int32)) == 0
        if background.sum() > 5:
            start = np.c_[start * ~background[:, None], background]
            weights, intercepts, both = em.run(start, np.c_[anchors, np.zeros(count)])
            self.weights_, self.intercepts_ = (
                np.c_[self.weights_, weights],
                np.r_[self.intercepts_, intercepts],
            )
            probabilities *= 1 - both[:, -1:]
        result = np.zeros(training.labels.shape)
        result[:, self.learned_] = probabilities
        return result

    def score(self, features: Features, x: Sparse) -> Array:
        hits = self._hits(features)
        evidence, topics = x @ self.weights_, len(self.learned_)
        logits = evidence + self.intercepts_
        # A concept that no document matched is as likely as the best, once its keyword occurs.
        best = logits[:, :topics].max(axis=1, keepdims=True) if topics else 0
        scores = np.where(hits > 0, best, -np.inf)
        scores[:, self.learned_] = logits[:, :topics]
        scores += self.trust_ * np.log1p(hits)

        known = features.terms.sum(axis=1)
        diluted = (
            evidence[:, :topics].max(axis=1, initial=0)
            * known
            / np.maximum(known + features.unknown, 1)
        )
        off_topic = diluted < _LEAST_EVIDENCE * self.vetoes_
        if logits.shape[1] > topics:
            rivals = logits[:, topics:-1] + self.trust_ * np.log1p(hits[:, self.learned_])
            scores[
                (logits[:, -1] > rivals.max(axis=1) + _VETO_MARGIN)[:, None]
                & ((hits == 0) | np.isin(np.arange(hits.shape[1]), self.learned_))
            ] = -np.inf
        scores[off_topic[:, None] & (hits == 0)] = -np.inf
        return softmax(scores)

    def _hits(self, features: Features) -> Array:
        hits = damped(features.keywords) @ self.anchors_
        return (hits + self.loose_.score(features) if self.loose_ else hits).toarray()


class _Em:
    """Rounds of fitting topics and reassigning documents."""

    def __init__(self, space: Space, given: Array, weights: Array) -> None:
        self.space = space
        self.fixed = given.any(axis=1)
        self.weights = np.where(self.fixed, _LABEL_WEIGHT * weights, 1)[:, None]
        self.given = given[self.fixed] / given[self.fixed].sum(axis=1, keepdims=True)

    def run(self, probabilities: Array, anchors: Array) -> tuple[Array, Array, Array]:
        """The topics' weights and intercepts, and each document's probabilities."""
        for _ in range(_ROUNDS):
            probabilities[self.fixed] = 0
            probabilities[self.fixed, : self.given.shape[1]] = self.given
            words = self._bayes(probabilities * self.weights)
            directions, offsets = self._fisher(probabilities)
            probabilities = softmax(
                product(self.space.x, words) + self.space.embedded @ directions + offsets + anchors
            )
        # With the two normalisations at their typical values, the embedding is linear too.
        weights = words + self.space.basis @ directions / (
            self.space.lengths[0] * self.space.lengths[1]
        )
        return (
            weights.astype(np.float32),
            offsets - self.space.mean @ directions / self.space.lengths[1],
            probabilities,
        )

    def _bayes(self, probabilities: Array) -> Array:
        """Log probabilities of terms, smoothed towards the corpus and centred on it."""
        mass = product(self.space.transposed, probabilities)
        weights = np.log(
            mass / (self.space.background[:, None] * max(mass.sum(axis=0).mean(), 1e-6)) + 1
        )
        return _BAYES_WEIGHT * (weights - self.space.background @ weights)

    def _fisher(self, probabilities: Array) -> tuple[Array, Array]:
        """Linear discriminants, with the topics' common covariance shrunk towards a sphere."""
        count, size = self.space.embedded.shape
        sizes = probabilities.sum(axis=0)[:, None] + 1e-6
        means = probabilities.astype(np.float32).T @ self.space.embedded / sizes
        within = (self.space.scatter - means.T @ (means * sizes)) / count
        shrinkage = max(0.1, 50 / (50 + count))
        sphere = np.eye(size) * max(np.trace(within), 0.5) / max(size, 1)
        directions = (
            np.linalg.solve((1 - shrinkage) * within + shrinkage * sphere, means.T) * _FISHER_WEIGHT
        )
        return directions.astype(np.float32), -(means * directions.T).sum(axis=1) / 2
