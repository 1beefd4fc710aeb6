"""The matrix D: words clustered by the paper's C or G, or around an ontology's keywords.

No words-by-words matrix is built. Words are embedded, by truncated SVD for C and by their
statistics against landmark words for G, and the embedding is clustered.
"""

import numpy as np
from scipy.sparse import csr_array

from textmine import Array, Sparse, Training
from textmine.toolkit import k_means, product, singular_vectors, unit

_REPRESENTATIVES = 4096
"""The embedding and the centres come from this many words; the others are only placed."""
_DIMENSIONS = 48
"""Of the embedding of C. More keep more of the correlations, and are slower."""
_LANDMARKS = 32
"""The words that all others are compared with under G. More are finer, and slower."""
_RESTARTS, _K_MEANS_STEPS = 3, 20
"""More of either finds tighter clusters, and takes longer."""
_GROWING_STEPS = 3
"""More let a topic follow the corpus further from its keywords."""
_LEAST_SPREAD = 1e-6
"""A word whose counts vary less is constant, and correlates with nothing."""
_LEAST_SINGULAR_VALUE = 1e-3
"""A weaker direction is what centring left of the constant one."""
_FLOOR = 1e-3
"""The least squared distance, as a share of the mean: under G many words coincide."""


class WordClusters:
    def __init__(self, training: Training, source: str) -> None:
        self._training = training
        self._by_correlation = source != "kruskal"
        by_word = training.features.terms.T.tocsr()
        frequent = np.argsort(-np.diff(by_word.indptr), kind="stable")
        if self._by_correlation:
            self._representatives = frequent[:_REPRESENTATIVES]
            self._points = correlation_points(
                by_word, self._representatives, _DIMENSIONS, training.seed
            )
        else:
            ranks = np.unique(np.geomspace(1, len(frequent), _LANDMARKS).astype(int)) - 1
            self._points = np.sqrt(kruskal_wallis(by_word, frequent[ranks]), dtype=np.float32)
            # One number for each point, by which to drop those that coincide.
            projections = self._points @ np.sqrt(1 + np.arange(len(ranks)))
            _, distinct = np.unique(projections, return_index=True)
            self._representatives = distinct[:: len(distinct) // _REPRESENTATIVES + 1]

    def memberships(self, count: int) -> Array:
        """Words by `count` topics, the best of a few runs of k-means."""
        points = unit(self._points[:, : 2 * count + 2]) if self._by_correlation else self._points
        sample = points[self._representatives]
        random = np.random.default_rng(self._training.seed)

        def squared_error(run: tuple[Array, Array]) -> float:
            nearest, centres = run
            return ((sample - centres[nearest]) ** 2).sum()

        starts = [_spread_out(sample, count, random) for _ in range(_RESTARTS)]
        runs = [k_means(sample, start, _K_MEANS_STEPS) for start in starts]
        _, centres = min(runs, key=squared_error)
        return _inverse_square(points, centres)

    def around_keywords(self) -> tuple[Array, list[str]]:
        """A topic grown from each concept's keywords, one for words near none, and their names."""
        training = self._training
        points = unit(self._points)
        seeds = (training.keyword_labels.T @ training.keyword_terms).sign() * points.any(axis=1)
        concepts = np.flatnonzero(seeds.sum(axis=1))
        seeds = seeds.tocsr()[concepts]
        anchors = unit(seeds @ points)
        # The last centre is the origin, which is nearest to a word that correlates with no concept.
        centres = np.vstack([anchors, np.zeros(points.shape[1])])
        sample = points[self._representatives]
        for _ in range(_GROWING_STEPS):
            _, moved = k_means(sample, centres, 1)
            centres[:-1] = unit(anchors + unit(moved[:-1]))
        memberships = _inverse_square(points, centres)
        keywords = np.flatnonzero(seeds.sum(axis=0))
        seeded = seeds[:, keywords].toarray().T
        memberships[keywords] *= _FLOOR
        memberships[keywords, :-1] += (1 - _FLOOR) * seeded / seeded.sum(axis=1, keepdims=True)
        return memberships, [*(training.label_names[k] for k in concepts), "(other words)"]


def correlation_points(
    by_word: Sparse, representatives: Array, dimensions: int, seed: int
) -> Array:
    """A point for each word, whose dot products approximate Pearson's correlation."""
    counts = by_word.astype(np.float32)
    sums, squares = by_word.sum(axis=1), by_word.astype(np.float64).power(2).sum(axis=1)
    spread = np.sqrt(np.maximum(squares - sums**2 / by_word.shape[1], 0))
    counts.data /= np.repeat(
        np.where(spread > _LEAST_SPREAD, spread, np.inf), np.diff(counts.indptr)
    )
    sample = counts[representatives]
    # Projecting on directions that sum to zero centres the counts without making them dense.
    basis = singular_vectors(sample, dimensions + 1, seed)
    directions, sizes, _ = np.linalg.svd(basis - basis.mean(axis=0), full_matrices=False)
    directions = directions[:, sizes > _LEAST_SINGULAR_VALUE]
    directions = directions @ np.linalg.svd(product(sample, directions), full_matrices=False)[2].T
    return product(counts, directions)


def kruskal_wallis(by_word: Sparse, landmarks: Array) -> Array:
    """Words by landmark words: the tie-corrected statistic between their columns of counts."""
    n = float(by_word.shape[1])
    entries = np.diff(by_word.indptr)
    values = np.flatnonzero(np.bincount(by_word.data))
    words = np.arange(len(entries))
    # Words by distinct counts, zero first: the documents that have the word that often.
    rows = np.r_[np.repeat(words, entries), words]
    columns = np.r_[values.searchsorted(by_word.data) + 1, np.zeros_like(words)]
    documents = np.r_[np.ones(by_word.nnz), n - entries]
    histograms = csr_array((documents, (rows, columns)))
    other = histograms[landmarks].toarray().T
    # How far the word's rank sum lies from its expectation: Mann and Whitney's U, less n²/2.
    excess = histograms @ (other.cumsum(axis=0) - other / 2) - n * n / 2
    cubes = histograms.power(3).sum(axis=1)[:, None] + (other**3).sum(axis=0)
    cubes += 3 * (histograms.power(2) @ other + histograms @ other**2)
    return 24 * excess**2 * (2 * n - 1) / n / np.maximum((2 * n) ** 3 - cubes, 1)


def _squared_distances(points: Array, centres: Array) -> Array:
    distances = (points @ (-2 * centres.T.astype(points.dtype))).astype(np.float64)
    distances += (points**2).sum(axis=1)[:, None]
    distances += (centres**2).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def _inverse_square(points: Array, centres: Array) -> Array:
    weights = _squared_distances(points, centres)
    weights += _FLOOR * weights.mean() + 1e-12
    np.reciprocal(weights, out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def _spread_out(points: Array, count: int, random: np.random.Generator) -> Array:
    """Starting centres, by k-means++."""
    chosen = []
    nearest = np.full(len(points), 1e30)  # All alike, so the first is drawn evenly.
    for _ in range(count):
        weights = nearest + 1e-30  # Not all zero, even if every point is a centre.
        chosen.append(random.choice(len(points), p=weights / weights.sum()))
        nearest = np.minimum(nearest, _squared_distances(points, points[chosen[-1:]])[:, 0])
    return points[chosen]
