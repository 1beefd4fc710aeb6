"""Each document's labels as they stand: a person's wherever there are any, or else the model's."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...base.arrays import Array, Sparse, document_counts, indicator, row_sizes
from ...base.catalogue import Refusal
from ...corpus.labels import NONE
from ...decision.rules import Ranking
from ...recipe.edits import Edits
from ...taxonomy.taxonomy import Taxonomy, levels
from ...training.labels import LabelTable
from .collection import Collection
from .shapes import Named


class Answers(NamedTuple):
    """A model's, for every document."""

    labels: list[str]
    ranking: Ranking


class Board:
    """It has the edits that training has yet to catch up with. Concepts are numbered by `ids`."""

    def __init__(
        self,
        collection: Collection,
        edits: Edits,
        edited: Taxonomy | None,
        answers: Answers,
        before: Answers,
    ) -> None:
        self.collection, self.edits, self.edited = collection, edits, edited
        self.answers, self._before = answers, before
        self.taxonomy = edited or Taxonomy([], [], [], [], [], [])
        self._table = LabelTable(collection.corpus, collection.recipe.data, edited, edits.labels)
        self.ids, self.names = self._table.ids, self._table.names
        """The taxonomy's concepts, then the documents' other labels."""
        self.places = {concept: k for k, concept in enumerate(self.ids)}
        size, given = len(collection), self._table.matrix[: len(collection)]
        self.judged = self._table.none[:size] | (row_sizes(given) > 0)
        """Which documents have a person's labels."""
        self.mine = self.judged & self.among(edits.labels)
        """Which have those from the workbench."""
        self.by_model = self._matrix(answers)
        self.labels = _rows(given, collection.shown) + _rows(
            self.by_model, collection.shown & ~self.judged
        )
        """Documents by concepts."""
        self.confidence = answers.ranking.confidence[:, 0]

    def among(self, digests: Iterable[str]) -> Array:
        """Which documents have one of those texts."""
        rows_of, found = self.collection.rows_of, np.zeros(len(self.collection), bool)
        found[[row for digest in digests for row in rows_of.get(digest, ())]] = True
        return found

    def place(self, concept: str) -> int:
        if concept not in self.places:
            raise Refusal("That concept is no longer there.")
        return self.places[concept]

    def heirs(self, label: str) -> list[int]:
        """The concepts that an id stands for, since it may have been merged or deleted."""
        return [self.places[label]] if label in self.places else self.taxonomy.find(label)

    def named(self, concepts: Iterable[int]) -> list[Named]:
        return [Named(id=self.ids[k], name=self.names[k]) for k in concepts]

    def of(self, matrix: Sparse, row: int) -> list[int]:
        """One document's concepts, the likeliest first."""
        own = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()
        ranked = [k for k in self.answers.ranking.labels[row].tolist() if k >= 0]
        likely = [heir for k in ranked for heir in self.heirs(self.answers.labels[k])]
        return [k for k in dict.fromkeys([*likely, *own]) if k in own]

    def source(self, row: int) -> Literal["mine", "file", "model"]:
        return "mine" if self.mine[row] else "file" if self.judged[row] else "model"

    def children(self, concept: int) -> list[int]:
        return self.taxonomy.children[concept] if concept < len(self.taxonomy) else []

    def below(self, concept: int) -> list[int]:
        """With itself."""
        return list(levels([concept], self.children))

    def path(self, concept: int) -> list[int]:
        """From the top down to its parent."""
        parents = self.taxonomy.parents

        def first_parent(k: int) -> list[int]:
            return parents[k][:1] if k < len(parents) else []

        return list(levels([concept], first_parent))[:0:-1]

    @cached_property
    def sizes(self) -> list[int]:
        """Each concept's documents, with those of the concepts below it."""
        holds = indicator(list(map(self.below, range(len(self.ids)))), len(self.ids))
        return document_counts(self.labels @ holds.T).tolist()

    @cached_property
    def unanswered(self) -> Array:
        return self.collection.shown & (row_sizes(self.labels) == 0)

    @cached_property
    def before(self) -> Sparse:
        """The model's answers before the last change."""
        is_alike = len(self._before.ranking.labels) == len(self.collection)
        return self._matrix(self._before) if is_alike else self.by_model

    @cached_property
    def moved(self) -> Array:
        return (row_sizes(self.by_model != self.before) > 0) & self.collection.shown & ~self.judged

    @cached_property
    def shown(self) -> dict[str, list[str]]:
        """By digest, for each document that was picked at random: the model's answer then."""
        return {e.digest: e.shown for e in self.edits.label_edits if e.shown is not None}

    @cached_property
    def checks(self) -> dict[str, bool]:
        """For each document that was picked at random: whether all its labels had been right."""

        def concepts(labels: list[str]) -> set[int]:
            return {k for label in labels if label != NONE for k in self.heirs(label)}

        checks = {}
        for edit in self.edits.label_edits:
            if not (labels := self.edits.labels[edit.digest]):
                continue
            if edit.shown is not None:
                checks[edit.digest] = concepts(edit.shown) == concepts(labels)
            elif edit.agreed is not None and not self._table.multilabel:
                checks[edit.digest] = edit.agreed
        return checks

    def _matrix(self, answers: Answers) -> Sparse:
        ranking = answers.ranking
        given = ranking.labels[ranking.chosen]
        bounds = np.append(0, ranking.chosen.sum(axis=1).cumsum())
        shape = len(ranking.labels), len(answers.labels)
        matrix = csr_array((np.ones(len(given), np.int32), given, bounds), shape=shape)
        return (matrix @ indicator(list(map(self.heirs, answers.labels)), len(self.ids))).sign()


def _rows(matrix: Sparse, kept: Array) -> Sparse:
    """With the other rows emptied."""
    matrix = csr_array(matrix.multiply(kept[:, None]))
    matrix.eliminate_zeros()
    return matrix
