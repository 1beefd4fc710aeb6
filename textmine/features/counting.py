"""Counting a corpus's terms, before any vocabulary is chosen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array, Sparse, sparse
from . import kernels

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
    data, indices, indptr = kernels.tally(keys, len(bounds) - 1)
    return sparse(data, indices, indptr, width), unknown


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

    def __reduce__(self) -> tuple[Any, ...]:
        """Columns are private to a process, so a copy starts afresh."""
        return TermCounter, ()

    def sorted(self, columns: Array) -> tuple[list[str], Array]:
        """The terms that some columns stand for, in order, and the columns as places among them."""
        every, places = list(self._columns), np.zeros(columns.max(initial=0) + 1, np.int32)
        places[columns] = 1
        used = sorted(np.flatnonzero(places).tolist(), key=every.__getitem__)
        places[used] = np.arange(len(used))
        return [every[column] for column in used], places[columns]

    def merge(self, terms: list[str]) -> Array:
        """Our column for each term of another counter."""
        return np.fromiter(map(self._columns.__getitem__, terms), np.int32, len(terms))

    def count(self, tokens: Tokens) -> Sparse:
        columns = partial(map, self._columns.__getitem__)
        return count_terms(tokens, self, columns, np.iinfo(np.int32).max)[0]
