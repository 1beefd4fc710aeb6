"""Character n-grams, which also see the words that a vocabulary does not know."""

from __future__ import annotations

from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar
from zlib import crc32

import numpy as np

from ..base.arrays import Array, Sparse
from ..base.lazy import Lazy
from .blocks import Block
from .featurizer import Documents, Featurizer

if TYPE_CHECKING:
    from .shelf import Selection, Shelf

counting, kernels = Lazy("textmine.features.counting"), Lazy("textmine.features.kernels")
shelf = Lazy("textmine.features.shelf")

BUCKETS = 1 << 21
_MOST_COLUMNS = 300_000
_PAIRED_WORDS = 60
"""Small words decide a review or a request, which are about this long, and not an article."""
_SPACED_SIZES, _UNSPACED_SIZES = np.array([4]), np.array([1, 2])


class Characters(Featurizer):
    """Character n-grams: single ones and pairs or, in a language with spaces, runs of four."""

    name = "characters"
    shelved = True
    reach: ClassVar[dict[bool, int]] = {True: 3000, False: 3000}
    """The characters read from the start of a document, with and without spaces between words.
    Reading further adds time and hardly any accuracy."""

    buckets_: Array
    """The hashes of the training documents' n-grams."""

    def extract(self, documents: Documents) -> Sparse:
        return self._count(documents, _every_bucket(), BUCKETS)

    def pile(self) -> Any:
        return shelf.Shelf()

    def learn(self, pile: Shelf, rows: Array) -> None:
        documents = pile.totals(rows, BUCKETS)[0]
        floor = 0
        if len(seen := documents[documents > 0]) > _MOST_COLUMNS:
            floor = np.partition(seen, -_MOST_COLUMNS)[-_MOST_COLUMNS]
        self.buckets_ = np.flatnonzero(documents > floor).astype(np.int32)

    def selection(self, pile: Shelf, rows: Array) -> Selection:
        return pile.select(rows, self.buckets_, BUCKETS)

    def piled_blocks(self, pile: Shelf, rows: Array) -> dict[str, Block]:
        return {self.name: self.selection(pile, rows).load().terms}

    def blocks(self, documents: Documents) -> dict[str, Block]:
        return {self.name: self._count(documents, self._columns, len(self.buckets_))}

    def _count(self, documents: Documents, columns: Array, width: int) -> Sparse:
        """Documents by the `columns` that their n-grams' hashes have."""
        return counting.tally(*self._hashes(documents), columns, width)[0]

    def _hashes(self, documents: Documents) -> tuple[Array, Array]:
        """Of each n-gram, and where each document's start."""
        tokens, spaced = documents.tokens, documents.tokenizer.spaced
        sizes = _SPACED_SIZES if spaced else _UNSPACED_SIZES
        reach = self.reach[spaced]
        return kernels.grams(tokens.codes, tokens.offsets, _lower_case(), sizes, reach, BUCKETS)

    @cached_property
    def _columns(self) -> Array:
        columns = np.full(BUCKETS, -1, np.int32)
        columns[self.buckets_] = np.arange(len(self.buckets_))
        return columns


class Opening(Characters):
    """The character n-grams of each document's start, where its title usually is."""

    name = "opening"
    reach = {True: 100, False: 33}


class Pairs(Characters):
    """Each document's first words and pairs of words, with function words, numbers and emoji."""

    name = "pairs"

    def _hashes(self, documents: Documents) -> tuple[Array, Array]:
        tokens = documents.tokens

        def checksums(new: slice) -> Array:
            terms = (term.encode(errors="surrogatepass") for term in tokens.lexicon.terms[new])
            return np.fromiter(map(crc32, terms), np.uint32)

        words = tokens.lexicon.derive(Pairs, checksums)
        return kernels.pairs(tokens.ids, tokens.bounds, words, _PAIRED_WORDS, BUCKETS)


@cache
def _every_bucket() -> Array:
    return np.arange(BUCKETS, dtype=np.int32)


@cache
def _lower_case() -> Array:
    """For the alphabets' code points: lower case, with a space for any kind of space."""
    return np.array(
        [ord(" " if chr(c).isspace() else chr(c).lower()[0]) for c in range(0x2000)], np.uint32
    )
