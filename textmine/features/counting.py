"""Counting a corpus's terms, before any vocabulary is chosen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array, vstack

from ..arrays import Array, Sparse
from . import kernels

if TYPE_CHECKING:
    from ..text.tokenizer import Tokens


def count_terms(tokens: Tokens, columns: Iterable[int], width: int) -> tuple[Sparse, Array]:
    """Documents by columns, and each document's number of unknown terms.

    `columns` has the column of each of `tokens.terms`, or -1 if it is unknown.
    """
    places = np.fromiter(columns, np.int32, len(tokens.terms))
    places[tokens.stop] = kernels.IGNORED
    keys, unknown = kernels.cells(tokens.ids, tokens.bounds, places)
    keys.sort()
    return csr_array(kernels.tally(keys, len(tokens)), shape=(len(tokens), width)), unknown


class TermCounter:
    """Counts batches, from any thread, giving each new term the next column.

    The order of the columns depends on the threads' timing. `Vocabulary` removes that.
    """

    def __init__(self) -> None:
        self._columns: dict[str, int] = defaultdict(count().__next__)

    @property
    def terms(self) -> list[str]:
        return list(self._columns)

    def count(self, tokens: Tokens) -> Sparse:
        columns = map(self._columns.__getitem__, tokens.terms)
        return count_terms(tokens, columns, np.iinfo(np.int32).max)[0]

    def stack(self, batches: list[Sparse]) -> Sparse:
        """One matrix of all the batches, with a column for each of `terms`."""
        matrix = vstack(batches, format="csr")
        arrays = matrix.data, matrix.indices, matrix.indptr
        return csr_array(arrays, shape=(matrix.shape[0], len(self._columns)))
