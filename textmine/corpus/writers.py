"""Rows to a file, in the format that its extension names."""

import codecs
import csv
import io
import shutil
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import chain, starmap
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import msgspec

from ..base.errors import TextmineError
from . import arrow
from .cells import encodable, inert, inert_cells, json_text, sheet_cells
from .column_batches import ColumnBatch, by_column, spooled
from .files import packing, suffix
from .rows import FileText, Row, cell_text

_EXACT_IN_WORKBOOK = 10**15
"""Excel keeps 15 digits of a number, so a longer whole number is written as text."""
_CELL_CHARACTERS = 32_767
_CUT = "… (cut here; the file has the rest)"
_FIRST_YEAR = 1901
"""Excel has no earlier dates, or counts them wrongly."""
_TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}

_ENCODER = msgspec.json.Encoder(enc_hook=cell_text)


class Format(NamedTuple):
    """Any worker can `encode` a batch of rows. One then has to `write` the results in order."""

    encode: Callable[[list[Row]], Any]
    write: Callable[[Iterable[Any], Any], None]

    def save(self, parts: Iterable[Any], path: Path | None) -> None:
        """To a file or, without one, to standard output."""
        with packing(path) if path else nullcontext(sys.stdout.buffer) as file:
            self.write(parts, file)


def format_for(
    path: Path | None, default: str = ".jsonl", types: Callable[[], dict[str, Any]] = dict
) -> Format:
    """`types` gives the Arrow types that the user's columns came with."""
    if (extension := suffix(path) if path else default) not in FORMATS:
        raise TextmineError(f"{path}: unknown format. Use {', '.join(FORMATS)}.")
    if extension == ".parquet":
        return Format(partial(arrow.encode, types()), arrow.write)
    return FORMATS[extension]


def write_rows(batches: Iterable[list[Row]], path: Path | None, default: str = ".jsonl") -> None:
    """Stream batches of rows to a file, or without one to standard output in a default format."""
    form = format_for(path, default)
    form.save(map(form.encode, batches), path)


def _lines(rows: list[Row]) -> bytes:
    try:
        return _ENCODER.encode_lines(rows)
    except UnicodeError:  # A lone surrogate has no UTF-8, and its backslash form is also its JSON.
        return "\n".join([*map(json_text, rows), ""]).encode(errors="backslashreplace")


def _json_lines(parts: Iterable[bytes], file: Any) -> None:
    for lines in parts:
        file.write(lines)
        file.flush()


def _json_array(parts: Iterable[bytes], file: Any) -> None:
    file.write(b"[")
    separator = b"\n"
    for lines in filter(None, parts):
        file.write(separator + lines[:-1].replace(b"\n", b",\n"))
        separator = b",\n"
    file.write(b"\n]\n")


@contextmanager
def _tabulated(parts: Iterable[ColumnBatch]) -> Iterator[Iterator[Sequence[Any]]]:
    """The header, then each row's cells."""
    with spooled(parts) as (names, again):
        filled = (
            [part.columns.get(name) or [""] * part.size for name in names] for part in again()
        )
        yield chain([names], chain.from_iterable(starmap(zip, filled)))


def _delimited(parts: Iterable[ColumnBatch], file: Any, delimiter: str) -> None:
    with _tabulated(parts) as rows:
        if file is not getattr(sys.stdout, "buffer", None):
            file.write(codecs.BOM_UTF8)  # The byte order mark is how Excel knows UTF-8.
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        writer = csv.writer(text, delimiter=delimiter)
        writer.writerow(map(inert, next(rows)))
        writer.writerows(rows)
        text.detach()


def _workbook(parts: Iterable[ColumnBatch], file: Any) -> None:
    from xlsxwriter import Workbook

    with _tabulated(parts) as rows, TemporaryFile() as buffer:
        with Workbook(buffer, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            formats = {
                kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()
            }
            for number, row in enumerate(rows):
                _write_sheet_row(sheet, number, row, formats)
        buffer.seek(0)
        shutil.copyfileobj(buffer, file)


def _write_sheet_row(sheet: Any, row: int, values: Sequence[Any], formats: dict[type, Any]) -> None:
    """Never by `sheet.write`, which takes text for formulas and links."""
    for column, value in enumerate(values):
        if value == "":
            continue
        kind: type = datetime if isinstance(value, datetime) else type(value)
        if kind is bool:
            failed = sheet.write_boolean(row, column, value)
        elif kind is float or (kind is int and abs(value) < _EXACT_IN_WORKBOOK):
            failed = sheet.write_number(row, column, value)
        elif kind in formats and _fits_workbook(value):
            failed = sheet.write_datetime(row, column, value, formats[kind])
        elif kind is FileText and len(value) > _CELL_CHARACTERS:
            start = encodable(value)[: _CELL_CHARACTERS - len(_CUT)]
            failed = sheet.write_string(row, column, start + _CUT)
        else:
            failed = sheet.write_string(row, column, encodable(cell_text(value)))
        if failed:
            raise TextmineError(
                f"Row {row + 1:,} does not fit a workbook, which holds 1,048,576 rows and "
                "32,767 characters in a cell. Write a .csv or .jsonl file instead."
            )


def _fits_workbook(moment: Any) -> bool:
    """A workbook has no time zones, and nothing finer than a millisecond."""
    is_plain = not getattr(moment, "tzinfo", None) and not getattr(moment, "microsecond", 0) % 1000
    return is_plain and getattr(moment, "year", _FIRST_YEAR) >= _FIRST_YEAR


def free_name(name: str, taken: Container[str]) -> str:
    """Another name for a column of the user's, if one of ours needs its own."""
    return free_name(f"input_{name}", taken) if name in taken else name


FORMATS = {
    ".jsonl": Format(_lines, _json_lines),
    ".ndjson": Format(_lines, _json_lines),
    ".csv": Format(partial(by_column, inert_cells), partial(_delimited, delimiter=",")),
    ".tsv": Format(partial(by_column, inert_cells), partial(_delimited, delimiter="\t")),
    ".xlsx": Format(partial(by_column, sheet_cells), _workbook),
    ".parquet": Format(partial(arrow.encode, {}), arrow.write),
    ".json": Format(_lines, _json_array),
}
