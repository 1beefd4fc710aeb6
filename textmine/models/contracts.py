"""What a model, a classifier and a metric must do, and what each is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..base.arrays import Array, Sparse
from ..base.component import Component

if TYPE_CHECKING:
    from ..features.blocks import Features, Summariser
    from ..features.term_table import TermTable
    from ..taxonomy.taxonomy import Taxonomy
    from .folds import Folds
    from .outcome import Outcome

Scale = Literal["margin", "share", "log", "confidence"]
"""What scores are, which tells the decision how to turn them into confidence.

margin: any real number, above 0 if the label applies. share: not negative, dividing a whole
among the labels. log: the logarithms of shares, up to a constant. confidence: 0 to 1 per label.
"""


Need = Literal["terms", "characters", "keywords", "unlabelled", "labels", "ontology"]
"""The features to compute (terms, characters, keywords), whether to be given unlabelled documents,
and what the model cannot do without (labels, ontology)."""


@dataclass(frozen=True)
class Training:
    """Everything that a model learns from."""

    features: Features
    labels: Sparse
    """Documents by labels, 1 where the document has the label. An empty row is unlabelled."""
    label_ids: Sequence[str]
    vocabulary: Sequence[str]
    """The term of each column of `features.terms`."""
    seed: int = 0
    taxonomy: Taxonomy | None = None
    """Its concepts are the first labels, in order. None if the labels are not all of them."""
    keyword_labels: Sparse = None
    """Keywords by labels: 1 where the keyword stands for the label."""
    keyword_terms: Sparse = None
    """Keywords by terms: the words of each keyword that is neither quoted nor a prefix."""
    digests: Array | None = None
    """Equal for documents whose text is the same."""
    spell: Callable[[str], str] = str
    """A readable word for a term that is a stem."""

    @property
    def multilabel(self) -> bool:
        return bool((np.diff(self.labels.indptr) > 1).any())

    @property
    def labelled(self) -> Array:
        return np.diff(self.labels.indptr) > 0

    @property
    def label_names(self) -> list[str]:
        names = self.taxonomy.names if self.taxonomy else []
        return [*names, *self.label_ids[len(names) :]]

    @cached_property
    def folds(self) -> Folds:
        """The one set of held-out documents that calibration and parent models share."""
        from .folds import Folds

        return Folds(self)

    def summed(self, function: Summariser) -> tuple[Any, ...]:
        """`function(terms, labels)` for parts of the documents, with its results added up.

        It gives a tuple of counts, whose shapes depend only on the matrices' widths. The rows of
        `terms` may be unsorted. A model that reads the terms only this way needs no room for them,
        and on a cluster it is fitted by merging.
        """
        return self.features.summed(function, self.labels)

    def word(self, column: int) -> str:
        """A term as people write it."""
        return self.spell(self.vocabulary[column])

    def rows(self, rows: Array) -> Training:
        """The same, with only some of the documents."""
        digests = None if self.digests is None else self.digests[rows]
        return replace(
            self, features=self.features[rows], labels=self.labels[rows], digests=digests
        )

    def relabel(self, mapping: Sparse, label_ids: Sequence[str]) -> Training:
        """The same, with other labels. `mapping` is the present labels by the new ones."""

        def moved(matrix: Sparse) -> Sparse:
            return None if matrix is None else (matrix @ mapping).sign().sorted_indices()

        return replace(
            self,
            labels=moved(self.labels),
            keyword_labels=moved(self.keyword_labels),
            label_ids=label_ids,
            taxonomy=None,
        )


class Table(NamedTuple):
    """Something that a model has to tell, for the terminal and `results.json`."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]


class Model(Component):
    """Learns from features. If it has a `score` method it needs no classifier."""

    kind = "model"
    classifier: ClassVar[str] = "direct"
    """The classifier to use when a recipe names none."""
    scale: ClassVar[Scale] = "margin"
    """The scale of `score`, if there is one."""

    needs: ClassVar[Set[Need]] = {"terms", "labels"}

    def fit(self, training: Training) -> None:
        """Learn, and keep the result in attributes whose names end with an underscore."""
        raise NotImplementedError

    def diagnostics(self, training: Training, held_out: Training | None) -> Sequence[Table]:
        """What `run` should report of this fit. `held_out` has documents that it never saw."""
        return []


@runtime_checkable
class Scores(Protocol):
    """The capability of a model that scores for itself."""

    def score(self, features: Features) -> Array:
        """Documents by labels; higher is better."""


@runtime_checkable
class TopicWords(Protocol):
    """The capability of a model with a distribution over terms for each label."""

    def topic_words(self) -> TermTable:
        """The probability of each term under each label."""

    def topic_prior(self) -> float:
        """The Dirichlet prior of each label in a document's mixture."""


@runtime_checkable
class Mixtures(Protocol):
    """The capability of a model that sees a document as a mixture of labels."""

    def mixtures(self, features: Features) -> Array:
        """Documents by labels; each row sums to 1."""


@runtime_checkable
class HeldOut(Protocol):
    """The capability of a model that met `Training.folds` in its fit, and needs no other."""

    def held_out_scores(self) -> Array:
        """Its scores for the folds' rows, each from a fit that had not seen the row's labels."""


@runtime_checkable
class Suggests(Protocol):
    """The capability of a model that proposes keywords, which the workbench then offers."""

    def suggested_keywords(self) -> Sequence[list[str]]:
        """Words for each label, best first."""


class Classifier(Component):
    """A rule from a fitted model and features to a score per label."""

    kind = "classifier"
    requires: ClassVar[type] = object
    """The capability that the model must have: a runtime-checkable protocol."""
    scale: ClassVar[Scale | None] = None
    """The scale of the scores; None if it is the model's."""

    def fit(self, model: Any) -> None:
        """Derive state from the fitted model, if the rule needs any."""

    def score(self, model: Any, features: Features) -> Array:
        """Documents by labels; higher is better. A row must not depend on the other rows."""
        raise NotImplementedError


class Direct(Classifier):
    """The model's own scores."""

    name = "direct"
    requires = Scores

    def score(self, model: Scores, features: Features) -> Array:
        return model.score(features)


class Metric(Component):
    """A number for how good some answers are, overall and perhaps per label."""

    kind = "metric"
    lower_is_better: ClassVar[bool] = False
    reads_scores: ClassVar[bool] = False
    """Whether it reads `Outcome.scores`. If so, they are calibrated in every round."""

    @property
    def title(self) -> str:
        """The metric's key in the results."""
        return self.name

    @property
    def depth(self) -> int:
        """How many places of each document's ranking the metric reads."""
        return 1

    def measure(self, outcome: Outcome) -> float:
        raise NotImplementedError

    def per_label(self, outcome: Outcome) -> Array | None:
        """A value for each label, NaN where it has none; None if the metric is only overall."""
        return None

    def combine(self, rounds: Sequence[Outcome]) -> float:
        """One value for several rounds: their mean, unless a metric says otherwise."""
        return float(np.mean([self.measure(outcome) for outcome in rounds]))

    def combine_per_label(self, rounds: Sequence[Outcome]) -> Array | None:
        values: list[Any] = [self.per_label(outcome) for outcome in rounds]
        if values[0] is None:
            return None
        with np.errstate(invalid="ignore"):
            return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)
