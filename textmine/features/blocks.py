"""The matrices that a model sees."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Sparse


@dataclass(frozen=True)
class Features:
    """Sparse blocks with a row for each document. They are shared: do not change them in place."""

    terms: Sparse
    """Documents by terms: how often each occurs. Stop words are left out."""
    unknown: Array
    """How many of each document's terms are not in the vocabulary."""

    def __len__(self) -> int:
        return len(self.unknown)

    def __getitem__(self, rows: Array | slice) -> Features:
        return Features(self.terms[rows], self.unknown[rows])

    @property
    def empty(self) -> Array:
        """Which documents offer nothing to go by."""
        return np.diff(self.terms.indptr) == 0
