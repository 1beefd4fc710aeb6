"""What a model, a classifier and a metric must do."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from .scales import Scale

if TYPE_CHECKING:
    from ..features.blocks import Features
    from ..features.term_table import TermTable
    from .outcome import Outcome
    from .training import Training

NEEDS = {
    "features": "The blocks of the recipe's `features`, in `Features.added`.",
    "encoder": "It cannot do without the recipe's `encoder`, whose block is in `Features.added`.",
    "any encoder": "That block, if the recipe has an encoder.",
    "scattered": "With `keywords`: the block that tells how far apart a keyword's words lie.",
    "unlabelled": "The documents without a label.",
    "none": "The documents labelled (none) as such, and it may score none in one more column.",
    "labels": "It cannot do without labelled documents.",
    "ontology": "It cannot do without an ontology.",
}
"""What a model may need, beside the block of any featurizer, such as `terms`."""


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

    needs: ClassVar[Set[str]] = {"terms", "labels"}
    """The names of the blocks that it reads, and any of `NEEDS`."""
    weighted: ClassVar[bool] = False
    """Whether it reads `Training.weights`. If not, a recipe with `data.weight` is refused."""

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
class Resumes(Protocol):
    """The capability of a model that can take more documents into a fit, which saves a second."""

    def fit_holding_out(self, training: Training, rows: Array) -> Array:
        """Fit to all. Returns the scores that some rows had before their labels were learned."""


@runtime_checkable
class Suggests(Protocol):
    """The capability of a model that proposes keywords, which the workbench then offers."""

    def suggested_keywords(self) -> Sequence[list[str]]:
        """Words for each label, best first."""


class Topic(NamedTuple):
    words: list[str]
    """Those that tell it from the rest, best first."""
    share: float
    """Of the training documents."""


@runtime_checkable
class OtherTopics(Protocol):
    """The capability of a model that finds what an archive holds beside its concepts."""

    def other_topics(self) -> Sequence[Topic]:
        """The largest first."""

    def other_topic_shares(self, features: Features) -> Array:
        """Documents by those topics: the probability of each, if it is none of the concepts."""


class Clustering(NamedTuple):
    """The topics of some documents that have no labels."""

    shares: Array
    """Those documents by topics. Each topic is the likeliest of some document."""
    typical: Array
    """For each document: how near it is to the middle of its likeliest topic."""
    groups: Array
    """For each topic: a number that it shares with the others of one broad topic."""
    shares_of: Callable[[Features], Array]
    """Other documents by topics."""


@runtime_checkable
class FindsTopics(Protocol):
    """The capability of a model that `textmine discover` uses."""

    def find_topics(self, training: Training, count: int | None) -> Clustering:
        """At most `count` of them or, without one, as many as the documents show."""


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
    weighted: ClassVar[bool] = False
    """Whether it follows `Outcome.weights`, as `Outcome.mean` and `Outcome.counts` do."""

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
