"""What `seeded` learns from the text alone. Fits with other labels or keywords share it."""

from functools import cached_property

import numpy as np

from textmine import Array, Sparse, Training
from textmine.toolkit import k_means, map_ordered, product, singular_vectors, sparse, unit

from .vectors import Vectors

SCALES = 3
"""There are clusterings at this many scales, each with twice the clusters of the one before."""
_REPEATS = 3
_FEWEST_CLUSTERS = 12
_DOCUMENTS_PER_CLUSTER, _DOCUMENTS_PER_DIMENSION = 6, 10
"""At least, on average."""
_STEPS = 8
_DIMENSIONS = 200
_CLUSTERED = 20_000
"""Centres are found among this many documents."""
_SAMPLE_ENTRIES = 500_000
"""Of the vectors in a sample. Fitting on more takes longer, and finds the same topics."""
_SHORTEST = 0.01
_MEANING_SHARE, _MEANING_SHARE_IF_LONG = 0.6, 0.25
"""Of the embedding's squared length. In a long text the words say more than the encoder."""
_MEANING_DIMENSIONS = 100


class Points:
    """Some documents' vectors and embeddings, with the sums that each round of EM needs."""

    def __init__(self, rows: Array, x: Sparse, embedded: Array, encoded: float) -> None:
        self.rows, self.x, self.embedded = rows, x, embedded
        self.encoded = encoded
        """The share of the embedding that is an encoder's."""
        self.transposed = x.T.tocsr()
        totals = x.sum(axis=0) + 1e-6
        self.background = (totals / totals.sum()).astype(np.float32)
        self.scatter = (embedded.T @ embedded).astype(np.float64)


class Meanings:
    """An encoder's vectors on their principal axes, at their share of the embedding's length."""

    def __init__(self, vectors: Array, short: bool) -> None:
        self.share = _MEANING_SHARE if short else _MEANING_SHARE_IF_LONG
        self.centre = vectors.mean(axis=0)
        self._offsets = vectors - self.centre
        axes = np.linalg.eigh(self._offsets.T @ self._offsets)[1][:, ::-1][:, :_MEANING_DIMENSIONS]
        length = max(np.median(np.linalg.norm(self._offsets @ axes, axis=1)), _SHORTEST)
        self.axes = (axes * np.sqrt(self.share) / length).astype(np.float32)

    def placed(self, most_dimensions: int) -> Array:
        return self._offsets @ self.axes[:, :most_dimensions]


class Space:
    """The documents' vectors, and their embedding for some number of topics."""

    def __init__(self, training: Training, shared: bool = False) -> None:
        self._seed = training.seed
        self.vectors = Vectors().fit(training, shared)
        self.x = self.vectors.transform(training.features)
        self.meanings = None
        if (encoded := training.features.added.get("encoder")) is not None:
            self.meanings = Meanings(encoded, self.vectors.short)
        self._embedding: Embedding | None = None

    def embedding(self, topics: int, most_dimensions: int = _DIMENSIONS) -> "Embedding":
        documents = self.x.shape[0]
        dimensions = min(most_dimensions, max(documents // _DOCUMENTS_PER_DIMENSION, topics))
        shape = dimensions, max(_FEWEST_CLUSTERS, topics)
        if not self._embedding or self._embedding.shape != shape:
            self._embedding = Embedding(self.x, self.meanings, shape, self._seed)
        return self._embedding


class Embedding:
    """The documents by LSA and any encoder, centred and at length 1, and their clusterings."""

    def __init__(
        self, x: Sparse, meanings: Meanings | None, shape: tuple[int, int], seed: int
    ) -> None:
        """`shape` is its dimensions, and its coarsest clusterings' number of clusters."""
        self.shape, self._seed = shape, seed
        self._basis = singular_vectors(x, shape[0], seed)
        projected = product(x, self._basis)
        self._mean = unit(projected).mean(axis=0)
        centred = unit(projected) - self._mean
        embedded, self._meanings = unit(centred), meanings
        self._length = 1.0
        if meanings:
            self._length = float(np.sqrt(1 - meanings.share))
            embedded = np.hstack([self._length * embedded, meanings.placed(shape[0])])
        self.points = Points(np.arange(x.shape[0]), x, embedded, 1 - self._length**2)
        self._lengths = [
            max(np.median(np.linalg.norm(rows, axis=1)), _SHORTEST) for rows in (projected, centred)
        ]

    @cached_property
    def clusterings(self) -> dict[tuple[int, int], Sparse]:
        """By scale and repeat: documents by clusters."""
        plan = [(scale, repeat) for scale in range(SCALES) for repeat in range(_REPEATS)]
        return dict(zip(plan, map_ordered(self._clustering, plan), strict=True))

    def leading(self, dimensions: int) -> Array:
        """The points on only so many of the words' dimensions, and of any encoder's."""
        words, meanings = np.split(self.points.embedded, [self._basis.shape[1]], axis=1)
        return unit(np.hstack([words[:, :dimensions], meanings[:, :dimensions]]))

    def around(self, values: Array) -> Array:
        """The sum of some values over each document's cluster, as a mean over clusterings."""
        return np.mean([c @ (c.T @ values) for c in self.clusterings.values()], axis=0)

    def smoothed(self, values: Array, prior: Array) -> Array:
        """The same for their mean, drawn towards the corpus's as if by `prior` more documents."""
        total = np.zeros(values.shape)
        for clusters in self.clusterings.values():
            sums = clusters.T @ values + prior * values.mean(axis=0)
            total += clusters @ (sums / (clusters.sum(axis=0)[:, None] + prior))
        return total / len(self.clusterings)

    def linear(self, directions: Array, offsets: Array) -> tuple[Array, Array]:
        """Weights and intercepts on the vectors, for some on the embedding.

        Any for the encoder's vectors come last. With the two normalisations
        at their typical values, the embedding is linear too.
        """
        projected, centred = self._lengths
        own, others = np.split(directions, [self._basis.shape[1]])
        weights = self._length * self._basis @ own / (projected * centred)
        intercepts = offsets - self._length * self._mean @ own / centred
        if not (meanings := self._meanings):
            return weights, intercepts
        on_vectors = meanings.axes[:, : len(others)] @ others
        return np.vstack([weights, on_vectors]), intercepts - meanings.centre @ on_vectors

    @cached_property
    def samples(self) -> list[Points]:
        """One for each scale."""
        points = self.points
        if points.x.nnz <= _SAMPLE_ENTRIES:
            return [points] * SCALES
        size = len(points.rows) * _SAMPLE_ENTRIES // points.x.nnz
        random = np.random.default_rng(self._seed)
        draws = (np.sort(random.choice(points.rows, size, replace=False)) for _ in range(SCALES))
        return [
            Points(rows, points.x[rows], points.embedded[rows], points.encoded) for rows in draws
        ]

    def _clustering(self, step: tuple[int, int]) -> Sparse:
        scale, repeat = step
        points = self.points.embedded
        count = min(self.shape[1] << scale, max(len(points) // _DOCUMENTS_PER_CLUSTER, 1))
        sample = np.random.default_rng([self._seed, scale, repeat]).permutation(len(points))
        _, centres = k_means(points[sample[:_CLUSTERED]], points[sample[:count]], _STEPS - 1)
        nearest, _ = k_means(points, centres, 1)
        return sparse(np.ones(len(points), np.float32), nearest, np.arange(len(points) + 1), count)
