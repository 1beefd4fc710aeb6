"""Rows to a file, in the format that its extension names."""

import csv
import gzip
import io
import json
import pickle
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import msgspec

from ..errors import TextmineError
from ..files import replacing, suffix
from .layout import Row, cell_text

Batches = Iterable[list[Row]]

_ENCODER = msgspec.json.Encoder(enc_hook=cell_text)
_strict_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=cell_text).encode


def _json(value: Any) -> str:
    try:
        return _strict_json(value)
    except ValueError:  # JSON has no NaN, which is how many tools mark an empty cell.
        lenient = json.dumps(value, default=cell_text)
        return _strict_json(json.loads(lenient, parse_constant=lambda _: None))


def write_rows(batches: Batches, path: Path | None, default: str = ".jsonl") -> None:
    """Stream batches of rows to a file, or without one to standard output in a default format."""
    if path is None:
        return WRITERS[default](batches, sys.stdout.buffer)
    if (extension := suffix(path)) not in WRITERS:
        raise TextmineError(f"{path}: unknown format. Use {', '.join(WRITERS)}.")
    packed = path.suffix.lower() == ".gz"
    with (
        replacing(path) as raw,
        gzip.GzipFile("", "wb", 3, raw) if packed else nullcontext(raw) as file,
    ):
        WRITERS[extension](batches, file)


def _encoded(rows: list[Row]) -> bytes:
    try:
        return _ENCODER.encode_lines(rows)
    except UnicodeError:  # A lone surrogate has no UTF-8, and its backslash form is also its JSON.
        return "\n".join([*map(_json, rows), ""]).encode(errors="backslashreplace")


def _json_lines(batches: Batches, file: Any) -> None:
    for rows in batches:
        file.write(_encoded(rows))
        file.flush()


def _json_array(batches: Batches, file: Any) -> None:
    file.write(b"[")
    for number, row in enumerate(chain.from_iterable(batches)):
        file.write(f"{',' * bool(number)}\n{_json(row)}".encode(errors="backslashreplace"))
    file.write(b"\n]\n")


@contextmanager
def _spooled(batches: Batches) -> Iterator[tuple[list[str], Callable[[], Batches]]]:
    """All the columns' names, and the batches again. A late row may bring a new column."""
    names: dict[str, Any] = {}
    with TemporaryFile() as waiting:
        count = 0
        for rows in batches:
            for row in rows:
                names.update(row)
            pickle.dump(rows, waiting)
            count += 1

        def again() -> Batches:
            waiting.seek(0)
            return (pickle.load(waiting) for _ in range(count))

        yield list(names), again


@contextmanager
def _tabulated(batches: Batches) -> Iterator[Iterator[list[Any]]]:
    """The header, then each row's cells."""
    with _spooled(batches) as (names, again):
        yield chain(
            [names], ([_cell(row.get(n)) for n in names] for rows in again() for row in rows)
        )


def _parquet(batches: Batches, file: Any) -> None:
    """A column keeps its type, or is text if its values have several."""
    import pyarrow as pa
    from pyarrow import parquet

    def text(value: Any) -> str | None:
        return (
            None if value is None else str(_cell(value)).encode(errors="backslashreplace").decode()
        )

    with _spooled(batches) as (names, again):
        known = {
            "labels": pa.list_(pa.string()),
            "names": pa.list_(pa.string()),
            "scores": pa.list_(pa.float64()),
        }
        types = {name: pa.null() for name in names}
        mixed: set[str] = set()
        for rows in again():
            for name in types.keys() - mixed:
                try:
                    both = types[name], pa.array([row.get(name) for row in rows]).type
                    schemas = [pa.schema([(name, kind)]) for kind in both]
                    types[name] = pa.unify_schemas(schemas, promote_options="permissive").types[0]
                except (pa.ArrowException, OverflowError, UnicodeError):
                    mixed.add(name)
        types |= {n: known[n] for n in known if types.get(n) == pa.list_(pa.null())}
        mixed |= {name for name, kind in types.items() if "struct<>" in str(kind)}
        schema = pa.schema([(n, pa.string() if n in mixed else types[n]) for n in names])
        with parquet.ParquetWriter(file, schema) as writer:
            for rows in again():
                columns = [
                    [text(r.get(n)) if n in mixed else r.get(n) for r in rows] for n in names
                ]
                writer.write_table(pa.table(columns, schema=schema))


def _delimited(batches: Batches, file: Any, delimiter: str) -> None:
    with _tabulated(batches) as rows:
        # The byte order mark is how Excel knows UTF-8.
        encoding = "utf-8" if file is getattr(sys.stdout, "buffer", None) else "utf-8-sig"
        text = io.TextIOWrapper(file, encoding, "backslashreplace", newline="")
        csv.writer(text, delimiter=delimiter).writerows(map(_inert, row) for row in rows)
        text.detach()


def _workbook(batches: Batches, file: Any) -> None:
    from xlsxwriter import Workbook

    with _tabulated(batches) as rows:
        buffer = io.BytesIO()
        with Workbook(buffer, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for r, row in enumerate(rows):
                for c, value in enumerate(row):
                    # Never `write`, which takes text for formulas and links.
                    exact = isinstance(value, float) or (
                        isinstance(value, int) and abs(value) < 10**15
                    )
                    text = str(value).encode(errors="backslashreplace").decode()
                    if value != "" and (
                        sheet.write_number(r, c, value) if exact else sheet.write_string(r, c, text)
                    ):
                        raise TextmineError(
                            f"Row {r + 1:,} does not fit a workbook, which holds 1,048,576 rows "
                            "and "
                            "32,767 characters in a cell. Write a .csv or .jsonl file instead."
                        )
        file.write(buffer.getbuffer())


def _cell(value: Any) -> str | float:
    """A value as text or a number. A list's items are separated by semicolons."""
    if isinstance(value, list):
        if len(value) != 1:
            return "; ".join(item if isinstance(item, str) else _json(item) for item in value)
        value = value[0]
    if type(value) in (str, int, float) and value == value:
        return value
    return _json(value) if isinstance(value, dict | list) else cell_text(value)


def _inert(value: str | float) -> str | float:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky and not _is_number(str(value)) else value


def restored(text: str) -> str:
    """Undoes `_inert`, for a CSV file of ours that is read again."""
    return text[1:] if text[:1] == "'" and _inert(text[1:]) == text else text


def free_name(name: str, taken: Container[str]) -> str:
    """Another name for a column of the user's, if one of ours needs its own."""
    return free_name(f"input_{name}", taken) if name in taken else name


def _is_number(text: str) -> bool:
    return text[0] in "+-" and text[1:].replace(".", "").replace(",", "").isdecimal()


WRITERS: dict[str, Callable[[Batches, Any], None]] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".csv": partial(_delimited, delimiter=","),
    ".tsv": partial(_delimited, delimiter="\t"),
    ".xlsx": _workbook,
    ".parquet": _parquet,
    ".json": _json_array,
}
