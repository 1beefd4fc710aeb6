"""Documents, the batches that they travel in, and the columns that they come from."""

from __future__ import annotations

import heapq
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..base.options import Options, option
from .layout import Layout
from .reader import Reader
from .rows import Row

Item = TypeVar("Item")

BATCH_CHARACTERS = 1 << 18
BATCH_DOCUMENTS = 1 << 13
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Columns(Options):
    """Where the files keep each part of a document."""

    text: list[str] = option(["text"], "The column of text, or several to be joined.")
    labels: str = option("labels", "The column of labels, several separated by ; or |.")
    id: str = option("id", "The column of ids. Without one, documents are numbered from 1.")
    encoding: str | None = option(None, "The files' encoding, if it is not to be recognised.")
    html: bool = option(False, "The text is HTML: read what a browser would show of it.")
    reader: Reader = option(None, "What reads the files; by default, by their extension.")
    weight: str | None = option(None, "The column that says how much each labelled row counts.")
    separator: str | None = option(None, "What stands between a table's cells; `tab` for a tab.")
    header: int | None = option(None, "The line that names the columns, or 0 for none.", ge=0)
    columns: list[str] = option([], "The names of the columns, in order, for a table without any.")
    quoting: bool | None = option(None, "Whether quotation marks enclose cells, or are text.")
    ragged: bool = option(False, "A row may lack its last cells, which are then empty.")
    sheets: list[str] = option([], "A workbook's sheets; by default, all with the column of text.")
    label_separator: str | None = option(None, "What else separates labels, beside ; and |.")
    flags: list[str] = option([], "Columns of 0 and 1, or the places in a list of those: labels.")
    label_folder: int | None = option(
        None, "Which level of subfolders names a file's label, or 0 for none.", ge=0
    )

    def check(self) -> None:
        if not self.text:
            raise ValueError("`text` names no column")
        if "" in (self.separator, self.label_separator) or self.separator in ('"', "\n"):
            raise ValueError("a separator is some text such as ';', in quotation marks")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(
                f"{self.encoding!r} is no encoding. Try utf-8, gb18030 or cp1252."
            ) from None

    def layout(self, language: str = "", labelled: bool = False) -> Layout:
        given = {name: getattr(self, name) for name in Layout._fields if hasattr(self, name)}
        given["separator"] = _SEPARATOR_NAMES.get(self.separator or "", self.separator)
        return Layout(**given, language=language, labelled=labelled)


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


def drawn(items: Iterable[Item], count: int, seed: int) -> list[Item]:
    """At most `count` of them, at random and in a random order, without holding the rest."""
    chance = random.Random(seed)
    return heapq.nsmallest(count, items, key=lambda _: chance.random())
