"""The rows of a table, whatever its format."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import TextmineError
from ..files import open_bytes, read_lines, suffix

Row = dict[str, Any]
Rows = Iterator[tuple[int, Row]]
"""Rows, each with the line on which it starts."""

_DELIMITERS = ",;\t|"
_TITLE_LINES = 30


class Layout(NamedTuple):
    """What a reader is told beforehand."""

    columns: Sequence[str]
    """The header is the first row that has one of these."""
    encoding: str | None = None
    language: str = ""

    def read_lines(self, path: Path) -> Iterator[str]:
        return read_lines(path, self.encoding, self.language)

    def read_text(self, path: Path) -> str:
        return "".join(self.read_lines(path))

    def is_header(self, cells: Sequence[str]) -> bool:
        return not {column_key(c) for c in self.columns}.isdisjoint(map(column_key, cells))


def column_key(name: str) -> str:
    return " ".join(name.casefold().split())


def read_rows(path: Path, layout: Layout) -> Rows:
    """The rows of a table, each with its line, keyed by the columns' names as they are written."""
    return READERS[suffix(path)](path, layout)


def _json_lines(path: Path, layout: Layout) -> Rows:
    for number, line in enumerate(layout.read_lines(path), 1):
        if line.isspace() or not line:
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg}, column {error.colno}"
                if isinstance(error, json.JSONDecodeError)
                else error
            )
            raise TextmineError(
                f"{path}, line {number}: not valid JSON ({cause}). Mend or remove the line."
            ) from None
        if not isinstance(row, dict):
            raise TextmineError(
                f'{path}, line {number}: expected an object, such as {{"text": "..."}}.'
            )
        yield number, row


def _delimited(path: Path, layout: Layout) -> Rows:
    csv.field_size_limit(2**31 - 1)
    lines = layout.read_lines(path)
    head = list(islice(lines, _TITLE_LINES))
    # The delimiter is the one that sets a wanted column's name apart, or else makes most columns.
    readings = [
        (layout.is_header(cells), len(cells) > 1, -place, len(cells), delimiter)
        for place, line in enumerate(head)
        for delimiter in dict.fromkeys("\t" * (suffix(path) == ".tsv") + _DELIMITERS)
        if any(cells := next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
    ]
    if readings:
        named = [reading for reading in readings if reading[0]]
        best = max(named, key=lambda r: r[2:4]) if named else max(readings, key=lambda r: r[1:4])
        skipped, delimiter = -best[2], best[4]
        yield from _named(path, _records(path, chain(head[skipped:], lines), delimiter, skipped))


def _workbook(path: Path, layout: Layout) -> Rows:
    """The first sheet that has a wanted column, with each cell as the text that the user sees."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with open_bytes(path) as file:
            book = CalamineWorkbook.from_filelike(file)
            sheets = [
                book.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in book.sheet_names
            ]
    except CalamineError as error:
        raise TextmineError(
            f"{path}: not a workbook that can be read ({error}). Save it again."
        ) from None
    headers = [
        (layout.is_header(list(map(cell_text, cells))), -number, -line)
        for number, sheet in enumerate(sheets)
        for line, cells in enumerate(sheet[:_TITLE_LINES])
        if any(cells)
    ]
    if headers:
        _, number, line = max(headers)
        records = (list(map(cell_text, cells)) for cells in sheets[-number][-line:])
        yield from _named(path, enumerate(records, 1 - line))


def cell_text(value: Any) -> str:
    """A number, a date or an empty cell, as text."""
    if value is None or value != value:  # pandas writes NaN for an empty cell.
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _records(
    path: Path, lines: Iterator[str], delimiter: str, number: int
) -> Iterator[tuple[int, list[str]]]:
    """Like `csv.reader`, but an unclosed quotation mark cannot swallow the rows after it."""
    width = 0
    for line in lines:
        number += 1
        cells = line.removesuffix("\n").split(delimiter)
        taken = 1
        if '"' in line:
            reader = csv.reader(
                chain([line], lines), delimiter=delimiter, strict=True, skipinitialspace=True
            )
            try:
                cells = next(reader)
            except csv.Error:
                # Typed and exported files often leave quotation marks in the text unescaped.
                if reader.line_num > 1 or len(cells) != width:
                    raise TextmineError(
                        f"{path}, line {number}: a quotation mark does not end with its cell. "
                        'Put the cell in quotation marks, and double ("") those inside it.'
                    ) from None
            taken = reader.line_num
        width = width or len(cells)
        yield number, cells
        number += taken - 1


def _named(path: Path, records: Iterator[tuple[int, list[str]]]) -> Rows:
    """Rows keyed by the first record. Blank records are no rows."""
    line, header = next(records)
    names = [cell.strip() or f"column {i}" for i, cell in enumerate(header, 1)]
    unnamed = [name for name, cell in zip(names, header, strict=True) if not cell.strip()]
    keys = [column_key(name) for name in names]
    if twice := next((name for name in names if keys.count(column_key(name)) > 1), None):
        raise TextmineError(f"{path}, line {line}: two columns are named {twice!r}. Rename one.")
    for line, cells in records:
        if any(map(str.strip, cells[len(names) :])):
            raise TextmineError(
                f"{path}, line {line}: {len(cells)} cells under {len(names)} column names. "
                "Put quotation marks around any cell that holds the separator."
            )
        if any(map(str.strip, cells)):
            row = dict(zip(names, chain(cells, [""] * len(names)), strict=False))
            for name in unnamed:
                if not row[name].strip():
                    del row[name]
            yield line, row


READERS: dict[str, Callable[[Path, Layout], Rows]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".xlsx": _workbook,
    ".xls": _workbook,
    ".ods": _workbook,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
}
