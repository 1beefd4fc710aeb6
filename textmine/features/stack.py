"""Piling up the rows of sparse matrices without holding them twice."""

import numpy as np

from ..base.arrays import Array, Sparse, grown

_RESERVED = 1 << 24
"""Entries to make room for at first. A block this large comes straight from the system, costs
nothing until it is written, and leaves no hole in the heap."""
_MOST_RESERVED = 1 << 28
"""However much room is asked for. More saves copying, but the system may refuse it."""


class RowStack:
    """Like `scipy.sparse.vstack`, but each part can be freed as soon as it is added."""

    def __init__(self, dtype: type = np.int32, room: int = 0) -> None:
        self._data: Array = np.empty(min(room, _MOST_RESERVED) or _RESERVED, dtype)
        self._indices = np.empty(len(self._data), np.int32)
        self._size = 0
        self._lengths = [np.zeros(1, np.int32)]

    def add(self, part: Sparse) -> None:
        start, end = self._size, self._size + part.nnz
        if end > len(self._data):
            self._data = grown(self._data[:start], 2 * end)
            self._indices = grown(self._indices[:start], 2 * end)
        self._data[start:end], self._indices[start:end] = part.data, part.indices
        self._size = end
        self._lengths.append(np.diff(part.indptr))

    def matrix(self, width: int) -> Sparse:
        """The rows so far. Nothing can be added afterwards."""
        from scipy.sparse import csr_array

        data, indices = self._data, self._indices
        for array in (data, indices):
            array.resize(self._size, refcheck=False)
        index_type = np.int32 if len(data) < 2**31 else np.int64
        indptr = np.cumsum(np.concatenate(self._lengths), dtype=index_type)
        return csr_array((data, indices, indptr), shape=(len(indptr) - 1, width))
