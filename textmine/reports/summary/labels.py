"""The labels that a summary counts, each also counted under the concepts above it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ...base.arrays import Sparse, indicator
from ...taxonomy.taxonomy import levels

NO_LABEL = "(no label)"
Broader = Mapping[str, Sequence[Sequence[str]]]
"""As `Taxonomy.broader` gives it."""


class Labels:
    """The id "" stands for no label."""

    def __init__(self, ids: Iterable[str], names: Mapping[str, str], broader: Broader) -> None:
        """It has the `ids` in their order, and then the concepts above them."""

        def parents(label: str) -> list[str]:
            return [parent for parent, _ in broader.get(label, ())]

        self.ids = list(levels(ids, parents))
        self.places = {label: k for k, label in enumerate(self.ids)}
        known = {i: name for own in broader.values() for i, name in own} | dict(names)
        self.names = [known.get(label) or label or NO_LABEL for label in self.ids]
        self.parents = [[self.places[i] for i in parents(label)] for label in self.ids]
        self.is_tree = any(self.parents)

    def __len__(self) -> int:
        return len(self.ids)

    def above(self, label: int) -> list[int]:
        """With itself."""
        return list(levels([label], self.parents.__getitem__))

    def rolled_up(self, matrix: Sparse) -> Sparse:
        """From documents by the first of `ids`, to documents by all of them."""
        if matrix.shape[1] == len(self) and not self.is_tree:
            return matrix
        ancestry = indicator([sorted(self.above(k)) for k in range(matrix.shape[1])], len(self))
        return (matrix.astype(np.int32) @ ancestry).astype(bool)

    def matrix(self, documents: Iterable[Sequence[str]]) -> Sparse:
        """Of each document's ids."""
        rows = [sorted({self.places[i] for i in own or [""]}) for own in documents]
        return self.rolled_up(indicator(rows, len(self)))

    def outline(self, order: Sequence[int]) -> list[tuple[int, int]]:
        """Some labels with their depths: each once, below its first parent, and in that order."""
        below: dict[int, list[int]] = {k: [] for k in order}
        tops: list[int] = []
        for k in order:
            parent = next((p for p in self.parents[k] if p in below), None)
            if parent is None or k in self.above(parent):
                tops.append(k)
            else:
                below[parent].append(k)

        def descend(labels: list[int], depth: int) -> Iterator[tuple[int, int]]:
            for k in labels:
                yield k, depth
                yield from descend(below[k], depth + 1)

        return list(descend(tops, 0))
