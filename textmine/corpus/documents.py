"""Documents, the batches that they travel in, and the columns that they come from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..base.errors import TextmineError
from ..base.options import Options, option
from .layout import Row
from .reader import Reader

Item = TypeVar("Item")

BATCH_CHARACTERS = 1 << 18
BATCH_DOCUMENTS = 1 << 13


class Columns(Options):
    """Where the files keep each part of a document."""

    text: list[str] = option(["text"], "The column of text, or several to be joined.")
    labels: str = option("labels", "The column of labels, several separated by ; or |.")
    id: str = option("id", "The column of ids. Without one, documents are numbered from 1.")
    encoding: str | None = option(None, "The files' encoding, if it is not to be recognised.")
    html: bool = option(False, "The text is HTML: read what a browser would show of it.")
    reader: Reader = option(None, "What reads the files; by default, by their extension.")
    weight: str | None = option(None, "The column that says how much each labelled row counts.")

    def check(self) -> None:
        if not self.text:
            raise ValueError("`text` names no column")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(
                f"{self.encoding!r} is no encoding. Try utf-8, gb18030 or cp1252."
            ) from None

    def checked(self) -> Columns:
        """For values that come from the command line."""
        try:
            self.check()
        except ValueError as error:
            raise TextmineError(str(error)) from None
        return self


class Document(NamedTuple):
    id: str
    text: str
    labels: Sequence[str]
    columns: Row
    """The user's own columns, without the id."""
    weight: float = 1.0


class Batch(NamedTuple):
    """Documents that are worked on together, as a list of each of their parts."""

    ids: list[str]
    texts: list[str]
    labels: list[Sequence[str]]
    columns: list[Row]
    weights: list[float]

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Batch:
        return cls(*map(list, zip(*documents, strict=True)))

    @classmethod
    def of_texts(cls, texts: list[str], columns: Row | None = None) -> Batch:
        """Unlabelled documents, numbered from 1, that all have the same other columns."""
        size = len(texts)
        ids = list(map(str, range(1, size + 1)))
        return cls(ids, texts, [()] * size, [columns or {}] * size, [1.0] * size)


def batched(
    items: Iterable[Item],
    size: Callable[[Item], int],
    most: int = BATCH_CHARACTERS,
    longest: int = BATCH_DOCUMENTS,
) -> Iterator[list[Item]]:
    """Lists of items, bounded in their total size and in number."""
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += size(item)
        if characters >= most or len(batch) == longest:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
