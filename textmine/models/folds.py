"""The training documents that are held out, to be scored by fits that never saw their labels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..base.arrays import Array

_FOLDS = 5
_LEAST_DOCUMENTS = 10
_SMALL_ENTRIES, _SMALL_DOCUMENTS, _SMALL_CELLS = 500_000, 12_000, 1 << 23
"""The last is documents times labels. Up to this size every labelled document is held out
once. Past it, one part is."""
_MOST_HELD_OUT = 3000
"""In that one part. More would sharpen calibration little."""
_MOST_CELLS = 1 << 25
"""Of the held-out scores, which are dense."""


class Folds:
    """Parts of the judged documents, which never separate copies of a text."""

    def __init__(
        self,
        judged: Array,
        digests: Array,
        labels: int,
        seed: int,
        entries: Callable[[], int],
        every: bool = False,
    ) -> None:
        """`entries` counts the judged documents' terms, which may take a pass over a shelf.

        With `every`, each document is held out, however many there are.
        """
        self.parts: list[Array] = []
        if len(judged) >= _LEAST_DOCUMENTS:
            most = _MOST_CELLS // labels
            is_few = len(judged) <= min(_SMALL_DOCUMENTS, _SMALL_CELLS // labels)
            small = is_few and entries() <= _SMALL_ENTRIES
            rows = shuffled(judged, digests, np.random.default_rng([seed, _FOLDS]))
            size = len(rows) / _FOLDS
            if small or every:
                parts = _cut(rows, digests, size)
            else:
                parts = _cut(rows, digests, min(size, _MOST_HELD_OUT, most))[:1]
            self.parts = [np.sort(part) for part in parts if 0 < len(part) < len(rows)]
        self.rows = np.concatenate([np.empty(0, int), *self.parts])
        """The held-out rows of the training, part by part."""
        self.fits: dict[Any, list[Any]] = {}
        """For the last model that was scored, its fit beside each part."""
        self.scores: dict[Any, Array] | None = None
        """If somebody sets this, each pair's held-out scores are kept in it, or taken from it."""


def shuffled(rows: Array, digests: Array, random: np.random.Generator) -> Array:
    """The rows in a random order, with copies side by side."""
    groups = np.unique(digests[rows], return_inverse=True)[1]
    return rows[np.argsort(random.permutation(groups.max() + 1)[groups], kind="stable")]


def _cut(rows: Array, digests: Array, size: float) -> list[Array]:
    """Shuffled rows in parts of about that size, but for the last, cut between two texts."""
    ordered = digests[rows]
    firsts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    nearest = firsts.searchsorted(size * np.arange(1, _FOLDS))
    return np.split(rows, firsts[np.minimum(nearest, len(firsts) - 1)])
