"""Batches of documents, from the rows of a corpus's files."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..component import Options, option
from ..errors import TextmineError, choices
from .sources import Source, find_sources
from .tables import Layout, Row, cell_text, column_key, read_rows

Item = TypeVar("Item")

BATCH_CHARACTERS = 1 << 18
BATCH_DOCUMENTS = 1 << 13
_SEPARATORS = re.compile(r"[;|；]")


class Columns(Options):
    """Where the files keep each part of a document."""

    text: list[str] = option(["text"], "The column of text, or several to be joined.")
    labels: str = option("labels", "The column of labels, several separated by ; or |.")
    id: str = option("id", "The column of ids. Without one, documents are numbered from 1.")
    encoding: str | None = option(None, "The files' encoding, if it is not to be recognised.")

    def check(self) -> None:
        if not self.text:
            raise ValueError("`text` names no column")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(
                f"{self.encoding!r} is no encoding. Try utf-8, gb18030 or cp1252."
            ) from None


class Document(NamedTuple):
    id: str
    text: str
    labels: Sequence[str]
    columns: Row
    """The user's own columns, without the id."""


@dataclass
class Corpus:
    """Documents in files, read afresh each time and never held whole."""

    paths: Sequence[Path]
    columns: Columns
    language: str = ""
    labelled: bool = False
    """Read the labels, and insist that each table has their column."""

    def __post_init__(self) -> None:
        self.sources = find_sources(self.paths)

    def __iter__(self) -> Iterator[Document]:
        number = 0
        layout = Layout(self.columns.text, self.columns.encoding, self.language)
        for source in self.sources:
            if source.is_document:
                number += 1
                labels = [source.label] if source.label else []
                own = {"labels": labels} if labels else {}
                yield Document(source.name, layout.read_text(source.path), labels, own)
                continue
            for document in self._table(source, layout, number):
                number += 1
                yield document
        if self.sources and not number:
            raise TextmineError(
                f"{self.sources[0].path}: there is no document in it. Check the export."
            )

    def batches(self) -> Iterator[list[Document]]:
        return batched(self, lambda document: len(document.text))

    def _table(self, source: Source, layout: Layout, number: int) -> Iterator[Document]:
        wanted = [self.columns.id, self.columns.labels, *self.columns.text]
        header: Any = None
        present: dict[str, None] = {}
        for line, row in read_rows(source.path, layout):
            if row.keys() != header:  # Rows of JSON may each have other keys.
                header = set(row)
                present |= dict.fromkeys(row)
                keys = {column_key(key): key for key in row}
                found = [n if n in row else keys.get(column_key(n)) for n in wanted]
                id_key, labels_key, *text_keys = found
                if not any(text_keys):
                    raise _missing(f"{source.path}, line {line}", "text", wanted[2], row)
            number += 1
            try:
                text = "\n\n".join([_cell(row[key], "text") for key in text_keys if key])
                labels = _labels(row[labels_key]) if labels_key and self.labelled else ()
                name = _cell(row.pop(id_key), "id") if id_key else ""
            except ValueError as error:
                raise TextmineError(f"{source.path}, line {line}: {error}") from None
            yield Document(name or str(number), text, labels, row)

        needed = [("text", name) for name in self.columns.text]
        needed += [("labels", self.columns.labels)] if self.labelled else []
        needed += [("id", self.columns.id)] if self.columns.id != "id" and self.labelled else []
        for role, name in needed:
            if present and column_key(name) not in map(column_key, present):
                raise _missing(str(source.path), role, name, present)


def batched(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Lists of items, bounded in number and in characters."""
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += size(item)
        if characters >= BATCH_CHARACTERS or len(batch) == BATCH_DOCUMENTS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _missing(place: str, role: str, name: str, present: Iterable[str]) -> TextmineError:
    flag = " (for `predict`, with --text)" if role == "text" else ""
    return TextmineError(
        f"{place}: no column is named {name!r}. {choices(name, present)} "
        f"Name the right one with `{role}:` under `data:`{flag}."
    )


def _cell(value: Any, role: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise ValueError(f"the {role} is a {type(value).__name__}, where text was expected.")
    return cell_text(value)


def _labels(value: Any) -> list[str]:
    parts = value if isinstance(value, list) else _SEPARATORS.split(_cell(value, "label"))
    return [label for part in parts if (label := _cell(part, "label").strip())]
