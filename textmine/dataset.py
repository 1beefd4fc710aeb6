"""A recipe's documents, read and counted once."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Array, Sparse
from .corpus.documents import Document
from .corpus.labels import indicators, label_ids
from .errors import TextmineError, some
from .features.counting import TermCounter
from .parallel import map_ordered
from .progress import track

if TYPE_CHECKING:
    from .recipe.schema import Recipe


@dataclass(frozen=True)
class Dataset:
    """A row for each document. It holds no text, and nothing that is learned."""

    terms: list[str]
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
        counter = TermCounter()

        def count(item: tuple[str, list[Document]]) -> tuple[str, Sparse, list[list[str]], bytes]:
            part, documents = item
            texts = [document.text for document in documents]
            counts = counter.count(recipe.tokenizer.tokenize(texts))
            return part, counts, [list(d.labels) for d in documents], b"".join(map(_digest, texts))

        batches = ((part, batch) for part in parts for batch in corpora[part].batches())
        counted = list(track(map_ordered(count, batches), "Reading", lambda item: len(item[2])))
        in_test = np.repeat([c[0] == "test" for c in counted], [len(c[2]) for c in counted]).astype(
            bool
        )
        spellings = [labels for c in counted for labels in c[2]]
        labelled = np.array([bool(labels) for labels in spellings], bool)
        for part, rows in (("train", ~in_test), ("test", in_test)):
            if part in corpora and corpora[part].sources and not labelled[rows].any():
                raise recipe.error(
                    ("data", part),
                    "no document has a label. Fill in the column of labels, or give a folder per label."
                    if rows.any()
                    else "there is no document in it.",
                )

        id_of = label_ids(spellings, int((~in_test).sum()))
        ids = sorted(set(id_of.values()))
        columns = {label: i for i, label in enumerate(ids)}
        dataset = cls(
            counter.terms,
            counter.stack([c[1] for c in counted]),
            ids,
            indicators(spellings, {s: columns[i] for s, i in id_of.items()}, len(ids)),
            np.frombuffer(b"".join(c[3] for c in counted), np.int64),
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


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.strip().encode("utf-16-le", "surrogatepass")).digest()[:8]
