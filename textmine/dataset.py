"""A recipe's documents, read and counted once."""

from __future__ import annotations

from collections.abc import Sequence, Set
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Array, Sparse, indicator
from .corpus.documents import Document
from .corpus.labels import label_ids, label_key
from .errors import choices, some
from .features.characters import BLOCKS, BUCKETS, count_grams
from .features.counting import TermCounter
from .features.spellings import Spellings
from .features.stack import RowStack
from .keywords.matcher import Matcher
from .keywords.syntax import parse
from .parallel import map_ordered
from .progress import track
from .text.kernels import digests

if TYPE_CHECKING:
    from .recipe.schema import Recipe
    from .taxonomy.taxonomy import Taxonomy


class Dataset:
    """A row for each document. It holds no text, and nothing that is learned."""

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
    """The labelled rows of `data.train`."""
    unlabelled: Array
    """The rows of `data.unlabelled`, and those of `data.train` that have no label."""
    test: Array
    """The labelled rows of `data.test`."""

    def __init__(self, recipe: Recipe, parts: Sequence[str], needs: Set[str]) -> None:
        """Read some of `train`, `unlabelled` and `test`, which come in that order."""
        self.notes: list[str] = []
        self.taxonomy: Taxonomy | None = None
        if recipe.ontology:
            self.taxonomy = recipe.ontology.load(recipe.registry, recipe.tokenizer.language)
        spellings, part_of = self._count(recipe, parts, needs)
        self._number_labels(spellings, int((part_of != "test").sum()))
        labelled = np.diff(self.labels.indptr) > 0
        self.train = np.flatnonzero(labelled & (part_of == "train"))
        self.unlabelled = np.flatnonzero(~labelled & (part_of != "test"))
        self.test = np.flatnonzero(labelled & (part_of == "test"))
        self.barred = [k for name in recipe.decision.never for k in self._find(name, recipe)]
        """The labels of the recipe's `decision.never`."""

        for part, rows in (("train", self.train), ("test", self.test)):
            required = part == "test" or "labels" in needs or not self.taxonomy
            if required and (part_of == part).any() and not len(rows):
                raise recipe.error(
                    ("data", part),
                    "no document has a label. Fill in the labels, or give a folder per label.",
                )
        if not self.taxonomy and len(np.unique(self.labels[self.train].indices)) < 2:
            raise recipe.error(
                ("data", "train"), "every document has the same label. Two labels are the least."
            )
        self._remark(needs, int((~labelled & (part_of == "test")).sum()))

    @property
    def multilabel(self) -> bool:
        return bool((np.diff(self.labels.indptr) > 1).any())

    @property
    def strays(self) -> list[str]:
        """The labels that name no concept of the taxonomy."""
        return self.label_ids[len(self.taxonomy) :] if self.taxonomy else []

    def _count(
        self, recipe: Recipe, parts: Sequence[str], needs: Set[str]
    ) -> tuple[list[Sequence[str]], Array]:
        """Tokenize and count. Returns each document's labels as they are spelled, and its part."""
        corpora = {part: recipe.corpus(part) for part in parts}
        recipe.tokenizer.prepare()
        tokenizer = deepcopy(recipe.tokenizer)  # What it remembers of the corpus goes with it.
        counter, spellings = TermCounter(), Spellings()
        grams = list(BLOCKS) if "characters" in needs else []
        blocks = {name: RowStack() for name in ("terms", *grams)}
        matcher = None
        if "keywords" in needs:
            keywords, excludes = (
                (self.taxonomy.keywords, self.taxonomy.excludes) if self.taxonomy else ([], [])
            )
            self.matching = {
                "keywords": keywords,
                "excludes": excludes,
                "concepts": len(self.taxonomy or ()),
            }
            matcher = Matcher(keywords, excludes, len(self.taxonomy or ()), tokenizer)
            self.keyword_patterns, self.counted_keywords = matcher.patterns, matcher.counted
            keyword_terms = RowStack()
            keyword_terms.add(
                counter.count(
                    tokenizer.tokenize(
                        [
                            p.text * (not p.exact and not p.prefix)
                            for p in map(parse, (k.text for k in keywords))
                        ]
                    )
                )
            )
            blocks |= {"keywords": RowStack(np.float32), "excluded": RowStack(bool)}

        def count(item: tuple[str, list[Document]]) -> Any:
            tokens = tokenizer.tokenize([document.text for document in item[1]])
            matrices = [counter.count(tokens)]
            matrices += [count_grams(tokens, name, tokenizer.spaced) for name in grams]
            matrices += matcher.count(tokens) if matcher else ()
            return item, tokens, matrices, digests(tokens.codes, tokens.offsets)

        batches = ((part, batch) for part in parts for batch in corpora[part].batches())
        labels: list[Sequence[str]] = []
        part_of, hashes = [], [np.empty(0, np.uint64)]
        for (part, documents), tokens, matrices, digest in track(
            map_ordered(count, batches), "Reading", lambda item: len(item[3])
        ):
            for block, matrix in zip(blocks.values(), matrices, strict=True):
                block.add(matrix)
            labels += [document.labels for document in documents]
            part_of += [part] * len(documents)
            hashes.append(digest)
            if tokenizer.spaced and part != "test":
                spellings.add(tokens)

        self.terms, self.spellings, self.digests = (
            counter.terms,
            spellings,
            np.concatenate(hashes),
        )
        self.counts = blocks["terms"].matrix(len(self.terms))
        self.grams = {name: blocks[name].matrix(BUCKETS) for name in grams}
        if matcher:
            self.keywords, self.excluded = (
                blocks["keywords"].matrix(len(keywords)),
                blocks["excluded"].matrix(len(self.taxonomy or ())),
            )
            self.keyword_terms = keyword_terms.matrix(len(self.terms))
        return labels, np.array(part_of, object)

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
            (unlabelled_tests, "Test documents without a label, left out"),
            (
                np.isin(self.digests[self.test], seen).sum(),
                "Test documents whose text is a copy of a training document's",
            ),
        ):
            if count:
                self.notes.append(f"{remark}: {count:,}.")
