"""Running a recipe: every pair, in every round, at every size."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain, product, starmap
from time import perf_counter

import numpy as np

from ..base.cluster import Cluster
from ..base.notes import Note, Remark, counted, listed
from ..base.options import identity, settings
from ..base.progress import track
from ..base.version import VERSION
from ..corpus.labels import NONE
from ..models.contracts import Table
from ..pipeline.pipeline import Pipeline
from ..recipe.project import Project
from ..training.dataset import overview
from ..training.keyword_health import KeywordHealth
from ..training.trainer import Trainer
from . import figures
from .checking import sizes_of
from .intervals import add_intervals
from .results import (
    Coverage,
    CurvePoint,
    DataFigures,
    DecisionFigures,
    KeywordFindings,
    Measured,
    Results,
    Run,
    Seconds,
)
from .rounds import Round, Rounds, read_dataset
from .search import search, search_notes

_FIRM = 0.8
"""The confidence in another label from which a document's own is doubted."""


class Experiment:
    """Making one searches, evaluates the recipe's pairs, and trains the first."""

    results: Results
    pipeline: Pipeline
    """The model to save: the one evaluated on `data.test`, or one trained on all the data."""
    trainer: Trainer
    """That model's."""
    whole_rounds: list[Round]
    """Those that trained on all their documents."""
    first_round: Round | None
    """None if there was nothing to test on."""

    def __init__(self, project: Project, cluster: Cluster | None = None) -> None:
        self.project, self._candidates = search(project, cluster)
        start = perf_counter()
        self.dataset = read_dataset(self.project, cluster)
        self._read_seconds = perf_counter() - start
        self._rounds = Rounds(self.project, self.dataset)
        pool = len(self._rounds.protocol.pool)
        self._sizes = sorted({size for size in self.project.recipe.evaluate.sizes if size <= pool})
        self._played = self._play(cluster)
        self.whole_rounds = self._played[None]
        self.first_round = next(iter(self._played[None]), None)
        self.trainer, self.pipeline = self._final_model()
        self.results = self._results()

    def _play(self, cluster: Cluster | None) -> dict[int | None, list[Round]]:
        """By size, with None for all the documents."""
        rounds = self._rounds
        plan: list[tuple[int | None, int]] = [(None, n) for n in range(rounds.protocol.rounds)]
        plan += product(self._sizes, range(self.project.recipe.evaluate.rounds))
        # The first round stays here, since the report looks into its models.
        first = (rounds.play(size, number, keep=True) for size, number in plan[:1])
        others = (cluster.starmap if cluster and plan[1:] else starmap)(rounds.play, plan[1:])
        played: dict[int | None, list[Round]] = defaultdict(list)
        for (size, _), each in zip(track(plan, "Evaluating"), chain(first, others), strict=True):
            played[size].append(each)
        return played

    def _final_model(self) -> tuple[Trainer, Pipeline]:
        recipe, labels = self.project.recipe, self.dataset.labels
        if self.first_round and len(labels.test):
            tested = self.first_round.tested[0]
            return tested.trainer, tested.pipeline
        needs = recipe.model.needs
        trainer = Trainer(self.project, self.dataset, labels.train, labels.unlabelled, needs)
        return trainer, trainer.fit(recipe.pairs[0]).pipeline

    def _results(self) -> Results:
        recipe, labels = self.project.recipe, self.dataset.labels
        runs = [self._run(place) for place in range(len(recipe.pairs))]
        if whole := self._played[None]:
            outcomes = [[r.trials[place].outcome for r in whole] for place in range(len(runs))]
            add_intervals(runs, outcomes, recipe.metrics, whole[0].train_size, recipe.seed)
        health, decision = KeywordHealth(self.dataset), self.pipeline.decision_
        threshold = None if decision.cutoff == np.inf else decision.cutoff
        names = dict(zip(labels.ids, labels.names, strict=True))
        return Results(
            textmine=VERSION,
            runs=runs,
            data=DataFigures(
                **vars(sizes_of(labels)), labels=len(labels.ids), read_seconds=self._read_seconds
            ),
            reading=overview(self.project, self.dataset),
            names=names | {NONE: NONE} if labels.none.any() else names,
            coverage=self._coverage(health),
            keywords=KeywordFindings(health.unmatched, health.tables),
            decision=DecisionFigures(bool(decision.calibration_), threshold, decision.answered),
            notes=self._notes(health),
            recipe=self.project.settings(),
            search=self._candidates,
        )

    def _notes(self, health: KeywordHealth) -> list[Note]:
        recipe, protocol = self.project.recipe, self._rounds.protocol
        skipped = sorted(set(recipe.evaluate.sizes) - set(self._sizes))
        notes = [
            *search_notes(self._candidates),
            *self.dataset.notes,
            *health.notes,
            *protocol.notes,
            *listed({Remark.SIZES_SKIPPED: map(str, skipped)}, most=len(protocol.pool)),
            *self.pipeline.decision_.notes,
            *self._doubted(),
        ]
        if self._candidates and not recipe.data.test:
            notes.append(Note(Remark.SEARCH_FLATTERS))
        return notes

    def _doubted(self) -> list[Note]:
        if not (held_out := self.pipeline.decision_.held_out_):
            return []
        _, sure, hits = held_out
        count = ((sure[:, 0] >= _FIRM) & ~hits[:, 0]).sum()
        return counted({Remark.DOUBTED: count}, checked=len(sure))

    def _run(self, place: int) -> Run:
        pair = self.project.recipe.pairs[place]
        return Run(
            name=pair.title,
            model=pair.model.name,
            classifier=pair.classifier.name,
            options={"model": settings(pair.model), "classifier": settings(pair.classifier)},
            curve=[
                CurvePoint(size=size, **vars(self._measured(size, place))) for size in self._sizes
            ],
            diagnostics=self._diagnostics(place),
            **vars(self._measured(None, place)),
        )

    def _measured(self, size: int | None, place: int) -> Measured:
        if not (rounds := self._played[size]):
            return Measured()
        outcomes, fit, classify = zip(*(r.trials[place] for r in rounds), strict=True)
        ids, metrics = self.dataset.labels.ids, self.project.recipe.metrics
        by_label = [*(self.project.build("metric", name) for name in figures.PER_LABEL), *metrics]
        several = [r.several_topics for r in rounds if r.several_topics is not None]
        return Measured(
            **vars(figures.figures(outcomes, metrics, by_label, ids)),
            train_documents=round(float(np.mean([r.train_size for r in rounds]))),
            seconds=Seconds(float(np.mean(fit)), float(np.mean(classify))),
            complexity=figures.complexity(outcomes, several, ids) if several else None,
        )

    def _diagnostics(self, place: int) -> list[Table]:
        """Of the first round's fit or, without rounds, the saved one. Once for each model."""
        models = [identity(pair.model) for pair in self.project.recipe.pairs]
        if models[place] in models[:place]:
            return []
        if self.first_round:
            trainer, pipeline, held_out = self.first_round.tested[place]
            pair = pipeline.pair_
            return list(pair.model_.diagnostics(pair.view(trainer.training), pair.view(held_out)))
        pair = self.pipeline.pair_
        return (
            [] if place else list(pair.model_.diagnostics(pair.view(self.trainer.training), None))
        )

    def _coverage(self, health: KeywordHealth) -> Coverage | None:
        """What the saved model makes of the unlabelled documents, if nothing could be measured."""
        unlabelled, ids = self.dataset.labels.unlabelled, self.pipeline.labels_
        if self.first_round or not len(unlabelled):
            return None
        ranking = self.trainer.answers(self.pipeline, unlabelled)
        sizes = np.bincount(ranking.labels[ranking.chosen], minlength=len(ids)).tolist()
        read = int((~self.dataset.corpus.unmentioned[unlabelled]).sum())
        answered = float(ranking.chosen.any(axis=1).sum() / max(read, 1))
        return Coverage(read, answered, dict(zip(ids, sizes, strict=True)), health.matched)
