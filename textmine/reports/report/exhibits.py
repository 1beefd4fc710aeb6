"""The documents and words that the report shows beside the figures."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, Sparse, document_counts
from ...base.errors import excerpt
from ...corpus.documents import Document
from ...decision.evidence import evidence
from ...evaluation.experiment import Experiment
from ...evaluation.figures import cell_names
from ...evaluation.rounds import Round
from ...models.outcome import ConfidenceBin, confidence_bins
from ...pipeline.explanation import explain, highlighted
from ...text.tokens import NEGATED
from ...training.labels import LabelTable

Cell = tuple[str, str | None]
"""A gold label, and the label given for it."""

_PER_CELL = 3
_EXPLAINED, _REASONS = 10, 8
_EXCERPT, _EXPLAINED_EXCERPT = 240, 500
_COMMON_WORDS, _TOP_WORDS = 3000, 8
_WORDS_AT_ONCE = 500
_NO_EVIDENCE = -9
"""Stands for the evidence of a label that cannot be given."""
_LEAST_IN_BIN = 5


class Mistake(NamedTuple):
    row: int
    gold: list[str]
    given: str
    score: float


class ExplainedMistake(NamedTuple):
    id: str
    gold: list[str]
    given: str
    score: float
    pieces: list[tuple[str, float]]


class Exhibits:
    """Chosen from the first round. Their texts are read again, since training keeps none."""

    def __init__(self, experiment: Experiment) -> None:
        self._project, self._saved = experiment.project, experiment.pipeline
        self._parts = experiment.dataset.corpus.parts
        self.losses = {m.title for m in self._project.recipe.metrics if m.lower_is_better}
        """The metrics for which lower is better."""
        self.reliability = [b for b in _reliability(experiment) if b.size >= _LEAST_IN_BIN]
        self._cells: dict[Cell, list[int]] = defaultdict(list)
        self._mistakes: list[Mistake] = []
        if first := experiment.first_round:
            self._tested = first.tested[0].pipeline
            self._choose_documents(first, experiment.dataset.labels)
        training = experiment.trainer.training
        (frequencies,) = training.summed(_frequencies)
        commonest = np.argsort(-frequencies, kind="stable")[:_COMMON_WORDS].tolist()
        common = [k for k in commonest if not training.vocabulary[k].startswith(NEGATED)]
        self._words, self._frequencies = list(map(training.word, common)), frequencies[common]

    def top_words(self) -> dict[str, list[str]]:
        """For each label, the common words that point to it most clearly when they stand alone."""
        pipeline, ranked = self._saved, defaultdict(list)
        for start in range(0, len(self._words), _WORDS_AT_ONCE):
            some = slice(start, start + _WORDS_AT_ONCE)
            words = self._words[some]
            features = pipeline.features(pipeline.read(pipeline.bare(words), whole=True))
            scores = pipeline.scores(features)
            # Raw scores, since calibration learned nothing about texts of one word.
            best_two = -np.sort(-scores, axis=1)[:, :2]
            best_two = evidence(best_two, pipeline.pair_.scale, features.lengths)
            best_two = np.nan_to_num(best_two, nan=_NO_EVIDENCE)
            worth = np.log1p(best_two[:, 0] - best_two[:, -1]) * np.log1p(self._frequencies[some])
            best = scores.argmax(axis=1)
            for i in np.flatnonzero((worth > 0) & ~features.empty & (best < len(pipeline.labels_))):
                ranked[pipeline.labels_[best[i]]].append((-worth[i], words[i]))
        return {
            label: [word for _, word in sorted(words)[:_TOP_WORDS]]
            for label, words in ranked.items()
        }

    def documents(
        self, cells: list[Cell]
    ) -> tuple[list[list[tuple[str, str]]], list[ExplainedMistake]]:
        """The excerpts behind some cells, and the most confident errors with their highlights."""
        behind = [self._cells.get(cell, []) for cell in cells]
        read = self._read(
            {*(row for rows in behind for row in rows), *(m.row for m in self._mistakes)}
        )
        excerpts = [
            [(read[row].id, excerpt(read[row].text, _EXCERPT)) for row in rows] for rows in behind
        ]
        return excerpts, [self._explained(mistake, read[mistake.row]) for mistake in self._mistakes]

    def _choose_documents(self, first: Round, labels: LabelTable) -> None:
        outcome = first.trials[0].outcome
        for row, gold, given in zip(*outcome.confusions, strict=True):
            rows = self._cells[cell_names(gold, given, labels.ids)]
            if len(rows) < _PER_CELL:
                rows.append(int(first.test[row]))
        surest = np.argsort(-outcome.scores[:, 0], kind="stable")
        wrong = outcome.chosen[surest, 0] & ~outcome.hits[surest, 0]
        for place in surest[wrong][:_EXPLAINED]:
            row, given = int(first.test[place]), labels.ids[outcome.ranked[place, 0]]
            self._mistakes.append(Mistake(row, labels.of(row), given, outcome.scores[place, 0]))

    def _read(self, wanted: set[int]) -> dict[int, Document]:
        """Some rows, each with the opening of what the model reads of it."""
        read = {}
        for part, rows in self._parts.items():
            count = max((row + 1 - rows.start for row in wanted if row in rows), default=0)
            for row, document in zip(rows, islice(self._project.corpus(part), count), strict=False):
                if row in wanted:
                    text = self._saved.focused([document.text])[0] or document.text
                    read[row] = document._replace(text=text[: _EXPLAINED_EXCERPT + 1])
        return read

    def _explained(self, mistake: Mistake, document: Document) -> ExplainedMistake:
        text, label = excerpt(document.text, _EXPLAINED_EXCERPT), self._tested.number(mistake.given)
        pieces = highlighted(text, explain(self._tested, text, document.columns, label, _REASONS))
        return ExplainedMistake(document.id, mistake.gold, mistake.given, mistake.score, pieces)


def _frequencies(terms: Sparse, labels: Sparse) -> tuple[Array]:
    return (document_counts(terms),)


def _reliability(experiment: Experiment) -> list[ConfidenceBin]:
    """In documents: those of the test if there is one, or else those that calibration held out."""
    if not (held_out := experiment.pipeline.decision_.held_out_):
        return []
    _, confidence, hits = held_out
    if experiment.first_round and len(experiment.dataset.labels.test):
        outcome = experiment.first_round.trials[0].outcome
        confidence, hits = outcome.scores, outcome.hits
    return confidence_bins(confidence[:, 0], hits[:, 0])
