"""Choosing and weighing models by their scores on held-out training documents."""

from typing import Any

import numpy as np

from textmine import Array, Features, Model, Pair, Suggests, Table, TextmineError, Training, option

from .blend import Blend
from .panel import Opinions
from .stack import Stack

_MEMBERS = ["seeded", {"name": "svm", "characters": True, "emphasis": 0.25}, "svm", "dcm"]
_FEW_LABELS = 2
"""Below this many labelled documents for each label, the first member may call a text off topic."""


class Auto(Model):
    """Blends registered models, weighed by cross-validation on the training labels."""

    name = "auto"
    scale = "confidence"

    members: list[Pair] = option(
        _MEMBERS, "The models to blend. The first leads while labels are few."
    )

    members_: list[Pair]
    combiner_: Blend | Stack | None
    first_may_abstain_: bool
    _report: list[list[Any]]
    _held_out: Array

    @property
    def needs(self) -> set[str]:  # type: ignore[override]
        """What any member needs or, once it is fitted, any that it kept."""
        if hasattr(self, "members_"):
            needs = [set(member.model_.needs) for member in self.members_]
        else:
            needs = [set(member.model.needs) for member in self.members]
        wanted_by_any = set().union(*needs) - {"labels", "ontology"}
        return wanted_by_any | set.intersection(*needs)

    @property
    def weighted(self) -> bool:  # type: ignore[override]
        return any(member.model.weighted for member in self.members)

    def check(self) -> None:
        if not self.members or not all(member.model for member in self.members):
            raise ValueError("`members` needs at least one model")

    def fit(self, training: Training) -> None:
        self._report = []
        members, scores = self._candidates(training)
        few_labels = training.labelled.sum() < _FEW_LABELS * len(training.label_ids)
        self.first_may_abstain_ = bool(few_labels)
        rows = training.folds.rows
        if not len(rows):
            self.members_, self.combiner_ = [members[0].fitted(training)], None
            self._report.append(
                [members[0].title, None, "used alone: too few labels to weigh others"]
            )
            return
        gold = training.labels[rows].toarray() > 0
        opinions = Opinions.of(members, scores, training.features[rows])
        self.combiner_ = Stack() if training.multilabel else Blend()
        weights, self._held_out = self.combiner_.fit(opinions, gold, training)
        self.members_ = [members[i].fitted(training) for i in np.flatnonzero(weights)]
        self.first_may_abstain_ &= bool(weights[0])
        for member, own, weight in zip(members, scores, weights / weights.sum(), strict=True):
            share = f"{weight:.0%}" if weight else "left out"
            self._report.append([member.title, _right(own, gold), share])
        self._report.append(["together", _right(self._held_out, gold), ""])

    def score(self, features: Features) -> Array:
        if self.combiner_ is None:
            return self.members_[0].confidence(features)
        scores = [member.score(features) for member in self.members_]
        combined = self.combiner_.combine(Opinions.of(self.members_, scores, features))
        if self.first_may_abstain_:
            combined[scores[0].max(axis=1) <= self.members_[0].lowest] = 0
        return combined

    def held_out_scores(self) -> Array:
        return self._held_out

    def suggested_keywords(self) -> list[list[str]]:
        for member in self.members_:
            if isinstance(member.model_, Suggests):
                words = dict(zip(member.taught_, member.model_.suggested_keywords(), strict=True))
                return [words.get(k, []) for k in range(member.width_)]
        return []

    def diagnostics(self, training: Training, held_out: Training | None) -> list[Table]:
        tables = [
            Table("What it chose", ["member", "best label right, held out", "weight"], self._report)
        ]
        first = self.members_[0]
        if training.unlabelled.any():
            tables += first.model_.diagnostics(
                first.view(training), held_out and first.view(held_out)
            )[:1]
        return tables

    def _candidates(self, training: Training) -> tuple[list[Pair], list[Array]]:
        """The members that can learn from this training, and their held-out scores."""
        members, scores = [], []
        uneven = len(np.unique(training.weights[~training.unlabelled])) > 1
        for member in self.members:
            needs = member.model.needs
            if "ontology" in needs and not training.taxonomy:
                continue
            if "labels" in needs and not training.labelled.any():
                continue
            try:
                if not member.model.weighted and uneven:
                    raise TextmineError("it cannot use weights")
                if len(training.folds.rows):
                    scores.append(member.held_out_scores(training))
                members.append(member)
            except TextmineError as error:
                self._report.append([member.title, None, f"left out: {error}"])
        if not members:
            reasons = " ".join(row[2] for row in self._report)
            raise TextmineError(f"No member of auto can learn from this data. {reasons}")
        return members, scores


def _right(scores: Array, gold: Array) -> float | None:
    """Among the documents that have a label."""
    hits = gold[np.arange(len(gold)), scores.argmax(axis=1)][gold.any(axis=1)]
    return float(hits.mean()) if len(hits) else None
