"""Fitting pipelines on some rows of a dataset."""

from __future__ import annotations

from collections.abc import Set
from copy import copy, deepcopy
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, indicator, release_memory
from ..base.options import identity
from ..decision.rules import LEAST_DOCUMENTS, Decision, Ranking
from ..features.blocks import Features
from ..features.featurizer import Embeds
from ..features.featurizers import Featurizers
from ..models.outcome import NO_LABEL, Outcome
from ..models.pair import Pair
from ..models.training import Training
from ..pipeline.pipeline import Pipeline
from ..recipe.project import Project
from ..taxonomy.taxonomy import Taxonomy
from .dataset import Dataset
from .descriptions import descriptions
from .habits import reference


class Fit(NamedTuple):
    pipeline: Pipeline
    seconds: float
    """That its model and classifier took to fit."""


class Trainer:
    """Learns from the given rows and nothing else. Pairs with equal models share one fit."""

    featurizers: Featurizers
    """Fitted to the rows."""
    training: Training

    def __init__(
        self,
        project: Project,
        dataset: Dataset,
        labelled: Array,
        unlabelled: Array,
        needs: Set[str],
        earlier: Trainer | None = None,
    ) -> None:
        """`needs` are those of the models that it will fit.

        An `earlier` trainer of the same documents lends what depends on their text alone.
        """
        self._project, self.dataset, self._labelled = project, dataset, labelled
        self.rows: Array = np.union1d(labelled, unlabelled) if "unlabelled" in needs else labelled
        unfitted = dataset.featurizers.only(needs)
        self._keywords = dataset.keywords if unfitted.keywords else None
        self._piles = dataset.piles(with_keywords=bool(self._keywords))
        memory: dict[Any, Any] = {}
        if earlier and np.array_equal(earlier.rows, self.rows):
            features, memory = self._borrow(earlier), earlier.training.memory
        else:
            features = self._learn(deepcopy(unfitted), needs)
        # A model that reads the ontology can give every concept, and any other only those it saw.
        taxonomy = dataset.taxonomy if self._keywords or "ontology" in needs else None
        seen = dataset.labels.taught[labelled].indices
        self.labels = np.union1d(np.arange(len(taxonomy or ())), seen)
        """The dataset's number for each label that can be learned."""
        self.training = replace(self._training(self.rows, features, taxonomy), memory=memory)
        self._fits: dict[Any, Fit] = {}

    def with_training(self, training: Training) -> Trainer:
        """A copy that shares no fit."""
        trainer = copy(self)
        trainer.training, trainer._fits = training, {}
        return trainer

    def view(self, rows: Array) -> Training:
        """Any rows of the dataset, as the models would see them."""
        return self._training(rows, self._features(rows), None)

    def outcome(self, rows: Array, ranking: Ranking) -> Outcome:
        """Some rows' gold labels beside a pipeline's answers for them."""
        labels = self.dataset.labels
        ranked = np.append(self.labels, NO_LABEL)[ranking.labels]
        weights = labels.weights[rows] if self._project.recipe.data.weight else None
        return ranking._replace(labels=ranked).outcome(labels.matrix[rows], weights)

    def answers(self, pipeline: Pipeline, rows: Array) -> Ranking:
        """What the pipeline gives some rows' texts. Training reads those outside the focus too."""
        own = np.array_equal(rows, self.rows)
        ranking = pipeline.rank(self.training.features if own else self._features(rows))
        ranking.chosen[self.dataset.corpus.unmentioned[rows]] = False
        return ranking

    def fit(self, pair: Pair, calibrated: bool = True, to_keep: bool = True) -> Fit:
        """Without `calibrated`, it is calibrated only if that can change which labels are given.

        Only one that is calibrated and `to_keep` gets a reference for drift.
        """
        like = self._fits.get(identity(pair.model))
        start = perf_counter()
        fitted = pair.fitted(self.training, like.pipeline.pair_ if like else None)
        seconds = perf_counter() - start + (like.seconds if like else 0)
        self.training.features.release()
        decision, held_out = self._decision(), None
        wanted = calibrated or decision.reads_confidence
        if wanted and len(rows := self.training.folds.rows) >= LEAST_DOCUMENTS:
            held_out = fitted.held_out_scores(self.training), self.training.as_new(rows)
            decision.calibrate(fitted, self.training, *held_out)
        if decision.problem:
            raise self._project.error(("decision", "min_precision"), decision.problem)
        fit = Fit(self._pipeline(fitted, decision), seconds)
        if calibrated and to_keep:
            in_focus = ~self.dataset.corpus.unmentioned[self.rows]
            fit.pipeline.reference_ = reference(fit.pipeline, self.training, held_out, in_focus)
        self._fits.setdefault(identity(pair.model), fit)
        return fit

    def _learn(self, featurizers: Featurizers, needs: Set[str]) -> Features:
        release_memory()
        self.featurizers = featurizers
        for name, featurizer in featurizers.members_.items():
            if name != "terms" or "terms" in needs:
                featurizer.learn(self._piles[name], self.rows)
        if "terms" in needs and not len(featurizers.terms.kept):
            raise self._project.error(
                ("data",),
                "the training documents have no term. Check the text column, the tokenizer "
                "and `vocabulary.min_documents`.",
            )
        features = self._features(self.rows, lazily=True)
        release_memory()
        return features

    def _borrow(self, earlier: Trainer) -> Features:
        """Of all the blocks, edits change only the keywords'."""
        self.featurizers, features = earlier.featurizers, earlier.training.features
        if not (keywords := self._keywords):
            return features
        members = self.featurizers.members_ | {"keywords": keywords.featurizer}
        self.featurizers = Featurizers.of(members.values(), self.featurizers.listed_)
        blocks = keywords.featurizer.piled_blocks(keywords.pile, self.rows)
        added = {name: blocks.get(name, block) for name, block in features.added.items()}
        return features.changed(**blocks, added=added)

    def _features(self, rows: Array, lazily: bool = False) -> Features:
        return self.featurizers.piled(self._piles, rows, self.dataset.corpus.blank, lazily)

    def _training(self, rows: Array, features: Features, taxonomy: Taxonomy | None) -> Training:
        labels, terms = self.dataset.labels, self.featurizers.terms
        usual_weight = labels.weights[self._labelled].mean() if len(self._labelled) else 1
        training = Training(
            features,
            labels.taught[rows][:, self.labels],
            [labels.ids[k] for k in self.labels],
            terms.vocabulary_.terms_,
            self._project.recipe.seed,
            taxonomy,
            digests=self.dataset.corpus.stories[rows],
            spell=self.dataset.spellings,
            none=labels.none[rows],
            weights=labels.weights[rows] / usual_weight,
        )
        if taxonomy and isinstance(encoder := self.featurizers.members_.get("encoder"), Embeds):
            described = descriptions(taxonomy, encoder, len(self.labels))
            training = replace(training, descriptions=described)
        if not (keywords := self._keywords):
            return training
        concepts: list[list[int]] = [[] for _ in keywords.featurizer.keywords_]
        for i in keywords.counted:
            concepts[i] = [keywords.featurizer.keywords_[i].concept]
        typed = [keyword.syntax == "keyword" for keyword in keywords.featurizer.keywords_]
        return replace(
            training,
            keyword_labels=indicator(concepts, len(self.labels)),
            keyword_terms=keywords.terms[:, terms.kept].sorted_indices(),
            typed_keywords=np.array(typed, bool),
        )

    def _decision(self) -> Decision:
        decision = deepcopy(self._project.recipe.decision)

        def find(name: str) -> list[int]:
            return np.flatnonzero(np.isin(self.labels, self.dataset.named[name])).tolist()

        decision.fit(
            sorted({k for name in decision.never for k in find(name)}), self.training.multilabel
        )
        decision.place_thresholds(find, len(self.labels))
        return decision

    def _pipeline(self, pair: Pair, decision: Decision) -> Pipeline:
        project, dataset = self._project, self.dataset
        # A fitted model may need less than it tried. Exclusions hold whatever it reads.
        has_exclusions = bool(self._keywords and self._keywords.featurizer.excludes_)
        needs = {*pair.model_.needs, *(["keywords"] if has_exclusions else [])}
        return Pipeline(
            recipe_=project.settings(portable=True),
            labels_=list(self.training.label_ids),
            names_=[dataset.labels.names[k] for k in self.labels],
            tokenizer_=project.recipe.tokenizer,
            featurizers_=self.featurizers.only(needs),
            pair_=pair,
            decision_=decision,
            labelled_=np.unique(dataset.corpus.digests[self._labelled]),
            concepts_=dataset.taxonomy.legend(self.labels.tolist()) if dataset.taxonomy else {},
            readers_=dataset.corpus.readers,
            reference_=None,
            registry=project.registry,
        )
