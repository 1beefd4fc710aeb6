"""From a batch of documents to all that training keeps of it, which is no text."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from itertools import repeat
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from ..base.arrays import Array
from ..corpus.dates import days
from ..corpus.documents import Batch
from ..corpus.rows import Rows
from ..features.featurizer import Documents
from ..features.featurizers import Featurizers, blank_texts
from ..features.shelf import packed
from ..keywords.focus import Passages
from ..recipe.edits import digest
from ..recipe.schema import Recipe
from ..text.kernels import digests, least_shingles

_SPACED_SHINGLE, _UNSPACED_SHINGLE = 24, 8
"""In characters: about four words, which two texts seldom share unless one copies the other."""
_SHINGLED = 1000


class Facts(NamedTuple):
    """What is small enough to hold for every document. See `CountedCorpus`."""

    labels: list[tuple[str, ...]]
    weights: Array
    ids: Array
    """Their checksums, or 0 for a document without one."""
    digests: Array
    shingles: Array
    unmentioned: Array
    blank: Array
    days: list[str]
    text_digests: list[str]
    columns: list[str]
    """The names of the user's columns, if one of dates or weights is wanted."""
    parts: dict[str, Any]
    """For each featurizer, this batch's part of its pile."""


class ShardSummary(NamedTuple):
    """What a worker sends back of a shard, whose counts stay there."""

    batches: list[Facts]
    new_terms: list[str]
    entries: list[int]
    """Of each shelf's part."""


def checksums(ids: list[str]) -> Array:
    encoded = map(str.encode, ids, repeat("utf-8"), repeat("surrogatepass"))
    return np.fromiter(map(crc32, encoded), np.uint32, len(ids))


class BatchCounter:
    """Runs on threads or, as a copy, on each of a cluster's workers."""

    def __init__(self, recipe: Recipe, featurizers: Featurizers, digested: bool) -> None:
        """With `digested`, training documents are named as edits name them."""
        self.tokenizer = deepcopy(recipe.tokenizer)  # What it remembers of the corpus goes with it.
        self.featurizers = deepcopy(featurizers)
        self.shelved = [name for name, each in featurizers.members_.items() if each.shelved]
        """The featurizers whose piles are shelves, `terms` first."""
        self._passages = recipe.focus and Passages(recipe.focus, self.tokenizer)
        self._dates = recipe.evaluate.split_by
        self._lists_columns = bool(self._dates or recipe.data.weight)
        self._digested = digested
        self._shingle = _SPACED_SHINGLE if self.tokenizer.spaced else _UNSPACED_SHINGLE

    def batch(self, test: bool, batch: Batch) -> tuple[Facts, Documents]:
        texts = batch.texts
        unmentioned = np.zeros(len(texts), bool)
        if self._passages:
            read = self._passages.texts(texts)
            unmentioned = np.array([not passages for passages in read])
            # A training document that never mentions the focus is read whole.
            texts = read if test else [a or b for a, b in zip(read, texts, strict=True)]
        documents = self.featurizers.documents(batch, texts, self.tokenizer)
        tokens, rows = documents.tokens, Rows([], batch.columns)
        facts = Facts(
            labels=list(map(tuple, batch.labels)),
            weights=np.array(batch.weights),
            ids=checksums(batch.ids),
            digests=digests(tokens.codes, tokens.offsets),
            shingles=least_shingles(tokens.codes, tokens.offsets, self._shingle, _SHINGLED),
            unmentioned=unmentioned,
            blank=blank_texts(texts),
            days=days(rows.column(self._dates)) if self._dates else [],
            text_digests=list(map(digest, batch.texts)) if self._digested and not test else [],
            columns=list(rows.names) if self._lists_columns else [],
            parts={name: f.gather(documents) for name, f in self.featurizers.members_.items()},
        )
        return facts, documents

    def shard(self, test: bool, batches: Iterable[Batch], number: int) -> list[Any]:
        """A summary, then a part for each shelf."""
        counted = [self.batch(test, batch)[0] for batch in batches]
        parts = [packed([facts.parts.pop(name) for facts in counted]) for name in self.shelved]
        (counts, columns, bounds), *others = parts
        new_terms, terms, columns = self.featurizers.terms.counter.part(columns, number)
        summary = ShardSummary(counted, new_terms, [len(data) for data, _, _ in parts])
        return [summary, (terms, counts, columns, bounds), *others]
