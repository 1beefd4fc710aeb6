"""Which terms a model knows, and in which columns."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array, Sparse
from ..base.component import Component
from ..base.lazy import Lazy
from ..base.options import option

if TYPE_CHECKING:
    from ..text.tokens import Tokens
    from .shelf import Shelf


counting = Lazy("textmine.features.counting")


class Vocabulary(Component):
    """The terms of the training documents, cut and sorted."""

    name = "vocabulary"

    min_documents: int = option(1, "Leave out terms found in fewer documents than this.", ge=1)
    max_terms: int = option(
        150_000, "Keep at most this many terms, leaving out the rarest first.", ge=1
    )

    terms_: list[str]

    def fit(self, counts: Shelf, rows: Array, terms: Array, always: Array | None = None) -> Array:
        """Choose among `terms` by some rows of their counts. Returns their columns, in order.

        The columns in `always` are kept whatever their counts.
        """
        documents, totals = counts.totals(rows, len(terms))
        chosen = np.flatnonzero(documents >= self.min_documents)
        if len(chosen) > self.max_terms:
            chosen = self._commonest(terms, chosen, totals[chosen])
        if always is not None:
            chosen = np.union1d(chosen, always)
        columns, self.terms_ = _in_order(terms, chosen)
        return columns

    def _commonest(self, terms: Array, columns: Array, totals: Array) -> Array:
        """Terms that are equally rare go together, unless that would leave none."""
        floor = -np.partition(-totals, self.max_terms)[self.max_terms]
        if totals.max() > floor:
            return columns[totals > floor]
        return _in_order(terms, columns[totals == floor])[0][: self.max_terms]

    def count(self, tokens: Tokens) -> tuple[Sparse, Array]:
        """Documents by terms, and each document's number of unknown terms."""

        def columns(terms: list[str]) -> Iterable[int]:
            return map(self._columns.get, terms, repeat(-1))

        return counting.count_terms(tokens, self, columns, len(self.terms_))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(self.terms_, range(len(self.terms_)), strict=True))


def _in_order(terms: Array, columns: Array) -> tuple[Array, list[str]]:
    """The columns in the order of their terms, and those terms."""
    # Sorting by the first three characters, as one number, leaves Python's sort little to do.
    heads = terms.astype("U3").view(np.uint32).reshape(-1, 3)[columns].astype(np.uint64)
    columns = columns[np.argsort(heads[:, 0] << 42 | heads[:, 1] << 21 | heads[:, 2])]
    words = terms[columns].tolist()
    order = sorted(range(len(words)), key=words.__getitem__)
    return columns[order].astype(np.int32), list(map(words.__getitem__, order))
