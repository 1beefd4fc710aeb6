"""A corpus's counts, in parts that need not be in this process's memory."""

from __future__ import annotations

import pickle
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any, cast

import numpy as np
from scipy.sparse import csr_array

from ..base.arrays import Array, Sparse
from ..base.parallel import map_ordered
from . import kernels
from .blocks import OWN_BLOCKS, Features, Summariser
from .stack import RowStack

IN_MEMORY = 1 << 23
"""The entries that a shelf keeps in memory. With more, it moves to a temporary file."""
_PART = 1 << 19
"""The entries that are put away together."""
_ROOM = 1.2
"""Some rows get room for so many times their share of the entries, which is seldom too little."""

Csr = tuple[Array, Array, Array]


class Shelf:
    """Documents by columns. Whatever reads it goes through the parts once, on the workers."""

    def __init__(self) -> None:
        self.entries = 0
        self._parts: list[Any] = []
        """Each is a matrix, a place in the file, or a future on a cluster's worker."""
        self._bounds = [0]
        self._waiting: list[Sparse] = []
        self._shelved = 0
        self._cluster: Any = None
        self._file: IO[bytes] | None = None
        self._lock = Lock()

    def add(self, matrix: Sparse) -> None:
        self._waiting.append(matrix)
        self.entries += matrix.nnz
        if self.entries - self._shelved >= _PART:
            self.close()

    def add_held(self, cluster: Any, future: Any, rows: int, entries: int) -> None:
        """Rows that stay on a worker."""
        self._cluster = cluster
        self.entries += entries
        self._parts.append(future)
        self._bounds.append(self._bounds[-1] + rows)

    def change_held(self, function: Callable[[Any], Csr]) -> None:
        self._parts = self._cluster.later(function, self._parts)

    def close(self) -> Shelf:
        """Put away the last rows that were added."""
        if self._waiting:
            part: Any = packed(self._waiting)
            self._bounds.append(self._bounds[-1] + len(part[2]) - 1)
            self._waiting, self._shelved = [], self.entries
            self._parts.append(part)
            if self._file:
                self._parts[-1] = _written(part, self._file)
            elif self.large:
                self._file = file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, file.close)
                self._parts = [_written(each, file) for each in self._parts]
        return self

    def __len__(self) -> int:
        return self._bounds[-1]

    @property
    def large(self) -> bool:
        return self.entries > IN_MEMORY

    def __getstate__(self) -> dict[str, Any]:
        """A copy has every part in memory."""
        parts = [part.result() if self._cluster else self._load(part) for part in self._parts]
        return {"entries": self.entries, "_parts": parts, "_bounds": self._bounds}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Shelf()) | state)

    def map(self, function: Callable[..., Any], rows: Array, *beside: Any) -> Iterator[Any]:
        """`function(part, rows, *beside)` for each part, with its share of the sorted rows."""
        items = self._calls(rows, beside)
        if self._cluster:
            return self._cluster.starmap(function, items)
        return map_ordered(lambda item: function(self._load(item[0]), *item[1:]), items)

    def sum(self, function: Callable[..., tuple[Any, ...]], rows: Array, *beside: Any) -> Any:
        """The results of `map`, added up item by item."""
        if self._cluster:
            return self._cluster.reduce(_added, function, self._calls(rows, beside))
        return reduce(_added, self.map(function, rows, *beside))

    def totals(self, rows: Array, width: int) -> Array:
        """Over some rows: each column's number of entries, and their sum."""
        if self._cluster and len(rows):
            return self.sum(partial(_totals, width), rows)[0].toarray()
        totals = np.zeros((width, 2), np.int64)
        for part, own in self.map(lambda *both: both, rows):  # In place: a part may be small.
            kernels.add_totals(part, own, totals)
        return totals.T

    def select(self, rows: Array, columns: Array, width: int) -> Selection:
        """Some rows, in some of the `width` columns."""
        places = np.full(width, kernels.UNKNOWN, np.int32)
        places[columns] = np.arange(len(columns))
        return Selection(self, rows, places, len(columns), bool((np.diff(columns) < 0).any()))

    def _calls(self, rows: Array, beside: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
        cuts = rows.searchsorted(self._bounds).tolist()
        for part, start, a, b in zip(self._parts, self._bounds, cuts, cuts[1:], strict=False):
            if a < b:
                yield part, rows[a:b] - start, *(each[a:b] for each in beside)

    def _load(self, part: Any) -> Csr:
        if isinstance(part, int) and self._file:
            with self._lock:
                self._file.seek(part)
                return pickle.load(self._file)
        return part


@dataclass
class Selection:
    """Some rows of a shelf, with each column moved to its place or left out."""

    shelf: Shelf
    rows: Array
    places: Array
    width: int
    unordered: bool
    """Whether the places are in another order than the columns."""

    def load(self) -> Features:
        rows, order = np.unique(self.rows, return_inverse=True)
        stack = RowStack(
            room=int(_ROOM * self.shelf.entries * len(rows) / max(len(self.shelf), 1)) + 1
        )
        unknown = [np.empty(0, np.int32)]
        for part in self.shelf.map(
            partial(_selected, self.places, self.width, self.unordered), rows
        ):
            stack.add(part.terms)
            unknown.append(part.unknown)
        features = Features(stack.matrix(self.width), np.concatenate(unknown))
        return features if np.array_equal(rows, self.rows) else features[order]

    def summed(self, function: Summariser, labels: Sparse) -> tuple[Any, ...]:
        order = np.argsort(self.rows, kind="stable")
        summarise = partial(_summarised, function, self.places, self.width)
        return self.shelf.sum(summarise, self.rows[order], labels[order])


class _OnFirstUse:
    """Python asks it for a block only while the instance lacks that."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, features: Shelved | None, owner: type) -> Any:
        return self if features is None else features.load(self._name)


class Shelved(Features):
    """Features whose large blocks are brought into memory only when they are read.

    Sums need none of that. One made by the constructor is like any other `Features`.
    """

    _selections: Mapping[str, Selection] = {}

    terms, unknown, characters, opening, pairs = (cast(Any, _OnFirstUse()) for _ in range(5))

    @classmethod
    def of(cls, selections: Mapping[str, Selection], **others: Any) -> Shelved:
        """`others` are those of its fields that are in memory."""
        features = object.__new__(cls)
        absent = dict.fromkeys(set(OWN_BLOCKS) - {"terms", "unknown", *selections})
        vars(features).update(absent | {"added": {}} | others, _selections=selections)
        return features

    def load(self, name: str) -> Any:
        """A block. The terms and their `unknown` come together."""
        block = "terms" if name == "unknown" else name
        loaded = self._selections[block].load()
        vars(self)[block] = loaded.terms
        if block == "terms":
            vars(self)["unknown"] = loaded.unknown
        return vars(self)[name]

    def __len__(self) -> int:
        return next((len(own.rows) for own in self._selections.values()), 0) or super().__len__()

    def __getitem__(self, rows: Array | slice) -> Features:
        if not self._selections:
            return super().__getitem__(rows)
        waiting = {n: s for n, s in self._selections.items() if n not in vars(self)}
        fields = {name: block for name, block in self._present.items() if block is not None}
        own = {name: block[rows] for name, block in fields.items()}
        added = {name: block[rows] for name, block in self.added.items()}
        selections = {name: replace(each, rows=each.rows[rows]) for name, each in waiting.items()}
        return Shelved.of(selections, **own, added=added)

    def changed(self, **fields: Any) -> Features:
        if not self._selections:
            return super().changed(**fields)
        waiting = {name: own for name, own in self._selections.items() if name not in fields}
        return Shelved.of(waiting, **self._present | {"added": self.added} | fields)

    def summed(self, function: Summariser, labels: Sparse) -> tuple[Any, ...]:
        if "terms" not in vars(self) and len(self):
            return self._selections["terms"].summed(function, labels)
        return super().summed(function, labels)

    def release(self) -> None:
        for name in (*self._selections, *(["unknown"] if "terms" in self._selections else [])):
            vars(self).pop(name, None)

    @property
    def _present(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in OWN_BLOCKS if name in vars(self)}


def packed(matrices: list[Sparse]) -> Csr:
    """The rows of some matrices together, as a shelf keeps them."""
    matrices = matrices or [csr_array((0, 1), dtype=np.int32)]
    data = np.concatenate([matrix.data for matrix in matrices])
    lengths = np.concatenate([[0], *(np.diff(matrix.indptr) for matrix in matrices)])
    return (
        data.astype(np.uint16 if data.max(initial=0) < 1 << 16 else np.int32),
        np.concatenate([matrix.indices for matrix in matrices], dtype=np.int32),
        np.cumsum(lengths, dtype=np.int64),
    )


def _written(part: Csr, file: IO[bytes]) -> int:
    place = file.tell()
    pickle.dump(part, file, 5)
    return place


def _added(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(a + b for a, b in zip(first, second, strict=True))


def _totals(width: int, part: Csr, rows: Array) -> tuple[Sparse]:
    kernels.add_totals(part, rows, totals := np.zeros((width, 2), np.int64))
    return (csr_array(totals.T),)


def _selected(places: Array, width: int, sort: bool, part: Csr, rows: Array) -> Features:
    data, indices, indptr, unknown = kernels.choose(part, rows, places)
    terms = csr_array((data, indices, indptr), shape=(len(rows), width))
    if sort:
        terms = terms.tocsc().tocsr()  # The quickest way to sort each row.
    return Features(terms, unknown)


def _summarised(
    function: Summariser, places: Array, width: int, part: Csr, rows: Array, labels: Sparse
) -> tuple[Any, ...]:
    return function(_selected(places, width, False, part, rows).terms, labels)
