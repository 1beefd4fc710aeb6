"""From one source's rows to documents: their text, labels, ids and weights."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from types import NoneType
from typing import Any

from ..base.errors import TextmineError, choices
from ..base.limits import DOCUMENT_CHARACTERS, TOO_LONG
from .account import Account
from .documents import Batch, Columns, Document
from .files import HTML, shown, suffix
from .labels import flagged, labels_in
from .layout import how_to_set
from .lines import read_lines
from .markup import html_text
from .numbers import cell_number
from .opening import Read
from .rows import FileText, Rows, Unread, column_key, single_text, stem_of
from .sources import Source


class NoLabels(TextmineError):
    """Documents that were to have labels have none."""


class Fields:
    """It remembers which columns the source has shown, since rows of JSON may each have others."""

    def __init__(self, source: Source, columns: Columns, language: str, labelled: bool) -> None:
        self._source, self._columns = source, columns
        self._language, self._labelled = language, labelled
        self._place = shown(source.path)
        self._present: dict[str, None] = {}
        self._found: set[str] = set()

    @property
    def has_ids(self) -> bool:
        return self._columns.id in self._found

    def batch(self, read: Read) -> Batch:
        columns, rows = self._columns, read.rows
        if read.whole_files:
            return self._files(rows)
        self._present |= rows.names
        wanted = {*columns.text, *columns.flags, columns.labels, columns.id} - self._found
        self._found |= set(filter(rows.has, wanted))
        labels: list[Sequence[str]] = [()] * len(rows.rows)
        weights = [1.0] * len(rows.rows)
        if self._labelled:
            labels = self._labels(rows)
        if self._labelled and columns.weight:
            weights = self._converted(rows.column(columns.weight), _weight, rows)
        texts = self._texts(rows, columns.text, columns.html)
        ids = self._strings(rows.column(columns.id, take=True), "id", rows)
        return Batch(ids, texts, labels, rows.rows, weights)

    def forgiving(self, read: Read, account: Account) -> Batch:
        """For a feed that has worked: a row that is no document gets a note, and ends nothing."""
        try:
            return self.batch(read)
        except TextmineError:
            if self._found.isdisjoint(self._columns.text):
                raise
        documents: list[Document] = []
        for line, row in zip(read.rows.lines, read.rows.rows, strict=True):
            try:
                documents += map(Document, *self.batch(read._replace(rows=Rows([line], [row]))))
            except TextmineError as error:
                note = f"The record cannot be read{str(error).removeprefix(self._place)}"
                documents.append(Document("", "", (), Unread(note)))
                account.unread.add(1, [f"{self._place}, line {line}"])
        return Batch.of(documents)

    def check(self, account: Account, needs_ids: bool) -> None:
        """Once all its rows are read: raise an error if the source lacks a column."""
        columns, needed = self._columns, []
        if not self._present or self._source.part:
            return
        # Bare texts, which their reader files under the first name, need no other text column.
        if len(self._present) > 1:
            needed += [("text", name) for name in columns.text]
        if self._labelled and self._found.intersection(columns.flags):
            needed += [("flags", name) for name in columns.flags]
        elif self._labelled:
            needed.append(("labels", columns.labels))
        if needs_ids and columns.id != "id":
            needed.append(("id", columns.id))
        for role, name in needed:
            if name not in self._found:
                guessed = "columns" in account.layout
                raise _missing(self._place, role, name, self._present, guessed)

    def _labels(self, rows: Rows) -> list[Sequence[str]]:
        columns = self._columns
        labels = self._converted(rows.column(columns.labels), labels_in, rows)
        if not any(map(rows.has, columns.flags)):
            return self._with_numbered(labels, rows)
        cells = zip(*map(rows.column, columns.flags), strict=True)
        flags = [dict(zip(columns.flags, each, strict=True)) for each in cells]
        by_flags = self._converted(flags, flagged, rows)
        return [typed or others for typed, others in zip(labels, by_flags, strict=True)]

    def _with_numbered(self, labels: list[Sequence[str]], rows: Rows) -> list[Sequence[str]]:
        """`labels: Topic` also stands for `Topic 1` and `Topic 2`, if there is no such column."""
        name = self._columns.labels
        numbered = [each for each in rows.names if column_key(stem_of(each)) == column_key(name)]
        if not numbered or rows.has(name):
            return labels
        self._found.add(name)
        columns = (self._converted(rows.column(each), labels_in, rows) for each in numbered)
        return self._converted(
            [list(chain(*cells)) for cells in zip(*columns, strict=True)], labels_in, rows
        )

    def _texts(self, rows: Rows, names: Sequence[str], html: bool) -> list[str]:
        cells = [rows.column(name) for name in names]
        if None in cells[0]:
            keys = [key for name in names for key in rows.keys(name)]
            for line, row, *own in zip(rows.lines, rows.rows, *cells, strict=True):
                absent = row.keys().isdisjoint(keys) and own.count(None) == len(own)
                if absent and not isinstance(row, Unread):
                    raise _missing(f"{self._place}, line {line}", "text", names[0], row)
        parts = [self._strings(values, "text", rows) for values in cells]
        if html:
            parts = [list(map(html_text, texts)) for texts in parts]
        texts = parts[0]
        if len(parts) > 1:
            texts = ["\n\n".join(filter(None, each)) for each in zip(*parts, strict=True)]
        if len(longest := max(texts, key=len)) > DOCUMENT_CHARACTERS:
            line = rows.lines[texts.index(longest)]
            raise TextmineError(f"{self._place}, line {line}: {TOO_LONG}")
        return texts

    def _files(self, rows: Rows) -> Batch:
        """A file that holds several documents has numbered them."""
        source, columns = self._source, self._columns
        names = columns.text if all(map(rows.has, columns.text)) else ["text"]
        texts = self._texts(rows, names, columns.html and suffix(source.path) not in HTML)
        numbers = rows.column("id", take=True)
        ids = [f"{source.name}#{number}" if number else source.name for number in numbers]
        labels = [self._file_labels()] * len(texts)
        if self._labelled and rows.has(columns.labels):
            labels = self._labels(rows)
        for row, own in zip(rows.rows, labels, strict=True):
            row["text"] = FileText(row["text"])
            if own:
                row["labels"] = list(own)
        if not self._labelled:
            labels = [()] * len(texts)
        return Batch(ids, texts, labels, rows.rows, [1.0] * len(texts))

    def _file_labels(self) -> Sequence[str]:
        """Each line of a subject file is a label, or a <URI> and its label."""
        source, named = self._source, [self._source.label]
        if source.subjects:
            lines = read_lines(source.subjects, self._columns.encoding, self._language)
            named = [line.split("\t")[0].strip().strip("<>") for line in lines if line.strip()]
        try:
            return labels_in(named)
        except ValueError as error:
            raise TextmineError(f"{source.subjects}: {error}") from None

    def _strings(self, values: list[Any], role: str, rows: Rows) -> list[str]:
        kinds = set(map(type, values))
        if kinds in ({str}, {NoneType}):
            return values if str in kinds else [""] * len(values)
        return self._converted(values, partial(single_text, role=role), rows)

    def _converted(self, values: list[Any], convert: Callable[[Any], Any], rows: Rows) -> list[Any]:
        converted: list[Any] = []
        try:
            converted += map(convert, values)
        except ValueError as error:
            line = rows.lines[len(converted)]
            raise TextmineError(f"{self._place}, line {line}: {error}") from None
        return converted


def _missing(
    place: str, role: str, name: str, present: Iterable[str], headerless: bool = False
) -> TextmineError:
    otherwise = {
        "labels": ", or if it has none, name the file under `unlabelled:`",
        "text": " (for `predict`, with --text)",
    }.get(role, "")
    remedy = f"Name the right one with `{role}:` under `data:`{otherwise}."
    if headerless:
        remedy = f"It has no header. Name its columns, as in {how_to_set('columns', '[id,text]')}."
    error = NoLabels if role == "labels" else TextmineError
    return error(f"{place}: no column is named {name!r}. {choices(name, present)} {remedy}")


def _weight(cell: Any) -> float:
    if not (text := single_text(cell, "weight").strip()):
        return 1.0
    weight = cell_number(text)
    if weight is None or weight < 0:
        raise ValueError(f"the weight {text[:40]!r} is not a number from 0 up. Mend it.")
    return weight
