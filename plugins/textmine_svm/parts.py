"""The training vectors: in one matrix or, if they are many, in parts on disk."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from textmine import Array, Sparse
from textmine.toolkit import RowStack

IN_MEMORY = 1 << 25
"""In entries. It is the same on every machine, so that the model is too."""
_PART_ENTRIES, _MOST_PARTS = 1 << 22, 100
"""Each part keeps two files open."""

Csr = tuple[Array, Array, Array]


class Parts(ExitStack):
    """Of n parts each has every nth row, so that a corpus sorted by label is mixed in all."""

    def __init__(self, slices: Iterable[Sparse], entries: int, width: int) -> None:
        """`entries` is about their number in all."""
        super().__init__()
        self.width, self.count = width, 1
        self._files: list[list[IO[bytes]]] = []
        if entries > IN_MEMORY:
            self.count = min(math.ceil(entries / _PART_ENTRIES), _MOST_PARTS)
            self._spill(slices)
            return
        stack = RowStack(np.float32, entries + 1)
        for each in slices:
            stack.add(each)
        self._whole = stack.matrix(width)

    def rows(self, part: int) -> slice:
        return slice(part, None, self.count)

    def load(self, part: int) -> Csr:
        if not self._files:
            return self._whole.data, self._whole.indices, self._whole.indptr
        bounds = self._bounds[part]
        data, indices = (
            np.asarray(np.memmap(file, kind, "r+", shape=max(bounds[-1], 1)))
            for file, kind in zip(self._files[part], (np.float32, np.int32), strict=True)
        )
        return data, indices, bounds

    def _spill(self, slices: Iterable[Sparse]) -> None:
        for _ in range(self.count):
            self._files.append([self.enter_context(TemporaryFile()) for _ in range(2)])  # noqa: SIM115
        sizes, start = [], 0
        for matrix in slices:
            for part, (data, indices) in enumerate(self._files):
                own = matrix[np.arange((part - start) % self.count, matrix.shape[0], self.count)]
                own.data.tofile(data)
                own.indices.astype(np.int32, copy=False).tofile(indices)
            sizes.append(np.diff(matrix.indptr))
            start += matrix.shape[0]
        every = np.concatenate(sizes)
        self._bounds = [np.append(0, every[self.rows(part)].cumsum()) for part in range(self.count)]
