"""The matrices that a model sees."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeAlias

import numpy as np

from ..base.arrays import Array, Sparse, row_sizes
from ..base.lazy import Lazy

kernels = Lazy("textmine.features.kernels")

Block: TypeAlias = Any
"""A row for each document: a `scipy.sparse.csr_array`, or a NumPy array of two dimensions."""
Summariser = Callable[[Sparse, Sparse], tuple[Any, ...]]


@dataclass(frozen=True)
class Features:
    """Blocks with a row for each document. They are shared: do not change them in place.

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
    scattered: Sparse = None
    """Documents by keywords: of its words that occur, the share that lie far from the others."""
    pairs: Sparse = None
    """Documents by words and pairs of words, with stop words and numbers: how often each occurs."""
    added: Mapping[str, Block] = field(default_factory=dict)
    """By name, the blocks of the recipe's `features`, and any other that the model named."""
    blank: Array | None = None
    """Which documents have no text. Only with `added` blocks, which may be filled even so."""

    def __len__(self) -> int:
        return len(self.unknown)

    def __getitem__(self, rows: Array | slice) -> Features:
        blocks = {name: getattr(self, name) for name in OWN_BLOCKS}
        own = {name: block[rows] for name, block in blocks.items() if block is not None}
        return Features(**own, added={name: block[rows] for name, block in self.added.items()})

    def changed(self, **fields: Any) -> Features:
        """A copy with some other blocks."""
        return replace(self, **fields)

    def summed(self, function: Summariser, labels: Sparse) -> tuple[Any, ...]:
        """See `Training.summed`."""
        return function(self.terms, labels)

    def release(self) -> None:
        """Let go of whatever can be loaded again."""

    @property
    def lengths(self) -> Array:
        """Each document's number of distinct known terms."""
        return row_sizes(self.terms)

    @property
    def known_share(self) -> Array:
        """Of each document's terms, the share that is in the vocabulary."""
        known = kernels.row_sums(self.terms.data, self.terms.indptr)
        return known / np.maximum(known + self.unknown, 1)

    @property
    def empty(self) -> Array:
        """Which documents offer nothing to go by, in any block."""
        empty = self.without_terms
        if self.characters is not None:  # They tell of an unknown word, and not of a sign.
            empty &= (row_sizes(self.characters) == 0) | (self.unknown == 0)
        if self.pairs is not None:
            empty &= row_sizes(self.pairs) == 0
        return empty

    @property
    def without_terms(self) -> Array:
        """Which have no known term or keyword, and nothing in an added block."""
        empty = self.lengths == 0
        if self.keywords is not None:
            empty &= row_sizes(self.keywords) == 0
        for block in self.added.values():
            empty &= ~block.any(axis=1) if isinstance(block, np.ndarray) else row_sizes(block) == 0
        return empty if self.blank is None else empty | self.blank


OWN_BLOCKS = [each.name for each in fields(Features) if each.name != "added"]
"""Those that are attributes of `Features`."""
