"""The token stream."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..base.arrays import Array, grown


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

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def bounds(self) -> Array:
        """Where each document starts in `ids`, then the length of `ids`."""
        return self.starts.searchsorted(self.offsets)

    def document(self, index: int) -> list[Token]:
        """One document's tokens, with offsets into its original text."""
        part = slice(self.bounds[index], self.bounds[index + 1])
        starts = (self.starts[part] - self.offsets[index]).tolist()
        ends = (self.ends[part] - self.offsets[index]).tolist()
        return [
            Token(self.lexicon.terms[i], start, end, self.lexicon.stop[i])
            for i, start, end in zip(self.ids[part], starts, ends, strict=True)
        ]
