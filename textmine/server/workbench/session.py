"""A recipe's documents in memory, and a model that follows the edits."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from pathlib import Path
from threading import Condition, Thread

import numpy as np

from ...base.arrays import Array
from ...base.errors import TextmineError
from ...corpus.rows import Rows, column_key
from ...decision.rules import Ranking
from ...evaluation.search import search
from ...models.contracts import Suggests
from ...pipeline.pipeline import Pipeline
from ...pipeline.prediction import Prediction
from ...recipe.edits import Edit, Edits
from ...recipe.loading import load_project
from ...recipe.project import PARTS
from ...training.dataset import Dataset, DatasetReader
from ...training.trainer import Trainer


@dataclass(frozen=True)
class Trained:
    """The results of one training. Nothing changes them, so any request may read them."""

    edits: Edits
    pipeline: Pipeline
    dataset: Dataset
    ranking: Ranking
    """Of the documents before the test data."""
    answers: Array
    """For each of them, its best given label's id, or ""."""
    before: Array
    """The same from the training before this one."""
    suggestions: dict[str, list[str]]
    tested: float | None
    """How often the best label is right on `data.test`, if there is any."""


class Workbench:
    """Edits go to disk at once. One thread trains, skipping to the latest when it falls behind."""

    def __init__(self, path: Path) -> None:
        self.project, _ = search(load_project(path))
        data = self.project.recipe.data
        if not (data.train or data.unlabelled):
            raise self.project.error(
                ("data",), "the workbench needs documents. Name them with `unlabelled`."
            )
        self.name = path.name
        self.edits = self._attempted = self.project.edits
        self.problem = ""
        self._needs = self.project.recipe.model.needs
        self._reader = DatasetReader(self.project, self._needs, keep=True)
        dataset = self._reader.read(PARTS)
        taken = set(map(column_key, [*data.text, data.labels, "text", *Prediction.__annotations__]))
        names = Rows([], [document.columns for document in dataset.corpus.documents]).names
        self.columns = [name for name in names if column_key(name) not in taken]
        """The user's own, by which documents can be grouped."""
        self._trainer: Trainer | None = None
        self.trained = self._train(dataset, None)
        self._changed = Condition()
        Thread(target=self._follow, daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._attempted is not self.edits

    def edit(self, edit: Edit) -> int:
        """Returns the edit's line."""
        with self._changed:
            self.edits = self.edits.add(edit)
            self._changed.notify_all()
            return self.edits.lines

    def settled(self, timeout: float | None = None) -> Trained:
        """The results once training has caught up, or those that there are after `timeout`."""
        with self._changed:
            self._changed.wait_for(lambda: not self.busy, timeout)
        return self.trained

    def _follow(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.busy)
                self.project.edits = self.edits
            try:
                self.trained = self._train(self._reader.revised(self.trained.dataset), self.trained)
                self.problem = ""
            except Exception as error:  # The edit can be undone, so the session goes on.
                self.problem = str(error)
                if not isinstance(error, TextmineError):
                    logging.getLogger("textmine").exception("Training failed")
            with self._changed:
                self._attempted = self.project.edits
                self._changed.notify_all()

    def _train(self, dataset: Dataset, last: Trained | None) -> Trained:
        project, labels = self.project, dataset.labels
        trainer = self._trainer = Trainer(
            project, dataset, labels.train, labels.unlabelled, self._needs, self._trainer
        )
        pipeline = trainer.fit(project.recipe.pairs[0]).pipeline
        ranking = trainer.answers(pipeline, np.flatnonzero(~dataset.corpus.in_test))
        best = np.where(ranking.chosen[:, 0], ranking.labels[:, 0], -1)
        answers = np.array([*pipeline.labels_, ""], object)[best]
        tested = None
        if len(labels.test):
            outcome = trainer.outcome(labels.test, trainer.answers(pipeline, labels.test))
            best_is_right = (outcome.hits & outcome.chosen)[:, 0]
            tested = outcome.mean(np.where(outcome.none, ~outcome.answered, best_is_right))
        pair = pipeline.pair_
        suggested = pair.model_.suggested_keywords() if isinstance(pair.model_, Suggests) else []
        taught = [pipeline.labels_[k] for k in pair.taught_]
        return Trained(
            edits=project.edits,
            pipeline=pipeline,
            dataset=dataset,
            ranking=ranking,
            answers=answers,
            before=last.answers if last else answers,
            suggestions=dict(zip(taught, suggested, strict=False)),
            tested=tested,
        )
