"""Which of the scored labels are given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from ..base.notes import Note, Remark
from ..base.options import option
from ..features.blocks import Features
from ..models.outcome import Outcome
from ..models.pair import Pair
from ..models.scales import Scale, confidence, lowest
from ..models.training import Training
from .calibration import PLACES, Calibration, learn_cutoffs
from .evidence import best_columns, evidence

LEAST_DOCUMENTS = 50
"""Fewer held-out answers than this cannot calibrate."""


class Ranking(NamedTuple):
    """Each document's best labels, best first. All three are documents by places."""

    labels: Array
    """Label numbers, then -1 once there is no more to say."""
    confidence: Array
    chosen: Array
    """Which places are given as the answer."""

    @classmethod
    def joined(cls, parts: Iterable[Ranking]) -> Ranking:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def given(self) -> list[list[int]]:
        """Each document's chosen labels."""
        rows = np.where(self.chosen, self.labels, -1).tolist()
        return [[k for k in row if k >= 0] for row in rows]


class Decision(Component):
    """Which of the scored labels are given. The same for every model."""

    name = "decision"
    state_version = 2

    threshold: float | None = option(
        None, "Give no label whose confidence is below this.", ge=0, le=1
    )
    min_precision: float | None = option(
        None, "Pick the threshold at which this share of answers is right.", gt=0, lt=1
    )
    max_labels: int | None = option(
        None,
        "The most labels for a document; by default 1, or 20 if training documents have several.",
        ge=1,
    )
    never: list[str] = option([], "Labels that are never given.")

    multilabel_: bool
    barred_: list[int]
    calibration_: Calibration | None
    cutoffs_: Array | None
    """With several labels a document: the learned threshold of each label."""
    held_out_: list[Array]
    """The held-out documents' labels, confidence and hits by place, for `min_precision`."""
    weights_: Array | None
    """Those documents' weights, unless they are all alike."""

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        state["weights_"] = None

    def check(self) -> None:
        if self.threshold is not None and self.min_precision is not None:
            raise ValueError("`min_precision` picks the threshold. Give one of the two.")

    def fit(self, barred: Sequence[int], multilabel: bool) -> None:
        """`barred` has the numbers of the labels in `never`."""
        self.barred_, self.multilabel_ = list(barred), multilabel
        self.calibration_ = self.cutoffs_ = self.weights_ = None
        self.held_out_ = []

    @property
    def reads_confidence(self) -> bool:
        """Whether calibration can change which labels are given."""
        return bool(self.threshold or self.min_precision or self._most > 1)

    def calibrate(self, pair: Pair, training: Training) -> None:
        """Learn from the training's held-out scores, if there are enough of them."""
        if len(rows := training.folds.rows) < LEAST_DOCUMENTS:
            return
        scores, features = pair.held_out_scores(training), training.features[rows]
        labels, best = _best(scores, pair.scale, features, PLACES, [])
        if (answered := labels[:, 0] >= 0).sum() < LEAST_DOCUMENTS:
            return
        weights = training.weights[rows]
        outcome = Outcome(
            training.labels[rows], labels, np.zeros(labels.shape), labels >= 0, weights
        )
        lengths = features.lengths[answered]
        found = _evidence(labels[answered], best[answered], pair.scale, lengths)
        self.calibration_ = Calibration(multilabel=self.multilabel_).fit(
            found, lengths, outcome.hits[answered], weights[answered]
        )
        outcome.scores[answered] = self.calibration_.confidence(found, lengths)
        if self.multilabel_:
            self.cutoffs_ = learn_cutoffs(outcome, training.support)
        self.held_out_ = [labels, outcome.scores.astype(np.float32), outcome.hits]
        self.weights_ = weights if (weights != 1).any() else None

    def rank(self, scores: Array, scale: Scale, features: Features, depth: int = 1) -> Ranking:
        """Rank at least `depth` labels for each row of scores."""
        depth = max(depth, self._most)
        if self.calibration_:
            # A barred label still competes: barring it makes the others no likelier to be right.
            judged = max(depth + len(self.barred_), PLACES)
            labels, best = _best(scores, scale, features, judged, [])
            lengths = features.lengths
            sure = self.calibration_.confidence(_evidence(labels, best, scale, lengths), lengths)
            labels, sure = self._without_barred(labels, sure)
            labels, sure = labels[:, :depth], sure[:, :depth]
        else:
            labels, _ = _best(scores, scale, features, depth, self.barred_)
            sure = np.take_along_axis(confidence(scores, scale), labels, axis=1).astype(float)
        present = labels >= 0
        sure = np.where(present, sure, 0)
        given = present & self._passing(labels, sure, scale)
        if labels.shape[1] > self._most:
            given &= given.cumsum(axis=1) <= self._most
        return Ranking(labels, sure, given)

    def _passing(self, labels: Array, sure: Array, scale: Scale) -> Array | bool:
        if (threshold := self.cutoff) is not None:
            return sure >= threshold
        if labels.shape[1] == 1:
            return True
        if self.cutoffs_ is not None:
            return (sure >= self.cutoffs_[labels]) | (np.arange(labels.shape[1]) == 0)
        if self.calibration_ or scale in ("share", "log"):
            return sure >= sure[:, :1] / 2  # Labels that divide a whole cannot each pass a half.
        return sure >= np.minimum(sure[:, :1], 0.5)

    @cached_property
    def cutoff(self) -> float | None:
        """The threshold that the user gave, or the one that `min_precision` picks."""
        if self.min_precision is None or not self.held_out_:
            return self.threshold
        labels, sure, hits = self._held_out()
        rows, places = np.nonzero(labels >= 0)
        order = np.argsort(-sure[rows, places], kind="stable")
        rows, places = rows[order], places[order]
        sure, hits = sure[rows, places].astype(float), hits[rows, places]
        weights = np.ones(len(rows)) if self.weights_ is None else self.weights_[rows]
        # What was observed is noisy and what is expected may be biased, so they count equally.
        precision = np.cumsum(weights * (hits + sure)) / 2 / np.cumsum(weights)
        last_of_equals = np.append(sure[1:] < sure[:-1], True)
        reached = np.flatnonzero((precision >= self.min_precision) & last_of_equals)
        if not len(reached):
            return np.inf
        if reached[-1] == len(sure) - 1 and self._most == 1:
            return 0.0
        return float(sure[reached[-1]])

    @property
    def answered(self) -> float | None:
        """The share of held-out documents that pass the threshold."""
        if self.cutoff is None or not self.held_out_:
            return None
        labels, sure, _ = self._held_out()
        passing = (labels[:, 0] >= 0) & (sure[:, 0] >= self.cutoff)
        return float(np.average(passing, weights=self.weights_))

    @property
    def problem(self) -> str:
        """Why `min_precision` cannot be met, if so."""
        if self.min_precision and not self.calibration_:
            return (
                f"min_precision needs at least {LEAST_DOCUMENTS} labelled documents. "
                "Label more, or use `threshold`."
            )
        return ""

    @property
    def notes(self) -> list[Note]:
        if not self.calibration_:
            return [Note(Remark.UNCALIBRATED, least=LEAST_DOCUMENTS)]
        if self.cutoff == np.inf:
            return [Note(Remark.PRECISION_UNREACHED, precision=self.min_precision)]
        if self.answered is None:
            return []
        return [Note(Remark.THRESHOLD, threshold=self.cutoff, share=self.answered)]

    @property
    def _most(self) -> int:
        return self.max_labels or (PLACES if self.multilabel_ else 1)

    def _held_out(self) -> list[Array]:
        return [array[:, : self._most] for array in self._without_barred(*self.held_out_)]

    def _without_barred(self, labels: Array, *others: Array) -> list[Array]:
        if not self.barred_:
            return [labels, *others]
        barred = np.isin(labels, self.barred_)
        order = np.argsort(barred, axis=1, kind="stable")
        return [
            np.take_along_axis(a, order, axis=1) for a in (np.where(barred, -1, labels), *others)
        ]


def _evidence(labels: Array, best: Array, scale: Scale, lengths: Array) -> Array:
    """NaN where there is no label."""
    if lowest(scale) == 0:
        best = np.where(labels >= 0, best, -np.inf)
    return evidence(best, scale, lengths)


def _best(
    scores: Array, scale: Scale, features: Features, depth: int, barred: list[int]
) -> tuple[Array, Array]:
    return best_columns(scores, depth, lowest(scale), barred, features.empty)
