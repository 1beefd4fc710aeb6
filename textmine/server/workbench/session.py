"""A recipe's documents in memory, and a model that follows the edits."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Condition, Lock, Thread

import numpy as np

from ...base.errors import TextmineError
from ...decision.rules import Ranking
from ...evaluation.search import search
from ...models.contracts import Suggests
from ...pipeline.pipeline import Pipeline
from ...recipe.edits import Describe, Edits, Line, WordEdit
from ...recipe.loading import load_project
from ...recipe.project import PARTS, Project
from ...recipe.registry import Registry
from ...taxonomy.taxonomy import Taxonomy
from ...training.dataset import Dataset, DatasetReader
from ...training.trainer import Trainer
from .board import Answers, Board
from .collection import Collection


@dataclass(frozen=True)
class Trained:
    """The results of one training. Nothing changes them, so any request may read them."""

    project: Project
    edits: Edits
    documents: Collection
    trainer: Trainer
    pipeline: Pipeline
    ranking: Ranking
    """Of the documents before the test data."""
    exact: bool
    """Whether it is the very model that `train` would give."""

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.pipeline.labels_, self.ranking)

    @cached_property
    def suggestions(self) -> dict[str, list[str]]:
        pair = self.pipeline.pair_
        suggested = pair.model_.suggested_keywords() if isinstance(pair.model_, Suggests) else []
        taught = [self.pipeline.labels_[k] for k in pair.taught_]
        return dict(zip(taught, suggested, strict=False))

    @cached_property
    def held_out(self) -> dict[int, list[str]]:
        """By row: the labels given by a fit that had not learned that document's."""
        pipeline, training = self.pipeline, self.trainer.training
        if not pipeline.decision_.calibration_:
            return {}
        rows, scores = training.folds.rows, pipeline.pair_.held_out_scores(training)
        ranking = pipeline.decision_.rank(scores, pipeline.pair_, training.as_new(rows))
        given = (
            labels[chosen] for labels, chosen in zip(ranking.labels, ranking.chosen, strict=True)
        )
        ids = ([pipeline.labels_[k] for k in own] for own in given)
        return dict(zip(self.trainer.rows[rows].tolist(), ids, strict=True))

    @cached_property
    def tested(self) -> tuple[int, int]:
        """The documents of `data.test` whose labels are all right, and all of them."""
        if not len(rows := self.trainer.dataset.labels.test):
            return 0, 0
        outcome = self.trainer.outcome(rows, self.trainer.answers(self.pipeline, rows))
        right, given = (outcome.hits & outcome.chosen).sum(axis=1), outcome.chosen.sum(axis=1)
        return int(((right == given) & (right == outcome.gold_sizes)).sum()), len(rows)


class Workbench:
    """Edits go to disk at once. One thread trains, skipping to the latest when it falls behind."""

    def __init__(self, path: Path, registry: Registry | None = None) -> None:
        self.path, self._registry = path, registry
        self.problem: Exception | None = None
        self.changes = 0
        """Counts the edits and the trainings."""
        self.acting = Lock()
        """Held from checking an action until it is saved."""
        self.trained = self._read()
        self.edits = self._attempted = self.trained.edits
        self._before = self._resting = self.trained.answers
        self._wants_exact = False
        self._board: Board | None = None
        self._boarding, self._changed = Lock(), Condition()
        Thread(target=self._follow, daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._attempted is not self.edits or self._wants_exact

    def view(self) -> tuple[Trained, Board]:
        """The latest model, and the labels as they stand with every edit so far."""
        with self._boarding:
            with self._changed:
                trained, edits, before = self.trained, self.edits, self._before
            board = self._board
            if not (board and board.edits is edits and board.answers is trained.answers):
                if board and board.edits.concept_edits == edits.concept_edits:
                    taxonomy: Taxonomy | None = board.edited
                else:
                    taxonomy = edits.applied(trained.project.unedited)
                board = Board(trained.documents, edits, taxonomy, trained.answers, before)
                self._board = board
            return trained, board

    def edit(self, line: Line) -> None:
        with self._changed:
            self.edits = self.edits.add(line)
            self.changes += 1
            self._changed.notify_all()

    def settled(self) -> tuple[Trained, Board]:
        """The `view`, once the model is the one that `train` would give."""
        with self._changed:
            self._changed.wait_for(lambda: not self.busy)
            self._wants_exact = not self.trained.exact
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self.busy)
            if self.problem:
                raise self.problem
        return self.view()

    def _follow(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.busy)
                edits, exact = self.edits, self._wants_exact
            trained, problem = self.trained, None
            try:
                trained = self._retrained(edits, exact)
            except Exception as error:  # The edit can be undone, so the session goes on.
                problem = error
                if not isinstance(error, TextmineError):
                    logging.getLogger("textmine").exception("Training failed")
            with self._changed:
                if edits is not self._attempted:
                    self._before = self._resting
                self.trained, self.problem, self._attempted = trained, problem, edits
                self._wants_exact &= not exact
                if not self.busy:  # What moved is counted from the last time that it was at rest.
                    self._resting = trained.answers
                self.changes += 1
                self._changed.notify_all()

    def _read(self) -> Trained:
        project, _ = search(load_project(self.path, registry=self._registry))
        data = project.recipe.data
        if not (data.train or data.unlabelled):
            raise project.error(
                ("data",), "the workbench needs documents. Name them with `unlabelled`."
            )
        self._reader = DatasetReader(project, project.recipe.model.needs, keep=True)
        dataset = self._reader.read(PARTS)
        return _trained(project, dataset, Collection(dataset.corpus, project.recipe), None, True)

    def _retrained(self, edits: Edits, exact: bool) -> Trained:
        last = self.trained
        if edits.files != last.edits.files:
            return self._read()
        last.project.edits = edits
        dataset = self._reader.revised(last.trainer.dataset)
        exact = exact or not _differ_in_words_only(edits, last.edits)
        return _trained(last.project, dataset, last.documents, last.trainer, exact)


def _differ_in_words_only(first: Edits, second: Edits) -> bool:
    def others(edits: Edits) -> list[object]:
        return [edit for edit in edits.standing if not isinstance(edit, WordEdit | Describe)]

    return others(first) == others(second)


def _trained(
    project: Project, dataset: Dataset, documents: Collection, last: Trainer | None, exact: bool
) -> Trained:
    """Unless `exact`, it is calibrated by the last cross-validation, which takes most time."""
    labels, needs = dataset.labels, project.recipe.model.needs
    trainer = Trainer(project, dataset, labels.train, labels.unlabelled, needs, last)
    folds, lent = trainer.training.folds, None
    if last and not exact and last.training.label_ids == trainer.training.label_ids:
        lent = last.training.folds.scores
    folds.scores = dict(lent or {})
    pipeline = trainer.fit(project.recipe.pairs[0], to_keep=not lent).pipeline
    ranking = trainer.answers(pipeline, np.flatnonzero(~dataset.corpus.in_test))
    return Trained(project, project.edits, documents, trainer, pipeline, ranking, exact=not lent)
