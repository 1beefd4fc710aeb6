"""Scores for training documents from fits that have not seen their labels."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array, Sparse, release_memory
from ..evaluation.splits import shuffled
from .contracts import HeldOut, Training

if TYPE_CHECKING:
    from .pair import Pair

_FOLDS = 5
_LEAST_DOCUMENTS = 10
_SMALL_ENTRIES, _SMALL_DOCUMENTS = 500_000, 12_000
"""Up to this size every labelled document is held out once. Past it, one part is."""
_MOST_HELD_OUT = 3000
_MOST_CELLS = 1 << 25


class Folds:
    """Parts of the labelled documents, which never separate copies of a text."""

    def __init__(self, training: Training) -> None:
        self._training = replace(training)  # A copy, so that the two do not hold each other.
        self.parts: list[Array] = []
        rows = np.flatnonzero(training.labelled)
        if len(rows) >= _LEAST_DOCUMENTS:
            digests = (
                np.arange(len(training.features)) if training.digests is None else training.digests
            )
            rows = shuffled(rows, digests, np.random.default_rng([training.seed, _FOLDS]))
            firsts = np.flatnonzero(np.append(True, digests[rows][1:] != digests[rows][:-1]))
            most = _MOST_CELLS // training.labels.shape[1]
            small = (
                len(rows) <= min(_SMALL_DOCUMENTS, most)
                and training.summed(_entries)[0] <= _SMALL_ENTRIES
            )
            size = len(rows) / _FOLDS if small else min(len(rows) / _FOLDS, _MOST_HELD_OUT, most)
            cuts = firsts[
                np.minimum(firsts.searchsorted(size * np.arange(1, _FOLDS)), len(firsts) - 1)
            ]
            parts = np.split(rows, cuts)[: _FOLDS if small else 1]
            self.parts = [np.sort(part) for part in parts if 0 < len(part) < len(rows)]
        self.rows = np.concatenate([np.empty(0, int), *self.parts])
        """The held-out rows of the training, part by part."""
        self._last: tuple[str, list[Pair]] = ("", [])

    def scores(self, pair: Pair) -> Array:
        """`rows` by labels. To the fits, held-out documents are unlabelled ones."""
        if isinstance(model := getattr(pair, "model_", None), HeldOut):
            return pair.widen(model.held_out_scores())
        training = self._training
        lenders = self._last[1] if self._last[0] == repr(pair.model) else []
        fitted = []
        for number, part in enumerate(self.parts):
            labels = training.labels.copy()
            labels.data[np.isin(labels.tocoo().row, part)] = 0
            labels.eliminate_zeros()
            release_memory()
            fitted.append(
                pair.fitted(replace(training, labels=labels), lenders[number] if lenders else None)
            )
        self._last = repr(pair.model), fitted
        return np.vstack(
            [f.score(training.features[p]) for f, p in zip(fitted, self.parts, strict=True)]
        )


def _entries(terms: Sparse, labels: Sparse) -> tuple[int]:
    return (np.diff(terms.indptr)[np.diff(labels.indptr) > 0].sum(),)
