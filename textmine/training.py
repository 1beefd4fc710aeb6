"""Fitting pipelines on some rows of a dataset."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from copy import deepcopy
from time import perf_counter
from typing import Any

import numpy as np

from .arrays import Array, release_memory
from .contracts import Model, Training
from .dataset import Dataset
from .features.blocks import Features
from .features.counting import select
from .pipeline import Pipeline
from .recipe.schema import Pair, Recipe


class Trainer:
    """Learns from the given rows and nothing else. Pairs with equal models share one fit."""

    def __init__(self, recipe: Recipe, dataset: Dataset, rows: Array) -> None:
        self.recipe = recipe
        self.dataset = dataset
        release_memory()
        self.vocabulary = deepcopy(recipe.vocabulary)
        labels = dataset.labels[rows]
        self._columns = self.vocabulary.fit(dataset.counts, rows, dataset.terms)
        self.labels = np.unique(labels.indices)
        """The dataset's number for each label that these rows teach."""
        self._training = Training(
            self.features(rows),
            labels[:, self.labels],
            [dataset.label_ids[k] for k in self.labels],
            self.vocabulary.terms_,
            recipe.seed,
        )
        release_memory()
        if not len(self._columns):
            raise recipe.error(
                ("data", "train"),
                "the training documents have no term. Check the text column, the tokenizer "
                "and `vocabulary.min_documents`.",
            )
        self._models: dict[str, tuple[Model, float]] = {}

    def features(self, rows: Array) -> Features:
        """Any rows of the dataset, as the pipelines would see their texts."""
        return select(self.dataset.counts, rows, self._columns)

    def fit(self, pair: Pair) -> tuple[Pipeline, float]:
        """A trained pipeline, and the seconds that its model and classifier took to fit."""
        if repr(pair.model) not in self._models:
            model, start = deepcopy(pair.model), perf_counter()
            model.fit(self._training)
            self._models[repr(pair.model)] = model, perf_counter() - start
        model, seconds = self._models[repr(pair.model)]
        start = perf_counter()
        pipeline = Pipeline()
        pipeline._registry = self.recipe.registry
        pipeline.recipe_ = self.recipe.settings(portable=True)
        pipeline.labels_ = pipeline.names_ = list(self._training.label_ids)
        pipeline.tokenizer_, pipeline.vocabulary_ = self.recipe.tokenizer, self.vocabulary
        pipeline.model_, pipeline.classifier_ = model, deepcopy(pair.classifier)
        pipeline.classifier_.fit(model)
        pipeline.decision_ = deepcopy(self.recipe.decision)
        pipeline.decision_.fit(pipeline.labels_, self._training.multilabel)
        return pipeline, seconds + perf_counter() - start


def train(recipe: str | os.PathLike[str] | Mapping[str, Any] | Recipe) -> Pipeline:
    """Train what a recipe describes. Paths in a mapping are relative to the current folder."""
    if not isinstance(recipe, Recipe):
        recipe = Recipe.load(recipe)
    dataset = Dataset.read(recipe, with_test=False)
    for note in dataset.notes:
        logging.getLogger("textmine").info(note)
    return Trainer(recipe, dataset, dataset.train).fit(recipe)[0]
