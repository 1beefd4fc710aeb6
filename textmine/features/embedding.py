"""Dense views of sparse matrices: products on threads, singular vectors, and clusters."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array, Sparse, sparse
from ..base.lazy import Lazy
from ..base.parallel import map_ordered

kernels = Lazy("textmine.features.kernels")

_OVERSAMPLING = 10
"""Random directions beyond those wanted. More make the last vectors truer, and each pass slower."""
_ENTRIES_PER_TASK = 200_000
"""Smaller tasks share out more evenly among threads, and cost more to hand over."""
_GRAM_ROWS = 4096
"""Rows copied to double precision at a time. More take fewer products, and more memory."""
_LEAST_EIGENVALUE = 1e-11
"""As a share of the greatest. Lower keeps more weak directions, and more that are only rounding."""


def product(x: Sparse, other: Array | Sparse) -> Array:
    """`x @ other`, dense and in single precision, for CSR matrices or a dense `other`."""
    if x.format != "csr":
        x = x.tocsr()
    if x.shape[1] != other.shape[0]:
        raise ValueError("the matrices do not fit together")
    result = np.zeros((x.shape[0], other.shape[1]), np.float32)
    if isinstance(other, np.ndarray):
        kernel = kernels.multiply_rows
        other = np.ascontiguousarray(other, np.float32)
    else:
        kernel = kernels.multiply_sparse_rows
        other = other.tocsr()
        other = (other.data, other.indices, other.indptr)
    if len(x.data) <= _ENTRIES_PER_TASK:
        kernel(x.data, x.indices, x.indptr, other, result)
        return result
    cuts = np.unique([0, *x.indptr.searchsorted(range(0, x.nnz, _ENTRIES_PER_TASK)), x.shape[0]])

    def multiply(task: int) -> None:
        start, end = cuts[task], cuts[task + 1]
        kernel(x.data, x.indices, x.indptr[start : end + 1], other, result[start:end])

    list(map_ordered(multiply, range(len(cuts) - 1)))
    return result


def some_columns(counts: Sparse, places: Array, width: int) -> Sparse:
    """With each column moved to its place, or left out if that is -1."""
    if len(places) != counts.shape[1]:
        raise ValueError("the counts have other columns than those fitted")
    matrix, rows = (counts.data, counts.indices, counts.indptr), np.arange(counts.shape[0])
    data, indices, indptr, _ = kernels.choose(matrix, rows, places)
    return sparse(data, indices, indptr, width)


def side_by_side(blocks: Sequence[Sparse], weights: Array) -> Sparse:
    """Like `scipy.sparse.hstack` of each CSR block times its weight, in single precision."""
    size = sum(len(block.data) for block in blocks)
    kind = np.int32 if size < 2**31 else np.int64
    indptr = np.add.reduce([block.indptr for block in blocks], dtype=kind)
    data = np.empty(size, np.float32)
    indices = np.empty(size, kind)
    places = indptr.copy()
    width = 0
    for block, weight in zip(blocks, weights, strict=True):
        kernels.append_rows(
            block.data, block.indices, block.indptr, weight, width, data, indices, places
        )
        width += block.shape[1]
    return sparse(data, indices, indptr, width)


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
    for start in range(0, len(tall), _GRAM_ROWS):
        block = tall[start : start + _GRAM_ROWS].astype(np.float64)
        gram += block.T @ block
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > values.max(initial=0) * _LEAST_EIGENVALUE)[::-1]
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


def dense_product(x: Array, other: Array) -> Array:
    """`x @ other`, in which no row's rounding depends on the others, as it does with BLAS."""
    count, width = x.shape
    columns = np.tile(np.arange(width, dtype=np.int32), count)
    bounds = np.arange(count + 1) * width
    return product(sparse(x.astype(np.float32).ravel(), columns, bounds, width), other)
