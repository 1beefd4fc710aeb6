"""A recipe's documents, read and counted once."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.cluster import Cluster
from ..base.errors import choices
from ..base.parallel import map_ordered
from ..base.progress import track
from ..corpus.account import Account
from ..corpus.corpus import Corpus
from ..corpus.documents import Document
from ..corpus.rows import spellings
from ..corpus.shards import map_shards
from ..features.featurizer import Documents
from ..recipe.project import Project
from .counting import BatchCounter, Facts, checksums

_LARGEST_STORY = 20
"""More texts with a run in common share a footer or a formula, and not a story."""


class CountedCorpus:
    """A row for each document. It holds nothing that is learned, and nothing that edits change."""

    piles: dict[str, Any]
    """By featurizer."""
    terms: Array
    """The term of each column in the pile of terms."""
    parts: dict[str, range]
    """The rows of each part that has any."""
    label_sets: list[tuple[str, ...]]
    """As they were typed. Documents share these few, which leaves a number for each."""
    label_set_of: Array
    weights: Array
    digests: Array
    """Equal for documents whose text is the same."""
    stories: Array
    """Equal for those, and for most near-copies."""
    unmentioned: Array
    """Which documents never mention the focus."""
    blank: Array
    """Which have no text to read."""
    days: list[str]
    """The dates of `evaluate.split_by`, as they are written."""
    text_digests: list[str]
    """Of the rows before the test data, as edits name them, if any could."""
    replaced: Array
    """Which training documents have been labelled again, by id and text, in a later file."""
    accounts: dict[str, Account]
    """Of each part that has files."""
    readers: dict[str, str]
    """As in `Corpus.sole_readers`."""
    documents: list[Document]
    tokenized: list[Documents]
    """The last two only if they were to be kept."""

    def __init__(
        self,
        project: Project,
        parts: Sequence[str],
        counter: BatchCounter,
        keep: bool = False,
        cluster: Cluster | None = None,
    ) -> None:
        members = counter.featurizers.members_
        self.piles = {name: featurizer.pile() for name, featurizer in members.items()}
        self.parts, self.documents, self.tokenized = {}, [], []
        self.days, self.text_digests, self.readers = [], [], {}
        self.accounts = {}
        label_sets: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        label_set_of, batches = [], []
        columns: dict[str, set[str]] = defaultdict(set)
        rows = 0
        for part in parts:
            corpus, start = project.corpus(part), rows
            self.readers |= corpus.sole_readers()
            if cluster:
                counted = self._on_cluster(counter, part == "test", corpus, cluster)
            else:
                counted = self._on_threads(counter, part == "test", corpus, keep)
            for facts in track(counted, "Reading", lambda facts: len(facts.labels)):
                for name, extracted in facts.parts.items():
                    self.piles[name].add(extracted)
                rows += len(facts.labels)
                self.parts[part] = range(start, rows)
                label_set_of.append(
                    np.fromiter(map(label_sets.__getitem__, facts.labels), np.int32)
                )
                self.days += map(sys.intern, facts.days)
                self.text_digests += facts.text_digests
                columns[part].update(facts.columns)
                batches.append(facts._replace(labels=[], days=[], parts={}))
            if corpus.sources:
                self.accounts[part] = corpus.account
        _check_columns(project, columns)

        terms = counter.featurizers.terms.counter
        if cluster:
            self.piles["terms"].change_held(terms.renumbering())
        for pile in self.piles.values():
            pile.close()
        self.terms = terms.terms
        self.label_sets = list(label_sets)
        self.label_set_of = _joined(label_set_of, np.int32)
        self.weights = _joined([facts.weights for facts in batches], float)
        self.digests = _joined([facts.digests for facts in batches], np.uint64)
        shingles = _joined([facts.shingles for facts in batches], np.uint64)
        self.stories = _stories(shingles, self.digests)
        self.unmentioned = _joined([facts.unmentioned for facts in batches], bool)
        self.blank = _joined([facts.blank for facts in batches], bool)
        self.replaced = np.zeros(len(self), bool)
        if "train" in self.parts and len(self.accounts["train"].rows) > 1:
            self._find_replaced(_joined([facts.ids for facts in batches], np.uint32))

    def __len__(self) -> int:
        return len(self.digests)

    @property
    def in_test(self) -> Array:
        first = self.parts["test"].start if "test" in self.parts else len(self)
        return np.arange(len(self)) >= first

    def _find_replaced(self, ids: Array) -> None:
        part, sizes = self.parts["train"], list(self.accounts["train"].rows.values())
        files = np.repeat(np.arange(len(sizes)), sizes)
        has_labels = np.array(list(map(bool, self.label_sets)))[self.label_set_of]
        labelled = np.arange(part.start, part.stop)[has_labels[part.start : part.stop]]
        _, text, copies = np.unique(self.digests[labelled], return_inverse=True, return_counts=True)
        last_file: dict[tuple[int, int], int] = {}
        for row in labelled[copies[text] > 1][::-1].tolist():
            # A cluster leaves the numbering of documents without an id to whoever needs it.
            own = ids[row] or checksums([str(row - part.start + 1)])[0]
            file = files[row - part.start]
            self.replaced[row] = last_file.setdefault((own, self.digests[row]), file) > file

    def _on_threads(
        self, counter: BatchCounter, test: bool, corpus: Corpus, keep: bool
    ) -> Iterator[Facts]:
        if not keep:
            yield from map_ordered(lambda batch: counter.batch(test, batch)[0], corpus.batches())
            return
        counted = map_ordered(lambda batch: (batch, *counter.batch(test, batch)), corpus.batches())
        for batch, facts, tokenized in counted:
            self.documents += map(Document, *batch)
            self.tokenized.append(tokenized)
            yield facts

    def _on_cluster(
        self, counter: BatchCounter, test: bool, corpus: Corpus, cluster: Cluster
    ) -> Iterator[Facts]:
        """What goes on shelves stays on the workers."""
        keep = partial(cluster.keep, len(counter.shelved))
        shards = map_shards(partial(counter.shard, test), corpus, cluster, keep, numbered=False)
        for summary, *futures in shards:
            counter.featurizers.terms.counter.merge(summary.new_terms)
            rows = sum(len(facts.labels) for facts in summary.batches)
            for name, future, entries in zip(
                counter.shelved, futures, summary.entries, strict=True
            ):
                self.piles[name].add_held(cluster, future, rows, entries)
            yield from summary.batches


def _joined(parts: list[Array], dtype: type) -> Array:
    return np.concatenate([np.empty(0, dtype), *parts])


def _stories(shingles: Array, digests: Array) -> Array:
    _, first, copies = np.unique(digests, return_index=True, return_inverse=True)
    _, group, sizes = np.unique(shingles[first], return_inverse=True, return_counts=True)
    is_story = (shingles[first] > 0) & (sizes[group] <= _LARGEST_STORY)
    return np.where(is_story, shingles[first], digests[first])[copies]


def _check_columns(project: Project, columns: dict[str, set[str]]) -> None:
    """Some file must have the dates, and some labelled file the weights."""
    recipe = project.recipe
    wanted = [
        (("evaluate", "split_by"), recipe.evaluate.split_by, set().union(*columns.values())),
        (("data", "weight"), recipe.data.weight, columns["train"] or columns["test"]),
    ]
    for key, name, present in wanted:
        if name and not any(spellings(each, present) for each in (name, name.partition(".")[0])):
            raise project.error(key, f"no column is named {name!r}. {choices(name, present)}")
