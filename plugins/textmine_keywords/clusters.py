"""An archive's topics, with no keyword or label to start from.

One run of k-means and EM depends much on its start. So several runs vote: documents are clustered
by what all the runs said of them, and EM refines that. The constants were chosen on the training
files of six corpora.
"""

import numpy as np

from textmine import Array, Features
from textmine.toolkit import Clustering, k_means, map_ordered, softmax, unit

from .communities import Neighbours
from .em import Fitted, linear_evidence, refine
from .space import Embedding, Points, Space

_DIMENSIONS = 100
_RUNS = (1, 1.5, 2, 1, 1.5, 1)
"""The number of clusters in each, as a multiple of the topics wanted."""
_DIMENSIONS_PER_TOPIC = 3
"""In every other run. Few dimensions show the broad subjects, and many the narrow ones."""
_STEPS, _STARTS = 8, 10
"""Of k-means, and the starts of which the best clusters the votes."""
_CLUSTERED = 5000
"""Those starts are tried on this many documents."""
_RUN_ROUNDS, _FINAL_ROUNDS = 4, 6
_SOFTENING = 6
"""Logits are divided by this, as EM is far too sure."""
_USUAL_TOPICS, _TOPICS_BY_ROOT = 20, 0.4
"""What the runs look for where no number is given; at most this times the root of the documents."""
_PARTS_PER_TOPIC = 2
"""The archive is then cut into this many times as many parts, of which neighbours are merged."""
_SAME_TOPIC, _SAME_BROAD_TOPIC = 1.6, 0.7
"""How closely two parts are linked, where 1 is as if the documents had been shuffled."""


def find_topics(space: Space, count: int | None, seed: int) -> Clustering:
    documents = space.x.shape[0]
    topics = count or int(np.clip(round(_TOPICS_BY_ROOT * documents**0.5), 2, _USUAL_TOPICS))
    embedding = space.embedding(topics, max(_DIMENSIONS, topics))
    points, random = embedding.points, np.random.default_rng(seed)
    votes = _votes(embedding, topics, seed)
    neighbours = Neighbours(points.embedded, random)
    clusters = _best_clusters(votes, count or _PARTS_PER_TOPIC * topics, random)
    if count is None:
        clusters = neighbours.merged(clusters, _SAME_TOPIC)[clusters]
    fitted, logits = _refined(points, clusters, _FINAL_ROUNDS)
    shares = softmax(logits / _SOFTENING)
    if count and not np.bincount(shares.argmax(axis=1), minlength=shares.shape[1]).all():
        # More topics were asked for than EM would keep.
        fitted, _ = _refined(points, clusters, 1)
        shares = (shares + 2 * _indicator(clusters)) / 3
    kept, best = np.unique(shares.argmax(axis=1), return_inverse=True)
    weights, intercepts = fitted.linear(embedding)
    weights, intercepts = weights[:, kept], intercepts[kept]

    def shares_of(features: Features) -> Array:
        evidence = linear_evidence(features, space.vectors.transform(features), weights)
        return softmax((evidence + intercepts) / _SOFTENING)

    centres = unit(_indicator(best).T @ points.embedded)
    typical = (points.embedded * centres[best]).sum(axis=1)
    return Clustering(
        shares[:, kept], typical, neighbours.merged(best, _SAME_BROAD_TOPIC), shares_of
    )


def _votes(embedding: Embedding, topics: int, seed: int) -> Array:
    """Documents by the clusters of every run, so that those which go together are near."""
    every = embedding.points
    views = embedding.leading(_DIMENSIONS_PER_TOPIC * topics), every.embedded
    samples = embedding.samples

    def run(number: int) -> Array:
        sample = samples[number % len(samples)]
        view = views[number % len(views)][sample.rows]
        clusters, _ = _k_means(view, round(_RUNS[number] * topics), [seed, number])
        fitted, own = _refined(sample, clusters, _RUN_ROUNDS)
        logits = own if sample is every else fitted.logits(every)
        logits[sample.rows] = own
        return softmax(logits / _SOFTENING)

    votes = unit(np.sqrt(np.hstack(list(map_ordered(run, range(len(_RUNS))))), dtype=np.float32))
    return unit(votes - votes.mean(axis=0))


def _best_clusters(points: Array, count: int, random: np.random.Generator) -> Array:
    """Each point's cluster, numbered without gaps."""
    sample = points[random.permutation(len(points))[:_CLUSTERED]]

    def start(seed: list[int]) -> tuple[float, Array]:
        clusters, centres = _k_means(sample, count, seed)
        return float(((sample - centres[clusters]) ** 2).sum()), centres

    seeds = random.integers(2**32, size=(_STARTS, 1)).tolist()
    _, centres = min(map_ordered(start, seeds), key=lambda result: result[0])
    return np.unique(k_means(points, centres, 2)[0], return_inverse=True)[1]


def _k_means(points: Array, count: int, seed: list[int]) -> tuple[Array, Array]:
    """From centres that are drawn far apart, as k-means++ has them."""
    random = np.random.default_rng(seed)
    centres, distances = [], np.ones(len(points))
    for _ in range(min(count, len(points))):
        centres.append(points[random.choice(len(points), p=distances / distances.sum())])
        apart = np.maximum(1 - points @ centres[-1], np.finfo(np.float32).eps)
        distances = np.minimum(distances, apart)
    return k_means(points, np.array(centres), _STEPS)


def _refined(points: Points, clusters: Array, rounds: int) -> tuple[Fitted, Array]:
    start = _indicator(clusters)
    return refine(points, start, np.ones(len(start)), np.zeros_like(start), rounds)


def _indicator(clusters: Array) -> Array:
    return np.eye(clusters.max() + 1, dtype=np.float32)[clusters]
