"""One round of an experiment: each of a recipe's pairs, fitted and tested on one split."""

from __future__ import annotations

from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.cluster import Cluster
from ..base.parallel import map_ordered
from ..features.blocks import Features
from ..models.contracts import Mixtures
from ..models.outcome import Outcome
from ..models.training import Training
from ..pipeline.pipeline import Pipeline
from ..recipe.project import Project
from ..training.dataset import Dataset, DatasetReader
from ..training.trainer import Trainer
from .figures import default_metrics
from .protocol import Protocol

_MIXTURE_ROWS = 512
_ROUNDING = 1 + 1e-6
"""A share that equals the threshold but for rounding is not above it."""


class Trial(NamedTuple):
    """One pair in one round."""

    outcome: Outcome
    fit_seconds: float
    classify_seconds: float


class Tested(NamedTuple):
    """A pair's model in one round, for the report to look into."""

    trainer: Trainer
    pipeline: Pipeline
    held_out: Training


@dataclass
class Round:
    train_size: int
    test: Array
    trials: list[Trial]
    tested: list[Tested]
    """Empty unless they were to be kept."""
    several_topics: Array | None = None


def read_dataset(project: Project, cluster: Cluster | None = None) -> Dataset:
    """With all that any of the recipe's pairs needs, so that documents are tokenized once."""
    needs = {need for pair in project.recipe.pairs for need in pair.model.needs}
    parts = ["train", "unlabelled", "test"]
    if not project.edits.labels and needs.isdisjoint({"unlabelled", "keywords"}):
        parts.remove("unlabelled")
    return DatasetReader(project, needs).read(parts, cluster)


class Rounds:
    """Plays any round, here or as a copy on a cluster's worker."""

    def __init__(self, project: Project, dataset: Dataset) -> None:
        self.project, self.dataset = project, dataset
        self.protocol = Protocol(project, dataset)
        recipe = project.recipe
        defaults = default_metrics(dataset.labels.multilabel)
        recipe.metrics = recipe.metrics or [project.build("metric", name) for name in defaults]

    def play(self, size: int | None, number: int, keep: bool = False) -> Round:
        recipe = self.project.recipe
        train, unlabelled, test = self.protocol.parts(size, number)
        depth = max(metric.depth for metric in recipe.metrics)
        reads_scores = any(metric.reads_scores for metric in recipe.metrics)
        trainers: dict[frozenset[str], Trainer] = {}
        views: dict[frozenset[str], Training] = {}
        played = Round(len(train), test, [], [])
        for place, pair in enumerate(recipe.pairs):
            needs = frozenset(pair.model.needs) - {"labels"}
            if needs not in trainers:
                trainers[needs] = Trainer(self.project, self.dataset, train, unlabelled, needs)
            trainer = trainers[needs]
            will_be_saved = keep and place == 0 and test is self.dataset.labels.test
            pipeline, fit_seconds = trainer.fit(pair, calibrated=will_be_saved or reads_scores)
            held_out = views[needs] = views.get(needs) or trainer.view(test)
            start = perf_counter()
            outcome = trainer.outcome(test, pipeline.rank(held_out.features, depth))
            played.trials.append(Trial(outcome, fit_seconds, perf_counter() - start))
            model = pipeline.pair_.model_
            if played.several_topics is None and isinstance(model, Mixtures):
                played.several_topics = self._several_topics(model, held_out.features)
            if keep:
                played.tested.append(Tested(trainer, pipeline, held_out))
        return played

    def _several_topics(self, model: Mixtures, features: Features) -> Array:
        def judge(start: int) -> Array:
            theta = model.mixtures(features[start : start + _MIXTURE_ROWS])
            threshold = self.project.recipe.evaluate.significance or 1 / theta.shape[1]
            return (theta > threshold * _ROUNDING).sum(axis=1) > 1

        return np.concatenate(list(map_ordered(judge, range(0, len(features), _MIXTURE_ROWS))))
