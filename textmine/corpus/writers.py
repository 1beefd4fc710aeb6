"""Rows to a file, in the format that its extension names."""

import csv
import gzip
import io
import json
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from ..errors import TextmineError
from ..files import replacing, suffix
from .tables import Row

Batches = Iterable[list[Row]]

_json = json.JSONEncoder(ensure_ascii=False).encode


def write_rows(batches: Batches, path: Path | None) -> None:
    """Stream batches of rows to a file, or without one as JSON Lines to standard output."""
    if path is None:
        return _json_lines(batches, sys.stdout.buffer)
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


def _delimited(delimiter: str) -> Callable[[Batches, Any], None]:
    def write(batches: Batches, file: Any) -> None:
        # A late row may bring a new column, so rows wait on disk until the header is known.
        names: dict[str, None] = {}
        with TemporaryFile("w+", encoding="utf-8", errors="backslashreplace") as waiting:
            for rows in batches:
                for row in rows:
                    names |= dict.fromkeys(row)
                print(_json([[_cell(row.get(n)) for n in names] for row in rows]), file=waiting)
            waiting.seek(0)
            # The byte order mark is how Excel knows UTF-8.
            text: IO[str] = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
            writer = csv.writer(text, delimiter=delimiter)
            writer.writerow(map(_cell, names))
            for line in waiting:
                writer.writerows(c + [""] * (len(names) - len(c)) for c in json.loads(line))
            text.detach()  # type: ignore[attr-defined]

    return write


def _cell(value: Any) -> str:
    """A value for a spreadsheet. Text that would start a formula gets an apostrophe."""
    if isinstance(value, list):
        value = "; ".join(item if isinstance(item, str) else _json(item) for item in value)
    if not isinstance(value, str):
        return "" if value is None else _json(value)
    if value.lstrip().startswith(("=", "+", "-", "@")) and not _is_number(value):
        return f"'{value}"
    return value


def _is_number(text: str) -> bool:
    return text[0] in "+-" and text[1:].replace(".", "").replace(",", "").isdecimal()


WRITERS: dict[str, Callable[[Batches, Any], None]] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".csv": _delimited(","),
    ".tsv": _delimited("\t"),
}
