"""The featurizer that every pipeline has: how often each term occurs."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse
from ..base.lazy import Lazy
from .blocks import Block
from .featurizer import Documents, Featurizer
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from .counting import TermCounter
    from .shelf import Selection, Shelf

counting, shelf = Lazy("textmine.features.counting"), Lazy("textmine.features.shelf")


class CountedTerms(NamedTuple):
    """A corpus's counts of every term, before any vocabulary is chosen."""

    counts: Shelf
    terms: Array
    """The term of each column."""
    always: Array | None = None
    """The columns that every vocabulary keeps."""


class Terms(Featurizer):
    """How often each term of the `vocabulary` occurs."""

    name = "terms"
    shelved = True

    vocabulary_: Vocabulary
    _kept: Array
    """For each term of the vocabulary, its column in the counted corpus."""

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Terms:
        """It knows no term until it has learned."""
        terms = cls()
        terms.vocabulary_ = vocabulary
        vocabulary.terms_ = []
        terms._kept = np.empty(0, np.int32)
        return terms

    @cached_property
    def counter(self) -> TermCounter:
        return counting.TermCounter()

    @property
    def kept(self) -> Array:
        return self._kept

    def extract(self, documents: Documents) -> Sparse:
        return self.counter.count(documents.tokens)

    def pile(self) -> Any:
        return shelf.Shelf()

    def learn(self, pile: CountedTerms, rows: Array) -> None:
        self._kept = self.vocabulary_.fit(pile.counts, rows, pile.terms, pile.always)

    def selection(self, pile: CountedTerms, rows: Array) -> Selection:
        return pile.counts.select(rows, self._kept, len(pile.terms))

    def piled_blocks(self, pile: CountedTerms, rows: Array) -> dict[str, Block]:
        counts = self.selection(pile, rows).load()
        return {"terms": counts.terms, "unknown": counts.unknown}

    def blocks(self, documents: Documents) -> dict[str, Block]:
        terms, unknown = self.vocabulary_.count(documents.tokens)
        return {"terms": terms, "unknown": unknown}
