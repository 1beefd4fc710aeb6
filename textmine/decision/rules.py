"""Which of the scored labels are given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse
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
from .novelty import Novelty, signs

LEAST_DOCUMENTS = 50
"""Fewer held-out answers than this cannot calibrate."""
_ALLOWANCE = 2.0
"""On splits of three training files, the precision then fell short once in twelve times."""


class Objection(IntEnum):
    """Why a document's answer is none, whatever the thresholds."""

    OTHER_SUBJECT = 1
    NEVER = 2
    UNFAMILIAR = 3


class Ranking(NamedTuple):
    """Each document's best labels, best first. The first three are documents by places."""

    labels: Array
    """Label numbers, then -1 once there is no more to say."""
    confidence: Array
    chosen: Array
    """Which places are given as the answer."""
    objections: Array
    """For each document: an `Objection`, or 0."""

    @classmethod
    def joined(cls, parts: Iterable[Ranking]) -> Ranking:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def given(self) -> list[list[int]]:
        """Each document's chosen labels."""
        rows = np.where(self.chosen, self.labels, -1).tolist()
        return [[k for k in row if k >= 0] for row in rows]

    def outcome(self, gold: Sparse, weights: Array | None) -> Outcome:
        return Outcome(gold, self.labels, self.confidence, self.chosen, weights)


