"""From a batch of documents to all that training keeps of it, which is no text."""

from __future__ import annotations

from collections.abc import Iterable, Set
from copy import deepcopy
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse
from ..corpus.dates import days
from ..corpus.documents import Batch
from ..corpus.layout import Rows
from ..features.characters import BLOCKS, count_grams
from ..features.counting import TermCounter
from ..features.shelf import packed
from ..keywords.focus import Passages
from ..keywords.matcher import Matcher
from ..recipe.edits import digest
from ..text.kernels import digests

if TYPE_CHECKING:
    from ..recipe.schema import Recipe
    from ..text.tokens import Tokens


class Facts(NamedTuple):
    """What is small enough to hold for every document."""

    labels: list[tuple[str, ...]]
    digests: Array
    unmentioned: Array
    days: list[str]
    text_digests: list[str]
    matches: tuple[Sparse, Sparse] | None
    columns: list[str]
    """The names of the user's columns, if one of dates is wanted."""


class Reader:
    """Runs on threads or, as a copy, on each of a cluster's workers."""

    matcher: Matcher | None = None

    def __init__(self, recipe: Recipe, needs: Set[str], digested: bool) -> None:
        """With `digested`, training documents are named as edits name them."""
        recipe.tokenizer.prepare()
        self.tokenizer = deepcopy(recipe.tokenizer)  # What it remembers of the corpus goes with it.
        self.counter, self.grams = TermCounter(), list(BLOCKS) if "characters" in needs else []
        self._passages = recipe.focus and Passages(recipe.focus, self.tokenizer)
        self._dates, self._digested = recipe.evaluate.split_by, digested

    def batch(self, test: bool, batch: Batch) -> tuple[Facts, list[Sparse], Tokens]:
        """The matrices count terms, then each block of `grams`."""
        texts, outside = batch.texts, np.zeros(len(batch.texts), bool)
        if self._passages:
            read = self._passages.texts(texts)
            outside = np.array([not text for text in read])
            texts = read if test else [a or b for a, b in zip(read, texts, strict=True)]
        tokens, rows = self.tokenizer.tokenize(texts), Rows([], batch.columns)
        facts = Facts(
            list(map(tuple, batch.labels)),
            digests(tokens.codes, tokens.offsets),
            outside,
            days(rows.column(self._dates)) if self._dates else [],
            list(map(digest, batch.texts)) if self._digested and not test else [],
            self.matcher.count(tokens) if self.matcher else None,
            list(rows.names) if self._dates else [],
        )
        grams = (count_grams(tokens, name, self.tokenizer.spaced) for name in self.grams)
        return facts, [self.counter.count(tokens), *grams], tokens

    def shard(self, test: bool, batches: Iterable[Batch], number: int) -> list[Any]:
        """The facts, the new terms and each matrix's size; then the matrices, for the shelves."""
        found = [self.batch(test, batch)[:2] for batch in batches]
        blocks = [
            packed([matrices[i] for _, matrices in found]) for i in range(1 + len(self.grams))
        ]
        data, indices, indptr = blocks[0]
        new, terms, indices = self.counter.part(indices, number)
        told = [facts for facts, _ in found], new, [len(block[0]) for block in blocks]
        return [told, (terms, data, indices, indptr), *blocks[1:]]
