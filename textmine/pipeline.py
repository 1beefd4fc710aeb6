"""A trained classifier: from texts to predictions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from . import store
from .arrays import Array
from .component import Component
from .corpus.documents import Corpus, Document, batched
from .corpus.tables import Row
from .decision import Decision, Ranking
from .features import tfidf  # noqa: F401  (a model file may hold one)
from .features.blocks import Features
from .features.vocabulary import Vocabulary
from .pair import Pair
from .parallel import map_ordered
from .registry import Registry
from .text.tokenizer import Tokenizer

_SCORED_CELLS = 1 << 22
_SCORED_ROWS = 1 << 10


class Prediction(TypedDict):
    """The answer for one document, best label first. With no label, `note` says why."""

    id: str
    labels: list[str]
    names: list[str]
    scores: list[float]
    note: NotRequired[str]


class Pipeline(Component):
    """Everything between a text and its labels. Safe to use from several threads."""

    name = "pipeline"

    recipe_: dict[str, Any]
    labels_: list[str]
    names_: list[str]
    tokenizer_: Tokenizer
    vocabulary_: Vocabulary
    keywords_: dict[str, Any] | None
    """What the matcher is built from, if the model reads keywords."""
    pair_: Pair
    decision_: Decision

    _registry: Registry

    def predict(self, texts: Iterable[str], top: int | None = None) -> list[Prediction]:
        """One prediction for each text, numbered from 1.

        `top` gives that many best labels, whatever the decision's thresholds.
        """
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts; for one, write predict([text])")
        documents = (Document(str(i), _text(text, i), (), {}) for i, text in enumerate(texts, 1))
        batches = batched(documents, lambda document: len(document.text))
        return [p for batch in map_ordered(lambda b: self._predict(b, top), batches) for p in batch]

    def stream(self, corpus: Corpus, top: int | None = None) -> Iterator[list[Row]]:
        """Batches of predictions, each with its document's own columns."""

        def rows(batch: list[Document]) -> list[Row]:
            return list(map(_beside, self._predict(batch, top), batch))

        return map_ordered(rows, corpus.batches())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that holds the whole pipeline."""
        store.save(self, Path(path), self._registry)

    def rank(self, features: Features, depth: int = 1) -> Ranking:
        """Score and decide, a slice at a time: scores are dense, and labels may be thousands."""
        rows = max(1, min(_SCORED_ROWS, _SCORED_CELLS // len(self.labels_)))

        def rank_slice(start: int) -> Ranking:
            part = features if len(features) <= rows else features[start : start + rows]
            return self.decision_.rank(self._score(part), self.pair_.scale, part.empty, depth)

        rankings = list(map_ordered(rank_slice, range(0, len(features), rows)))
        return Ranking(*map(np.concatenate, zip(*rankings, strict=True)))

    def _score(self, features: Features) -> Array:
        scores = self.pair_.score(features)
        if features.excluded is not None:
            scores[features.excluded.nonzero()] = self.pair_.lowest
        return scores

    @cached_property
    def _matcher(self) -> Any:
        from .keywords.matcher import Matcher

        return Matcher(**self.keywords_ or {}, tokenizer=self.tokenizer_)

    def _predict(self, documents: list[Document], top: int | None) -> list[Prediction]:
        if top is not None and top < 1:
            raise ValueError("top must be 1 or more")
        tokens = self.tokenizer_.tokenize([document.text for document in documents])
        features = self.vocabulary_.count(tokens)
        if self.keywords_:
            keywords, excluded = self._matcher.count(tokens)
            features = replace(features, keywords=keywords, excluded=excluded)
        ranking = self.rank(features, top or 1)
        counts = np.minimum((ranking.labels >= 0).sum(axis=1), top) if top else ranking.chosen
        depth = counts.max()
        ids, names = self.labels_, self.names_
        rows = zip(
            documents,
            counts.tolist(),
            ranking.labels[:, :depth].tolist(),
            ranking.confidence[:, :depth].round(4).tolist(),
            strict=True,
        )
        predictions: list[Prediction] = [
            {
                "id": document.id,
                "labels": [ids[k] for k in labels[:count]],
                "names": [names[k] for k in labels[:count]],
                "scores": scores[:count],
            }
            for document, count, labels, scores in rows
        ]
        for row in np.flatnonzero(counts == 0).tolist():
            predictions[row]["note"] = _why(documents[row].text, features, ranking, row)
        return predictions


def load(path: str | os.PathLike[str], plugins: Iterable[str | Path] = ()) -> Pipeline:
    """Open a model file. `plugins` names the local plugin files that it was trained with."""
    registry = Registry(plugins)
    pipeline = store.load(Path(path), registry, Pipeline)
    pipeline._registry = registry
    return pipeline


def _text(text: Any, number: int) -> str:
    if isinstance(text, str):
        return text
    if text is None or (isinstance(text, float) and text != text):
        return ""
    raise TypeError(f"text {number} is a {type(text).__name__}, not a string")


def _why(text: str, features: Features, ranking: Ranking, row: int) -> str:
    def has(block: Any) -> bool:
        return block is not None and block.indptr[row] < block.indptr[row + 1]

    if not text.strip():
        return "The text is empty."
    if ranking.labels[row, 0] >= 0:
        return "No label reached the threshold."
    if has(features.excluded):
        return "An exclusion rules out the concept."
    if has(features.terms) or has(features.keywords):
        return "The text is not close enough to any label."
    if not features.terms.shape[1]:
        return "No keyword occurs in the text."
    if features.unknown[row]:
        return "No word of the text is known to the model."
    return "The text has only stop words or signs."


def _beside(prediction: Any, document: Document) -> Row:
    """A prediction, then the user's columns, renamed where they would clash with its keys."""
    for name, value in document.columns.items():
        if name.lower() in Prediction.__annotations__:
            name = f"input_{name}"
            while name in document.columns:
                name = f"input_{name}"
        prediction[name] = value
    return prediction
