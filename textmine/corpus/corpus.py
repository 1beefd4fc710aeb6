"""Batches of documents, from the rows of a corpus's files."""

from __future__ import annotations

import ast
import re
import shutil
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, chain
from pathlib import Path
from tempfile import NamedTemporaryFile
from types import NoneType
from typing import Any

from ..base.errors import TextmineError, choices
from ..base.limits import DOCUMENT_CHARACTERS, TOO_LONG
from .documents import BATCH_CHARACTERS, BATCH_DOCUMENTS, Batch, Columns, Document
from .files import STANDARD_INPUT, open_bytes, shown, suffix
from .layout import Layout, Rows, WholeFile, cell_text, column_key
from .lines import read_lines
from .markup import html_text
from .memory import memory_rows
from .sources import Source
from .tables import BINARY, HTML, read_table

_SEPARATORS = re.compile(r"[;|；\n]")
_URI = re.compile(r"<?https?://[^<>;|]+>?")


@dataclass
class Corpus:
    """Documents in files, read afresh each time and never held whole."""

    sources: Sequence[Source]
    columns: Columns
    language: str = ""
    labelled: bool = False
    """Read the labels, and insist that each table has their column."""
    once: bool = False
    """It will be read only once, so a pipe is read as it fills."""
    before: int | None = 0
    """For a shard: the documents before it, or None if they have not been counted."""
    whole: bool = True
    """False for a shard, which may be empty."""

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(map(Document, *batch) for batch in self._batches())

    @property
    def live(self) -> bool:
        """Whether reading may have to wait for whoever writes."""
        return self.once and any(map(is_pipe, self.sources))

    def batches(self) -> Iterator[Batch]:
        """Bounded in number and in characters. What has come from a pipe does not wait for more."""
        held, size, live = Batch([], [], [], []), 0, self.live
        for batch in self._batches():
            start, ends = 0, list(accumulate(map(len, batch.texts), initial=0))
            while start < len(batch.ids):
                stop = min(
                    bisect_left(ends, ends[start] + BATCH_CHARACTERS - size),
                    start + BATCH_DOCUMENTS - len(held.ids),
                    len(batch.ids),
                )
                for whole, part in zip(held, batch, strict=True):
                    whole.extend(part[start:stop])  # type: ignore[attr-defined,index]
                start, size = stop, size + ends[stop] - ends[start]
                if live or size >= BATCH_CHARACTERS or len(held.ids) == BATCH_DOCUMENTS:
                    yield held
                    held, size = Batch([], [], [], []), 0
        if held.ids:
            yield held

    def rows(self, source: Source) -> Iterator[Rows]:
        columns, path = self.columns, source.path
        layout = Layout(
            columns.text, columns.encoding, self.language, columns.labels, part=source.part
        )
        if source.table is not None:
            yield from memory_rows(source.table, layout)
        elif not is_pipe(source) or (self.once and suffix(path) not in BINARY):
            yield from read_table(path, layout, line_by_line=is_pipe(source))
        else:
            copy = _spooled(path)
            try:
                yield from read_table(Path(copy.name), layout, line_by_line=True)
            except TextmineError as error:
                raise TextmineError(str(error).replace(copy.name, shown(path))) from None

    def _batches(self) -> Iterator[Batch]:
        count = 0
        for batch in chain.from_iterable(map(self._read, self.sources)):
            if not all(batch.ids):
                if self.before is None:
                    raise TextmineError("The documents of a shard cannot be numbered yet.")
                numbered = enumerate(batch.ids, self.before + count + 1)
                batch.ids[:] = [name or str(number) for number, name in numbered]
            count += len(batch.ids)
            yield batch
        if not count and self.whole and any(s.table is None for s in self.sources):
            raise TextmineError(
                f"{shown(self.sources[0].path)}: there is no document in it. Check the export."
            )

    def _read(self, source: Source) -> Iterator[Batch]:
        columns, place = self.columns, shown(source.path)
        present: dict[str, None] = {}
        for rows in self.rows(source):
            if not rows.rows:
                continue
            if isinstance(rows.rows[0], WholeFile):
                yield self._whole_file(source, rows.rows[0][columns.text[0]])
                return
            present |= rows.names
            labels: list[Sequence[str]] = [()] * len(rows.rows)
            if self.labelled:
                labels = _converted(rows.column(columns.labels), _labels, rows, place)
            texts = self._texts(rows, place)
            ids = _strings(rows.column(columns.id, take=True), "id", rows, place)
            yield Batch(ids, texts, labels, rows.rows)

        # Bare texts, which their reader files under the first name, need no other text column.
        needed = [("text", name) for name in columns.text] if len(present) > 1 else []
        needed += [("labels", columns.labels)] if self.labelled else []
        needed += [("id", columns.id)] if columns.id != "id" and self.labelled else []
        for role, name in needed if present and not source.part else ():
            if column_key(name) not in map(column_key, present):
                raise _missing(place, role, name, present)

    def _texts(self, rows: Rows, place: str) -> list[str]:
        names = self.columns.text
        cells = [rows.column(name) for name in names]
        if None in cells[0]:
            keys = [key for name in names for key in rows.keys(name)]
            for line, row in zip(rows.lines, rows.rows, strict=True):
                if row.keys().isdisjoint(keys):
                    raise _missing(f"{place}, line {line}", "text", names[0], row)
        parts = [_strings(values, "text", rows, place) for values in cells]
        if self.columns.html:
            parts = [list(map(html_text, texts)) for texts in parts]
        texts = (
            parts[0]
            if len(parts) == 1
            else ["\n\n".join(filter(None, each)) for each in zip(*parts, strict=True)]
        )
        if len(longest := max(texts, key=len)) > DOCUMENT_CHARACTERS:
            raise TextmineError(f"{place}, line {rows.lines[texts.index(longest)]}: {TOO_LONG}")
        return texts

    def _whole_file(self, source: Source, text: str) -> Batch:
        own = (
            _subjects(source.subjects, self)
            if source.subjects
            else [source.label] * bool(source.label)
        )
        if self.columns.html or suffix(source.path) in HTML:
            text = html_text(text)
        return Batch(
            [source.name], [text], [own if self.labelled else ()], [{"labels": own} if own else {}]
        )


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


def _strings(values: list[Any], role: str, rows: Rows, place: str) -> list[str]:
    kinds = set(map(type, values))
    if kinds in ({str}, {NoneType}):
        return values if str in kinds else [""] * len(values)
    return _converted(values, partial(_cell, role=role), rows, place)


def _converted(
    values: list[Any], convert: Callable[[Any], Any], rows: Rows, place: str
) -> list[Any]:
    found: list[Any] = []
    try:
        found += map(convert, values)
    except ValueError as error:
        raise TextmineError(f"{place}, line {rows.lines[len(found)]}: {error}") from None
    return found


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


def is_pipe(source: Source) -> bool:
    return source.table is None and (source.path == STANDARD_INPUT or not source.path.is_file())


@cache
def _spooled(pipe: Path) -> Any:
    """A temporary copy of a pipe, which can be read only once."""
    copy = NamedTemporaryFile(suffix=suffix(pipe))  # noqa: SIM115  (kept until exit)
    with open_bytes(pipe) as file:
        shutil.copyfileobj(file, copy)
    copy.flush()
    return copy
