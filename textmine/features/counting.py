"""Counting a corpus's terms, before any vocabulary is chosen."""

from __future__ import annotations

import marshal
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import count, islice
from threading import Lock
from typing import Any

import numpy as np

from ..base.arrays import Array, Sparse, sparse
from ..text.tokens import NEGATED, Tokens
from . import kernels

_MARSHAL_VERSION = 2
"""The last that does not look for repeated objects, which distinct terms never are."""


def count_terms(
    tokens: Tokens, owner: object, columns: Callable[[list[str]], Iterable[int]], width: int
) -> tuple[Sparse, Array]:
    """Documents by columns, and each document's number of unknown terms.

    `columns` gives the column of each term, or -1 if it is unknown. For one `owner` it must always
    give the same, since its answers are remembered.
    """
    lexicon = tokens.lexicon

    def places(new: slice) -> Array:
        term_columns = np.fromiter(columns(lexicon.terms[new]), np.int32)
        stop = np.frombuffer(bytes(lexicon.stop[new]), bool)
        return np.where(stop, kernels.IGNORED, term_columns)

    keys, unknown = kernels.cells(tokens.ids, tokens.bounds, lexicon.derive(owner, places))
    if len(negated := tokens.negated):
        twins = [NEGATED + lexicon.terms[entry] for entry in tokens.ids[negated].tolist()]
        twin_columns = np.fromiter(columns(twins), np.int32)
        bounds = negated.searchsorted(tokens.bounds)
        twin_keys, _ = kernels.cells(np.arange(len(twins), dtype=np.int32), bounds, twin_columns)
        keys = np.append(keys, twin_keys)
    return _counted(keys, len(tokens), width), unknown


def tally(ids: Array, bounds: Array, columns: Array, width: int) -> tuple[Sparse, Array]:
    """Count the ids between each pair of bounds by their columns, and those that have none."""
    keys, unknown = kernels.cells(ids, bounds, columns)
    return _counted(keys, len(bounds) - 1, width), unknown


def _counted(keys: Array, rows: int, width: int) -> Sparse:
    keys.sort()
    data, indices, indptr = kernels.tally(keys, rows)
    return sparse(data, indices, indptr, width)


class TermCounter:
    """Counts batches, from any thread, giving each new term the next column.

    The order of the columns depends on the threads' timing. `Vocabulary` removes that.
    """

    def __init__(self) -> None:
        self._columns: dict[str, int] = defaultdict(count().__next__)
        self._listed: list[str] = []
        self._earliest = np.empty(0)
        self._lock = Lock()

    @property
    def terms(self) -> Array:
        """The term of each column, packed: most will never be needed as Python strings."""
        return np.array(list(self._columns), np.dtypes.StringDType())

    def __reduce__(self) -> tuple[Any, ...]:
        """Columns are private to a process, so a copy starts afresh."""
        return TermCounter, ()

    def part(self, columns: Array, shard: int) -> tuple[list[str], bytes, Array]:
        """For a shard's counts, which stay on a worker: the terms to report; all its terms, packed;
        and its columns as places among those.

        A term goes unreported only if an earlier shard has it. So every term is heard of, whichever
        results are lost and made again.
        """
        places = np.zeros(columns.max(initial=0) + 1, np.int32)
        places[columns] = 1
        used = np.flatnonzero(places)
        places[used] = np.arange(len(used))
        with self._lock:
            self._listed += list(islice(self._columns, len(self._listed), None))
            added = len(self._listed) - len(self._earliest)
            self._earliest = np.append(self._earliest, np.full(added, np.inf))
            new = used[self._earliest[used] >= shard]
            self._earliest[new] = shard
        reported = list(map(self._listed.__getitem__, new.tolist()))
        shard_terms = list(map(self._listed.__getitem__, used.tolist()))
        return reported, marshal.dumps(shard_terms, _MARSHAL_VERSION), places[columns]

    def merge(self, terms: list[str]) -> None:
        """Give columns to the terms that another counter met."""
        deque(map(self._columns.__getitem__, terms), maxlen=0)  # Looking one up adds it.

    def renumbering(self) -> Renumbering:
        return Renumbering(list(self._columns))

    def count(self, tokens: Tokens) -> Sparse:
        columns = partial(map, self._columns.__getitem__)
        return count_terms(tokens, self, columns, np.iinfo(np.int32).max)[0]


class Renumbering:
    """Moves what `TermCounter.part` left on a worker to the columns of the whole corpus."""

    def __init__(self, terms: list[str]) -> None:
        self._terms = marshal.dumps(terms, _MARSHAL_VERSION)

    def __call__(self, part: tuple[bytes, Array, Array, Array]) -> tuple[Array, Array, Array]:
        terms, data, indices, indptr = part
        columns = np.fromiter(map(self._columns.__getitem__, marshal.loads(terms)), np.int32)
        return data, columns[indices], indptr

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(marshal.loads(self._terms), count()))
