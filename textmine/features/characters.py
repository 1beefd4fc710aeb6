"""Character n-grams, which also see the words that a vocabulary does not know."""

from __future__ import annotations

from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array, Sparse
from ..base.component import Component
from ..base.lazy import Lazy

if TYPE_CHECKING:
    from ..text.tokens import Tokens
    from .shelf import Shelf

counting, kernels = Lazy("textmine.features.counting"), Lazy("textmine.features.kernels")

BUCKETS = 1 << 21
BLOCKS = {"characters": (3000, 3000), "opening": (33, 100)}
"""The characters read from the start of a document, without and with spaces between words.
Reading further adds time and hardly any accuracy."""
_MOST_COLUMNS = 300_000
_ENOUGH_DOCUMENTS = 200


def count_grams(
    tokens: Tokens, block: str, spaced: bool, columns: Array | None = None, width: int = BUCKETS
) -> Sparse:
    """Documents by hashed n-grams, or by the `columns` that those hashes have.

    They are single characters and pairs, or in a language with spaces runs of four.
    """
    sizes = np.array([4] if spaced else [1, 2])
    ids, bounds = kernels.grams(
        tokens.codes, tokens.offsets, _lower_case(), sizes, BLOCKS[block][spaced], BUCKETS
    )
    return counting.tally(ids, bounds, _every_bucket() if columns is None else columns, width)[0]


class CharacterGrams(Component):
    """The n-grams of the training documents."""

    name = "character grams"

    buckets_: Array

    def fit(self, counts: Shelf, rows: Array) -> CharacterGrams:
        documents = counts.totals(rows, BUCKETS)[0]
        found = documents[documents > 0]
        floor = int(len(rows) >= _ENOUGH_DOCUMENTS)
        if len(found) > _MOST_COLUMNS:
            floor = max(floor, np.partition(found, -_MOST_COLUMNS)[-_MOST_COLUMNS])
        self.buckets_ = np.flatnonzero(documents > floor).astype(np.int32)
        return self

    def count(self, tokens: Tokens, block: str, spaced: bool) -> Sparse:
        return count_grams(tokens, block, spaced, self._columns, len(self.buckets_))

    @cached_property
    def _columns(self) -> Array:
        columns = np.full(BUCKETS, -1, np.int32)
        columns[self.buckets_] = np.arange(len(self.buckets_))
        return columns


@cache
def _every_bucket() -> Array:
    return np.arange(BUCKETS, dtype=np.int32)


@cache
def _lower_case() -> Array:
    """For the alphabets' code points: lower case, with a space for any kind of space."""
    return np.array(
        [ord(" " if chr(c).isspace() else chr(c).lower()[0]) for c in range(0x2000)], np.uint32
    )
