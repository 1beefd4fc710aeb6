"""The token stream."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..base.arrays import Array, grown

NO_PLACES = np.empty(0, np.int32)
NEGATED = "¬"
"""Starts the term that a word is counted as once more, where it is negated."""


class Token(NamedTuple):
    term: str
    start: int
    end: int
    stop: bool = False


@dataclass
class Lexicon:
    """The distinct tokens that a tokenizer has met: each one's form, term and stop flag.

    It only grows, so batches can share it, and what is derived from an entry is derived once.
    """

    forms: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    stop: list[bool] = field(default_factory=list)
    _derived: WeakKeyDictionary[Any, tuple[Array, int]] = field(default_factory=WeakKeyDictionary)

    def derive(self, owner: Any, numbers: Callable[[slice], Array]) -> Array:
        """A row for each entry, remembered for `owner`: `numbers` is asked only for new ones."""
        values, known = self._derived.get(owner) or (numbers(slice(0, 0)), 0)
        if (size := len(self.stop)) > known:
            if size > len(values):
                values = grown(values, 2 * size)
            values[known:size] = numbers(slice(known, size))
            self._derived[owner] = values, size
        return values


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of documents, in order, stop words included."""

    codes: Array
    """The documents' characters in their plain forms, each document followed by a line feed."""
    offsets: Array
    """Where each document starts in `codes`, then the length of `codes`."""
    lexicon: Lexicon
    ids: Array
    """Each token's entry in the lexicon."""
    starts: Array
    ends: Array
    negated: Array = field(default_factory=lambda: NO_PLACES)
    """The tokens that a negation bears on."""
    gaps: Array = field(default_factory=lambda: NO_PLACES)
    """For each character of the texts that `codes` leaves out: the place of the one after it."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def bounds(self) -> Array:
        """Where each document starts in `ids`, then the length of `ids`."""
        return self.starts.searchsorted(self.offsets)

    def in_text(self, rows: Array | int, starts: Array, ends: Array) -> tuple[list[int], list[int]]:
        """Spans of `codes`, as spans of the original texts of their rows."""
        origins = self.offsets[rows]
        if len(self.gaps):
            origins = origins + self.gaps.searchsorted(origins, "right")
            starts = starts + self.gaps.searchsorted(starts, "right")
            ends = np.maximum(ends + self.gaps.searchsorted(ends), starts)
        return (starts - origins).tolist(), (ends - origins).tolist()

    def document(self, index: int) -> list[Token]:
        """One document's tokens, with offsets into its original text."""
        part = slice(self.bounds[index], self.bounds[index + 1])
        starts, ends = self.in_text(index, self.starts[part], self.ends[part])
        return [
            Token(self.lexicon.terms[i], start, end, self.lexicon.stop[i])
            for i, start, end in zip(self.ids[part], starts, ends, strict=True)
        ]
