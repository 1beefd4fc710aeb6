"""Running a recipe: every pair, in every round, at every size."""

from __future__ import annotations

from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from .. import __version__
from ..arrays import Array
from ..component import options_of, settings
from ..contracts import Direct, Mixtures
from ..dataset import Dataset
from ..features.blocks import Features
from ..parallel import map_ordered
from ..pipeline import Pipeline
from ..progress import track
from ..recipe.schema import Pair, Recipe
from ..training import Trainer
from . import summaries
from .outcome import Outcome
from .splits import shuffled, split

_ONE_LABEL = ["accuracy", "precision", "recall", "macro-f1"]
_SEVERAL_LABELS = ["micro-f1", "macro-f1", "precision@1", "f1@5"]
_PER_LABEL = ["precision", "recall", "macro-f1"]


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


class Experiment:
    """Evaluates a recipe's pairs, and trains the first. The documents are tokenized once."""

    def __init__(self, recipe: Recipe) -> None:
        start = perf_counter()
        self.recipe = recipe
        self.dataset = Dataset.read(recipe, with_test=True)
        self._read_seconds = perf_counter() - start
        defaults = _SEVERAL_LABELS if self.dataset.multilabel else _ONE_LABEL
        recipe.metrics = recipe.metrics or [recipe.build("metric", name) for name in defaults]
        self._pipeline: Pipeline | None = None

    def run(self) -> tuple[dict[str, Any], Pipeline]:
        """The results, and the model: the one evaluated on `data.test`, or one on all the data."""
        recipe, dataset = self.recipe, self.dataset
        notes = list(dataset.notes)
        sizes = sorted({size for size in recipe.evaluate.sizes if size <= len(dataset.train)})
        if skipped := sorted(set(recipe.evaluate.sizes) - set(sizes)):
            notes.append(
                f"Sizes left out, as there are {len(dataset.train):,} labelled documents: "
                f"{', '.join(map(str, skipped))}."
            )
        plan = [(None, n) for n in range(1 if len(dataset.test) else recipe.evaluate.rounds)]
        rounds: dict[int | None, list[Round]] = {}
        for size, number in track(
            [*plan, *((s, n) for s in sizes for n in range(recipe.evaluate.rounds))], "Evaluating"
        ):
            rounds.setdefault(size, []).append(self._round(size, number))

        runs = [
            {
                "name": name,
                "model": pair.model.name,
                "classifier": pair.classifier.name,
                "options": {"model": settings(pair.model), "classifier": settings(pair.classifier)},
                **self._summary(rounds[None], place),
                "confusion": summaries.confusion(
                    [r.trials[place].outcome for r in rounds[None]], dataset.label_ids
                ),
                "curve": [{"size": size, **self._summary(rounds[size], place)} for size in sizes],
            }
            for place, (pair, name) in enumerate(
                zip(recipe.pairs, _names(recipe.pairs), strict=True)
            )
        ]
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
            "notes": notes,
            "recipe": recipe.settings(),
        }
        return results, self._pipeline or Trainer(recipe, dataset, dataset.train).fit(recipe)[0]

    def _parts(self, size: int | None, number: int) -> tuple[Array, Array]:
        """The training and test rows of a round. Within a round, smaller sizes are subsets."""
        dataset = self.dataset
        if size is None and len(dataset.test):
            return dataset.train, dataset.test
        random = np.random.default_rng([self.recipe.seed, number])
        rows = shuffled(dataset.train, dataset.digests, random)[:size]
        if len(dataset.test):
            return np.sort(rows), dataset.test
        try:
            return split(rows, dataset.digests, self.recipe.evaluate.test_share)
        except ValueError:
            raise self.recipe.error(
                ("data", "train"),
                "the documents to split are all copies of one text. Check the text column.",
            ) from None

    def _round(self, size: int | None, number: int) -> Round:
        train, test = self._parts(size, number)
        trainer = Trainer(self.recipe, self.dataset, train)
        features, gold = trainer.features(test), self.dataset.labels[test]
        depth = max(metric.depth for metric in self.recipe.metrics)
        numbers = np.append(trainer.labels, -1)
        result = Round([], None, len(train))
        for pair in self.recipe.pairs:
            pipeline, fit_seconds = trainer.fit(pair)
            start = perf_counter()
            ranking = pipeline.rank(features, depth)
            outcome = Outcome(gold, numbers[ranking.labels], ranking.confidence, ranking.chosen)
            result.trials.append(Trial(outcome, fit_seconds, perf_counter() - start))
            if result.several_topics is None and isinstance(pipeline.model_, Mixtures):
                result.several_topics = self._several_topics(pipeline.model_, features)
            if test is self.dataset.test and size is None and pair is self.recipe:
                self._pipeline = pipeline
        return result

    def _several_topics(self, model: Mixtures, features: Features) -> Array:
        def count(start: int) -> Array:
            theta = model.mixtures(features[start : start + 512])
            threshold = self.recipe.evaluate.significance or 1 / theta.shape[1]
            return (theta > threshold * (1 + 1e-6)).sum(axis=1) > 1

        return np.concatenate(list(map_ordered(count, range(0, len(features), 512))))

    def _summary(self, rounds: list[Round], place: int) -> dict[str, Any]:
        outcomes, fit, classify = zip(*(r.trials[place] for r in rounds), strict=True)
        ids, metrics = self.dataset.label_ids, self.recipe.metrics
        by_label = [*(self.recipe.build("metric", name) for name in _PER_LABEL), *metrics]
        several = [r.several_topics for r in rounds if r.several_topics is not None]
        return {
            **summaries.overall(outcomes, metrics),
            "train_documents": round(float(np.mean([r.train_size for r in rounds]))),
            "seconds": {"fit": float(np.mean(fit)), "classify": float(np.mean(classify))},
            "labels": summaries.per_label(outcomes, by_label, ids),
            "complexity": summaries.complexity(outcomes, several, ids) if several else None,
        }


def _names(pairs: list[Pair]) -> list[str]:
    """A short name for each pair: its components, with the options that are not the defaults."""

    def name(component: Any) -> str:
        values, defaults = settings(component), options_of(type(component))
        changed = [f"{k}={values[k]}" for k, spec in defaults.items() if values[k] != spec.default]
        return f"{component.name}({', '.join(changed)})" if changed else component.name

    return [
        name(p.model) + ("" if isinstance(p.classifier, Direct) else f" + {name(p.classifier)}")
        for p in pairs
    ]
