"""Fitting pipelines on some rows of a dataset."""

from __future__ import annotations

import os
from collections.abc import Mapping, Set
from copy import deepcopy
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from ..base.arrays import Array, indicator, release_memory
from ..base.cluster import connected
from ..decision.rules import Ranking
from ..features import shelf
from ..features.blocks import Features
from ..features.characters import BUCKETS, CharacterGrams
from ..features.vocabulary import Vocabulary
from ..models.contracts import Training
from ..models.outcome import Outcome
from ..models.pair import Pair
from ..pipeline.pipeline import Pipeline
from ..recipe.schema import Recipe
from ..taxonomy.taxonomy import Taxonomy
from .dataset import Dataset
from .keyword_health import KeywordHealth


class Trainer:
    """Learns from the given rows and nothing else. Pairs with equal models share one fit."""

    vocabulary: Vocabulary
    _columns: Array
    _grams: dict[str, CharacterGrams]

    def __init__(
        self,
        recipe: Recipe,
        dataset: Dataset,
        labelled: Array,
        unlabelled: Array,
        needs: Set[str],
        earlier: Trainer | None = None,
    ) -> None:
        """`needs` are those of the models that it will fit.

        An `earlier` trainer of the same documents lends what depends on their text alone.
        """
        self.recipe, self.dataset, self._labelled = recipe, dataset, labelled
        self._with_keywords = "keywords" in needs
        self.rows: Array = np.union1d(labelled, unlabelled) if "unlabelled" in needs else labelled
        rows = self.rows
        self._text: Features | None = None
        if earlier and np.array_equal(earlier.rows, rows):
            self.vocabulary, self._columns, self._grams = (
                earlier.vocabulary,
                earlier._columns,
                earlier._grams,
            )
            self._text = earlier._text
        else:
            release_memory()
            self._choose_columns(needs)
            self._text = self._text_features(rows)
            release_memory()
        concepts = np.arange(
            len(dataset.taxonomy or ()) * (not needs.isdisjoint({"keywords", "ontology"}))
        )
        self.labels = np.union1d(concepts, dataset.labels[labelled].indices)
        """The dataset's number for each label that can be learned."""
        self.training = self.view(rows, dataset.taxonomy if len(concepts) else None)
        self._fitted: dict[str, tuple[Pair, float]] = {}

    def _choose_columns(self, needs: Set[str]) -> None:
        dataset = self.dataset
        self.vocabulary = deepcopy(self.recipe.vocabulary)
        self.vocabulary.terms_, self._columns = [], np.empty(0, np.int32)
        if "terms" in needs:
            always = np.unique(dataset.keyword_terms.indices) if self._with_keywords else None
            self._columns = self.vocabulary.fit(dataset.counts, self.rows, dataset.terms, always)
            if not len(self._columns):
                raise self.recipe.error(
                    ("data",),
                    "the training documents have no term. Check the text column, the tokenizer "
                    "and `vocabulary.min_documents`.",
                )
        grams = dataset.grams if "characters" in needs else {}
        self._grams = {
            name: CharacterGrams().fit(counts, self.rows) for name, counts in grams.items()
        }

    def _text_features(self, rows: Array) -> Features:
        if rows is self.rows and self._text is not None:
            return self._text
        dataset = self.dataset
        terms = dataset.counts.select(rows, self._columns, len(dataset.terms))
        large = dataset.counts.entries > shelf.IN_MEMORY and rows is self.rows
        if large and not self._grams and not self._with_keywords:
            return terms
        grams = {
            name: dataset.grams[name].select(rows, g.buckets_, BUCKETS).terms
            for name, g in self._grams.items()
        }
        return replace(terms.loaded, **grams)

    def view(self, rows: Array, taxonomy: Taxonomy | None = None) -> Training:
        """Any rows of the dataset, as the models would see them."""
        dataset = self.dataset
        training = Training(
            self._text_features(rows),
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

    def outcome(self, rows: Array, ranking: Ranking) -> Outcome:
        """Some rows' gold labels beside a pipeline's answers for them."""
        return Outcome(
            self.dataset.labels[rows], np.append(self.labels, -1)[ranking.labels], *ranking[1:]
        )

    def answers(self, pipeline: Pipeline, rows: Array) -> Ranking:
        """What the pipeline gives some rows' texts. Training reads those outside the focus too."""
        view = self.training if np.array_equal(rows, self.rows) else self.view(rows)
        ranking = pipeline.rank(view.features)
        ranking.chosen[self.dataset.unmentioned[rows]] = False
        return ranking

    def fit(self, pair: Pair, calibrated: bool = True) -> tuple[Pipeline, float]:
        """A trained pipeline, and the seconds that its model and classifier took to fit.

        Without `calibrated`, it is calibrated only if that can change which labels are given.
        """
        like, seconds = self._fitted.get(repr(pair.model), (None, 0.0))
        start = perf_counter()
        pipeline = Pipeline()
        pipeline.pair_ = pair.fitted(self.training, like)
        seconds += perf_counter() - start
        self.training.features.release()
        self._fitted.setdefault(repr(pair.model), (pipeline.pair_, seconds))
        pipeline._registry = self.recipe.registry
        pipeline.recipe_ = self.recipe.settings(portable=True)
        pipeline.labels_ = list(self.training.label_ids)
        pipeline.names_ = [self.dataset.label_names[k] for k in self.labels]
        pipeline.tokenizer_, pipeline.vocabulary_ = self.recipe.tokenizer, self.vocabulary
        pipeline.characters_ = self._grams
        pipeline.keywords_ = self.dataset.matching if self._with_keywords else None
        pipeline.labelled_ = np.unique(self.dataset.digests[self._labelled])
        taxonomy = self.dataset.taxonomy
        pipeline.concepts_ = taxonomy.legend(self.labels.tolist()) if taxonomy else {}
        pipeline.decision_ = deepcopy(self.recipe.decision)
        barred = np.flatnonzero(np.isin(self.labels, self.dataset.barred)).tolist()
        pipeline.decision_.fit(barred, self.training.multilabel)
        if calibrated or pipeline.decision_.reads_confidence:
            pipeline.decision_.calibrate(pipeline.pair_, self.training)
        if problem := pipeline.decision_.problem:
            raise self.recipe.error(("decision", "min_precision"), problem)
        return pipeline, seconds


def train(
    recipe: str | os.PathLike[str] | Mapping[str, Any] | Recipe, scheduler: str | None = None
) -> Pipeline:
    """Train what a recipe describes. Paths in a mapping are relative to the current folder.

    `scheduler` is the address of a Dask cluster, or "local" to start one.
    """
    if not isinstance(recipe, Recipe):
        recipe = Recipe.load(recipe)
    from ..evaluation.search import search, search_notes

    with connected(scheduler) as cluster:
        recipe, trials = search(recipe, cluster)
        needs = recipe.model.needs
        parts = (
            ["train", "unlabelled"] if "unlabelled" in needs or recipe.edits.labels else ["train"]
        )
        dataset = Dataset(recipe, parts, needs, cluster=cluster)
        trainer = Trainer(recipe, dataset, dataset.train, dataset.unlabelled, needs)
        pipeline = trainer.fit(recipe.pairs[0])[0]
    pipeline.notes = [
        *search_notes(trials),
        *dataset.notes,
        *KeywordHealth(dataset).notes,
        *pipeline.decision_.notes,
    ]
    return pipeline
