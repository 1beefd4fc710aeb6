"""A recipe's documents, read and counted once."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Array, Sparse
from .corpus.documents import Document
from .corpus.labels import indicators, label_ids
from .errors import TextmineError, some
from .features.counting import TermCounter
from .features.stack import RowStack
from .parallel import map_ordered
from .progress import track
from .text.kernels import digests

if TYPE_CHECKING:
    from .recipe.schema import Recipe


@dataclass(frozen=True)
class Dataset:
    """A row for each document. It holds no text, and nothing that is learned."""

    terms: Array
    counts: Sparse
    """Documents by `terms`."""
    label_ids: list[str]
    labels: Sparse
    """Documents by `label_ids`."""
    digests: Array
    """Equal for documents whose text is the same."""
    train: Array
    """The labelled rows of `data.train`."""
    unlabelled: Array
    """The rows of `data.unlabelled`, and those of `data.train` that have no label."""
    test: Array
    """The labelled rows of `data.test`."""
    notes: list[str]

    @classmethod
    def read(cls, recipe: Recipe, with_test: bool) -> Dataset:
        parts = ["train", *["test"] * with_test]
        corpora = {part: recipe.corpus(part) for part in parts}
        recipe.tokenizer.prepare()
        tokenizer = deepcopy(recipe.tokenizer)  # What it remembers of the corpus goes with it.
        counter = TermCounter()

        def count(
            item: tuple[str, list[Document]],
        ) -> tuple[str, Sparse, list[Sequence[str]], Array]:
            part, documents = item
            tokens = tokenizer.tokenize([document.text for document in documents])
            labels = [document.labels for document in documents]
            return part, counter.count(tokens), labels, digests(tokens.codes, tokens.offsets)

        batches = ((part, batch) for part in parts for batch in corpora[part].batches())
        counts, spellings, hashes, training_rows = RowStack(), [], [], 0
        for part, matrix, labels, digest in track(
            map_ordered(count, batches), "Reading", lambda item: len(item[2])
        ):
            counts.add(matrix)
            spellings += labels
            hashes.append(digest)
            training_rows += len(labels) * (part != "test")
        in_test = np.arange(len(spellings)) >= training_rows
        labelled = np.array([bool(labels) for labels in spellings], bool)
        for part, rows in (("train", ~in_test), ("test", in_test)):
            if part in corpora and corpora[part].sources and not labelled[rows].any():
                raise recipe.error(
                    ("data", part),
                    "no document has a label. Fill in the labels, or give a folder per label.",
                )

        id_of = label_ids(spellings, training_rows)
        ids = sorted(set(id_of.values()))
        columns = {label: i for i, label in enumerate(ids)}
        terms = counter.terms
        dataset = cls(
            terms,
            counts.matrix(len(terms)),
            ids,
            indicators(spellings, {s: columns[i] for s, i in id_of.items()}, len(ids)),
            np.concatenate(hashes),
            np.flatnonzero(labelled & ~in_test),
            np.flatnonzero(~labelled & ~in_test),
            np.flatnonzero(labelled & in_test),
            [],
        )
        dataset._remark(int((~labelled & in_test).sum()))
        try:
            recipe.decision.check_labels(ids)
        except TextmineError as error:
            raise recipe.error(("decision", "never"), str(error)) from None
        if (dataset.labels[dataset.train].sum(axis=0) > 0).sum() < 2:
            raise recipe.error(
                ("data", "train"), "every document has the same label. Two labels are the least."
            )
        return dataset

    @property
    def multilabel(self) -> bool:
        return bool((np.diff(self.labels.indptr) > 1).any())

    def _remark(self, unlabelled_tests: int) -> None:
        trained = self.labels[self.train].sum(axis=0)
        for count, remark in (
            (1, "with only one training document"),
            (0, "found only in the test data"),
        ):
            if rare := [self.label_ids[k] for k in np.flatnonzero(trained == count)]:
                self.notes.append(f"Labels {remark}: {some(rare)}.")
        copied = int(np.isin(self.digests[self.test], self.digests[self.train]).sum())
        for count, remark in (
            (len(self.unlabelled), "Training documents without a label, left out"),
            (unlabelled_tests, "Test documents without a label, left out"),
            (copied, "Test documents whose text is a copy of a training document's"),
        ):
            if count:
                self.notes.append(f"{remark}: {count:,}.")
