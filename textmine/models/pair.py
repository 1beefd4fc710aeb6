"""A model with its classifier: the unit that is fitted, and that other models can hold."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from ..base.arrays import Array, indicator, release_memory
from ..base.component import Component
from ..base.options import identity, option, options_of, settings
from ..base.parallel import one_blas_thread
from ..features.blocks import Features
from .contracts import Classifier, Direct, HeldOut, Model, Resumes
from .scales import Scale, confidence, lowest
from .training import Training


class Pair(Component):
    """A model and the classifier that scores with it. A recipe may give just the model."""

    name = "pair"
    state_version = 2

    model: Model = option(None, "What learns from the documents.")
    classifier: Classifier = option(
        None, "The rule that scores labels; by default the model's own."
    )

    model_: Model
    classifier_: Classifier
    taught_: Array
    """The labels that the model was given: those with a document, or with a keyword that it reads.
    """
    width_: int
    none_is_label_: bool
    """Whether the model was taught (none) as one more label, as it has no way of its own."""

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        state["none_is_label_"] = False

    @classmethod
    def expand(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping) and "name" not in value else {"model": value}

    @property
    def title(self) -> str:
        """A short name: the components, with the options that are not the defaults."""
        rule = "" if isinstance(self.classifier, Direct) else f" + {_title(self.classifier)}"
        return _title(self.model) + rule

    @property
    def scale(self) -> Scale:
        if hasattr(self, "model_"):
            return self.classifier_.scale or self.model_.scale
        return self.classifier.scale or self.model.scale

    def fitted(self, training: Training, like: Pair | None = None) -> Pair:
        """A trained copy. `like` lends an equal model that was fitted to the same training."""
        pair = self._unfitted(training)
        if like is None:
            with one_blas_thread():
                pair.model_.fit(pair.view(training))
        else:
            pair.taught_, pair.model_ = like.taught_, like.model_
        pair.classifier_.fit(pair.model_)
        return pair

    def fitted_and_tested(self, training: Training) -> tuple[Pair, Array]:
        """`fitted` and `held_out_scores`, from one fit where the model can do that."""
        folds, key = training.folds, (identity(self.model), identity(self.classifier))
        can_resume = isinstance(self.model, Resumes) and isinstance(self.classifier, Direct)
        if not can_resume or len(folds.parts) != 1 or key in (folds.scores or ()):
            scores = self.held_out_scores(training)
            return self.fitted(training), scores
        pair = self._unfitted(training)
        assert isinstance(pair.model_, Resumes)
        rows = np.flatnonzero(self._used(training)).searchsorted(folds.rows)
        with one_blas_thread():
            scores = pair.widen(pair.model_.fit_holding_out(pair.view(training), rows))
        pair.classifier_.fit(pair.model_)
        if folds.scores is not None:
            folds.scores[key] = scores.copy()
        return pair, scores

    def _unfitted(self, training: Training) -> Pair:
        pair = Pair(model=self.model, classifier=self.classifier)
        pair.width_, pair.taught_ = training.labels.shape[1], self._taught(training)
        pair.none_is_label_ = "none" not in self.model.needs and bool(training.none.any())
        pair.model_, pair.classifier_ = deepcopy(self.model), deepcopy(self.classifier)
        return pair

    def view(self, training: Training) -> Training:
        """What the model sees of a training: the labels that it is taught, and the rows it uses."""
        if len(self.taught_) < self.width_:
            mapping = indicator(self.taught_[:, None].tolist(), self.width_).T.tocsr()
            training = training.relabel(mapping, [training.label_ids[k] for k in self.taught_])
        if self.none_is_label_:
            training = training.with_none_as_label()
        used = self._used(training)
        return training if used.all() else training.rows(np.flatnonzero(used))

    def _used(self, training: Training) -> Array:
        return ~training.unlabelled | ("unlabelled" in self.model.needs)

    def held_out_scores(self, training: Training) -> Array:
        """`judge` for the rows of `training.folds`, by fits to which those are unlabelled."""
        if isinstance(model := getattr(self, "model_", None), HeldOut):
            return self.widen(model.held_out_scores())
        if (kept := training.folds.scores) is None:
            return self._cross_validated(training)
        if (key := (identity(self.model), identity(self.classifier))) not in kept:
            kept[key] = self._cross_validated(training)
        return kept[key].copy()

    def _cross_validated(self, training: Training) -> Array:
        folds, key = training.folds, identity(self.model)
        lenders: list[Any] = folds.fits.get(key) or [None] * len(folds.parts)
        fits = []
        for part, lender in zip(folds.parts, lenders, strict=True):
            release_memory()
            fits.append(self.fitted(training.hiding(part), lender))
        folds.fits = {key: fits}
        held_out = zip(fits, folds.parts, strict=True)
        scores = [fit.judge(training.features[part]) for fit, part in held_out]
        if len({each.shape[1] for each in scores}) > 1:
            scores = [self.with_none(each, len(training.label_ids)) for each in scores]
        return np.vstack(scores)

    def score(self, features: Features) -> Array:
        """Documents by labels, on `scale`. A label that was not taught cannot be given."""
        return self.judge(features)[:, : self.width_]

    def judge(self, features: Features) -> Array:
        """The same and, if the model can tell, one more column: the score of none."""
        given: Any = self.classifier_.score(self.model_, features)
        scores = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
        scores = np.ascontiguousarray(scores, np.result_type(scores, np.float32))
        documents, labels = len(features), len(self.taught_)
        if scores.shape != (documents, labels):
            tells_none = self.none_is_label_ or "none" in self.model_.needs
            if not (tells_none and scores.shape == (documents, labels + 1)):
                raise ValueError(
                    f"the model {self.model_.name} gave scores of shape {scores.shape} for "
                    f"{documents} documents and {labels} labels"
                )
        return self.widen(scores)

    def widen(self, scores: Array) -> Array:
        """Scores for the labels that were taught, and perhaps for none, as scores for all."""
        taught = len(self.taught_)
        if taught == self.width_:
            return scores
        every = np.full((len(scores), self.width_), self.lowest)
        every[:, self.taught_] = scores[:, :taught]
        return np.hstack([every, scores[:, taught:]])

    def with_none(self, scores: Array, width: int) -> Array:
        """What `judge` gave for `width` labels, with a column for none even if it cannot tell."""
        if scores.shape[1] > width:
            return scores
        return np.hstack([scores, np.full((len(scores), 1), self.lowest, scores.dtype)])

    def confidence(self, features: Features) -> Array:
        """The scores, between 0 and 1."""
        return confidence(self.judge(features), self.scale)[:, : self.width_]

    @property
    def lowest(self) -> float:
        """The score of a label that cannot be given."""
        return lowest(self.scale)

    def _taught(self, training: Training) -> Array:
        taught = training.labels.sum(axis=0) > 0
        if training.taxonomy and not self.model.needs.isdisjoint({"keywords", "ontology"}):
            taught[: len(training.taxonomy)] = True
        elif "keywords" in self.model.needs:
            taught |= training.keyword_labels.sum(axis=0) > 0
        return np.flatnonzero(taught)


def _title(value: Any) -> str:
    if isinstance(value, Pair):
        return value.title
    if isinstance(value, list):
        return f"[{', '.join(map(_title, value))}]"
    if not isinstance(value, Component):
        return str(settings(value))
    changed = [
        f"{name}={_title(getattr(value, name))}"
        for name in options_of(type(value))
        if name in value.given
    ]
    return f"{value.name}({', '.join(changed)})" if changed else value.name
