"""A recipe's documents in memory, and a model that follows the edits."""

from __future__ import annotations

import logging
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from threading import Condition, Thread

import numpy as np

from ...base.arrays import Array
from ...base.errors import TextmineError
from ...corpus.layout import Rows, column_key
from ...decision.rules import Ranking
from ...evaluation.search import search
from ...models.contracts import Suggests
from ...pipeline.pipeline import Pipeline
from ...pipeline.prediction import Prediction
from ...recipe.edits import Edit, Edits
from ...recipe.schema import Recipe
from ...training.dataset import Dataset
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
        self.recipe = search(Recipe.load(path))[0]
        if not (self.recipe.data.train or self.recipe.data.unlabelled):
            raise self.recipe.error(
                ("data",), "the workbench needs documents. Name them with `unlabelled`."
            )
        self.name, self.edits, self.problem = path.name, self.recipe.edits, ""
        self._needs = self.recipe.model.needs
        self._dataset = Dataset(
            self.recipe, ["train", "unlabelled", "test"], self._needs, keep=True
        )
        data = self.recipe.data
        taken = set(map(column_key, [*data.text, data.labels, "text", *Prediction.__annotations__]))
        names = Rows([], [document.columns for document in self._dataset.documents]).names
        self.columns = [name for name in names if column_key(name) not in taken]
        """The user's own, by which documents can be grouped."""
        self._trainer: Trainer | None = None
        self.trained = self._train(None)
        self._attempted, self._changed = self.edits, Condition()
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
                self.recipe.edits = self.edits
            try:
                self._dataset.revise(self.recipe)
                self.trained, self.problem = self._train(self.trained), ""
            except Exception as error:  # The edit can be undone, so the session goes on.
                self.problem = str(error)
                if not isinstance(error, TextmineError):
                    logging.getLogger("textmine").exception("Training failed")
            with self._changed:
                self._attempted = self.recipe.edits
                self._changed.notify_all()

    def _train(self, last: Trained | None) -> Trained:
        recipe, dataset = self.recipe, copy(self._dataset)
        trainer = self._trainer = Trainer(
            recipe, dataset, dataset.train, dataset.unlabelled, self._needs, self._trainer
        )
        pipeline = trainer.fit(recipe.pairs[0])[0]
        ranking = trainer.answers(pipeline, np.arange(len(dataset.text_digests)))
        answers = np.array([*pipeline.labels_, ""], object)[
            np.where(ranking.chosen[:, 0], ranking.labels[:, 0], -1)
        ]
        tested = None
        if len(dataset.test):
            outcome = trainer.outcome(dataset.test, trainer.answers(pipeline, dataset.test))
            tested = float((outcome.hits & outcome.chosen)[:, 0].mean())
        pair = pipeline.pair_
        suggested = pair.model_.suggested_keywords() if isinstance(pair.model_, Suggests) else []
        suggestions = {
            pipeline.labels_[k]: words for k, words in zip(pair.taught_, suggested, strict=False)
        }
        return Trained(
            recipe.edits,
            pipeline,
            dataset,
            ranking,
            answers,
            last.answers if last else answers,
            suggestions,
            tested,
        )
