"""The matrices that a model sees."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..base.arrays import Array, Sparse

Summariser = Callable[[Sparse, Sparse], tuple[Any, ...]]


@dataclass(frozen=True)
class Features:
    """Sparse blocks with a row for each document. They are shared: do not change them in place.

    A block that the model does not need is None.
    """

    terms: Sparse
    """Documents by terms: how often each occurs. Stop words are left out."""
    unknown: Array
    """How many of each document's terms are not in the vocabulary."""
    keywords: Sparse = None
    """Documents by keywords: 1 for each match, or less if it lies inside a longer word or keyword.
    """
    excluded: Sparse = None
    """Documents by concepts: where one of the concept's exclusions occurs."""
    characters: Sparse = None
    """Documents by character n-grams: how often each occurs."""
    opening: Sparse = None
    """The same for the start of each document, where its title usually is."""

    def __len__(self) -> int:
        return len(self.unknown)

    def __getitem__(self, rows: Array | slice) -> Features:
        blocks = {name: block[rows] for name, block in vars(self).items() if block is not None}
        return Features(**blocks)

    def summed(self, function: Summariser, labels: Sparse) -> tuple[Any, ...]:
        """See `Training.summed`."""
        return function(self.terms, labels)

    def release(self) -> None:
        """Let go of whatever can be loaded again."""

    @property
    def lengths(self) -> Array:
        """Each document's number of distinct known terms."""
        bounds = self.terms.indptr
        return bounds[1:] - bounds[:-1]

    @property
    def empty(self) -> Array:
        """Which documents offer nothing to go by."""
        empty = self.lengths == 0
        if self.keywords is not None:
            empty &= self.keywords.indptr[1:] == self.keywords.indptr[:-1]
        return empty
