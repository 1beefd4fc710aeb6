"""Counting a corpus's terms, before any vocabulary is chosen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Array, Sparse
from ..parallel import map_ordered
from . import kernels
from .blocks import Features
from .stack import RowStack

if TYPE_CHECKING:
    from ..text.tokens import Tokens


def count_terms(
    tokens: Tokens, owner: object, columns: Callable[[list[str]], Iterable[int]], width: int
) -> tuple[Sparse, Array]:
    """Documents by columns, and each document's number of unknown terms.

    `columns` gives the column of each term, or -1 if it is unknown. For one `owner` it must always
    give the same, since its answers are remembered.
    """
    lexicon = tokens.lexicon

    def places(new: slice) -> Array:
        found = np.fromiter(columns(lexicon.terms[new]), np.int32)
        return np.where(np.frombuffer(bytes(lexicon.stop[new]), bool), kernels.IGNORED, found)

    return tally(tokens.ids, tokens.bounds, lexicon.derive(owner, places), width)


def tally(ids: Array, bounds: Array, columns: Array, width: int) -> tuple[Sparse, Array]:
    """Count the ids between each pair of bounds by their columns, and those that have none."""
    keys, unknown = kernels.cells(ids, bounds, columns)
    keys.sort()
    rows = len(bounds) - 1
    return csr_array(kernels.tally(keys, rows), shape=(rows, width)), unknown


class TermCounter:
    """Counts batches, from any thread, giving each new term the next column.

    The order of the columns depends on the threads' timing. `Vocabulary` removes that.
    """

    def __init__(self) -> None:
        self._columns: dict[str, int] = defaultdict(count().__next__)

    @property
    def terms(self) -> Array:
        """The term of each column, packed: most will never be needed as Python strings."""
        return np.array(list(self._columns), np.dtypes.StringDType())

    def count(self, tokens: Tokens) -> Sparse:
        columns = partial(map, self._columns.__getitem__)
        return count_terms(tokens, self, columns, np.iinfo(np.int32).max)[0]


def select(counts: Sparse, rows: Array, columns: Array) -> Features:
    """The features of documents that were counted before the vocabulary was chosen."""

    in_order = bool((np.diff(columns) > 0).all())

    def part(some_rows: Array) -> tuple[Sparse, Array]:
        every = counts[some_rows]
        terms = every[:, columns]
        if not in_order:
            terms = terms.tocsc().tocsr()  # The quickest way to sort each row.
        return terms, every.sum(axis=1, dtype=np.int32) - terms.sum(axis=1, dtype=np.int32)

    # In parts, to bound the memory of the copies.
    stack, unknown = RowStack(), []
    for terms, missing in map_ordered(part, np.array_split(rows, min(len(rows) // 1000 + 1, 32))):
        stack.add(terms)
        unknown.append(missing)
    return Features(stack.matrix(len(columns)), np.concatenate(unknown))
