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
from ...models.outcome import ConfidenceBin, Outcome, confidence_bins
from ...pipeline.explanation import explain, highlighted
from ...text.tokens import NEGATED
from ...training.labels import LabelTable
from .. import listing
from ..listing import Listed

Cell = tuple[str, str | None]
"""A gold label, and the label given for it."""

_LISTED = 1500
"""Documents, in all. More make the page heavier."""
_EXPLAINED, _REASONS = 10, 8
_EXPLAINED_EXCERPT = 500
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


class Answers(NamedTuple):
    """Shares of the tests. One is None if there was no such test."""

    right_when_given: float | None
    """Of the labels that were given."""
    found: float | None
    """Of the true labels."""
    none_left_alone: float | None
    """Of the documents labelled (none)."""
    are_several: bool


class Exhibits:
    """Their texts are read again, since training keeps none."""

    def __init__(self, experiment: Experiment) -> None:
        self._project, self._saved = experiment.project, experiment.pipeline
        self._parts = experiment.dataset.corpus.parts
        self.losses = {m.title for m in self._project.recipe.metrics if m.lower_is_better}
        """The metrics for which lower is better."""
        self.reliability = [b for b in _reliability(experiment) if b.size >= _LEAST_IN_BIN]
        self._cells: dict[Cell, list[int]] = defaultdict(list)
        self._mistakes: list[Mistake] = []
        self.answers: Answers | None = None
        if first := experiment.first_round:
            self._tested = first.tested[0].pipeline
            self._choose_documents(experiment.whole_rounds, experiment.dataset.labels)
            self.answers = _answers([each.trials[0].outcome for each in experiment.whole_rounds])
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

    def documents(self, cells: list[Cell]) -> tuple[list[Listed], list[ExplainedMistake]]:
        """Those behind some cells, and the most confident errors with their highlights."""
        behind = [np.array(self._cells[cell]) for cell in cells]
        most = listing.fair_share(np.array(list(map(len, behind))), _LISTED)
        shown = [
            (row, k) for k, rows in enumerate(behind) for row in listing.spread(rows, most).tolist()
        ]
        read = self._read({*(row for row, _ in shown), *(m.row for m in self._mistakes)})
        sources = [
            listing.Source(read[row].id, read[row].text, read[row].columns) for row, _ in shown
        ]
        texts = listing.passages(self._saved, sources, [None] * len(sources))
        listed = [
            Listed(source.id, text, source.url, [[cell]])
            for source, text, (_, cell) in zip(sources, texts, shown, strict=True)
        ]
        return listed, [self._explained(mistake, read[mistake.row]) for mistake in self._mistakes]

    def _choose_documents(self, rounds: list[Round], labels: LabelTable) -> None:
        for each in rounds:
            rows, gold, given = each.trials[0].outcome.confusions
            for row, *cell in zip(each.test[rows].tolist(), gold, given, strict=True):
                self._cells[cell_names(cell[0], cell[1], labels.ids)].append(row)
        first, outcome = rounds[0], rounds[0].trials[0].outcome
        surest = np.argsort(-outcome.scores[:, 0], kind="stable")
        wrong = outcome.chosen[surest, 0] & ~outcome.hits[surest, 0]
        for place in surest[wrong][:_EXPLAINED]:
            row, given = int(first.test[place]), labels.ids[outcome.ranked[place, 0]]
            self._mistakes.append(Mistake(row, labels.of(row), given, outcome.scores[place, 0]))

    def _read(self, wanted: set[int]) -> dict[int, Document]:
        read = {}
        for part, rows in self._parts.items():
            count = max((row + 1 - rows.start for row in wanted if row in rows), default=0)
            for row, document in zip(rows, islice(self._project.corpus(part), count), strict=False):
                if row in wanted:
                    read[row] = document
        return read

    def _explained(self, mistake: Mistake, document: Document) -> ExplainedMistake:
        read = self._saved.focused([document.text])[0] or document.text
        text, label = excerpt(read, _EXPLAINED_EXCERPT), self._tested.number(mistake.given)
        pieces = highlighted(text, explain(self._tested, text, document.columns, label, _REASONS))
        return ExplainedMistake(document.id, mistake.gold, mistake.given, mistake.score, pieces)


def _answers(rounds: list[Outcome]) -> Answers:
    right, given, gold = np.hstack([outcome.counts for outcome in rounds]).sum(axis=1).tolist()
    silent = np.concatenate([~outcome.answered[outcome.none] for outcome in rounds])
    return Answers(
        right / given if given else None,
        right / gold if gold else None,
        float(silent.mean()) if len(silent) else None,
        any(outcome.gold_sizes.max() > 1 for outcome in rounds),
    )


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
