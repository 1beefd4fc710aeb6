"""Which of the scored labels are given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.component import Component, option
from ..features.blocks import Features
from ..models.contracts import Scale, Training
from .calibration import PLACES, Calibration, learn_cutoffs
from .scales import best_columns, confidence, evidence, lowest

if TYPE_CHECKING:
    from ..models.pair import Pair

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

    def check(self) -> None:
        if self.threshold is not None and self.min_precision is not None:
            raise ValueError("`min_precision` picks the threshold. Give one of the two.")

    def fit(self, barred: Sequence[int], multilabel: bool) -> None:
        """`barred` has the numbers of the labels in `never`."""
        self.barred_, self.multilabel_ = list(barred), multilabel
        self.calibration_, self.cutoffs_, self.held_out_ = None, None, []

    @property
    def reads_confidence(self) -> bool:
        """Whether calibration can change which labels are given."""
        return bool(self.threshold or self.min_precision or self._most > 1)

    def calibrate(self, pair: Pair, training: Training) -> None:
        """Learn from the training's held-out scores, if there are enough of them."""
        if len(rows := training.folds.rows) < LEAST_DOCUMENTS:
            return
        scores, features, gold = (
            training.folds.scores(pair),
            training.features[rows],
            training.labels[rows],
        )
        labels, best = _best(scores, pair.scale, features, PLACES, [])
        if (answered := labels[:, 0] >= 0).sum() < LEAST_DOCUMENTS:
            return
        labels, lengths = labels[answered], features.lengths[answered]
        hits = np.take_along_axis(gold.astype(bool).toarray()[answered], labels, axis=1) & (
            labels >= 0
        )
        found = _evidence(labels, best[answered], pair.scale, lengths)
        self.calibration_ = Calibration(multilabel=self.multilabel_).fit(found, lengths, hits)
        sure = self.calibration_.confidence(found, lengths)
        if self.multilabel_:
            self.cutoffs_ = learn_cutoffs(
                sure, labels, hits, gold.sum(axis=0), training.labels.sum(axis=0)
            )
        silent = ((0, len(rows) - len(labels)), (0, 0))
        self.held_out_ = [
            np.pad(labels, silent, constant_values=-1),
            np.pad(sure, silent).astype(np.float32),
            np.pad(hits, silent),
        ]

    def rank(self, scores: Array, scale: Scale, features: Features, depth: int = 1) -> Ranking:
        """Rank at least `depth` labels for each row of scores."""
        depth = max(depth, self._most)
        if self.calibration_:
            # A barred label still competes: barring it makes the others no likelier to be right.
            labels, best = _best(
                scores, scale, features, max(depth + len(self.barred_), PLACES), []
            )
            lengths = features.lengths
            sure = self.calibration_.confidence(_evidence(labels, best, scale, lengths), lengths)
            labels, sure = self._without_barred(labels, sure)
            labels, sure = labels[:, :depth], sure[:, :depth]
        else:
            labels, best = _best(scores, scale, features, depth, self.barred_)
            sure = confidence(best, scores, scale)
        present = labels >= 0
        sure = np.where(present, sure, 0)
        if (threshold := self.cutoff) is not None:
            given = sure >= threshold
        elif labels.shape[1] == 1:
            given = present
        elif self.cutoffs_ is not None:
            given = (sure >= self.cutoffs_[labels]) | (np.arange(labels.shape[1]) == 0)
        elif self.calibration_ or scale in ("share", "log"):
            given = sure >= sure[:, :1] / 2  # Labels that divide a whole cannot each pass a half.
        else:
            given = sure >= np.minimum(sure[:, :1], 0.5)
        given &= present
        if labels.shape[1] > self._most:
            given &= given.cumsum(axis=1) <= self._most
        return Ranking(labels, sure, given)

    @cached_property
    def cutoff(self) -> float | None:
        """The threshold that the user gave, or the one that `min_precision` picks."""
        if self.min_precision is None or not self.held_out_:
            return self.threshold
        labels, sure, hits = self._held_out()
        order = np.argsort(-sure[labels >= 0], kind="stable")
        sure, hits = sure[labels >= 0][order].astype(float), hits[labels >= 0][order]
        # What was observed is noisy and what is expected may be biased, so they count equally.
        precision = np.cumsum(hits + sure) / 2 / np.arange(1, len(sure) + 1)
        reached = np.flatnonzero(
            (precision >= self.min_precision) & np.append(sure[1:] < sure[:-1], True)
        )
        if not len(reached):
            return np.inf
        return 0.0 if reached[-1] == len(sure) - 1 and self._most == 1 else float(sure[reached[-1]])

    @property
    def answered(self) -> float | None:
        """The share of held-out documents that pass the threshold."""
        if self.cutoff is None or not self.held_out_:
            return None
        labels, sure, _ = self._held_out()
        return float(np.mean((labels[:, 0] >= 0) & (sure[:, 0] >= self.cutoff)))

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
    def notes(self) -> list[str]:
        if not self.calibration_:
            return [
                f"The scores are not probabilities: calibration needs {LEAST_DOCUMENTS} labelled "
                "documents."
            ]
        if self.cutoff == np.inf:
            return [
                f"No threshold reaches a precision of {self.min_precision}, so no document will "
                "get a label. Lower `min_precision`, or label more."
            ]
        if self.answered is None:
            return []
        return [
            f"At the threshold {self.cutoff:.3f}, about {self.answered:.0%} of documents will get "
            "a label."
        ]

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
    return evidence(
        np.where(labels >= 0, best, -np.inf) if lowest(scale) == 0 else best, scale, lengths
    )


def _best(
    scores: Array, scale: Scale, features: Features, depth: int, barred: list[int]
) -> tuple[Array, Array]:
    return best_columns(scores, depth, lowest(scale), barred, features.empty)
