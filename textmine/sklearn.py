"""textmine inside scikit-learn. Needs that library: `pip install ".[sklearn]"`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from .base.arrays import Array
from .base.parallel import map_ordered
from .corpus.documents import batched
from .evaluation.final import train
from .features.counting import TermCounter
from .features.shelf import Shelf
from .features.stack import RowStack
from .features.vocabulary import Vocabulary
from .recipe.builder import Builder
from .recipe.loading import load_project
from .recipe.registry import Registry
from .recipe.written import Written

_TIE_BREAK = 1e-9
"""Keeps the order of scores that are equal once rounded."""


class _OnTexts(BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class TextClassifier(ClassifierMixin, _OnTexts):  # type: ignore[misc]
    """Any recipe as an estimator, with the texts and labels of `fit` as its `data.train`.

    `recipe` is a path or a dict. `model`, `tokenizer` and `classifier` replace its keys. Any other
    key is a parameter too, for `set_params` and grid searches, as in `model__beta`.
    """

    def __init__(
        self,
        recipe: Any = None,
        *,
        model: Any = None,
        tokenizer: Any = None,
        classifier: Any = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> None:
        self.recipe = recipe
        self.model = model
        self.tokenizer = tokenizer
        self.classifier = classifier
        self.overrides = overrides

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        keys = self.overrides if deep and isinstance(self.overrides, Mapping) else {}
        return super().get_params(deep) | {key.replace(".", "__"): keys[key] for key in keys}

    def set_params(self, **params: Any) -> TextClassifier:
        keys = [name for name in params if "__" in name or name == "seed"]
        if nested := {name.replace("__", "."): params.pop(name) for name in keys}:
            params["overrides"] = {**(params.get("overrides", self.overrides) or {}), **nested}
        return super().set_params(**params)

    def fit(self, X: Any, y: Any) -> TextClassifier:
        """`y` has a class for each text, or is a matrix of indicators."""
        texts = _texts(X)
        check_consistent_length(texts, y)
        self.multilabel_ = type_of_target(y, raise_unknown=True) == "multilabel-indicator"
        # Labels travel as their numbers, since "a" and "A" would otherwise be one.
        if self.multilabel_:
            members = y.toarray() if issparse(y) else np.asarray(y)
            self.classes_, numbers = np.arange(members.shape[1]), list(map(np.flatnonzero, members))
        else:
            self.classes_, inverse = np.unique(column_or_1d(y, warn=True), return_inverse=True)
            numbers = list(inverse[:, None])
        written = self._written()
        names_matter = written.values.get("ontology") or written.values.get("decision")
        names = list(map(str, self.classes_ if names_matter else range(len(self.classes_))))
        data = written.values.get("data") or {}
        first, *others = np.atleast_1d(data.get("text", "text")).tolist()
        rows = [
            {first: text, **dict.fromkeys(others, ""), "labels": [names[k] for k in own]}
            for text, own in zip(texts, numbers, strict=True)
        ]
        ours = {"train": rows, "test": None, "labels": "labels", "id": "id", "weight": None}
        written.values["data"] = {**data, **ours}
        written.set("decision.none", False)
        self.pipeline_ = pipeline = train(load_project(written))
        places = {name: pipeline.find(name) for name in names}
        self._columns = {
            pipeline.labels_[places[name][0]]: k for k, name in enumerate(names) if places[name]
        }
        self._commonest = np.bincount(np.concatenate(numbers), minlength=len(names)) / len(texts)
        return self

    def _written(self) -> Written:
        """The recipe, with the parameters in place of its keys."""
        if isinstance(self.recipe, str | Path):
            written = Written.read(Path(self.recipe))
        else:
            written = Written(deepcopy(dict(self.recipe or {})))
        named = {key: getattr(self, key) for key in ("model", "tokenizer", "classifier")}
        given = {key: value for key, value in named.items() if value}
        for key, value in {**given, **(self.overrides or {})}.items():
            written.set(key, deepcopy(value))
        return written

    def predict_proba(self, X: Any) -> Array:
        """A text with nothing to go by gets the classes' shares in training."""
        check_is_fitted(self)
        predictions = self.pipeline_.predict(
            _texts(X), len(self.pipeline_.labels_), each_subject=False
        )
        result = self._matrix(predictions)
        result[~result.any(axis=1)] = self._commonest
        return result if self.multilabel_ else result / result.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        """With one class a text there is always an answer, whatever the recipe's threshold."""
        check_is_fitted(self)
        if self.multilabel_:
            predictions = self.pipeline_.predict(_texts(X), each_subject=False)
            return (self._matrix(predictions) > 0).astype(int)
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _matrix(self, predictions: list[Any]) -> Array:
        result = np.zeros((len(predictions), len(self.classes_)))
        for row, prediction in zip(result, predictions, strict=True):
            scored = zip(prediction["labels"], prediction["scores"], strict=True)
            for place, (label, score) in enumerate(scored, 1):
                if label in self._columns:
                    row[self._columns[label]] = min(score + _TIE_BREAK / place, 1)
        return result


class TextVectorizer(TransformerMixin, _OnTexts):  # type: ignore[misc]
    """In place of `CountVectorizer`, with one of textmine's tokenizers, named as in a recipe."""

    def __init__(
        self, tokenizer: Any = "english", *, min_df: int = 1, max_features: int | None = None
    ) -> None:
        self.tokenizer, self.min_df, self.max_features = tokenizer, min_df, max_features

    def fit(self, X: Any, y: Any = None) -> TextVectorizer:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        builder = Builder(Written(None, type(self).__name__), Registry())
        self.tokenizer_ = builder.component("tokenizer", self.tokenizer, ("tokenizer",))
        self.tokenizer_.prepare()
        self._vocabulary = builder.options(
            Vocabulary, {"min_documents": self.min_df, "max_terms": self.max_features or 2**31 - 1}
        )
        counter, counts = TermCounter(), Shelf()
        for part in self._counted(X, counter.count):
            counts.add(part)
        terms, rows = counter.terms, np.arange(len(counts.close()))
        columns = self._vocabulary.fit(counts, rows, terms)
        if not len(columns):
            raise ValueError("empty vocabulary; perhaps the documents only contain stop words")
        return csr_matrix(counts.select(rows, columns, len(terms)).load().terms)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        stack = RowStack()
        for counts, _ in self._counted(X, self._vocabulary.count):
            stack.add(counts)
        return csr_matrix(stack.matrix(len(self._vocabulary.terms_)))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self._vocabulary.terms_, object)

    @property
    def vocabulary_(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.get_feature_names_out())}

    def _counted(self, texts: Any, count: Any) -> Iterator[Any]:
        batches = batched(_texts(texts), len)
        return map_ordered(lambda batch: count(self.tokenizer_.tokenize(batch)), batches)


def _texts(X: Any) -> list[str]:
    texts = list(column_or_1d(X, dtype=object) if hasattr(X, "shape") else X)
    if isinstance(X, str) or not all(isinstance(text, str) for text in texts):
        raise ValueError("expected a list or a single column of strings")
    return texts
