"""Dense views of sparse matrices: products on threads, singular vectors, and clusters."""

import numpy as np

from ..arrays import Array, Sparse
from ..parallel import map_ordered

_OVERSAMPLING = 10
_ENTRIES_PER_TASK = 200_000


def product(x: Sparse, dense: Array) -> Array:
    """`x @ dense` in single precision, for a CSR matrix, on all the workers."""
    from .kernels import multiply_rows

    if x.shape[1] != len(dense):
        raise ValueError("the matrices do not fit together")
    dense = np.ascontiguousarray(dense, np.float32)
    result = np.zeros((x.shape[0], dense.shape[1]), np.float32)
    cuts = np.unique([0, *x.indptr.searchsorted(range(0, x.nnz, _ENTRIES_PER_TASK)), x.shape[0]])

    def multiply(task: int) -> None:
        start, end = cuts[task], cuts[task + 1]
        multiply_rows(x.data, x.indices, x.indptr[start : end + 1], dense, result[start:end])

    list(map_ordered(multiply, range(len(cuts) - 1)))
    return result


def singular_vectors(x: Sparse, count: int, seed: int, passes: int = 2) -> Array:
    """Columns of `x` by its `count` leading right singular vectors, or as many as it has.

    This is the randomised range finder of Halko, Martinsson and Tropp (2011).
    """
    transposed = x.T.tocsr()
    basis = np.random.default_rng(seed).standard_normal(
        (x.shape[0], count + _OVERSAMPLING), np.float32
    )
    for _ in range(passes):
        basis = _principal(product(x, product(transposed, basis)))
    return _principal(product(transposed, basis))[:, :count]


def _principal(tall: Array) -> Array:
    """The left singular vectors of a tall matrix, through its small Gram matrix."""
    gram = np.zeros((tall.shape[1], tall.shape[1]))
    for start in range(0, len(tall), 4096):
        block = tall[start : start + 4096].astype(np.float64)
        gram += block.T @ block
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > values.max(initial=0) * 1e-11)[::-1]
    return tall @ (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)


def unit(rows: Array) -> Array:
    """Each row at length 1, unless it is zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def k_means(points: Array, centres: Array, steps: int = 10) -> tuple[Array, Array]:
    """Lloyd's algorithm from the given centres: each point's cluster, and the centres."""
    from scipy.sparse import csr_array

    centres = centres.astype(points.dtype)
    for _ in range(steps):
        closeness = points @ centres.T
        closeness -= (centres**2).sum(axis=1) / 2
        nearest = closeness.argmax(axis=1)
        ones = np.ones(len(points), points.dtype)
        members = csr_array((ones, nearest, np.arange(len(points) + 1)), shape=closeness.shape)
        sizes = members.sum(axis=0)[:, None]
        centres = np.where(sizes > 0, members.T @ points / np.maximum(sizes, 1), centres)
    return nearest, centres
