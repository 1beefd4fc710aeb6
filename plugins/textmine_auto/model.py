"""Choosing and weighing models by their scores on held-out training documents."""

from typing import Any

import numpy as np

from textmine import Array, Features, Model, Pair, Suggests, Table, TextmineError, Training, option
from textmine.toolkit import evidence

from .blend import Blend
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

    @property
    def needs(self) -> set[str]:  # type: ignore[override]
        needs = [set(member.model.needs) for member in self.members]
        return set().union(*needs) - {"labels", "ontology"} | set.intersection(*needs)

    def check(self) -> None:
        if not self.members or not all(member.model for member in self.members):
            raise ValueError("`members` needs at least one model")

    def fit(self, training: Training) -> None:
        folds, self._report = training.folds, []
        members, scores = self._candidates(training)
        self.first_may_abstain_ = bool(
            training.labelled.sum() < _FEW_LABELS * len(training.label_ids)
        )
        if not len(folds.rows):
            self.members_, self.combiner_ = [members[0].fitted(training)], None
            self._report.append(
                [members[0].title, None, "used alone: too few labels to weigh others"]
            )
            return
        features, gold = training.features[folds.rows], training.labels[folds.rows].toarray() > 0
        found = [
            evidence(s, m.scale, features.lengths) for s, m in zip(scores, members, strict=True)
        ]
        self.combiner_ = (Stack if training.multilabel else Blend)()
        weights = self.combiner_.fit(
            found, [m.scale for m in members], features.lengths, gold, training
        )
        used = np.flatnonzero(weights)
        self._held_out = self.combiner_.held_out
        self.members_ = [members[i].fitted(training) for i in used]
        self.first_may_abstain_ &= bool(used[0] == 0)
        for member, own, weight in zip(members, scores, weights / weights.sum(), strict=True):
            self._report.append(
                [member.title, _right(own, gold), f"{weight:.0%}" if weight else "left out"]
            )
        self._report.append(["together", _right(self._held_out, gold), ""])

    def score(self, features: Features) -> Array:
        if self.combiner_ is None:
            return self.members_[0].confidence(features)
        scores = [member.score(features) for member in self.members_]
        found = [
            evidence(s, m.scale, features.lengths)
            for s, m in zip(scores, self.members_, strict=True)
        ]
        result = self.combiner_.combine(found, features.lengths)
        if self.first_may_abstain_:
            result[scores[0].max(axis=1) <= self.members_[0].lowest] = 0
        return result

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
        if not training.labelled.all():
            tables += first.model_.diagnostics(
                first.view(training), held_out and first.view(held_out)
            )[:1]
        return tables

    def _candidates(self, training: Training) -> tuple[list[Pair], list[Array]]:
        """The members that can learn from this training, and their held-out scores."""
        members, scores = [], []
        for member in self.members:
            needs = member.model.needs
            if ("ontology" in needs and not training.taxonomy) or (
                "labels" in needs and not training.labelled.any()
            ):
                continue
            try:
                scores += [training.folds.scores(member)] if len(training.folds.rows) else []
                members.append(member)
            except TextmineError as error:
                self._report.append([member.title, None, f"left out: {error}"])
        if not members:
            reasons = " ".join(row[2] for row in self._report)
            raise TextmineError(f"No member of auto can learn from this data. {reasons}")
        return members, scores


def _right(scores: Array, gold: Array) -> float:
    return float(gold[np.arange(len(gold)), scores.argmax(axis=1)].mean())