class Decision(Component):
    """Which of the scored labels are given. The same for every model."""

    name = "decision"
    state_version = 2

    threshold: float | None = option(
        None, "Give no label whose confidence is below this.", ge=0, le=1
    )
    thresholds: dict[str, float] = option(
        {}, "For some labels, a threshold from which they are given, even ahead of a likelier one."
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
    none: bool = option(True, "Answer none where no concept fits; false if the labels cover all.")

    multilabel_: bool
    barred_: list[int]
    thresholds_: Array | None
    """For each label: the one that the user gave it, or NaN."""
    calibration_: Calibration | None
    cutoffs_: Array | None
    """With several labels a document: the learned threshold of each label."""
    held_out_: list[Array]
    """The held-out documents' labels, confidence and hits by place, for `min_precision`."""
    weights_: Array | None
    """Those documents' weights, unless they are all alike."""
    allowance_: float
    """The standard errors by which `min_precision` is to be exceeded on those documents."""
    novelty_: Novelty | None
    needs_terms_: bool
    """Whether a text with no known term gets no answer, even if another block knows it."""

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        options["thresholds"], state["thresholds_"] = {}, None
        options["none"] = True  # Its model cannot tell none, so only `never` brings one.
        state |= {"weights_": None, "novelty_": None, "allowance_": 0.0, "needs_terms_": True}

    def check(self) -> None:
        if self.threshold is not None and self.min_precision is not None:
            raise ValueError("`min_precision` picks the threshold. Give one of the two.")
        if self.thresholds and self.min_precision is not None:
            raise ValueError(
                "`min_precision` would not hold beside `thresholds`. Give one of them."
            )
        if not all(0 <= value <= 1 for value in self.thresholds.values()):
            raise ValueError("each of `thresholds` is a score, from 0 to 1.")

    def fit(self, barred: Sequence[int], multilabel: bool) -> None:
        """`barred` has the numbers of the labels in `never`."""
        self.barred_, self.multilabel_ = list(barred), multilabel
        self.calibration_ = self.cutoffs_ = self.weights_ = self.novelty_ = None
        self.thresholds_ = None
        self.allowance_, self.needs_terms_ = _ALLOWANCE, False
        self.held_out_ = []

    def place_thresholds(self, find: Callable[[str], Sequence[int]], labels: int) -> None:
        """`find` gives the numbers of the labels that a name stands for."""
        self.thresholds_ = np.full(labels, np.nan) if self.thresholds else None
        for name, value in self.thresholds.items():
            self.thresholds_[list(find(name))] = value  # type: ignore[index]

    @property
    def reads_confidence(self) -> bool:
        """Whether calibration can change which labels are given."""
        return bool(self.threshold or self.thresholds or self.min_precision or self._most > 1)

    def calibrate(self, pair: Pair, training: Training, scores: Array, features: Features) -> None:
        """Learn from the scores and features of the training's held-out rows."""
        rows = training.folds.rows
        labels, best = self._best(scores, pair.scale, features, PLACES)
        if (answered := labels[:, 0] >= 0).sum() < LEAST_DOCUMENTS:
            return
        weights, width = training.weights[rows], pair.width_
        gold = training.with_none_as_label().labels[rows]
        outcome = Outcome(gold, labels, np.zeros(labels.shape), labels >= 0, weights)
        lengths = features.lengths[answered]
        evidences = _evidence(labels[answered], best[answered], pair.scale, lengths)
        is_binary = scores.shape[1] == 2 and not self.multilabel_
        self.calibration_ = Calibration(multilabel=self.multilabel_, binary=is_binary).fit(
            evidences, lengths, outcome.hits[answered], weights[answered]
        )
        sure = outcome.scores
        sure[answered] = self.calibration_.confidence(evidences, lengths)
        if self.multilabel_:
            self.cutoffs_ = learn_cutoffs(outcome, np.append(training.support, 0))[:width]
        right = outcome.hits[:, 0] & (labels[:, 0] < width)
        held_out = signs(evidences[:, 0], sure[answered, 0], features[np.flatnonzero(answered)])
        self.novelty_ = Novelty.fitted(held_out, right[answered], training)
        labels[labels[:, 0] == width] = -1  # Where none wins, no threshold can bring an answer.
        labels, sure, hits = _without([width], labels, sure, outcome.hits)
        self.held_out_ = [labels, sure.astype(np.float32), hits]
        self.weights_ = weights if (weights != 1).any() else None

    def rank(self, scores: Array, pair: Pair, features: Features, depth: int = 1) -> Ranking:
        """Rank at least `depth` labels for each row of what the pair judged."""
        depth, scale = max(depth, PLACES if self.thresholds else 1, self._most), pair.scale
        # These still compete: leaving one out makes the others no likelier to be right.
        withheld = [*self.barred_, *range(pair.width_, scores.shape[1])]
        objections = np.zeros(len(scores), np.int8)
        if self.calibration_:
            labels, best = self._best(scores, scale, features, max(depth + len(withheld), PLACES))
            lengths = features.lengths
            evidences = _evidence(labels, best, scale, lengths)
            sure = self.calibration_.confidence(evidences, lengths)
            if self.none and self.novelty_:
                own = signs(evidences[:, 0], sure[:, 0], features)
                objections[self.novelty_.unfamiliar(own, labels[:, 0])] = Objection.UNFAMILIAR
        else:
            labels, _ = self._best(scores, scale, features, depth + len(withheld))
            sure = np.take_along_axis(confidence(scores, scale), labels, axis=1).astype(float)
        if self.none:
            if self.barred_ and self._most == 1:
                objections[np.isin(labels[:, 0], self.barred_)] = Objection.NEVER
            objections[labels[:, 0] == pair.width_] = Objection.OTHER_SUBJECT
        labels, sure = (
            array[:, : min(depth, pair.width_)] for array in _without(withheld, labels, sure)
        )
        present = labels >= 0
        sure = np.where(present, sure, 0)
        given = present & self._passing(labels, sure, scale)
        if self.thresholds_ is not None:
            given, reached = self._by_own_thresholds(self.thresholds_[labels], sure, present, given)
            objections[reached & (objections != Objection.NEVER)] = 0
        given[objections > 0] = False
        if labels.shape[1] > self._most:
            given &= given.cumsum(axis=1) <= self._most
        return Ranking(labels, sure, given, objections)

    def _best(
        self, scores: Array, scale: Scale, features: Features, depth: int
    ) -> tuple[Array, Array]:
        silent = features.without_terms if self.needs_terms_ else features.empty
        return best_columns(scores, depth, lowest(scale), silent)

    def _by_own_thresholds(
        self, own: Array, sure: Array, present: Array, given: Array
    ) -> tuple[Array, Array]:
        """What is then given, and in which documents some label has reached its own."""
        reached = present & (sure >= own)
        any_reached = np.asarray(reached.any(axis=1))
        if self._most > 1:
            return reached | (given & np.isnan(own)), any_reached
        # Where the best falls short of its own, the answer is the next, as the no of a yes/no task.
        others = (present if self.cutoff is None else given) & np.isnan(own)
        return np.where(any_reached[:, None], reached, others), any_reached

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
        error = np.sqrt(self.min_precision * (1 - self.min_precision) / np.cumsum(weights))
        precision -= self.allowance_ * error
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
        labels, sure, hits = self.held_out_
        if self.none and self._most == 1:
            labels = np.where(np.isin(labels[:, :1], self.barred_), -1, labels)
        return [array[:, : self._most] for array in _without(self.barred_, labels, sure, hits)]


def _without(withheld: list[int], labels: Array, *others: Array) -> list[Array]:
    """A ranking with the later places moved up over those labels."""
    if not withheld:
        return [labels, *others]
    dropped = labels == withheld[0] if len(withheld) == 1 else np.isin(labels, withheld)
    places = np.arange(len(labels))[:, None], dropped.argsort(axis=1, kind="stable")
    return [array[places] for array in (np.where(dropped, -1, labels), *others)]


def _evidence(labels: Array, best: Array, scale: Scale, lengths: Array) -> Array:
    """NaN where there is no label."""
    if lowest(scale) == 0:
        best = np.where(labels >= 0, best, -np.inf)
    return evidence(best, scale, lengths)
