"""A recipe's documents, read and counted once."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Array, Sparse, indicator
from ..base.errors import choices, some
from ..base.parallel import map_ordered
from ..base.progress import track
from ..corpus.corpus import Corpus
from ..corpus.documents import Batch, Document
from ..corpus.labels import label_ids, label_key
from ..corpus.layout import column_key
from ..corpus.shards import map_shards
from ..features.shelf import Shelf
from ..features.stack import RowStack
from ..keywords.matcher import Matcher
from ..keywords.syntax import parse
from .counting import Facts, Reader
from .spellings import Spellings

if TYPE_CHECKING:
    from ..base.cluster import Cluster
    from ..recipe.schema import Recipe
    from ..taxonomy.taxonomy import Taxonomy
    from ..text.tokens import Tokens


class Dataset:
    """A row for each document. It holds nothing that is learned."""

    terms: Array
    counts: Shelf
    """Documents by `terms`."""
    grams: dict[str, Shelf]
    """For each block of characters, if they are needed: documents by hashed n-grams."""
    keywords: Sparse = None
    excluded: Sparse = None
    """As in `Features`, if keywords are needed."""
    keyword_terms: Sparse
    """The taxonomy's keywords by `terms`, if keywords are needed."""
    matching: dict[str, Any]
    """What a pipeline builds its matcher from, if keywords are needed."""
    taxonomy: Taxonomy | None
    spellings: Spellings
    starts: dict[str, tuple[int, int]]
    """Each part's first row, and the row after its last."""
    days: list[str]
    """The dates of `evaluate.split_by`, as they are written."""
    unmentioned: Array
    """Which documents never mention the focus."""
    text_digests: list[str]
    """Of the rows before the test data, as edits name them, if any could."""
    digests: Array
    """Equal for documents whose text is the same."""
    label_ids: list[str]
    """The taxonomy's concepts, then the labels that name none."""
    label_names: list[str]
    labels: Sparse
    """Documents by `label_ids`."""
    train: Array
    """The rows that have a label, from `data.train` or from an edit."""
    unlabelled: Array
    """The other rows of `data.train` and `data.unlabelled`."""
    test: Array
    """The labelled rows of `data.test`."""

    def __init__(
        self,
        recipe: Recipe,
        parts: Sequence[str],
        needs: Set[str],
        keep: bool = False,
        cluster: Cluster | None = None,
    ) -> None:
        """Read some of `train`, `unlabelled` and `test`, which come in that order.

        With `keep` it holds the documents and their tokens too, so that it can be revised.
        """
        self._needs, self.taxonomy = needs, recipe.taxonomy()
        corpora = {part: recipe.corpus(part) for part in parts}
        reader = Reader(recipe, needs, keep or bool(recipe.edits.labels))
        keywords = _KeywordBlocks(self.taxonomy, reader) if "keywords" in needs else None
        self.spellings = Spellings([c for p, c in corpora.items() if p != "test"], recipe.tokenizer)
        self.counts, self.grams = Shelf(), {name: Shelf() for name in reader.grams}
        self.documents: list[Document] = []
        self._tokens: list[Tokens] = []
        self._reader = reader if keep else None
        self.starts, self.days, self.text_digests = {}, [], []
        # Documents share their few sets of labels, which leaves a number for each.
        label_sets: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        kinds, hashes, unmentioned = ([np.empty(0, t)] for t in (np.int32, np.uint64, bool))
        rows, columns = 0, set[str]()
        for part, corpus in corpora.items():
            found = self._read(reader, part == "test", corpus, cluster)
            for facts in track(found, "Reading", lambda facts: len(facts.labels)):
                self.starts[part] = self.starts.get(part, (rows,))[0], rows + len(facts.labels)
                rows += len(facts.labels)
                kinds.append(np.fromiter(map(label_sets.__getitem__, facts.labels), np.int32))
                hashes.append(facts.digests)
                unmentioned.append(facts.unmentioned)
                self.days += map(sys.intern, facts.days)
                self.text_digests += facts.text_digests
                columns.update(facts.columns)
                if keywords and facts.matches:
                    keywords.add(facts.matches)
        if (dates := recipe.evaluate.split_by) and column_key(dates) not in map(
            column_key, columns
        ):
            raise recipe.error(
                ("evaluate", "split_by"), f"no column is named {dates!r}. {choices(dates, columns)}"
            )
        if cluster:
            self.counts.change_held(reader.counter.renumbering())
        for shelf in (self.counts, *self.grams.values()):
            shelf.close()
        self._label_sets, self._kinds = list(label_sets), np.concatenate(kinds)
        self.digests, self.unmentioned = np.concatenate(hashes), np.concatenate(unmentioned)
        self.terms = reader.counter.terms
        self._settle(recipe, keywords)

    def _read(
        self, reader: Reader, test: bool, corpus: Corpus, cluster: Cluster | None
    ) -> Iterator[Facts]:
        """The facts of each batch. Its counts go on the shelves."""
        shelves = [self.counts, *self.grams.values()]
        if cluster:
            keep = partial(cluster.keep, len(shelves))
            for (found, terms, sizes), *futures in map_shards(
                partial(reader.shard, test), corpus, cluster, keep, numbered=False
            ):
                reader.counter.merge(terms)
                rows = sum(len(facts.labels) for facts in found)
                for shelf, future, size in zip(shelves, futures, sizes, strict=True):
                    shelf.add_held(cluster, future, rows, size)
                yield from found
            return

        def read(batch: Batch) -> Any:
            facts, matrices, tokens = reader.batch(test, batch)
            return facts, matrices, self._reader and (batch, tokens)

        for facts, matrices, kept in map_ordered(read, corpus.batches()):
            for shelf, matrix in zip(shelves, matrices, strict=True):
                shelf.add(matrix)
            if kept:
                self.documents += map(Document, *kept[0])
                self._tokens.append(kept[1])
            yield facts

    def revise(self, recipe: Recipe) -> None:
        """Follow the recipe's edits. Only keywords are matched again, if they changed."""
        before, self.taxonomy, keywords = self.taxonomy, recipe.taxonomy(), None
        if self._reader and "keywords" in self._needs and self.taxonomy != before:
            keywords = _KeywordBlocks(self.taxonomy, self._reader)
            for matches in map_ordered(keywords.matcher.count, self._tokens):
                keywords.add(matches)
        self._settle(recipe, keywords)

    @property
    def multilabel(self) -> bool:
        return bool((np.diff(self.labels.indptr) > 1).any())

    @property
    def strays(self) -> list[str]:
        """The labels that name no concept of the taxonomy."""
        return self.label_ids[len(self.taxonomy) :] if self.taxonomy else []

    def _settle(self, recipe: Recipe, keywords: _KeywordBlocks | None) -> None:
        """Everything that depends on the taxonomy or on the labels."""
        self.notes: list[str] = []
        if keywords:
            self.matching, matcher = keywords.matching, keywords.matcher
            self.keyword_patterns, self.counted_keywords = matcher.patterns, matcher.counted
            self.keywords = keywords.counts.matrix(len(self.matching["keywords"]))
            self.excluded = keywords.excluded.matrix(self.matching["concepts"])
            self.keyword_terms = keywords.terms
            self.keyword_terms.resize(keywords.terms.shape[0], len(self.terms))
        label_sets, kinds = list(self._label_sets), self._kinds.copy()
        for row, name in enumerate(self.text_digests):
            if name in recipe.edits.labels:
                kinds[row] = len(label_sets)
                label_sets.append(tuple(recipe.edits.labels[name]))
        in_test = np.arange(len(kinds)) >= self.starts.get("test", (len(kinds), 0))[0]
        self._number_labels(label_sets, kinds, in_test)
        labelled = np.diff(self.labels.indptr) > 0
        self.train, self.unlabelled = (
            np.flatnonzero(labelled & ~in_test),
            np.flatnonzero(~labelled & ~in_test),
        )
        self.test = np.flatnonzero(labelled & in_test)
        self.barred = [k for name in recipe.decision.never for k in self._find(name, recipe)]
        """The labels of the recipe's `decision.never`."""

        for part, rows in (("train", self.train), ("test", self.test)):
            required = part == "test" or "labels" in self._needs or not self.taxonomy
            if required and part in self.starts and not len(rows):
                raise recipe.error(
                    ("data", part),
                    "no document has a label. Fill in the labels, or give a folder per label.",
                )
        if not self.taxonomy and len(np.unique(self.labels[self.train].indices)) < 2:
            raise recipe.error(
                ("data", "train"), "every document has the same label. Two labels are the least."
            )
        self._remark(self._needs, int((~labelled & in_test).sum()))

    def _number_labels(
        self, label_sets: list[tuple[str, ...]], kinds: Array, in_test: Array
    ) -> None:
        def spellings(rows: Array) -> Counter[str]:
            counts: Counter[str] = Counter()
            for labels, size in zip(label_sets, np.bincount(kinds[rows]).tolist(), strict=False):
                for label in labels:
                    counts[label] += size
            return +counts

        ids = label_ids(spellings(~in_test), spellings(in_test))
        columns = {s: self.taxonomy.find(s) if self.taxonomy else [] for s in ids}
        strays = sorted({ids[spelling] for spelling in ids if not columns[spelling]})
        self.label_ids = [*(self.taxonomy.ids if self.taxonomy else ()), *strays]
        self.label_names = [*(self.taxonomy.names if self.taxonomy else ()), *strays]
        places = {label: k for k, label in enumerate(strays, len(self.taxonomy or ()))}
        columns = {
            spelling: found or [places[ids[spelling]]] for spelling, found in columns.items()
        }
        rows = [[k for label in labels for k in columns.get(label, ())] for labels in label_sets]
        self.labels = indicator(rows, len(self.label_ids))[kinds]

    def _find(self, name: str, recipe: Recipe) -> list[int]:
        found = self.taxonomy.find(name) if self.taxonomy else []
        found = found or [
            k for k, i in enumerate(self.label_ids) if label_key(i) == label_key(name)
        ]
        if not found:
            raise recipe.error(
                ("decision", "never"),
                f"no label is named {name!r}. {choices(name, self.label_names)}",
            )
        return found

    def _remark(self, needs: Set[str], unlabelled_tests: int) -> None:
        trained, tested = (self.labels[rows].sum(axis=0) for rows in (self.train, self.test))
        unknown = (trained == 0) & (tested > 0)
        if "labels" not in needs:
            unknown[: len(self.taxonomy or ())] = False
        for labels, remark in (
            (
                np.flatnonzero((trained == 1) & ("terms" in needs)),
                "with only one training document",
            ),
            (np.flatnonzero(unknown), "found only in the test data"),
            (
                range(len(self.label_ids) - len(self.strays), len(self.label_ids)),
                "that name no concept",
            ),
        ):
            if len(labels):
                self.notes.append(f"Labels {remark}: {some(self.label_names[k] for k in labels)}.")
        seen = self.digests[np.concatenate([self.train, self.unlabelled])]
        for size, remark in (
            (
                len(self.unlabelled) * ("unlabelled" not in needs and "labels" in needs),
                "Training documents without a label, left out",
            ),
            (
                self.unmentioned[self.train].sum() + self.unmentioned[self.unlabelled].sum(),
                "Training documents that never mention the focus, read whole",
            ),
            (
                self.unmentioned[self.test].sum(),
                "Test documents that never mention the focus, counted as wrong",
            ),
            (unlabelled_tests, "Test documents without a label, left out"),
            (
                np.isin(self.digests[self.test], seen).sum(),
                "Test documents whose text is a copy of a training document's",
            ),
        ):
            if size:
                self.notes.append(f"{remark}: {size:,}.")


class _KeywordBlocks:
    """A taxonomy's matcher, and its matches as they come."""

    def __init__(self, taxonomy: Taxonomy | None, reader: Reader) -> None:
        tokenizer, counter = reader.tokenizer, reader.counter
        keywords, excludes = (taxonomy.keywords, taxonomy.excludes) if taxonomy else ([], [])
        self.matching: dict[str, Any] = {
            "keywords": keywords,
            "excludes": excludes,
            "concepts": len(taxonomy or ()),
        }
        self.matcher = reader.matcher = Matcher(**self.matching, tokenizer=tokenizer)
        patterns = (parse(keyword.text) for keyword in keywords)
        self.terms = counter.count(
            tokenizer.tokenize([p.text * (not p.exact and not p.prefix) for p in patterns])
        )
        self.counts, self.excluded = RowStack(np.float32), RowStack(bool)

    def add(self, matches: tuple[Sparse, Sparse]) -> None:
        self.counts.add(matches[0])
        self.excluded.add(matches[1])
