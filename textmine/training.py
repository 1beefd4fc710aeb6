"""Fitting pipelines on some rows of a dataset."""

from __future__ import annotations

import os
from collections.abc import Mapping, Set
from copy import deepcopy
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from .arrays import Array, indicator, release_memory
from .contracts import Training
from .dataset import Dataset
from .features.characters import CharacterGrams
from .features.counting import select
from .keywords.health import KeywordHealth
from .pair import Pair
from .pipeline import Pipeline
from .recipe.schema import Recipe
from .taxonomy.taxonomy import Taxonomy


class Trainer:
    """Learns from the given rows and nothing else. Pairs with equal models share one fit."""

    def __init__(
        self, recipe: Recipe, dataset: Dataset, labelled: Array, unlabelled: Array, needs: Set[str]
    ) -> None:
        """`needs` are those of the models that it will fit."""
        release_memory()
        self.recipe, self.dataset = recipe, dataset
        self._labelled = labelled
        self._with_keywords = "keywords" in needs
        rows = np.concatenate([labelled, unlabelled]) if "unlabelled" in needs else labelled
        self.vocabulary = deepcopy(recipe.vocabulary)
        if "terms" in needs:
            always = np.unique(dataset.keyword_terms.indices) if self._with_keywords else None
            self._columns = self.vocabulary.fit(dataset.counts, rows, dataset.terms, always)
            if not len(self._columns):
                raise recipe.error(
                    ("data",),
                    "the training documents have no term. Check the text column, the tokenizer "
                    "and `vocabulary.min_documents`.",
                )
        else:
            self.vocabulary.terms_, self._columns = [], np.empty(0, np.int32)
        grams = dataset.grams if "characters" in needs else {}
        self._grams = {name: CharacterGrams().fit(counts, rows) for name, counts in grams.items()}
        concepts = np.arange(
            len(dataset.taxonomy or ()) * (not needs.isdisjoint({"keywords", "ontology"}))
        )
        self.labels = np.union1d(concepts, dataset.labels[labelled].indices)
        """The dataset's number for each label that can be learned."""
        self.training = self.view(rows, dataset.taxonomy if len(concepts) else None)
        self._fitted: dict[str, tuple[Pair, float]] = {}
        release_memory()

    def view(self, rows: Array, taxonomy: Taxonomy | None = None) -> Training:
        """Any rows of the dataset, as the models would see them."""
        dataset = self.dataset
        features = select(dataset.counts, rows, self._columns)
        for name, grams in self._grams.items():
            features = replace(
                features, **{name: select(dataset.grams[name], rows, grams.buckets_).terms}
            )
        training = Training(
            features,
            dataset.labels[rows][:, self.labels],
            [dataset.label_ids[k] for k in self.labels],
            self.vocabulary.terms_,
            self.recipe.seed,
            taxonomy,
            digests=dataset.digests[rows],
            spell=dataset.spellings,
        )
        if not self._with_keywords:
            return training
        concepts: list[list[int]] = [[] for _ in range(dataset.keywords.shape[1])]
        for i in dataset.counted_keywords.tolist():
            concepts[i] = [dataset.matching["keywords"][i].concept]
        return replace(
            training,
            features=replace(
                training.features, keywords=dataset.keywords[rows], excluded=dataset.excluded[rows]
            ),
            keyword_labels=indicator(concepts, len(self.labels)),
            keyword_terms=dataset.keyword_terms[:, self._columns].sorted_indices(),
        )

    def fit(self, pair: Pair, calibrated: bool = True) -> tuple[Pipeline, float]:
        """A trained pipeline, and the seconds that its model and classifier took to fit.

        Without `calibrated`, it is calibrated only if that can change which labels are given.
        """
        like, seconds = self._fitted.get(repr(pair.model), (None, 0.0))
        start = perf_counter()
        pipeline = Pipeline()
        pipeline.pair_ = pair.fitted(self.training, like)
        seconds += perf_counter() - start
        self._fitted.setdefault(repr(pair.model), (pipeline.pair_, seconds))
        pipeline._registry = self.recipe.registry
        pipeline.recipe_ = self.recipe.settings(portable=True)
        pipeline.labels_ = list(self.training.label_ids)
        pipeline.names_ = [self.dataset.label_names[k] for k in self.labels]
        pipeline.tokenizer_, pipeline.vocabulary_ = self.recipe.tokenizer, self.vocabulary
        pipeline.characters_ = self._grams
        pipeline.keywords_ = self.dataset.matching if self._with_keywords else None
        pipeline.labelled_ = np.unique(self.dataset.digests[self._labelled])
        pipeline.decision_ = deepcopy(self.recipe.decision)
        barred = np.flatnonzero(np.isin(self.labels, self.dataset.barred)).tolist()
        pipeline.decision_.fit(barred, self.training.multilabel)
        if calibrated or pipeline.decision_.reads_confidence:
            pipeline.decision_.calibrate(pipeline.pair_, self.training)
        if problem := pipeline.decision_.problem:
            raise self.recipe.error(("decision", "min_precision"), problem)
        return pipeline, seconds


def train(recipe: str | os.PathLike[str] | Mapping[str, Any] | Recipe) -> Pipeline:
    """Train what a recipe describes. Paths in a mapping are relative to the current folder."""
    if not isinstance(recipe, Recipe):
        recipe = Recipe.load(recipe)
    needs = recipe.model.needs
    dataset = Dataset(
        recipe, ["train", "unlabelled"] if "unlabelled" in needs else ["train"], needs
    )
    pipeline = Trainer(recipe, dataset, dataset.train, dataset.unlabelled, needs).fit(
        recipe.pairs[0]
    )[0]
    pipeline.notes = [*dataset.notes, *KeywordHealth(dataset).notes, *pipeline.decision_.notes]
    return pipeline
