"""Rows to a file, in the format that its extension names."""

import codecs
import csv
import io
import json
import pickle
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain, repeat, starmap
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import msgspec

from ..base.errors import TextmineError
from .files import packing, suffix
from .layout import Row, cell_text

_PLAIN = {str, int, float}
_FORMULA = set("=+-@")
_EXACT_IN_WORKBOOK = 10**15
"""Excel keeps 15 digits of a number, so a longer whole number is written as text."""

_ENCODER = msgspec.json.Encoder(enc_hook=cell_text)
_strict_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=cell_text).encode


def _json(value: Any) -> str:
    try:
        return _strict_json(value)
    except ValueError:  # JSON has no NaN, which is how many tools mark an empty cell.
        lenient = json.dumps(value, default=cell_text)
        return _strict_json(json.loads(lenient, parse_constant=lambda _: None))


class ColumnBatch(NamedTuple):
    """A number of rows, and their values by column."""

    size: int
    columns: dict[str, Any]


class Format(NamedTuple):
    """Any worker can `encode` a batch of rows. One then has to `write` the results in order."""

    encode: Callable[[list[Row]], Any]
    write: Callable[[Iterable[Any], Any], None]

    def save(self, parts: Iterable[Any], path: Path | None) -> None:
        """To a file or, without one, to standard output."""
        with packing(path) if path else nullcontext(sys.stdout.buffer) as file:
            self.write(parts, file)


def format_for(path: Path | None, default: str = ".jsonl") -> Format:
    if (extension := suffix(path) if path else default) not in FORMATS:
        raise TextmineError(f"{path}: unknown format. Use {', '.join(FORMATS)}.")
    return FORMATS[extension]


def write_rows(batches: Iterable[list[Row]], path: Path | None, default: str = ".jsonl") -> None:
    """Stream batches of rows to a file, or without one to standard output in a default format."""
    form = format_for(path, default)
    form.save(map(form.encode, batches), path)


def _lines(rows: list[Row]) -> bytes:
    try:
        return _ENCODER.encode_lines(rows)
    except UnicodeError:  # A lone surrogate has no UTF-8, and its backslash form is also its JSON.
        return "\n".join([*map(_json, rows), ""]).encode(errors="backslashreplace")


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


def _columns(convert: Callable[[list[Any]], Any], rows: list[Row]) -> ColumnBatch:
    names = dict.fromkeys(chain.from_iterable(rows))
    columns = {name: convert(list(map(dict.get, rows, repeat(name)))) for name in names}
    return ColumnBatch(len(rows), columns)


@contextmanager
def _spooled(
    parts: Iterable[ColumnBatch],
) -> Iterator[tuple[list[str], Callable[[], Iterator[ColumnBatch]]]]:
    """All the columns' names, and the parts again. A late row may bring a new column."""
    names: dict[str, None] = {}
    with TemporaryFile() as waiting:
        count = 0
        for part in parts:
            names |= dict.fromkeys(part.columns)
            pickle.dump(part, waiting, 5)
            count += 1

        def again() -> Iterator[ColumnBatch]:
            waiting.seek(0)
            return (pickle.load(waiting) for _ in range(count))

        yield list(names), again


@contextmanager
def _tabulated(parts: Iterable[ColumnBatch]) -> Iterator[Iterator[Sequence[Any]]]:
    """The header, then each row's cells."""
    with _spooled(parts) as (names, again):
        filled = (
            [part.columns.get(name) or [""] * part.size for name in names] for part in again()
        )
        yield chain([names], chain.from_iterable(starmap(zip, filled)))


def _arrow(values: list[Any]) -> Any:
    """An Arrow array, or the values as they are if they have several types."""
    import pyarrow as pa

    try:
        array = pa.array(values)
    except (pa.ArrowException, OverflowError, UnicodeError):
        return values
    return values if "struct<>" in str(array.type) else array


def _parquet(parts: Iterable[ColumnBatch], file: Any) -> None:
    """A column keeps its type, or is text if its values have several."""
    import pyarrow as pa
    from pyarrow import parquet

    with _spooled(parts) as (names, again):
        schema, mixed = _parquet_schema(names, again())
        with parquet.ParquetWriter(file, schema) as writer:
            for part in again():
                columns = []
                for name in names:
                    values = part.columns.get(name, [None] * part.size)
                    columns.append(_fitted(values, schema.field(name).type, name in mixed))
                writer.write_table(pa.table(columns, schema=schema))


