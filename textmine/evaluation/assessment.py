"""Saved models on new labelled documents: `textmine evaluate`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, indicator
from ..base.errors import TextmineError, excerpt
from ..base.notes import Note, Remark, counted, listed
from ..base.parallel import map_ordered
from ..base.progress import track
from ..corpus.corpus import Corpus
from ..corpus.documents import Batch
from ..corpus.fields import NoLabels
from ..corpus.label_style import Labels, LabelStyle
from ..corpus.labels import NONE, label_key, labels_in
from ..decision.rules import Ranking
from ..models.contracts import Metric
from ..models.outcome import Outcome
from ..pipeline.pipeline import Pipeline
from ..text.kernels import digests
from .figures import PER_LABEL, default_metrics, figures
from .intervals import add_intervals
from .results import Assessed, Assessment, Changed

_GLANCED_ROWS = 200
_EXCERPT = 300


class _Answered(NamedTuple):
    """One model on one batch."""

    ranking: Ranking
    trained_on: int
    unmentioned: int


class _AnswerSheet:
    """One model's answers. Gold labels that it does not know are numbered after its own."""

    def __init__(self, name: str, pipeline: Pipeline) -> None:
        self.name, self.pipeline = name, pipeline
        self.ids = list(pipeline.labels_)
        self._numbers: dict[str, list[int]] = {NONE: []}
        self._strays: dict[str, int] = {}
        self._gold: list[list[int]] = []
        self._weights: list[float] = []
        self._answered: list[_Answered] = []

    def __len__(self) -> int:
        return len(self._gold)

    def answer(self, batch: Batch, depth: int) -> _Answered:
        pipeline = self.pipeline
        documents = pipeline.read(batch)
        hashes = digests(documents.tokens.codes, documents.tokens.offsets)
        known = pipeline.labelled_  # Sorted.
        trained_on = known.searchsorted(hashes, "right") - known.searchsorted(hashes)
        unmentioned = documents.texts.count("") - batch.texts.count("")
        ranking = pipeline.rank(pipeline.features(documents), depth)
        return _Answered(ranking, int(trained_on.sum()), unmentioned)

    def add(self, batch: Batch, answered: _Answered) -> None:
        self._gold += [[k for label in own for k in self._number(label)] for own in batch.labels]
        self._weights += batch.weights
        self._answered.append(answered)

    def last_given(self) -> list[list[str]]:
        return [[self.ids[k] for k in row] for row in self._answered[-1].ranking.given()]

    def outcome(self) -> Outcome:
        ranking = Ranking.joined(answered.ranking for answered in self._answered)
        weights = np.array(self._weights)
        gold = indicator(self._gold, len(self.ids))
        return ranking.outcome(gold, weights if (weights != 1).any() else None)

    def notes(self) -> list[Note]:
        counts = {
            Remark.TRAINED_ON: sum(answered.trained_on for answered in self._answered),
            Remark.UNMENTIONED_BY: sum(answered.unmentioned for answered in self._answered),
        }
        unknown = {Remark.UNKNOWN_LABELS: self.ids[len(self.pipeline.labels_) :]}
        return listed(unknown, model=self.name) + counted(counts, model=self.name)

    def _number(self, label: str) -> list[int]:
        if label not in self._numbers:
            self._numbers[label] = self.pipeline.find(label) or [self._stray(label)]
        return self._numbers[label]

    def _stray(self, label: str) -> int:
        if label_key(label) not in self._strays:
            self._strays[label_key(label)] = len(self.ids)
            self.ids.append(label)
        return self._strays[label_key(label)]


def metrics_for(pipeline: Pipeline, named: Sequence[str], also: Sequence[str]) -> list[Metric]:
    """Those `named` or else the model's own, and `also` some more."""
    own = pipeline.recipe_["metrics"] or default_metrics(pipeline.decision_.multilabel_)
    metrics = map(pipeline.metric, [*(named or own), *also])
    return list({metric.title: metric for metric in metrics}.values())


