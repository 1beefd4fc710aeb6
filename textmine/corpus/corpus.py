"""Batches of documents, from the rows of a corpus's files."""

from __future__ import annotations

import shutil
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from .files import HTML, STANDARD_INPUT, open_bytes, shown, suffix
from .labels import labels_in
from .layout import Layout, Rows, WholeFile, column_key, single_text
from .lines import read_lines
from .markup import html_text
from .memory import memory_rows
from .numbers import cell_number
from .reader import Input, Reader, candidates, reader_for
from .sources import Source

_NOT_TEXT = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".zip", ".bz2", ".xz", ".7z"}
"""Without a reader of their own, these would be taken for text."""


@dataclass
class Corpus:
    """Documents in files, read afresh each time and never held whole."""

    sources: Sequence[Source]
    columns: Columns
    readers: Sequence[type[Reader]]
    """To choose from, unless `columns` names one."""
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
        held, size = _no_documents(), 0
        live = self.live
        for batch in self._batches():
            ends = list(accumulate(map(len, batch.texts), initial=0))
            start = 0
            while start < len(batch.ids):
                stop = min(
                    bisect_left(ends, ends[start] + BATCH_CHARACTERS - size),
                    start + BATCH_DOCUMENTS - len(held.ids),
                    len(batch.ids),
                )
                for whole, part in zip(held, batch, strict=True):
                    whole.extend(part[start:stop])  # type: ignore[attr-defined,index]
                size += ends[stop] - ends[start]
                start = stop
                if live or size >= BATCH_CHARACTERS or len(held.ids) == BATCH_DOCUMENTS:
                    yield held
                    held, size = _no_documents(), 0
        if held.ids:
            yield held

    def rows(self, source: Source) -> Iterator[Rows]:
        if source.table is not None:
            yield from memory_rows(source.table, self._layout)
        elif not is_pipe(source) or (self.once and self._streams(source)):
            reader, file = self.opened(source)
            yield from reader.rows(file)
        else:
            copy = _spooled(source.path)
            try:
                reader, file = self.opened(source._replace(path=Path(copy.name)), piped=True)
                yield from reader.rows(file)
            except TextmineError as error:
                raise TextmineError(str(error).replace(copy.name, shown(source.path))) from None

    def opened(self, source: Source, piped: bool = False) -> tuple[Reader, Input]:
        """A file, and the reader that it gets."""
        file = Input(source.path, self._layout, source.part, piped or is_pipe(source))
        if named := source.reader or self.columns.reader:
            return named, file
        if file.extension in _NOT_TEXT:
            known = sorted({extension for r in self.readers for extension in r.suffixes})
            if file.extension not in known:
                raise TextmineError(
                    f"{file}: unknown format. Convert it to one of {', '.join(known)}."
                )
        return reader_for(file, self.readers), file

    def sole_readers(self) -> dict[str, str]:
        """By the files' extensions: the reader that is named, or the only one that could be."""
        paths = {
            suffix(source.path): source.path for source in self.sources if source.table is None
        }
        sole = {}
        for extension in sorted(paths):
            if named := self.columns.reader:
                sole[extension] = named.name
            elif len(able := candidates(paths[extension], self.readers)) == 1:
                sole[extension] = able[0].name
        return sole

    @property
    def _layout(self) -> Layout:
        columns = self.columns
        return Layout(columns.text, columns.encoding, self.language, columns.labels)

    def _streams(self, source: Source) -> bool:
        if named := source.reader or self.columns.reader:
            return named.streams
        return all(reader.streams for reader in candidates(source.path, self.readers))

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
            yield self._batch(rows, place)
        if present and not source.part:
            self._check_columns(place, present)

    def _batch(self, rows: Rows, place: str) -> Batch:
        columns = self.columns
        labels: list[Sequence[str]] = [()] * len(rows.rows)
        weights = [1.0] * len(rows.rows)
        if self.labelled:
            labels = _converted(rows.column(columns.labels), labels_in, rows, place)
        if self.labelled and columns.weight:
            weights = _converted(rows.column(columns.weight), _weight, rows, place)
        texts = self._texts(rows, place)
        ids = _strings(rows.column(columns.id, take=True), "id", rows, place)
        return Batch(ids, texts, labels, rows.rows, weights)

    def _check_columns(self, place: str, present: dict[str, None]) -> None:
        columns = self.columns
        needed = []
        # Bare texts, which their reader files under the first name, need no other text column.
        if len(present) > 1:
            needed += [("text", name) for name in columns.text]
        if self.labelled:
            needed.append(("labels", columns.labels))
        if self.labelled and columns.id != "id":
            needed.append(("id", columns.id))
        for role, name in needed:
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
        texts = parts[0]
        if len(parts) > 1:
            texts = ["\n\n".join(filter(None, each)) for each in zip(*parts, strict=True)]
        if len(longest := max(texts, key=len)) > DOCUMENT_CHARACTERS:
            raise TextmineError(f"{place}, line {rows.lines[texts.index(longest)]}: {TOO_LONG}")
        return texts

    def _whole_file(self, source: Source, text: str) -> Batch:
        named = _subjects(source.subjects, self) if source.subjects else [source.label]
        try:
            labels = labels_in(named)
        except ValueError as error:
            raise TextmineError(f"{source.subjects}: {error}") from None
        if self.columns.html or suffix(source.path) in HTML:
            text = html_text(text)
        columns = {"labels": labels} if labels else {}
        return Batch.of([Document(source.name, text, labels if self.labelled else (), columns)])


def _no_documents() -> Batch:
    return Batch([], [], [], [], [])


def _missing(place: str, role: str, name: str, present: Iterable[str]) -> TextmineError:
    otherwise = {
        "labels": ", or if it has none, name the file under `unlabelled:`",
        "text": " (for `predict`, with --text)",
    }.get(role, "")
    return TextmineError(
        f"{place}: no column is named {name!r}. {choices(name, present)} "
        f"Name the right one with `{role}:` under `data:`{otherwise}."
    )


def _strings(values: list[Any], role: str, rows: Rows, place: str) -> list[str]:
    kinds = set(map(type, values))
    if kinds in ({str}, {NoneType}):
        return values if str in kinds else [""] * len(values)
    return _converted(values, partial(single_text, role=role), rows, place)


def _converted(
    values: list[Any], convert: Callable[[Any], Any], rows: Rows, place: str
) -> list[Any]:
    converted: list[Any] = []
    try:
        converted += map(convert, values)
    except ValueError as error:
        raise TextmineError(f"{place}, line {rows.lines[len(converted)]}: {error}") from None
    return converted


def _weight(cell: Any) -> float:
    if not (text := single_text(cell, "weight").strip()):
        return 1.0
    weight = cell_number(text)
    if weight is None or weight < 0:
        raise ValueError(f"the weight {text[:40]!r} is not a number from 0 up. Mend it.")
    return weight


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
