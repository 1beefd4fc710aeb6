"""Which documents each round trains on, and which it is tested on."""

from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.notes import Note, Remark, counted
from ..corpus.dates import read_dates
from ..models.folds import shuffled
from ..recipe.project import Project
from ..training.dataset import Dataset
from .splits import split, split_by_date


class Parts(NamedTuple):
    train: Array
    unlabelled: Array
    test: Array


class Protocol:
    """`data.test`, a split by date, or else random splits."""

    def __init__(self, project: Project, dataset: Dataset) -> None:
        self._project, self._evaluate = project, project.recipe.evaluate
        self._corpus, self._labels = dataset.corpus, dataset.labels

    @property
    def rounds(self) -> int:
        if self._fixed:
            return 1
        return self._evaluate.rounds if len(self._labels.train) > 1 else 0

    @property
    def pool(self) -> Array:
        """The rows that a round may train on."""
        return self._fixed[0] if self._fixed else self._labels.train

    def parts(self, size: int | None, number: int) -> Parts:
        """Within a round, smaller sizes are subsets."""
        train, test = self._split(size, number)
        unlabelled, digests = self._labels.unlabelled, self._corpus.digests
        if not len(self._labels.test):
            unlabelled = unlabelled[~np.isin(digests[unlabelled], digests[test])]
            if self._fixed:  # Nor may it learn from the unlabelled text of the future.
                unlabelled = unlabelled[self._days[unlabelled] < self._days[test].min()]
        return Parts(train, unlabelled, test)

    @property
    def notes(self) -> list[Note]:
        if not self._evaluate.split_by or not self._fixed:
            return []
        if len(self._labels.test):
            return [Note(Remark.SPLIT_UNUSED)]
        past, future = self._fixed
        since = date.fromordinal(self._days[future].min())
        left_out = len(self._labels.train) - len(past) - len(future)
        return [
            Note(Remark.SPLIT_BY_DATE, tested=len(future), since=since, trained=len(past)),
            *counted({Remark.UNDATED: left_out}),
        ]

    def _split(self, size: int | None, number: int) -> tuple[Array, Array]:
        if size is None and self._fixed:
            return self._fixed
        random = np.random.default_rng([self._project.recipe.seed, number])
        rows = shuffled(self.pool, self._corpus.digests, random)[:size]
        if self._fixed:
            return np.sort(rows), self._fixed[1]
        try:
            return split(rows, self._corpus.digests, self._evaluate.test_share)
        except ValueError:
            raise self._project.error(
                ("data", "train"),
                "the documents to split are all copies of one text. Check the text column.",
            ) from None

    @cached_property
    def _fixed(self) -> tuple[Array, Array] | None:
        """The training and test rows, unless they are drawn at random."""
        labels, evaluate = self._labels, self._evaluate
        if len(labels.test):
            return labels.train, labels.test
        if not evaluate.split_by:
            return None
        try:
            return split_by_date(
                labels.train, self._days, self._corpus.digests, evaluate.test_share
            )
        except ValueError as error:
            raise self._project.error(("evaluate", "split_by"), str(error)) from None

    @cached_property
    def _days(self) -> Array:
        """Each row's day as a number, or 0."""
        texts, form = self._corpus.days, self._evaluate.date_format
        dates = read_dates(dict.fromkeys(texts), form, "`date_format` under `evaluate`:")
        return np.array([day.toordinal() if (day := dates[text]) else 0 for text in texts])
