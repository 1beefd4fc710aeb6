"""The documents and words that the report shows beside the figures."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.arrays import Array
from ...base.errors import excerpt
from ...decision.scales import evidence
from ...pipeline.explanation import explain, highlighted

if TYPE_CHECKING:
    from ...evaluation.experiment import Experiment
    from ...pipeline.pipeline import Pipeline

MATRIX_LABELS = 20
_PER_CELL = 3
_EXPLAINED = 10
_EXCERPT, _EXPLAINED_EXCERPT = 240, 500
_COMMON_WORDS, _TOP_WORDS = 3000, 8


class Exhibits:
    """Chosen from the first round. Their texts are read again, since training keeps none."""

    def __init__(self, experiment: Experiment, saved: Pipeline) -> None:
        dataset, first = experiment.dataset, experiment.first_round
        self._recipe, self._tested, self._starts = (
            experiment.recipe,
            experiment.tested,
            dataset.starts,
        )
        self._saved, self._ids = saved, dataset.label_ids
        self.losses = {m.title for m in experiment.recipe.metrics if m.lower_is_better}
        """The metrics for which lower is better."""
        self.cells: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        """Some rows for each pair of a gold label and the label given for it."""
        self._featured: list[tuple[int, list[str], str | None, float]] = []
        self.reliability: list[tuple[float, float, int]] = []
        """For ten bins of confidence: its mean, the share of right answers, and their number."""
        training = experiment.trainer.training
        self._documents = saved.vocabulary_.documents
        common = np.argsort(-self._documents, kind="stable")[:_COMMON_WORDS]
        self._words, self._documents = list(map(training.word, common)), self._documents[common]
        if saved.decision_.held_out_:
            _, sure, hits = saved.decision_.held_out_
            self.reliability = _bins(sure[:, 0], hits[:, 0])
        if first is None:
            return
        outcome = first.trials[0].outcome
        if len(dataset.test) and saved.decision_.held_out_:
            self.reliability = _bins(outcome.scores[:, 0], outcome.hits[:, 0])
        order = np.argsort(-outcome.scores[:, 0], kind="stable")
        for row, gold, given in zip(*outcome.confusions, strict=True):
            rows = self.cells[self._ids[gold], self._ids[given] if given >= 0 else None]
            rows += [int(first.test[row])] * (len(rows) < _PER_CELL)
        for row in order[outcome.chosen[order, 0] & ~outcome.hits[order, 0]][:_EXPLAINED]:
            own = [self._ids[k] for k in outcome.gold[[row]].indices]
            self._featured.append(
                (
                    int(first.test[row]),
                    own,
                    self._ids[outcome.ranked[row, 0]],
                    float(outcome.scores[row, 0]),
                )
            )

    def top_words(self) -> dict[str, list[str]]:
        """For each label, the common words that point to it most clearly when they stand alone."""
        pipeline, found = self._saved, defaultdict(list)
        for start in range(0, len(self._words), 500):
            words = self._words[start : start + 500]
            features = pipeline.features(pipeline.tokenizer_.tokenize(words))
            scores = pipeline.scores(features)
            # Raw scores, since calibration learned nothing about texts of one word.
            two = np.nan_to_num(
                evidence(-np.sort(-scores, axis=1)[:, :2], pipeline.pair_.scale, features.lengths),
                nan=-9,
            )
            worth = np.log1p(two[:, 0] - two[:, -1]) * np.log1p(
                self._documents[start : start + 500]
            )
            for i in np.flatnonzero((worth > 0) & ~features.empty):
                found[pipeline.labels_[scores[i].argmax()]].append((-worth[i], words[i]))
        return {
            label: [word for _, word in sorted(words)[:_TOP_WORDS]]
            for label, words in found.items()
        }

    def documents(self, cells: list[tuple[str, str | None]]) -> tuple[list[Any], list[Any]]:
        """The excerpts behind some cells, and the most confident errors with their highlights."""
        wanted = {row for cell in cells for row in self.cells.get(cell, ())} | {
            f[0] for f in self._featured
        }
        read: dict[int, tuple[str, str]] = {}
        for part, (start, end) in self._starts.items():
            if last := max((row + 1 for row in wanted if start <= row < end), default=0):
                numbered = enumerate(islice(self._recipe.corpus(part), last - start), start)
                read |= {
                    row: (
                        d.id,
                        (self._saved.focused([d.text])[0] or d.text)[: _EXPLAINED_EXCERPT + 1],
                    )
                    for row, d in numbered
                    if row in wanted
                }
        behind = [
            [(read[row][0], excerpt(read[row][1], _EXCERPT)) for row in self.cells.get(cell, ())]
            for cell in cells
        ]
        errors = []
        for row, gold, given, score in self._featured:
            text = excerpt(read[row][1], _EXPLAINED_EXCERPT)
            reasons = explain(self._tested, text, self._tested.number(given or ""), 8)
            errors.append(
                {
                    "id": read[row][0],
                    "gold": gold,
                    "given": given,
                    "score": score,
                    "pieces": highlighted(text, reasons),
                }
            )
        return behind, errors


def _bins(confidence: Array, right: Array) -> list[tuple[float, float, int]]:
    bins = np.minimum(confidence * 10, 9).astype(int)
    parts = (bins == b for b in range(10))
    return [
        (float(confidence[p].mean()), float(right[p].mean()), int(p.sum()))
        for p in parts
        if p.sum() >= 5
    ]
