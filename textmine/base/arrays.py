"""The two kinds of array that pass between components, and their memory."""

import ctypes
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any

Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array`."""

_TINY = 1e-30


def sparse(data: Array, indices: Array, indptr: Array, width: int) -> Sparse:
    """A CSR matrix from arrays that are known to be right, with indices of one type.

    SciPy's constructor checks them, which takes longer than classifying a headline.
    """
    blank = _blank(len(indptr) - 1, width)
    matrix = object.__new__(type(blank))
    vars(matrix).update(vars(blank), data=data, indices=indices, indptr=indptr)
    return matrix


def with_data(matrix: Sparse, data: Array) -> Sparse:
    """A CSR matrix with other values in the same places. The two share their indices."""
    return sparse(data, matrix.indices, matrix.indptr, matrix.shape[1])


@lru_cache(256)
def _blank(rows: int, width: int) -> Sparse:
    from scipy.sparse import csr_array

    blank = csr_array((rows, width))
    blank.indptr = None
    return blank


def indicator(rows: Sequence[Sequence[int]], width: int) -> Sparse:
    """A matrix with a 1 in each of the columns that a row lists."""
    from scipy.sparse import csr_array

    indices = np.fromiter(chain.from_iterable(rows), np.int32)
    indptr = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    matrix = csr_array((np.ones_like(indices), indices, indptr), shape=(len(rows), width))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def document_counts(matrix: Sparse) -> Array:
    """How many rows have an entry in each column."""
    counts = np.zeros(matrix.shape[1], np.int64)
    np.add.at(counts, matrix.indices, 1)  # `bincount` would copy the indices to 64 bits.
    return counts


def row_sizes(matrix: Sparse) -> Array:
    """How many entries each row has."""
    return matrix.indptr[1:] - matrix.indptr[:-1]


def softmax(logits: Array) -> Array:
    """Rows that sum to 1, or to 0 where all of a row is minus infinity."""
    peak = logits.max(axis=1, keepdims=True, initial=-1 / _TINY)
    shares = np.exp(logits - peak)
    return shares / np.maximum(shares.sum(axis=1, keepdims=True), _TINY)


def grown(array: Array, size: int) -> Array:
    """A longer copy. The rest is left unset, and takes no memory until it is written."""
    result = np.empty((size, *array.shape[1:]), array.dtype)
    result[: len(array)] = array
    return result


def release_memory() -> None:
    """Hand freed memory back to the system. glibc would keep what each finished thread used."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
