"""Running a recipe: every pair, in every round, at every size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain, starmap
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from .. import __version__
from ..base.arrays import Array
from ..base.cluster import Cluster
from ..base.component import settings
from ..base.parallel import map_ordered
from ..base.progress import track
from ..corpus.dates import read_dates
from ..features.blocks import Features
from ..models.contracts import Mixtures, Table, Training
from ..models.outcome import Outcome
from ..pipeline.pipeline import Pipeline
from ..recipe.schema import Recipe
from ..training.dataset import Dataset
from ..training.keyword_health import KeywordHealth
from ..training.trainer import Trainer
from . import summaries
from .intervals import intervals
from .splits import shuffled, split, split_by_date


class Trial(NamedTuple):
    """One pair in one round."""

    outcome: Outcome
    fit_seconds: float
    classify_seconds: float


@dataclass
class Round:
    trials: list[Trial]
    several_topics: Array | None
    train_size: int
    test: Array


class Experiment:
    """Evaluates a recipe's pairs, and trains the first. The documents are tokenized once."""

    def __init__(
        self, recipe: Recipe, dataset: Dataset | None = None, cluster: Cluster | None = None
    ) -> None:
        """`dataset` spares the reading, if an experiment on the same documents has done it."""
        start = perf_counter()
        self.recipe = recipe
        needs = {need for pair in recipe.pairs for need in pair.model.needs}
        reads_unlabelled = recipe.edits.labels or not needs.isdisjoint({"unlabelled", "keywords"})
        self.dataset = dataset or Dataset(
            recipe,
            ["train", *["unlabelled"] * bool(reads_unlabelled), "test"],
            needs,
            cluster=cluster,
        )
        if dataset:
            recipe.tokenizer.prepare()
        self._read_seconds = perf_counter() - start
        defaults = summaries.default_metrics(self.dataset.multilabel)
        recipe.metrics = recipe.metrics or [recipe.build("metric", name) for name in defaults]
        self._first: list[tuple[Trainer, Pipeline, Training]] = []
        """Each pair in the first round, with the documents that were held out."""

    def run(self, cluster: Cluster | None = None) -> tuple[dict[str, Any], Pipeline]:
        """The results, and the model: the one evaluated on `data.test`, or one on all the data."""
        recipe, dataset, self._first = self.recipe, self.dataset, []
        health = KeywordHealth(dataset)
        notes = [*dataset.notes, *health.notes, *self._split_notes()]
        most = len(self._fixed[0] if self._fixed else dataset.train)
        sizes = sorted({size for size in recipe.evaluate.sizes if size <= most})
        if skipped := sorted(set(recipe.evaluate.sizes) - set(sizes)):
            notes.append(
                f"Sizes left out, as there are {most:,} labelled documents: "
                f"{', '.join(map(str, skipped))}."
            )
        sized = [(size, number) for size in sizes for number in range(recipe.evaluate.rounds)]
        plan = [*((None, number) for number in range(self.rounds)), *sized]
        # The first round stays here, since the report looks into its models.
        others = (cluster.starmap if cluster and plan[1:] else starmap)(self.round, plan[1:])
        found = chain(starmap(self.round, plan[:1]), others)
        rounds: dict[int | None, list[Round]] = {None: []}
        for (size, _), each in zip(track(plan, "Evaluating"), found, strict=True):
            rounds.setdefault(size, []).append(each)

        self.first_round = rounds[None][0] if rounds[None] else None
        if len(dataset.test):
            trainer, pipeline, _ = self._first[0]
        else:
            trainer = Trainer(
                recipe, dataset, dataset.train, dataset.unlabelled, recipe.model.needs
            )
            pipeline = trainer.fit(recipe.pairs[0])[0]
        self.trainer, self.tested = trainer, self._first[0][1] if self._first else pipeline
        """The saved model's trainer, and the model that met the first round's test documents."""
        runs = [
            {
                "name": pair.title,
                "model": pair.model.name,
                "classifier": pair.classifier.name,
                "options": {"model": settings(pair.model), "classifier": settings(pair.classifier)},
                **self._summary(rounds[None], place),
                "confusion": summaries.confusion(
                    [r.trials[place].outcome for r in rounds[None]], dataset.label_ids
                ),
                "curve": [{"size": size, **self._summary(rounds[size], place)} for size in sizes],
                "diagnostics": [
                    table._asdict() for table in self._diagnostics(place, trainer, pipeline)
                ],
            }
            for place, pair in enumerate(recipe.pairs)
        ]
        if whole := rounds[None]:
            outcomes = [[r.trials[place].outcome for r in whole] for place in range(len(runs))]
            intervals(runs, outcomes, recipe.metrics, whole[0].train_size, recipe.seed)
        decision = pipeline.decision_
        results = {
            "textmine": __version__,
            "runs": runs,
            "data": {
                "train": len(dataset.train),
                "unlabelled": len(dataset.unlabelled),
                "test": len(dataset.test),
                "labels": len(dataset.label_ids),
                "read_seconds": self._read_seconds,
            },
            "names": dict(zip(dataset.label_ids, dataset.label_names, strict=True)),
            "coverage": self._coverage(trainer, pipeline),
            "keywords": {
                "unmatched": health.unmatched,
                "tables": [table._asdict() for table in health.tables],
            },
            "decision": {
                "calibrated": bool(decision.calibration_),
                "threshold": None if decision.cutoff == np.inf else decision.cutoff,
                "answered": decision.answered,
            },
            "notes": [*notes, *decision.notes],
            "recipe": recipe.settings(),
        }
        return results, pipeline

    def trial(self, number: int) -> Outcome:
        """The answers of the recipe's own pair in one round, and nothing else."""
        outcome, self._first = self.round(None, number).trials[0].outcome, []
        return outcome

    @property
    def rounds(self) -> int:
        return 1 if self._fixed else self.recipe.evaluate.rounds * (len(self.dataset.train) > 1)

    @cached_property
    def _fixed(self) -> tuple[Array, Array] | None:
        """The training and test rows, unless they are drawn at random."""
        dataset, evaluate = self.dataset, self.recipe.evaluate
        if len(dataset.test):
            return dataset.train, dataset.test
        if not evaluate.split_by:
            return None
        try:
            return split_by_date(dataset.train, self._days, dataset.digests, evaluate.test_share)
        except ValueError as error:
            raise self.recipe.error(("evaluate", "split_by"), str(error)) from None

    @cached_property
    def _days(self) -> Array:
        """Each row's day as a number, or 0."""
        texts, form = self.dataset.days, self.recipe.evaluate.date_format
        dates = read_dates(dict.fromkeys(texts), form, "`date_format` under `evaluate`:")
        return np.array([day.toordinal() if (day := dates[text]) else 0 for text in texts])

    def _split_notes(self) -> list[str]:
        if not self.recipe.evaluate.split_by or not self._fixed:
            return []
        if len(self.dataset.test):
            return ["With `data.test`, `split_by` applies only to a `search`."]
        past, future = self._fixed
        since = date.fromordinal(self._days[future].min())
        left = len(self.dataset.train) - len(past) - len(future)
        return [
            f"Tested on the {len(future):,} documents from {since} on, after training on the "
            f"{len(past):,} before.",
            *[
                "Documents without a date, or that repeat an earlier text, left out of the test: "
                f"{left:,}."
            ]
            * bool(left),
        ]

    def _diagnostics(self, place: int, trainer: Trainer, pipeline: Pipeline) -> Sequence[Table]:
        """Of the first round's fit or, without rounds, the saved one. Once for each model."""
        models = [repr(pair.model) for pair in self.recipe.pairs]
        if models[place] in models[:place] or (place and not self._first):
            return []
        trainer, pipeline, held_out = (
            self._first[place] if self._first else (trainer, pipeline, None)
        )
        pair = pipeline.pair_
        return pair.model_.diagnostics(
            pair.view(trainer.training), held_out and pair.view(held_out)
        )

    def _coverage(self, trainer: Trainer, pipeline: Pipeline) -> dict[str, Any] | None:
        """What the saved model makes of the unlabelled documents, if nothing could be measured."""
        if self._first or not len(self.dataset.unlabelled):
            return None
        ranking = trainer.answers(pipeline, self.dataset.unlabelled)
        given = ranking.labels[ranking.chosen]
        sizes = np.bincount(given, minlength=len(pipeline.labels_)).tolist()
        return {
            "answered": float(ranking.chosen.any(axis=1).mean()),
            "documents": dict(zip(pipeline.labels_, sizes, strict=True)),
        }

    def _parts(self, size: int | None, number: int) -> tuple[Array, Array]:
        """The training and test rows of a round. Within a round, smaller sizes are subsets."""
        dataset = self.dataset
        if size is None and self._fixed:
            return self._fixed
        random = np.random.default_rng([self.recipe.seed, number])
        rows = shuffled(self._fixed[0] if self._fixed else dataset.train, dataset.digests, random)[
            :size
        ]
        if self._fixed:
            return np.sort(rows), self._fixed[1]
        try:
            return split(rows, dataset.digests, self.recipe.evaluate.test_share)
        except ValueError:
            raise self.recipe.error(
                ("data", "train"),
                "the documents to split are all copies of one text. Check the text column.",
            ) from None

    def round(self, size: int | None, number: int) -> Round:
        train, test = self._parts(size, number)
        dataset, unlabelled = self.dataset, self.dataset.unlabelled
        if not len(dataset.test):
            unlabelled = unlabelled[~np.isin(dataset.digests[unlabelled], dataset.digests[test])]
            if self._fixed:  # Nor may it learn from the unlabelled text of the future.
                unlabelled = unlabelled[self._days[unlabelled] < self._days[test].min()]
        depth = max(metric.depth for metric in self.recipe.metrics)
        trainers: dict[frozenset[str], Trainer] = {}
        views: dict[frozenset[str], Training] = {}
        result = Round([], None, len(train), test)
        for pair in self.recipe.pairs:
            if (needs := frozenset(pair.model.needs) - {"labels"}) not in trainers:
                trainers[needs] = Trainer(self.recipe, dataset, train, unlabelled, needs)
            trainer = trainers[needs]
            saved = test is dataset.test and size is None and pair is self.recipe.pairs[0]
            pipeline, fit_seconds = trainer.fit(
                pair, saved or any(m.reads_scores for m in self.recipe.metrics)
            )
            held_out = views[needs] = views.get(needs) or trainer.view(test)
            start = perf_counter()
            ranking = pipeline.rank(held_out.features, depth)
            outcome = trainer.outcome(test, ranking)
            result.trials.append(Trial(outcome, fit_seconds, perf_counter() - start))
            if result.several_topics is None and isinstance(
                model := pipeline.pair_.model_, Mixtures
            ):
                result.several_topics = self._several_topics(model, held_out.features)
            if size is None and number == 0:
                self._first.append((trainer, pipeline, held_out))
        return result

    def _several_topics(self, model: Mixtures, features: Features) -> Array:
        def count(start: int) -> Array:
            theta = model.mixtures(features[start : start + 512])
            threshold = self.recipe.evaluate.significance or 1 / theta.shape[1]
            return (theta > threshold * (1 + 1e-6)).sum(axis=1) > 1

        return np.concatenate(list(map_ordered(count, range(0, len(features), 512))))

    def _summary(self, rounds: list[Round], place: int) -> dict[str, Any]:
        if not rounds:
            return {"metrics": {}, "labels": [], "complexity": None}
        outcomes, fit, classify = zip(*(r.trials[place] for r in rounds), strict=True)
        ids, metrics = self.dataset.label_ids, self.recipe.metrics
        by_label = [*(self.recipe.build("metric", name) for name in summaries.PER_LABEL), *metrics]
        several = [r.several_topics for r in rounds if r.several_topics is not None]
        return {
            **summaries.overall(outcomes, metrics),
            "answered": float(np.mean([outcome.chosen.any(axis=1).mean() for outcome in outcomes])),
            "train_documents": round(float(np.mean([r.train_size for r in rounds]))),
            "seconds": {"fit": float(np.mean(fit)), "classify": float(np.mean(classify))},
            "labels": summaries.per_label(outcomes, by_label, ids),
            "complexity": summaries.complexity(outcomes, several, ids) if several else None,
        }
