"""What a model learns from."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ..base.arrays import Array, Sparse, document_counts, row_sizes, with_data
from ..corpus.labels import NONE
from ..features.embedding import unit
from .folds import Folds

if TYPE_CHECKING:
    from ..features.blocks import Features, Summariser
    from ..taxonomy.taxonomy import Taxonomy

Derived = TypeVar("Derived")


class Descriptions(NamedTuple):
    """The texts that describe the concepts, as the recipe's encoder places them."""

    vectors: Array
    labels: Sparse
    """Those texts by labels."""
    usual: Array
    """The mean vector of some texts on all kinds of subjects."""

    def directions(self, centre: Array) -> Array:
        """Dimensions by labels: where each one's descriptions lie, seen from `centre`."""
        sums = self.labels.T @ unit(self.vectors - centre)
        return np.ascontiguousarray(unit(sums.astype(np.float32)).T)


@dataclass(frozen=True)
class Training:
    """Everything that a model learns from. A document is `labelled`, `none` or `unlabelled`."""

    features: Features
    labels: Sparse
    """Documents by labels, 1 where the document has the label."""
    label_ids: Sequence[str]
    vocabulary: Sequence[str]
    """The term of each column of `features.terms`."""
    seed: int = 0
    taxonomy: Taxonomy | None = None
    """Its concepts are the first labels, in order. None if the labels are not all of them."""
    keyword_labels: Sparse = None
    """Keywords by labels: 1 where the keyword stands for the label."""
    keyword_terms: Sparse = None
    """Keywords by terms: the words of each keyword that is not quoted, wild or a query."""
    typed_keywords: Array | None = None
    """Which keywords were written to be searched for, as a thesaurus's labels were not."""
    descriptions: Descriptions | None = None
    """With an ontology and an encoder."""
    digests: Array | None = None
    """Equal for documents whose text is the same, or nearly."""
    spell: Callable[[str], str] = str
    """A readable word for a term that is a stem."""
    none: Array = None  # type: ignore[assignment]
    """Which documents are labelled (none). Their rows of `labels` are empty."""
    weights: Array = None  # type: ignore[assignment]
    """How much each document's label counts. The mean over those that have one is 1."""
    memory: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)
    """See `derived`."""

    def __post_init__(self) -> None:
        size = self.labels.shape[0]
        if self.none is None:
            vars(self)["none"] = np.zeros(size, bool)
        if self.weights is None:
            vars(self)["weights"] = np.ones(size)

    @property
    def multilabel(self) -> bool:
        return bool((row_sizes(self.labels) > 1).any())

    @property
    def labelled(self) -> Array:
        """Which documents have one of the labels."""
        return row_sizes(self.labels) > 0

    @property
    def unlabelled(self) -> Array:
        """Which documents nobody has judged."""
        return ~(self.labelled | self.none)

    @property
    def label_names(self) -> list[str]:
        names = self.taxonomy.names if self.taxonomy else []
        return [*names, *self.label_ids[len(names) :]]

    @property
    def support(self) -> Array:
        """The weight of each label's documents."""
        return self.weights @ self.labels

    @cached_property
    def folds(self) -> Folds:
        """The one set of held-out documents that calibration and parent models share."""
        return self._folds(every=False)

    def wholly_folded(self) -> Training:
        """The same, with every judged document in some fold."""
        training = replace(self)
        vars(training)["folds"] = self._folds(every=True)
        return training

    def _folds(self, every: bool) -> Folds:
        digests = np.arange(len(self.features)) if self.digests is None else self.digests
        judged, labels = np.flatnonzero(~self.unlabelled), len(self.label_ids)
        return Folds(judged, digests, labels, self.seed, self._labelled_entries, every)

    def summed(self, function: Summariser) -> tuple[Any, ...]:
        """`function(terms, labels)` for parts of the documents, with its results added up.

        It gives a tuple of counts, whose shapes depend only on the matrices' widths. The rows of
        `terms` may be unsorted. A model that reads the terms only this way needs no room for them,
        and on a cluster it is fitted by merging.
        """
        return self.features.summed(function, self.labels)

    def derived(self, derive: Callable[[Training], Derived]) -> Derived:
        """`derive(self)`, once for all fits to these terms. It may read no label or keyword."""
        terms, value = self.memory.get(derive, (None, None))
        if terms is not self.features.terms:
            value = derive(self)
            self.memory[derive] = self.features.terms, value
        return value

    def word(self, column: int) -> str:
        """A term as people write it."""
        return self.spell(self.vocabulary[column])

    def rows(self, rows: Array) -> Training:
        """The same, with only some of the documents."""
        return replace(
            self,
            features=self.features[rows],
            labels=self.labels[rows],
            digests=None if self.digests is None else self.digests[rows],
            none=self.none[rows],
            weights=self.weights[rows],
            memory={},
        )

    def as_new(self, rows: Array) -> Features:
        """Some documents as new text would be: a term that no other document has is unknown."""
        (documents,) = self.summed(_document_counts)
        features, is_shared = self.features[rows], documents > 1
        terms = with_data(features.terms, features.terms.data * is_shared[features.terms.indices])
        terms = terms.copy()
        terms.eliminate_zeros()
        unknown = features.unknown + features.terms.sum(axis=1) - terms.sum(axis=1)
        return features.changed(terms=terms, unknown=unknown)

    def hiding(self, rows: Array) -> Training:
        """The same, with some of the documents unlabelled."""
        labels, none = self.labels.copy(), self.none.copy()
        labels.data[np.isin(labels.tocoo().row, rows)] = 0
        labels.eliminate_zeros()
        none[rows] = False
        return replace(self, labels=labels, none=none)

    def with_none_as_label(self) -> Training:
        """The same, with (none) as the last label."""
        from scipy.sparse import csr_array, hstack

        def widened(matrix: Sparse, column: Array) -> Sparse:
            return hstack([matrix, csr_array(column[:, None], dtype=matrix.dtype)], format="csr")

        keywords = self.keyword_labels
        if described := self.descriptions:
            labels = widened(described.labels, np.zeros(len(described.vectors)))
            described = described._replace(labels=labels)
        return replace(
            self,
            descriptions=described,
            labels=widened(self.labels, self.none),
            label_ids=[*self.label_ids, NONE],
            keyword_labels=None
            if keywords is None
            else widened(keywords, np.zeros(keywords.shape[0])),
            none=np.zeros_like(self.none),
        )

    def relabel(self, mapping: Sparse, label_ids: Sequence[str]) -> Training:
        """The same, with other labels. `mapping` is the present labels by the new ones."""

        def moved(matrix: Sparse) -> Sparse:
            return None if matrix is None else (matrix @ mapping).sign().sorted_indices()

        described = self.descriptions
        return replace(
            self,
            descriptions=described and described._replace(labels=moved(described.labels)),
            labels=moved(self.labels),
            keyword_labels=moved(self.keyword_labels),
            label_ids=label_ids,
            taxonomy=None,
        )

    def _labelled_entries(self) -> int:
        return self.summed(_entries)[0]


def _entries(terms: Sparse, labels: Sparse) -> tuple[int]:
    return (row_sizes(terms)[row_sizes(labels) > 0].sum(),)


def _document_counts(terms: Sparse, labels: Sparse) -> tuple[Array]:
    return (document_counts(terms),)
