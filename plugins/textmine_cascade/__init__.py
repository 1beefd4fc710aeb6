"""The cascade that Bai and Wang propose: a broad category first, then a narrow one within it."""

import numpy as np

from textmine import Array, Features, Model, Pair, TextmineError, Training, hookimpl, option
from textmine.toolkit import indicator, levels

_ROWS_AT_ONCE = 4096
_CONTENDER = 0.1
"""A top concept with less than this share of the best one's confidence is not looked into."""


class Cascade(Model):
    """One model picks the top concept, and another the concept within it."""

    name = "cascade"
    scale = "confidence"

    broad: Pair = option("svm", "The model for the top concepts, or {model, classifier}.")
    narrow: Pair = option("llda", "The model within each top concept, or {model, classifier}.")

    broad_: Pair
    narrow_: list[Pair | None]
    """For each top concept; None where there is nothing to choose within it."""
    members_: list[Array]
    """For each top concept: the label to fall back on, then those that its model chooses among."""
    width_: int

    @property
    def needs(self) -> set[str]:  # type: ignore[override]
        models = [self.broad.model, self.narrow.model]
        if hasattr(self, "broad_"):
            models = [pair.model_ for pair in (self.broad_, *self.narrow_) if pair]
        return {"ontology"}.union(*(model.needs for model in models))

    @property
    def weighted(self) -> bool:  # type: ignore[override]
        return self.broad.model.weighted and self.narrow.model.weighted

    def check(self) -> None:
        if not (self.broad.model and self.narrow.model):
            raise ValueError("`broad` and `narrow` each need a model")

    def fit(self, training: Training) -> None:
        if not (taxonomy := training.taxonomy):
            raise TextmineError(
                "A cascade needs the whole hierarchy, so no other model can hold it."
            )
        self.width_ = len(training.label_ids)
        families = [sorted(levels([top], taxonomy.children.__getitem__)) for top in taxonomy.tops]
        families += [[k] for k in range(len(taxonomy), self.width_)]
        tops = [*taxonomy.tops, *range(len(taxonomy), self.width_)]
        membership = indicator(families, self.width_).T.tocsr()
        broad = training.relabel(membership, [training.label_ids[k] for k in tops])
        self.broad_ = self.broad.fitted(broad)

        # Each document belongs to its labels' top concepts or, without labels, to the likeliest.
        homes = broad.labels.toarray() > 0
        if "unlabelled" in self.narrow.model.needs:
            rows = np.flatnonzero(broad.unlabelled)
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                part = rows[start : start + _ROWS_AT_ONCE]
                confidence = self.broad_.confidence(training.features[part])
                homes[part, confidence.argmax(axis=1)] = confidence.max(axis=1) > 0

        taught = training.labels.sum(axis=0) > 0
        if "keywords" in self.narrow.model.needs:
            taught |= training.keyword_labels.sum(axis=0) > 0
            # A top concept's keywords fit all its children.
            taught[tops] = training.labels.sum(axis=0)[tops] > 0
        self.narrow_, self.members_ = [], []
        for top, family, rows in zip(tops, families, homes.T, strict=True):
            members = [k for k in family if taught[k]] or [top]
            within = training.rows(np.flatnonzero(rows)).relabel(
                indicator([[k] for k in members], self.width_).T.tocsr(),
                [training.label_ids[k] for k in members],
            )
            learnable = len(members) > 1 and (rows.any() or "terms" not in self.narrow.model.needs)
            self.narrow_.append(self.narrow.fitted(within) if learnable else None)
            if learnable:
                self.members_.append(np.array([top, *members]))
            else:
                self.members_.append(np.array(members if len(members) == 1 else [top]))

    def score(self, features: Features) -> Array:
        """The top concept's confidence, shared out within it. It keeps it if no child fits."""
        broad = self.broad_.confidence(features)
        best = broad.max(axis=1, keepdims=True)
        scores = np.zeros((len(features), self.width_))
        for t, (pair, members) in enumerate(zip(self.narrow_, self.members_, strict=True)):
            rows = np.flatnonzero(broad[:, t] > best[:, 0] * _CONTENDER)
            shares = np.ones((len(rows), 1))
            if pair and len(rows):
                narrow = pair.confidence(features[rows])
                peak = narrow.max(axis=1, keepdims=True)
                # The narrow model's favourite has all of it, so the broad choice always stands.
                shares = np.hstack([peak == 0, narrow / np.maximum(peak, 1e-30)])
            for column, label in enumerate(members[: shares.shape[1]]):
                scores[rows, label] = np.maximum(
                    scores[rows, label], broad[rows, t] * shares[:, column]
                )
        return scores


@hookimpl
def textmine_models() -> list[type[Model]]:
    return [Cascade]
