"""From a batch of documents to ranked labels: the steps of predictions and explanations."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..base.arrays import Array
from ..base.component import without_cached
from ..base.errors import TextmineError, choices
from ..base.parallel import map_ordered
from ..corpus.documents import Batch
from ..corpus.labels import label_key
from ..decision.rules import Decision, Ranking
from ..features.blocks import Features
from ..features.featurizer import Documents
from ..features.featurizers import Featurizers
from ..keywords.focus import Focus, Passages
from ..models.pair import Pair
from ..text.tokenizer import Tokenizer
from .reference import Reference

_SCORED_CELLS, _SCORED_ROWS = 1 << 22, 1 << 13
"""The most that are scored at once: scores are dense, and labels may be thousands."""


@dataclass(eq=False, repr=False, kw_only=True)
class Scorer:
    """Its fields are what a model file holds."""

    recipe_: dict[str, Any]
    labels_: list[str]
    names_: list[str]
    tokenizer_: Tokenizer
    featurizers_: Featurizers
    pair_: Pair
    decision_: Decision
    labelled_: Array
    """The digests of the labelled texts, which need not be suggested for labelling."""
    concepts_: Mapping[str, Any]
    """What `Taxonomy.legend` gives, if there was an ontology."""
    readers_: dict[str, str]
    """By extension, the reader of the training files, where it was named or had no rival."""
    reference_: Reference | None

    def __getstate__(self) -> dict[str, Any]:
        return without_cached(self)

    def focused(self, texts: list[str]) -> list[str]:
        """What the model reads of each text."""
        return self.passages.texts(texts) if self.passages else texts

    def read(self, batch: Batch, whole: bool = False) -> Documents:
        """What the featurizers see of a batch: its focus's passages, or the `whole` texts."""
        texts = batch.texts if whole else self.focused(batch.texts)
        return self.featurizers_.documents(batch, texts, self.tokenizer_)

    def bare(self, texts: list[str]) -> Batch:
        """Texts that come from no document, with any other columns left empty."""
        return Batch.of_texts(texts, dict.fromkeys(self.featurizers_.columns, ""))

    def features(self, documents: Documents) -> Features:
        return self.featurizers_.features(documents)

    def scores(self, features: Features) -> Array:
        """Documents by labels and perhaps none, on the pair's scale, before any calibration."""
        scores = self.pair_.judge(features)
        if features.excluded is not None and features.excluded.nnz:
            scores[features.excluded.nonzero()] = self.pair_.lowest
        return scores

    def rank(self, features: Features, depth: int = 1) -> Ranking:
        """Score and decide, a slice at a time."""
        rows = max(1, min(_SCORED_ROWS, _SCORED_CELLS // len(self.labels_)))
        if len(features) <= rows:
            return self.decision_.rank(self.scores(features), self.pair_, features, depth)

        def rank_slice(start: int) -> Ranking:
            return self.rank(features[start : start + rows], depth)

        return Ranking.joined(map_ordered(rank_slice, range(0, len(features), rows)))

    def number(self, label: str) -> int:
        """The place in `labels_` of a label's id or name."""
        if len(places := self.find(label)) != 1:
            raise TextmineError(f"no label is named {label!r}. {choices(label, self.names_)}")
        return places[0]

    def find(self, label: str) -> list[int]:
        """The places of the labels that a corpus's label stands for, as in training."""
        aliases = self.concepts_.get("aliases", {})
        if places := aliases.get(label) or aliases.get(label_key(label)):
            return places
        number = self._numbers.get(label, self._numbers.get(label_key(label)))
        return [] if number is None else [number]

    @cached_property
    def passages(self) -> Passages | None:
        focus = self.recipe_.get("focus")
        return Passages(Focus.saved(focus), self.tokenizer_) if focus else None

    @cached_property
    def subjects(self) -> dict[str, Scorer]:
        """For each of the focus's `subjects`, a copy that reads only that one's passages."""
        copies = {}
        for number, name in enumerate(self.passages.focus.subjects if self.passages else ()):
            assert self.passages
            copies[name] = copy(self)
            copies[name].passages = self.passages.about(number)
        return copies

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """By exact id, and loosely by id or name."""
        numbers = {label_key(name): k for k, name in enumerate(self.names_)}
        numbers |= {label_key(label): k for k, label in enumerate(self.labels_)}
        return numbers | {label: k for k, label in enumerate(self.labels_)}
