"""A recipe's documents, read and counted once."""

from __future__ import annotations

from collections.abc import Sequence, Set
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Array, Sparse, indicator
from .corpus.dates import days
from .corpus.documents import Batch, Document
from .corpus.labels import label_ids, label_key
from .corpus.layout import Rows
from .edits import digest
from .errors import choices, some
from .features.characters import BLOCKS, BUCKETS, count_grams
from .features.counting import TermCounter
from .features.spellings import Spellings
from .features.stack import RowStack
from .focus import Passages
from .keywords.matcher import Matcher
from .keywords.syntax import parse
from .parallel import map_ordered
from .progress import track
from .text.kernels import digests

if TYPE_CHECKING:
    from .recipe.schema import Recipe
    from .taxonomy.taxonomy import Taxonomy
    from .text.tokenizer import Tokenizer
    from .text.tokens import Tokens


class Dataset:
    """A row for each document. It holds nothing that is learned."""

    terms: Array
    counts: Sparse
    """Documents by `terms`."""
    grams: dict[str, Sparse]
    """For each block of characters, if they are needed: documents by hashed n-grams."""
    keywords: Sparse = None
    excluded: Sparse = None
    """As in `Features`, if keywords are needed."""
    keyword_terms: Sparse
    """The taxonomy's keywords by `terms`, if keywords are needed."""
    matching: dict[str, Any]
    """What a pipeline builds its matcher from, if keywords are needed."""
    spellings: Spellings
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
        self, recipe: Recipe, parts: Sequence[str], needs: Set[str], keep: bool = False
    ) -> None:
        """Read some of `train`, `unlabelled` and `test`, which come in that order.

        With `keep` it holds the documents and their tokens too, so that it can be revised.
        """
        self._needs = needs
        self.taxonomy: Taxonomy | None = recipe.taxonomy()
        self.documents: list[Document] = []
        self._tokens: list[Tokens] = []
        self.starts: dict[str, tuple[int, int]] = {}
        """Each part's first row, and the row after its last."""
        corpora = {part: recipe.corpus(part) for part in parts}
        recipe.tokenizer.prepare()
        tokenizer = deepcopy(recipe.tokenizer)  # What it remembers of the corpus goes with it.
        counter, self.spellings = TermCounter(), Spellings()
        grams = list(BLOCKS) if "characters" in needs else []
        stacks = [RowStack() for _ in ("terms", *grams)]
        keywords = (
            _KeywordBlocks(self.taxonomy, tokenizer, counter) if "keywords" in needs else None
        )

        passages = recipe.focus and Passages(recipe.focus, tokenizer)

        def count(item: tuple[str, Batch]) -> Any:
            texts, outside = item[1].texts, np.zeros(len(item[1].texts), bool)
            if passages:
                read = passages.texts(texts)
                outside = np.array([not text for text in read])
                texts = (
                    read
                    if item[0] == "test"
                    else [a or b for a, b in zip(read, texts, strict=True)]
                )
            tokens = tokenizer.tokenize(texts)
            matrices = [
                counter.count(tokens),
                *(count_grams(tokens, name, tokenizer.spaced) for name in grams),
            ]
            return (
                item,
                outside,
                tokens,
                matrices,
                keywords and keywords.matcher.count(tokens),
                digests(tokens.codes, tokens.offsets),
            )

        batches = ((part, batch) for part in parts for batch in corpora[part].batches())
        self._given: list[Sequence[str]] = []
        self.text_digests: list[str] = []
        """Of the rows before the test data, as edits name them, if any could."""
        hashes, unmentioned = [np.empty(0, np.uint64)], [np.empty(0, bool)]
        self.days: list[str] = []
        for (part, batch), outside, tokens, matrices, matches, hashed in track(
            map_ordered(count, batches), "Reading", lambda item: len(item[-1])
        ):
            for stack, matrix in zip(stacks, matrices, strict=True):
                stack.add(matrix)
            if keywords:
                keywords.add(matches)
            start = self.starts.get(part, (len(self._given), 0))[0]
            self._given += batch.labels
            self.starts[part] = start, len(self._given)
            hashes.append(hashed)
            unmentioned.append(outside)
            if column := recipe.evaluate.split_by:
                rows = Rows([], batch.columns)
                if part == "train" and not self.days and not rows.keys(column):
                    raise recipe.error(
                        ("evaluate", "split_by"),
                        f"no column is named {column!r}. {choices(column, rows.names)}",
                    )
                self.days += days(rows.column(column))
            if tokenizer.spaced and part != "test":
                self.spellings.add(tokens)
            if (keep or recipe.edits.labels) and part != "test":
                self.text_digests += map(digest, batch.texts)
            if keep:
                self.documents += map(Document, *batch)
                self._tokens.append(tokens)
                self._tokenizer, self._counter = tokenizer, counter

        self.terms, self.digests = counter.terms, np.concatenate(hashes)
        self.unmentioned = np.concatenate(unmentioned)
        self.counts = stacks[0].matrix(len(self.terms))
        self.grams = {
            name: stack.matrix(BUCKETS) for name, stack in zip(grams, stacks[1:], strict=True)
        }
        self._settle(recipe, keywords)

    def revise(self, recipe: Recipe) -> None:
        """Follow the recipe's edits. Only keywords are matched again, if they changed."""
        before, self.taxonomy, keywords = self.taxonomy, recipe.taxonomy(), None
        if "keywords" in self._needs and self.taxonomy != before:
            keywords = _KeywordBlocks(self.taxonomy, self._tokenizer, self._counter)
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
        spellings = list(self._given)
        for row, name in enumerate(self.text_digests):
            spellings[row] = recipe.edits.labels.get(name, spellings[row])
        training_rows = self.starts.get("test", (len(spellings), 0))[0]
        self._number_labels(spellings, training_rows)
        labelled, in_test = (
            np.diff(self.labels.indptr) > 0,
            np.arange(len(spellings)) >= training_rows,
        )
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

    def _number_labels(self, spellings: list[Sequence[str]], training_rows: int) -> None:
        ids = label_ids(spellings, training_rows)
        columns = {s: self.taxonomy.find(s) if self.taxonomy else [] for s in ids}
        strays = sorted({ids[spelling] for spelling in ids if not columns[spelling]})
        self.label_ids = [*(self.taxonomy.ids if self.taxonomy else ()), *strays]
        self.label_names = [*(self.taxonomy.names if self.taxonomy else ()), *strays]
        places = {label: k for k, label in enumerate(strays, len(self.taxonomy or ()))}
        columns = {
            spelling: found or [places[ids[spelling]]] for spelling, found in columns.items()
        }
        rows = [[k for label in labels for k in columns[label]] for labels in spellings]
        self.labels = indicator(rows, len(self.label_ids))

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
        for count, remark in (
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
            if count:
                self.notes.append(f"{remark}: {count:,}.")


class _KeywordBlocks:
    """A taxonomy's matcher, and its matches as they come."""

    def __init__(
        self, taxonomy: Taxonomy | None, tokenizer: Tokenizer, counter: TermCounter
    ) -> None:
        keywords, excludes = (taxonomy.keywords, taxonomy.excludes) if taxonomy else ([], [])
        self.matching: dict[str, Any] = {
            "keywords": keywords,
            "excludes": excludes,
            "concepts": len(taxonomy or ()),
        }
        self.matcher = Matcher(**self.matching, tokenizer=tokenizer)
        patterns = (parse(keyword.text) for keyword in keywords)
        self.terms = counter.count(
            tokenizer.tokenize([p.text * (not p.exact and not p.prefix) for p in patterns])
        )
        self.counts, self.excluded = RowStack(np.float32), RowStack(bool)

    def add(self, matches: tuple[Sparse, Sparse]) -> None:
        self.counts.add(matches[0])
        self.excluded.add(matches[1])
