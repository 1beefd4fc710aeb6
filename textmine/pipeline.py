"""A trained classifier: from texts to predictions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from . import store
from .arrays import Array
from .component import Component, settings
from .corpus.documents import Columns, Corpus, Document
from .corpus.labels import label_key
from .corpus.layout import Row
from .corpus.sources import Source as CorpusSource
from .decision.rules import Decision, Ranking
from .errors import TextmineError, choices
from .explanation import explain
from .features.blocks import Features
from .features.characters import CharacterGrams
from .features.vocabulary import Vocabulary
from .pair import Pair
from .parallel import map_ordered
from .recipe.builder import Builder
from .recipe.source import Source
from .registry import Registry
from .text.tokenizer import Tokenizer
from .text.tokens import Tokens

_SCORED_CELLS = 1 << 22
_SCORED_ROWS = 1 << 10


class Prediction(TypedDict):
    """The answer for one document, best label first. With no label, `note` says why."""

    id: str
    labels: list[str]
    names: list[str]
    scores: list[float]
    note: NotRequired[str]
    calibrated: NotRequired[bool]
    """Present, and false, if the scores are not probabilities."""


class Pipeline(Component):
    """Everything between a text and its labels. Safe to use from several threads."""

    name = "pipeline"

    recipe_: dict[str, Any]
    labels_: list[str]
    names_: list[str]
    tokenizer_: Tokenizer
    vocabulary_: Vocabulary
    characters_: dict[str, CharacterGrams]
    keywords_: dict[str, Any] | None
    """What the matcher is built from, if the model reads keywords."""
    pair_: Pair
    decision_: Decision

    labelled_: Array
    """The digests of the labelled texts, which need not be suggested for labelling."""

    _registry: Registry
    notes = cast(Sequence[str], ())
    """What training had to remark. Not saved."""

    def predict(self, texts: Iterable[Any], top: int | None = None) -> list[Prediction]:
        """One prediction for each text, numbered from 1, or for each row of a data frame.

        `top` gives that many best labels, whatever the decision's thresholds.
        """
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts; for one, write predict([text])")
        data = self.recipe_["data"]
        source = CorpusSource(Path("the texts"), table=texts)
        batches = Corpus([source], Columns(text=data["text"], id=data["id"])).batches()
        return [p for batch in map_ordered(lambda b: self._predict(b, top), batches) for p in batch]

    def explain(self, text: str, label: str | None = None, words: int = 10) -> dict[str, Any]:
        """A text's prediction, and the words `for` and `against` its best label or the one named.

        Each has its `word`, `weight` and `spans`. A topic model adds its `mixture` of labels.
        """
        prediction = self.predict([text])[0]
        if label is None:
            label = next(
                iter(prediction["labels"] or self.predict([text], top=1)[0]["labels"]), None
            )
        return {
            **prediction,
            **explain(self, text, None if label is None else self.number(label), words),
        }

    def stream(
        self, batches: Iterable[list[Document]], top: int | None = None, explained: bool = False
    ) -> Iterator[list[Row]]:
        """Batches of predictions, each with its document's own columns."""

        def rows(batch: list[Document]) -> list[Row]:
            predictions: list[Any] = self._predict(batch, top)
            for prediction, document in zip(predictions, batch, strict=True) if explained else ():
                label = self.number(prediction["labels"][0]) if prediction["labels"] else None
                prediction["explanation"] = explain(self, document.text, label, 10)
            return list(map(_beside, predictions, batch))

        return map_ordered(rows, batches)

    def with_decision(self, **options: Any) -> Pipeline:
        """A copy with some keys of the recipe's `decision` changed. It shares the model."""
        values = settings(self.decision_)
        if options.keys() & {"threshold", "min_precision"}:
            values |= {"threshold": None, "min_precision": None}
        decision = Builder(Source(None, "decision"), self._registry).options(
            Decision, values | options
        )
        vars(decision).update(self.decision_.state())
        if "never" in options:
            decision.barred_ = list(map(self.number, decision.never))
        if decision.problem:
            raise TextmineError(decision.problem)
        pipeline = copy(self)
        pipeline.decision_, pipeline.recipe_ = (
            decision,
            self.recipe_ | {"decision": settings(decision)},
        )
        return pipeline

    def features(self, tokens: Tokens) -> Features:
        """What the model sees of a batch."""
        blocks = {
            name: grams.count(tokens, name, self.tokenizer_.spaced)
            for name, grams in self.characters_.items()
        }
        if self.keywords_:
            blocks["keywords"], blocks["excluded"] = self._matcher.count(tokens)
        return replace(self.vocabulary_.count(tokens), **blocks)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that holds the whole pipeline."""
        store.save(self, Path(path), self._registry)

    def rank(self, features: Features, depth: int = 1) -> Ranking:
        """Score and decide, a slice at a time: scores are dense, and labels may be thousands."""
        rows = max(1, min(_SCORED_ROWS, _SCORED_CELLS // len(self.labels_)))

        def rank_slice(start: int) -> Ranking:
            part = features if len(features) <= rows else features[start : start + rows]
            return self.decision_.rank(self.scores(part), self.pair_.scale, part, depth)

        rankings = list(map_ordered(rank_slice, range(0, len(features), rows)))
        return Ranking(*map(np.concatenate, zip(*rankings, strict=True)))

    def keyword_spans(self, tokens: Tokens) -> list[tuple[int, int]]:
        """Where keywords occur in the batch's `codes`."""
        if not self.keywords_:
            return []
        matches = self._matcher.find(tokens)
        return list(zip(matches.starts.tolist(), matches.ends.tolist(), strict=True))

    def number(self, label: str) -> int:
        """The place in `labels_` of a label's id or name."""
        if (number := self._numbers.get(label, self._numbers.get(label_key(label)))) is None:
            raise TextmineError(f"no label is named {label!r}. {choices(label, self.names_)}")
        return number

    @cached_property
    def _numbers(self) -> dict[str, int]:
        loose = {
            label_key(s): k for names in (self.names_, self.labels_) for k, s in enumerate(names)
        }
        return loose | {label: k for k, label in enumerate(self.labels_)}

    def scores(self, features: Features) -> Array:
        """Documents by labels, on the pair's scale, before any calibration."""
        scores = self.pair_.score(features)
        if features.excluded is not None and features.excluded.nnz:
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
        features = self.features(tokens)
        ranking = self.rank(features, top or 1)
        given = (
            (ranking.labels >= 0) & (np.arange(ranking.labels.shape[1]) < top)
            if top
            else ranking.chosen
        )
        labels = ranking.labels[given].tolist()
        ids, names = [self.labels_[k] for k in labels], [self.names_[k] for k in labels]
        scores = ranking.confidence[given].round(4).tolist()
        counts = given.sum(axis=1)
        predictions: list[Prediction] = [
            {
                "id": document.id,
                "labels": ids[start:end],
                "names": names[start:end],
                "scores": scores[start:end],
            }
            for document, (start, end) in zip(
                documents, pairwise([0, *counts.cumsum().tolist()]), strict=True
            )
        ]
        for row in np.flatnonzero(counts == 0).tolist():
            predictions[row]["note"] = _why(documents[row].text, features, ranking, row)
        for prediction in () if self.decision_.calibration_ else predictions:
            prediction["calibrated"] = False
        return predictions


def load(
    path: str | os.PathLike[str],
    plugins: Iterable[str | Path] = (),
    registry: Registry | None = None,
) -> Pipeline:
    """Open a model file. `plugins` names the local plugin files that it was trained with."""
    registry = registry or Registry(plugins)
    pipeline = store.load(Path(path), registry, Pipeline)
    pipeline._registry = registry
    return pipeline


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
        if name.lower() in Prediction.__annotations__ or name in prediction:
            name = f"input_{name}"
            while name in document.columns:
                name = f"input_{name}"
        prediction[name] = value
    return prediction
