"""Choosing and weighing models by their scores on held-out training documents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from textmine import (
    Array,
    Features,
    Model,
    OtherTopics,
    Pair,
    Suggests,
    Table,
    TextmineError,
    Topic,
    Training,
    option,
)
from textmine.toolkit import confidence

from .blend import Blend
from .panel import Opinions
from .shortfalls import Shortfalls, knows_more
from .stack import Stack

_RICH_SVM = {"name": "svm", "characters": True, "pairs": True, "emphasis": 0.25, "lean": True}
_MEMBERS = ["seeded", _RICH_SVM, "svm", "dcm", _RICH_SVM | {"encoder": True}, "meaning"]
"""Some go without the encoder, so that the blend can leave it out where it misleads."""
_LEAST_ARCHIVE = 150
"""With 60 documents the descriptions alone did better on five corpora, and with 200 worse."""
_PLENTY = 5000
"""With so many labelled documents, the blend of all was at most 0.2 points ahead of its leader
alone on the held-out documents of seven corpora, and took several times as long."""


class Auto(Model):
    """Blends registered models, weighed by cross-validation on the training labels."""

    name = "auto"
    state_version = 2
    scale = "confidence"

    members: list[Pair] = option(
        _MEMBERS, "The models to blend. The first leads while labels are few."
    )

    members_: list[Pair]
    combiner_: Blend | Stack | None
    first_may_abstain_: bool
    """Whether a text to which the first member can give no label gets none."""
    tells_none_: bool
    """Whether the combiner learned none as one more label."""
    shortfalls_: Shortfalls | None
    _report: list[list[Any]]
    _held_out: Array

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        state |= {"tells_none_": False, "shortfalls_": None}

    @property
    def needs(self) -> set[str]:  # type: ignore[override]
        """What any member needs or, once it is fitted, any that it kept."""
        if hasattr(self, "members_"):
            needs = [set(member.model_.needs) for member in self.members_]
        else:
            needs = [set(member.model.needs) for member in self.members]
        wanted_by_any = {"none"}.union(*needs) - {"labels", "ontology"}
        if "encoder" in wanted_by_any:
            wanted_by_any = wanted_by_any - {"encoder"} | {"any encoder"}
        return wanted_by_any | set.intersection(*needs)

    @property
    def weighted(self) -> bool:  # type: ignore[override]
        return any(member.model.weighted for member in self.members)

    def check(self) -> None:
        if not self.members or not all(member.model for member in self.members):
            raise ValueError("`members` needs at least one model")

    def fit(self, training: Training) -> None:
        self._report, self.first_may_abstain_ = [], False
        self.tells_none_, self.shortfalls_ = bool(training.none.any()), None
        members, scores, fits = self._candidates(training)
        rows = training.folds.rows
        if not len(rows):
            self.members_, self.combiner_ = [_fitted(members[0], training)], None
            self._report.append(
                [members[0].title, None, "used alone: too few labels to weigh others"]
            )
            return
        width = len(training.label_ids)
        taught = training.with_none_as_label() if self.tells_none_ else training
        gold = taught.labels[rows].toarray() > 0
        columns = [self._columns(m, each, width) for m, each in zip(members, scores, strict=True)]
        opinions = Opinions.of(members, columns, training.features[rows])
        informed = knows_more(members[0], training)
        if training.multilabel:  # This one learns what a label without examples is worth.
            self.combiner_ = Stack()
            weights, combined = self.combiner_.fit(opinions, taught, rows)
        else:
            if informed:
                fits[0] = fits.get(0) or _fitted(members[0], training)
                self.shortfalls_ = Shortfalls.found(fits[0], scores[0], training)
            leader = 0 if informed else _leader(members)
            self.combiner_ = Blend()
            weights, combined = self.combiner_.fit(
                opinions, taught, rows, leader, keep_first=self.shortfalls_ is not None
            )
        self._held_out = combined
        if self.shortfalls_:
            self._held_out = self.shortfalls_.apply(combined, members[0], scores[0])
        self.members_ = [
            fits.get(i) or _fitted(members[i], training) for i in np.flatnonzero(weights).tolist()
        ]
        for member, own, weight in zip(members, columns, weights / weights.sum(), strict=True):
            share = f"{weight:.0%}" if weight else "left out"
            self._report.append([member.title, _right(own, gold), share])
        self._report.append(["together", _right(combined, gold), ""])

    def score(self, features: Features) -> Array:
        members, first = self.members_, self.members_[0]
        scores = [member.judge(features) for member in members]
        if self.combiner_ is None:
            return confidence(scores[0], first.scale)
        columns = [
            self._columns(m, each, m.width_) for m, each in zip(members, scores, strict=True)
        ]
        combined = self.combiner_.combine(Opinions.of(members, columns, features))
        if self.first_may_abstain_:
            combined[scores[0].max(axis=1) <= first.lowest] = 0
        return self.shortfalls_.apply(combined, first, scores[0]) if self.shortfalls_ else combined

    def _columns(self, member: Pair, scores: Array, width: int) -> Array:
        """Those of a member's scores that the combiner reads."""
        return member.with_none(scores, width) if self.tells_none_ else scores[:, :width]

    def held_out_scores(self) -> Array:
        return self._held_out

    def suggested_keywords(self) -> list[list[str]]:
        for member in self.members_:
            if isinstance(member.model_, Suggests):
                words = dict(zip(member.taught_, member.model_.suggested_keywords(), strict=False))
                return [words.get(k, []) for k in range(member.width_)]
        return []

    def other_topics(self) -> Sequence[Topic]:
        model = self.members_[0].model_
        return model.other_topics() if isinstance(model, OtherTopics) else []

    def other_topic_shares(self, features: Features) -> Array:
        if isinstance(model := self.members_[0].model_, OtherTopics):
            return model.other_topic_shares(features)
        return np.empty((len(features), 0))

    def diagnostics(self, training: Training, held_out: Training | None) -> list[Table]:
        tables = [
            Table("What it chose", ["member", "best label right, held out", "weight"], self._report)
        ]
        first = self.members_[0]
        if training.unlabelled.any():
            tables += first.model_.diagnostics(
                first.view(training), held_out and first.view(held_out)
            )
        return tables

    def _candidates(self, training: Training) -> tuple[list[Pair], list[Array], dict[int, Pair]]:
        """The members that can learn from this training, their held-out scores, and any fits."""
        members: list[Pair] = []
        scores, fits = [], {}
        suited = _suited(self.members, training)
        sure = None if "members" in self.given else _sure_leader(suited, training)
        if sure:
            suited = [suited[0], sure] if knows_more(suited[0], training) else [sure]
        uneven = len(np.unique(training.weights[~training.unlabelled])) > 1
        for member in suited:
            needs = member.model.needs
            if "ontology" in needs and not training.taxonomy:
                continue
            if "labels" in needs and not training.labelled.any():
                continue
            try:
                if not member.model.weighted and uneven:
                    raise TextmineError("it cannot use weights")
                if member is sure:
                    fits[len(members)], own = member.fitted_and_tested(training)
                    scores.append(own)
                elif len(training.folds.rows):
                    scores.append(member.held_out_scores(_seen_by(member, training)))
                members.append(member)
            except TextmineError as error:
                self._report.append([member.title, None, f"left out: {error}"])
        if not members:
            reasons = " ".join(row[2] for row in self._report)
            raise TextmineError(f"No member of auto can learn from this data. {reasons}")
        return members, scores, fits