def _parquet_schema(names: list[str], parts: Iterable[ColumnBatch]) -> tuple[Any, set[str]]:
    """A schema that all the parts fit, and the columns that are text for having several types."""
    import pyarrow as pa

    types = dict.fromkeys(names, pa.null())
    mixed = set()
    for part in parts:
        for name, values in part.columns.items():
            try:
                schemas = [pa.schema([(name, kind)]) for kind in (types[name], values.type)]
                types[name] = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            except (pa.ArrowException, AttributeError):
                mixed.add(name)
    item_types = {"labels": pa.string(), "names": pa.string(), "scores": pa.float64()}
    for name, kind in item_types.items():
        if types.get(name) == pa.list_(pa.null()):  # Every list was empty.
            types[name] = pa.list_(kind)
    types |= dict.fromkeys(mixed, pa.string())
    return pa.schema(list(types.items())), mixed


def _fitted(values: Any, kind: Any, as_text: bool) -> Any:
    """One part of a column, in a form that Arrow takes for the column's type."""
    import pyarrow as pa

    if isinstance(values, pa.Array):
        if values.type == kind:
            return values
        values = values.to_pylist()
    if as_text:
        return [None if value is None else _encodable(_cell(value)) for value in values]
    return values


def _delimited(parts: Iterable[ColumnBatch], file: Any, delimiter: str) -> None:
    with _tabulated(parts) as rows:
        if file is not getattr(sys.stdout, "buffer", None):
            file.write(codecs.BOM_UTF8)  # The byte order mark is how Excel knows UTF-8.
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        writer = csv.writer(text, delimiter=delimiter)
        writer.writerow(map(_inert, next(rows)))
        writer.writerows(rows)
        text.detach()


def _workbook(parts: Iterable[ColumnBatch], file: Any) -> None:
    from xlsxwriter import Workbook

    with _tabulated(parts) as rows:
        buffer = io.BytesIO()
        with Workbook(buffer, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for number, row in enumerate(rows):
                _write_sheet_row(sheet, number, row)
        file.write(buffer.getbuffer())


def _write_sheet_row(sheet: Any, row: int, values: Sequence[Any]) -> None:
    """Never by `sheet.write`, which takes text for formulas and links."""
    for column, value in enumerate(values):
        if value == "":
            continue
        if isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_IN_WORKBOOK):
            failed = sheet.write_number(row, column, value)
        else:
            failed = sheet.write_string(row, column, _encodable(value))
        if failed:
            raise TextmineError(
                f"Row {row + 1:,} does not fit a workbook, which holds 1,048,576 rows and "
                "32,767 characters in a cell. Write a .csv or .jsonl file instead."
            )


def _encodable(value: Any) -> str:
    return str(value).encode(errors="backslashreplace").decode()


def _cells(values: list[Any]) -> list[Any]:
    """`_cell` of each, which most columns need not be asked for one by one."""
    if set(map(type, values)) == {list} and set(map(len, values)) <= {0, 1}:
        values = [items[0] if items else "" for items in values]
    cells = []
    for value in values:
        if type(value) in _PLAIN and value == value:  # NaN differs from itself.
            cells.append(value)
        elif value is None:
            cells.append("")
        else:
            cells.append(_cell(value))
    return cells


def _inert_cells(values: list[Any]) -> list[Any]:
    return [
        _inert(v) if type(v) is str and v.lstrip()[:1] in _FORMULA else v for v in _cells(values)
    ]


def _cell(value: Any) -> str | float:
    """A value as text or a number. A list's items are separated by semicolons."""
    if isinstance(value, list):
        if len(value) != 1:
            return "; ".join(item if isinstance(item, str) else _json(item) for item in value)
        value = value[0]
    if type(value) in _PLAIN and value == value:
        return value
    return _json(value) if isinstance(value, dict | list) else cell_text(value)


def _inert(value: str | float) -> str | float:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""
    risky = isinstance(value, str) and value.lstrip()[:1] in _FORMULA
    return f"'{value}" if risky and not _is_number(str(value)) else value


def restored(text: str) -> str:
    """Undoes `_inert`, for a CSV file of ours that is read again."""
    return text[1:] if text[:1] == "'" and _inert(text[1:]) == text else text


def free_name(name: str, taken: Container[str]) -> str:
    """Another name for a column of the user's, if one of ours needs its own."""
    return free_name(f"input_{name}", taken) if name in taken else name


def _is_number(text: str) -> bool:
    return text[0] in "+-" and text[1:].replace(".", "").replace(",", "").isdecimal()


FORMATS = {
    ".jsonl": Format(_lines, _json_lines),
    ".ndjson": Format(_lines, _json_lines),
    ".csv": Format(partial(_columns, _inert_cells), partial(_delimited, delimiter=",")),
    ".tsv": Format(partial(_columns, _inert_cells), partial(_delimited, delimiter="\t")),
    ".xlsx": Format(partial(_columns, _cells), _workbook),
    ".parquet": Format(partial(_columns, _arrow), _parquet),
    ".json": Format(_lines, _json_array),
}
