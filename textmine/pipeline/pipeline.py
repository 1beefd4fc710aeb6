"""A trained classifier: from texts to predictions."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import Any, cast

from ..base.arrays import Array
from ..base.component import Component, settings
from ..base.errors import TextmineError, choices
from ..base.limits import DOCUMENT_CHARACTERS, TOO_LONG
from ..base.parallel import map_ordered
from ..corpus.corpus import Corpus
from ..corpus.documents import Columns
from ..corpus.files import locate, replacing
from ..corpus.labels import label_key
from ..corpus.markup import html_text
from ..corpus.sources import Source as CorpusSource
from ..decision.rules import Decision, Ranking
from ..features.blocks import Features
from ..features.characters import CharacterGrams
from ..features.vocabulary import Vocabulary
from ..keywords.focus import Focus, Passages
from ..models.contracts import Metric
from ..models.pair import Pair
from ..recipe.builder import Builder
from ..recipe.registry import Registry
from ..recipe.source import Source
from ..text.tokenizer import Tokenizer
from ..text.tokens import Tokens
from . import store
from .explanation import explain, in_markup
from .prediction import Prediction, predictions

_SCORED_CELLS = 1 << 22
_SCORED_ROWS = 1 << 13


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
    concepts_: Mapping[str, Any] = MappingProxyType({})
    """What `Taxonomy.legend` gives, if there was an ontology."""

    _registry: Registry
    notes = cast(Sequence[str], ())
    """What training had to remark. Not saved."""

    def predict(self, texts: Iterable[Any], top: int | None = None) -> list[Prediction]:
        """One prediction for each text, numbered from 1, or for each row of a data frame.

        `top` gives that many best labels, whatever the decision's thresholds.
        """
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts; for one, write predict([text])")
        if type(texts) is list and len(texts) == 1 and type(texts[0]) is str:
            return self.answer(["1"], [self.plain(texts[0])], top)
        batches = self.corpus([CorpusSource(Path("the texts"), table=texts)]).batches()
        answers = map_ordered(lambda batch: self.answer(batch.ids, batch.texts, top), batches)
        return list(chain.from_iterable(answers))

    def explain(self, text: str, label: str | None = None, words: int = 10) -> dict[str, Any]:
        """A text's prediction, and the words `for` and `against` its best label or the one named.

        Each has its `word`, `weight` and `spans`. A topic model adds its `mixture` of labels.
        """
        plain = self.plain(text)
        prediction = self.answer(["1"], [plain])[0]
        if label is None:
            label = next(
                iter(prediction["labels"] or self.answer([""], [plain], 1)[0]["labels"]), None
            )
        found = explain(self, plain, None if label is None else self.number(label), words)
        return {**prediction, **in_markup(found, plain, text)}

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
        # A copy drops what is cached, and of that only the fingerprint depends on the decision.
        vars(pipeline).update({k: v for k, v in vars(self).items() if k != "fingerprint"})
        pipeline.decision_, pipeline.recipe_ = (
            decision,
            self.recipe_ | {"decision": settings(decision)},
        )
        return pipeline

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that holds the whole pipeline."""
        with replacing(locate(path)) as file:
            store.write(self, file, self._registry)

    @cached_property
    def fingerprint(self) -> str:
        """The start of the SHA-256 of the model's file."""
        store.write(self, file := io.BytesIO(), self._registry)
        return store.fingerprint(file)

    def corpus(self, sources: Sequence[CorpusSource], **given: Any) -> Corpus:
        """Documents, with the columns that the model was trained on unless others are given."""
        data = self.recipe_["data"]
        own = {name: data[name] for name in ("text", "id", "labels", "html") if name in data}
        columns = Columns(**own | {k: v for k, v in given.items() if v not in (None, [])})
        return Corpus(sources, columns.checked(), self.tokenizer_.language)

    def plain(self, text: str) -> str:
        """A text as a corpus would give it."""
        if len(text) > DOCUMENT_CHARACTERS:
            raise TextmineError(f"the text: {TOO_LONG}")
        return html_text(text) if self.recipe_["data"].get("html") else text

    def answer(
        self, ids: Sequence[str], texts: list[str], top: int | None = None
    ) -> list[Prediction]:
        """The predictions for one batch of plain texts."""
        if top is not None and top < 1:
            raise ValueError("top must be 1 or more")
        read = self.focused(texts)
        tokens = self.tokenizer_.tokenize(read)
        features = self.features(tokens)
        ranking = self.rank(features, top or 1)
        return predictions(self, ids, texts, read, features, ranking, top)

    def focused(self, texts: list[str]) -> list[str]:
        """What the model reads of each text."""
        return self.passages.texts(texts) if self.passages else texts

    def features(self, tokens: Tokens) -> Features:
        """What the model sees of a batch."""
        blocks = {
            name: grams.count(tokens, name, self.tokenizer_.spaced)
            for name, grams in self.characters_.items()
        }
        if self.keywords_:
            blocks["keywords"], blocks["excluded"] = self._matcher.count(tokens)
        features = self.vocabulary_.count(tokens)
        return replace(features, **blocks) if blocks else features

    def scores(self, features: Features) -> Array:
        """Documents by labels, on the pair's scale, before any calibration."""
        scores = self.pair_.score(features)
        if features.excluded is not None and features.excluded.nnz:
            scores[features.excluded.nonzero()] = self.pair_.lowest
        return scores

    def rank(self, features: Features, depth: int = 1) -> Ranking:
        """Score and decide, a slice at a time: scores are dense, and labels may be thousands."""
        rows = max(1, min(_SCORED_ROWS, _SCORED_CELLS // len(self.labels_)))

        if len(features) <= rows:
            return self.decision_.rank(self.scores(features), self.pair_.scale, features, depth)
        starts = range(0, len(features), rows)
        rankings = map_ordered(
            lambda start: self.rank(features[start : start + rows], depth), starts
        )
        return Ranking.joined(rankings)

    def keyword_spans(self, tokens: Tokens) -> list[tuple[int, int]]:
        """Where keywords occur in the batch's `codes`."""
        if not self.keywords_:
            return []
        matches = self._matcher.find(tokens)
        return list(zip(matches.starts.tolist(), matches.ends.tolist(), strict=True))

    def number(self, label: str) -> int:
        """The place in `labels_` of a label's id or name."""
        if len(found := self.find(label)) != 1:
            raise TextmineError(f"no label is named {label!r}. {choices(label, self.names_)}")
        return found[0]

    def find(self, label: str) -> list[int]:
        """The places of the labels that a corpus's label stands for, as in training."""
        aliases = self.concepts_.get("aliases", {})
        if found := aliases.get(label) or aliases.get(label_key(label)):
            return found
        number = self._numbers.get(label, self._numbers.get(label_key(label)))
        return [] if number is None else [number]

    def metric(self, value: Any) -> Metric:
        """A metric, named as in a recipe."""
        return Builder(Source(None, "metric"), self._registry).component("metric", value, ())

    @property
    def sample(self) -> str:
        """A text that the model has something to say of."""
        focus = (self.recipe_.get("focus") or {}).get("keywords", [])[:1]
        return " ".join([*focus, *self.names_[:5], *self.vocabulary_.terms_[-20:]])

    @cached_property
    def passages(self) -> Passages | None:
        focus = self.recipe_.get("focus")
        return Passages(Focus(**focus), self.tokenizer_) if focus else None

    @cached_property
    def _matcher(self) -> Any:
        from ..keywords.matcher import Matcher

        return Matcher(**self.keywords_ or {}, tokenizer=self.tokenizer_)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        loose = {
            label_key(s): k for names in (self.names_, self.labels_) for k, s in enumerate(names)
        }
        return loose | {label: k for k, label in enumerate(self.labels_)}


def load(
    path: str | os.PathLike[str],
    plugins: Iterable[str | Path] = (),
    registry: Registry | None = None,
) -> Pipeline:
    """Open a model file. `plugins` names the local plugin files that it was trained with."""
    registry = registry or Registry(plugins)
    pipeline = store.load(locate(path), registry, Pipeline)
    pipeline._registry = registry
    return pipeline