def assess(
    models: Sequence[tuple[str, Pipeline]], corpus: Corpus, metrics: Sequence[Metric]
) -> Assessment:
    """The figures of one model or two, each with a name, and the documents on which they differ."""
    for metric in metrics:
        if corpus.columns.weight and not metric.weighted:
            raise TextmineError(f"{metric.title} cannot follow the weights. Choose another metric.")
    sheets = [_AnswerSheet(*model) for model in models]
    notes, changed = _fill(sheets, corpus, max(metric.depth for metric in metrics))
    if not len(sheets[0]):
        path = corpus.sources[0].path
        raise NoLabels(f"{path}: no document has a label. Fill in the labels.")

    first = sheets[0].pipeline
    by_label = list(map(first.metric, PER_LABEL))
    outcomes = [sheet.outcome() for sheet in sheets]
    runs = [
        Assessed(
            name=sheet.name,
            fingerprint=sheet.pipeline.fingerprint,
            **vars(figures([outcome], metrics, by_label, sheet.ids)),
        )
        for sheet, outcome in zip(sheets, outcomes, strict=True)
    ]
    add_intervals(runs, [[outcome] for outcome in outcomes], metrics, 0, first.recipe_["seed"])
    names = {label: label for sheet in sheets for label in sheet.ids}
    if outcomes[0].none.any():
        names[NONE] = NONE
    for sheet in reversed(sheets):
        names |= zip(sheet.pipeline.labels_, sheet.pipeline.names_, strict=True)
    notes += [note for sheet in sheets for note in sheet.notes()]
    assessment = Assessment(**vars(runs[0]), documents=len(sheets[0]), names=names, notes=notes)
    if len(runs) == 2:
        gains = _overlap(outcomes[0]) - _overlap(outcomes[1])
        for row, document in changed.items():
            if gains[row]:
                document.change = "better" if gains[row] > 0 else "worse"
        assessment.against, assessment.changed = runs[1], list(changed.values())
    return assessment


def _fill(
    sheets: list[_AnswerSheet], corpus: Corpus, depth: int
) -> tuple[list[Note], dict[int, Changed]]:
    """Have each model answer. Returns what was left out and, by row, where two models differ."""

    style = _label_style(sheets[0].pipeline, corpus)

    def answer(batch: Batch) -> tuple[Batch, Batch, list[_Answered]]:
        batch = batch._replace(labels=list(map(style, batch.labels)))
        counts = [bool(a and b) for a, b in zip(batch.labels, batch.weights, strict=True)]
        judged = Batch._make(list(compress(part, counts)) for part in batch)
        return batch, judged, [sheet.answer(judged, depth) for sheet in sheets if judged.ids]

    unlabelled = weightless = 0
    changed: dict[int, Changed] = {}
    answered = map_ordered(answer, corpus.batches())
    for batch, judged, answers in track(answered, "Evaluating", lambda each: len(each[0].ids)):
        without_label = sum(not labels for labels in batch.labels)
        unlabelled += without_label
        weightless += len(batch.ids) - len(judged.ids) - without_label
        start = len(sheets[0])
        for sheet, each in zip(sheets, answers, strict=False):
            sheet.add(judged, each)
        if len(answers) == 2:
            changed |= {start + row: change for row, change in _changes(judged, *sheets)}
    return counted({Remark.UNLABELLED: unlabelled, Remark.WEIGHTLESS: weightless}), changed


def column_of_labels(pipeline: Pipeline, corpus: Corpus) -> str | None:
    """A column of the first rows that mostly holds this model's labels, whatever it is called."""
    known = set(map(label_key, [*pipeline.labels_, *pipeline.names_]))
    rows = next(corpus.rows()).rows
    for name in rows.names:
        with suppress(ValueError):
            cells = map(labels_in, rows.column(name)[:_GLANCED_ROWS])
            labels = Counter(label_key(label) in known for cell in cells for label in cell)
            if labels[True] > labels[False]:
                return name
    return None


def _label_style(pipeline: Pipeline, corpus: Corpus) -> Callable[[Sequence[str]], Labels]:
    """As it would be if these documents had been read with those that the model learned from."""
    cells = Counter(tuple(document.labels) for document in corpus)
    concepts = pipeline.concepts_.get("aliases", {})
    try:
        return cache(LabelStyle(cells, corpus.columns, concepts, pipeline.labels_))
    except ValueError as error:
        raise TextmineError(f"{corpus.sources[0].path}: {error}") from None


def _changes(
    batch: Batch, first: _AnswerSheet, second: _AnswerSheet
) -> Iterator[tuple[int, Changed]]:
    for row, (ours, theirs) in enumerate(zip(first.last_given(), second.last_given(), strict=True)):
        if ours != theirs and set(map(label_key, ours)) != set(map(label_key, theirs)):
            text = excerpt(batch.texts[row], _EXCERPT)
            yield row, Changed(batch.ids[row], list(batch.labels[row]), ours, theirs, text)


def _overlap(outcome: Outcome) -> Array:
    """Each document's F1, which is 1 where no label was wanted and none given."""
    right = (outcome.hits & outcome.chosen).sum(axis=1)
    total = outcome.chosen.sum(axis=1) + outcome.gold_sizes
    return np.where(total > 0, 2 * right / np.maximum(total, 1), 1)
