"""What a model remembers of the text that it learned from, to compare new text with."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse, row_sizes, with_data
from ..base.component import Component
from ..decision.rules import Ranking
from ..features.blocks import Features


class Behaviour(NamedTuple):
    """How a model took some documents. Those of two batches add up."""

    answers: Array
    """How many got each label first, and then how many got none."""
    confidence: Array
    """Of the best label: the number of documents, the sum, and the sum of squares."""
    unknown: Array
    """The same for the share of a document's terms that are not in the vocabulary."""

    @classmethod
    def of(cls, ranking: Ranking, features: Features, labels: int) -> Behaviour:
        has_terms = features.lengths + features.unknown > 0
        return cls(
            np.bincount(first_labels(ranking, labels), minlength=labels + 1),
            _sums(ranking.confidence[ranking.labels[:, 0] >= 0, 0]),
            _sums(1 - features.known_share[has_terms]),
        )


class Reference(Component):
    name = "reference"

    behaviour_: list[Array]
    """A `Behaviour`, on training documents that were made to look as new ones would."""
    held_out_: bool
    """Whether no fit that answered those had seen them. If one had, it was too sure."""
    documents_: int
    sums_: Array
    """For each term of the vocabulary: its `presence` in all the documents."""
    squares_: Array
    """The same, squared in each."""
    complete_: bool
    """Whether the vocabulary has every term of those documents."""


def presence(terms: Sparse) -> Sparse:
    """Rows of length 1, in which every term of a document counts alike."""
    sizes = row_sizes(terms)
    return with_data(terms, np.repeat(1 / np.sqrt(np.maximum(sizes, 1)), sizes))


def first_labels(ranking: Ranking, none: int) -> Array:
    """Each document's best given label, or `none`."""
    first = ranking.labels[np.arange(len(ranking.labels)), ranking.chosen.argmax(axis=1)]
    return np.where(ranking.chosen.any(axis=1), first, none)


def _sums(values: Array) -> Array:
    return np.array([len(values), values.sum(), (values**2).sum()])
