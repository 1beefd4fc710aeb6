"""Batches of documents, from the rows of a corpus's files."""

from __future__ import annotations

import ast
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple, TypeVar

from ..component import Options, option
from ..errors import TextmineError, choices
from ..files import read_lines
from ..limits import DOCUMENT_CHARACTERS, TOO_LONG
from .layout import Layout, Row, Rows, WholeFile, cell_text, column_key
from .sources import STANDARD_INPUT, Source
from .tables import memory_rows, read_rows

Item = TypeVar("Item")

BATCH_CHARACTERS = 1 << 18
BATCH_DOCUMENTS = 1 << 13
_SEPARATORS = re.compile(r"[;|；\n]")
_URI = re.compile(r"<?https?://[^<>;|]+>?")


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


@dataclass
class Corpus:
    """Documents in files, read afresh each time and never held whole."""

    sources: Sequence[Source]
    columns: Columns
    language: str = ""
    labelled: bool = False
    """Read the labels, and insist that each table has their column."""

    def __iter__(self) -> Iterator[Document]:
        number = 0
        for source in self.sources:
            for document in self._documents(source, number):
                number += 1
                yield document
        if not number and any(source.table is None for source in self.sources):
            raise TextmineError(
                f"{self.sources[0].path}: there is no document in it. Check the export."
            )

    def batches(self) -> Iterator[list[Document]]:
        return batched(self, lambda document: len(document.text))

    def rows(self, source: Source) -> Rows:
        layout = Layout(
            self.columns.text, self.columns.encoding, self.language, self.columns.labels
        )
        if source.table is not None:
            yield from memory_rows(source.table, layout)
        elif source.path != STANDARD_INPUT and source.path.is_file():
            yield from read_rows(source.path, layout)
        else:
            copy = _spooled(source.path)
            try:
                yield from read_rows(Path(copy.name), layout, line_by_line=True)
            except TextmineError as error:
                name = "standard input" if source.path == STANDARD_INPUT else str(source.path)
                raise TextmineError(str(error).replace(copy.name, name)) from None

    def _documents(self, source: Source, number: int) -> Iterator[Document]:
        wanted = [self.columns.id, self.columns.labels, *self.columns.text]
        header: Any = None
        present: dict[str, None] = {}
        for line, row in self.rows(source):
            if isinstance(row, WholeFile):
                own = (
                    _subjects(source.subjects, self)
                    if source.subjects
                    else [source.label]
                    if source.label
                    else []
                )
                yield Document(
                    source.name,
                    row[wanted[2]],
                    own if self.labelled else (),
                    {"labels": own} if own else {},
                )
                return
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
                if len(text) > DOCUMENT_CHARACTERS:
                    raise ValueError(TOO_LONG)
                name = _cell(row.pop(id_key), "id") if id_key else ""
            except ValueError as error:
                raise TextmineError(f"{source.path}, line {line}: {error}") from None
            yield Document(name or str(number), text, labels, row)

        # Bare texts, which their reader files under the first name, need no other text column.
        needed = [("text", name) for name in self.columns.text] if len(present) > 1 else []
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
    flag = ", or if it has none, name the file under `unlabelled:`" if role == "labels" else ""
    flag = " (for `predict`, with --text)" if role == "text" else flag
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
    if not isinstance(value, list | tuple):
        cell = _cell(value, "label").strip()
        value = _SEPARATORS.split(cell)
        if (
            cell.startswith(("['", '["', "[]")) and len(cell) < 100_000
        ):  # A list, as pandas saves it.
            with suppress(ValueError, SyntaxError, TypeError):
                value = list(ast.literal_eval(cell))
        elif "://" in cell and all(map(_URI.fullmatch, cell.split())):  # As Annif lists them.
            value = [uri.strip("<>") for uri in cell.split()]
    return [label for part in value if (label := _cell(part, "label").strip())]


def _subjects(path: Path, corpus: Corpus) -> list[str]:
    """Each line of a subject file is a label, or a <URI> and its label."""
    lines = read_lines(path, corpus.columns.encoding, corpus.language)
    return [line.split("\t")[0].strip().strip("<>") for line in lines if line.strip()]


@cache
def _spooled(pipe: Path) -> Any:
    """A temporary copy of a pipe, which can be read only once."""
    copy = NamedTemporaryFile(suffix="".join(pipe.suffixes))  # noqa: SIM115  (kept until exit)
    with nullcontext(sys.stdin.buffer) if pipe == STANDARD_INPUT else pipe.open("rb") as file:
        shutil.copyfileobj(file, copy)
    copy.flush()
    return copy
