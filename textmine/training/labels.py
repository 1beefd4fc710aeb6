"""Which documents have which labels: one of them, (none), or no judgement yet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ..base.arrays import Array, Sparse, indicator, row_sizes
from ..corpus.documents import Columns
from ..corpus.label_style import LabelStyle
from ..corpus.labels import NONE, is_none, label_ids, label_key
from ..taxonomy.taxonomy import Taxonomy
from .counted import CountedCorpus

_FEW_SEVERAL, _RARE_SEVERAL = 5, 0.05
"""With fewer documents of several labels, and a smaller share, one slip of a key would turn the
whole model into one that judges each label alone, which is worse where labels compete."""
_STRAY_SEVERAL = 0.005
"""A share so small is of slips, however many documents that makes."""


class LabelTable:
    """A corpus's labels with the workbench's edits, numbered by the taxonomy."""

    ids: list[str]
    """The taxonomy's concepts, then the labels that name none."""
    names: list[str]
    retired: list[str]
    """The labels that were left out, as their concepts have been withdrawn."""
    matrix: Sparse
    """Documents by `ids`."""
    none: Array
    """Which documents are labelled (none)."""
    weights: Array
    weightless: int
    """How many documents' labels were left out, for their weight of 0."""
    train: Array
    """The rows that have a label or (none), from `data.train` or from an edit."""
    unlabelled: Array
    """The other rows of `data.train` and `data.unlabelled`."""
    test: Array
    """The rows of `data.test` that have a label or (none)."""
    missing: list[str]
    """The marks such as `#N/A` that were read as empty cells."""
    contradicted: Array
    """Which training documents have the same text as one with other labels."""

    def __init__(
        self,
        corpus: CountedCorpus,
        written: Columns,
        taxonomy: Taxonomy | None,
        edited: Mapping[str, Sequence[str]],
    ) -> None:
        """Raises `ValueError` if the column cannot be one of labels."""
        self._taxonomy = taxonomy
        cells = Counter(
            dict(zip(corpus.label_sets, np.bincount(corpus.label_set_of).tolist(), strict=True))
        )
        style = LabelStyle(
            cells, written, {*taxonomy.aliases, *taxonomy.retired} if taxonomy else ()
        )
        self.missing = style.missing
        label_sets = [*map(style, corpus.label_sets), ()]
        label_set_of = corpus.label_set_of.copy()
        weightless = corpus.weights == 0
        self.weightless = int(weightless.sum())
        label_set_of[weightless | corpus.replaced] = len(label_sets) - 1
        self.weights = np.where(weightless, 1, corpus.weights)
        for row, digest in enumerate(corpus.text_digests):
            if digest in edited:
                label_set_of[row] = len(label_sets)
                label_sets.append(tuple(edited[digest]))
        in_test = corpus.in_test
        trained = _spellings(label_sets, label_set_of[~in_test])
        tested = _spellings(label_sets, label_set_of[in_test])
        columns = self._number(label_ids(trained, tested))
        numbered = [
            [k for label in labels for k in columns.get(label, ())] for labels in label_sets
        ]
        self.matrix = indicator(numbered, len(self.ids))[label_set_of]
        self.none = np.array(list(map(is_none, label_sets)))[label_set_of]
        judged = self.none | (row_sizes(self.matrix) > 0)
        self.train = np.flatnonzero(judged & ~in_test & ~corpus.replaced)
        self.unlabelled = np.flatnonzero(~judged & ~in_test & ~corpus.replaced)
        self.test = np.flatnonzero(judged & in_test)
        meanings: dict[frozenset[int], int] = {}
        meaning_of = np.array([meanings.setdefault(frozenset(k), len(meanings)) for k in numbered])
        filled = self.train[~corpus.blank[self.train]]
        self.contradicted = np.zeros(len(corpus), bool)
        self.contradicted[filled] = _contradicted(
            corpus.digests[filled], meaning_of[label_set_of[filled]]
        )

    @property
    def multilabel(self) -> bool:
        return bool((row_sizes(self.matrix) > 1).any())

    @property
    def exceptions(self) -> Array:
        """The training rows that have several labels, if they are too few to learn that from."""
        several = self.train[row_sizes(self.matrix)[self.train] > 1]
        share = len(several) / max(len(self.train), 1)
        are_few = len(several) < _FEW_SEVERAL and share < _RARE_SEVERAL
        return several if are_few or share < _STRAY_SEVERAL else several[:0]

    @cached_property
    def taught(self) -> Sparse:
        """`matrix`, with only the rarest label of each of the `exceptions`."""
        if not len(rows := self.exceptions):
            return self.matrix
        matrix, sizes = self.matrix.copy(), self.matrix[self.train].sum(axis=0)
        for row in rows:
            own = slice(*matrix.indptr[row : row + 2])
            labels = matrix.indices[own]
            matrix.data[own] = labels == labels[sizes[labels].argmin()]
        matrix.eliminate_zeros()
        return matrix

    @property
    def strays(self) -> list[str]:
        """The labels that name no concept of the taxonomy."""
        return self.ids[len(self._taxonomy) :] if self._taxonomy else []

    def sizes(self) -> list[tuple[str, int]]:
        """Each label that documents have, with their number, commonest first."""
        rows = np.concatenate([self.train, self.test])
        counts = [*self.matrix[rows].sum(axis=0).tolist(), int(self.none[rows].sum())]
        sizes = [(name, int(n)) for name, n in zip([*self.names, NONE], counts, strict=True) if n]
        return sorted(sizes, key=lambda size: -size[1])

    def names_of(self, row: int) -> list[str]:
        return [NONE] if self.none[row] else [self.names[k] for k in self.matrix[[row]].indices]

    def of(self, row: int) -> list[str]:
        """One document's labels."""
        return [NONE] if self.none[row] else [self.ids[k] for k in self.matrix[[row]].indices]

    def find(self, name: str) -> list[int]:
        """The columns that a label stands for."""
        concepts = self._taxonomy.find(name) if self._taxonomy else []
        return concepts or [k for k, i in enumerate(self.ids) if label_key(i) == label_key(name)]

    def _number(self, id_of: dict[str, str]) -> dict[str, list[int]]:
        """Set `ids` and `names`, and return each spelling's columns."""
        taxonomy = self._taxonomy or Taxonomy([], [], [], [], [], [])
        self.retired = sorted({id_of[s] for s in id_of if label_key(s) in taxonomy.retired})
        id_of = {s: label for s, label in id_of.items() if label_key(s) not in taxonomy.retired}
        concepts = {spelling: taxonomy.find(spelling) for spelling in id_of}
        strays = sorted({id_of[spelling] for spelling in id_of if not concepts[spelling]})
        self.ids, self.names = [*taxonomy.ids, *strays], [*taxonomy.names, *strays]
        places = {label: k for k, label in enumerate(strays, len(taxonomy))}
        return {spelling: concepts[spelling] or [places[id_of[spelling]]] for spelling in id_of}


def _spellings(label_sets: list[tuple[str, ...]], label_set_of: Array) -> Counter[str]:
    """How many documents spell a label in each way."""
    counts: Counter[str] = Counter()
    for labels, size in zip(label_sets, np.bincount(label_set_of).tolist(), strict=False):
        for label in labels:
            counts[label] += size
    del counts[NONE]
    return +counts


def _contradicted(digests: Array, meanings: Array) -> Array:
    _, first, text = np.unique(digests, return_index=True, return_inverse=True)
    return np.isin(text, text[meanings != meanings[first][text]])
