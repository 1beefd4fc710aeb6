"""What `seeded` learns from the text alone. Fits with other labels or keywords share it."""

import numpy as np

from textmine import Sparse, Training
from textmine.toolkit import indicator, k_means, product, singular_vectors, unit

from .vectors import Vectors

CLUSTERINGS = 3
_DIMENSIONS = 200


class Space:
    """The documents' vectors and, once `embed` is called, their LSA embedding."""

    def __init__(self, training: Training) -> None:
        self.seed = training.seed
        self.vectors = Vectors().fit(training)
        self.x = self.vectors.transform(training.features)
        self._clusters: dict[int, Sparse] = {}

    def embed(self, least_dimensions: int) -> None:
        x = self.x
        if (dimensions := min(_DIMENSIONS, max(x.shape[0] // 10, least_dimensions))) == getattr(
            self, "_dimensions", None
        ):
            return
        self._dimensions, self._clusters = dimensions, {}
        self.transposed = x.T.tocsr()
        self.background = (x.sum(axis=0) + 1e-6) / (x.sum() + 1e-6 * x.shape[1])
        self.basis = singular_vectors(x, dimensions, self.seed)
        projected = product(x, self.basis)
        self.mean = unit(projected).mean(axis=0)
        centred = unit(projected) - self.mean
        self.embedded = unit(centred)
        self.scatter = (self.embedded.T @ self.embedded).astype(np.float64)
        self.lengths = [
            max(np.median(np.linalg.norm(a, axis=1)), 0.01) for a in (projected, centred)
        ]

    def clusters(self, count: int) -> Sparse:
        """Documents by clusters, from several clusterings side by side."""
        random, points = np.random.default_rng(self.seed), self.embedded
        count = min(count, max(len(points) // 6, 1))
        if count not in self._clusters:
            starts = (
                points[random.choice(len(points), count, replace=False)] for _ in range(CLUSTERINGS)
            )
            nearest = [k_means(points, start, 8)[0] + i * count for i, start in enumerate(starts)]
            self._clusters[count] = indicator(np.transpose(nearest).tolist(), CLUSTERINGS * count)
        return self._clusters[count]
