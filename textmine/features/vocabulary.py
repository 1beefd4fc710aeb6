"""Which terms a model knows, and in which columns."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array, Sparse
from ..component import Component, option
from .blocks import Features

if TYPE_CHECKING:
    from ..text.tokenizer import Tokens


class Vocabulary(Component):
    """The terms of the training documents, cut and sorted."""

    name = "vocabulary"

    min_documents: int = option(1, "Leave out terms found in fewer documents than this.", ge=1)
    max_terms: int = option(
        150_000, "Keep at most this many terms, leaving out the rarest first.", ge=1
    )

    terms_: list[str]

    def fit(self, counts: Sparse, terms: Sequence[str]) -> Array:
        """Choose among `terms`, the columns of `counts`. Returns the chosen columns, in order."""
        documents = np.bincount(counts.indices, minlength=len(terms))
        chosen = np.flatnonzero(documents >= self.min_documents)
        if len(chosen) > self.max_terms:
            totals = counts.sum(axis=0)[chosen]
            # Terms that are equally rare go together, unless that would leave none.
            floor = -np.partition(-totals, self.max_terms)[self.max_terms]
            chosen = chosen[totals > floor] if totals.max() > floor else chosen[totals == floor]
        columns = sorted(chosen.tolist(), key=terms.__getitem__)[: self.max_terms]
        self.terms_ = [terms[column] for column in columns]
        return np.array(columns, np.int32)

    def count(self, tokens: Tokens) -> Features:
        from .counting import count_terms

        columns = map(self._columns.get, tokens.terms, repeat(-1))
        return Features(*count_terms(tokens, columns, len(self.terms_)))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(self.terms_, range(len(self.terms_)), strict=True))


def select(counts: Sparse, columns: Array) -> Features:
    """The features of documents that were counted before the vocabulary was chosen."""
    terms = counts[:, columns].tocsc().tocsr()  # The quickest way to sort each row.
    return Features(terms, (counts.sum(axis=1) - terms.sum(axis=1)).astype(np.int32))