def _suited(members: list[Pair], training: Training) -> list[Pair]:
    """Those that can work here. Meaning leads where clusters would show the wrong thing."""
    if "encoder" not in training.features.added:
        members = [member for member in members if "encoder" not in member.model.needs]
    has_meaning = any("encoder" in m.model.needs and "labels" not in m.model.needs for m in members)
    is_tiny = has_meaning and training.unlabelled.all() and len(training.features) < _LEAST_ARCHIVE
    if not (is_tiny or (training.taxonomy and training.taxonomy.aspects)):
        return members
    members = [member for member in members if "unlabelled" not in member.model.needs]
    return sorted(members, key=lambda member: "labels" in member.model.needs)


def _sure_leader(members: list[Pair], training: Training) -> Pair | None:
    """Of the default members, the one that leaves the others that need labels nothing to add."""
    if training.labelled.sum() < _PLENTY or training.multilabel or not len(training.folds.rows):
        return None
    if "encoder" in training.features.added or "labels" in members[0].model.needs:
        return None
    return members[_leader(members)]


def _leader(members: list[Pair]) -> int:
    """Of labels alone, a member that needs them makes most, and more so with an encoder."""
    needs = [member.model.needs for member in members]
    usual = 0 if "labels" in needs[0] else min(1, len(needs) - 1)
    return next((i for i, own in enumerate(needs) if {"labels", "encoder"} <= own), usual)


def _fitted(member: Pair, training: Training) -> Pair:
    return member.fitted(_seen_by(member, training))


def _seen_by(member: Pair, training: Training) -> Training:
    """Without the encoder's block, unless the member asks for it."""
    added = dict(training.features.added)
    if "encoder" not in added or not {"encoder", "any encoder"}.isdisjoint(member.model.needs):
        return training
    del added["encoder"]
    return replace(training, features=training.features.changed(added=added))


def _right(scores: Array, gold: Array) -> float | None:
    """Among the documents that have a label."""
    hits = gold[np.arange(len(gold)), scores.argmax(axis=1)][gold.any(axis=1)]
    return float(hits.mean()) if len(hits) else None
