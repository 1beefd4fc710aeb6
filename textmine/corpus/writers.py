"""Rows to a file, in the format that its extension names."""

import csv
import gzip
import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from ..errors import TextmineError
from ..files import replacing, suffix
from .tables import Row

Batches = Iterable[list[Row]]

_json = json.JSONEncoder(ensure_ascii=False).encode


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


def _json_lines(batches: Batches, file: Any) -> None:
    for rows in batches:
        # A lone surrogate has no UTF-8, and its backslash form is also its JSON.
        file.write("\n".join([*map(_json, rows), ""]).encode(errors="backslashreplace"))
        file.flush()


@contextmanager
def _tabulated(batches: Batches) -> Iterator[Iterator[list[Any]]]:
    """The header, then the rows. A late row may bring a new column, so they wait on disk."""
    names: dict[str, None] = {}
    with TemporaryFile("w+", encoding="utf-8", errors="backslashreplace") as waiting:
        for rows in batches:
            for row in rows:
                names |= dict.fromkeys(row)
            print(_json([[_cell(row.get(name)) for name in names] for row in rows]), file=waiting)
        waiting.seek(0)
        cells = (
            row + [""] * (len(names) - len(row)) for line in waiting for row in json.loads(line)
        )
        yield chain([list(names)], cells)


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
    return value if type(value) in (str, int, float) else "" if value is None else _json(value)


def _inert(value: str | float) -> str | float:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky and not _is_number(str(value)) else value


def _is_number(text: str) -> bool:
    return text[0] in "+-" and text[1:].replace(".", "").replace(",", "").isdecimal()


WRITERS: dict[str, Callable[[Batches, Any], None]] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".csv": partial(_delimited, delimiter=","),
    ".tsv": partial(_delimited, delimiter="\t"),
    ".xlsx": _workbook,
}
