"""CSV and TSV, as spreadsheets save them and as people type them."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from ..errors import TextmineError
from ..files import suffix
from ..limits import DOCUMENT_CHARACTERS
from .layout import Layout, Rows, named_rows

_DELIMITERS = ",;\t|"
_NONE = "\uffff"


def sniff(
    head: list[str], layout: Layout, preferred: str = ","
) -> tuple[tuple[int, ...], str, int]:
    """How much the lines look like a table, their delimiter, and the lines above their header."""
    csv.field_size_limit(DOCUMENT_CHARACTERS)
    readings = []
    for delimiter in dict.fromkeys(preferred + _DELIMITERS):
        reader = csv.reader(
            (line[:100_000] for line in head), delimiter=delimiter, skipinitialspace=True
        )
        records, starts = [], [0]
        with suppress(csv.Error):
            for record in reader:
                records.append(record)
                starts.append(reader.line_num)
        merit, place = layout.find_header(records)
        single = not records or len(records[place]) == 1
        readings.append((merit, _NONE if single and preferred == "," else delimiter, starts[place]))
    return max(readings, key=lambda reading: reading[0])


def read_delimited(path: Path, head: list[str], rest: Iterator[str], layout: Layout) -> Rows:
    _, delimiter, skipped = sniff(head, layout, "\t" if suffix(path) == ".tsv" else ",")
    return named_rows(path, _records(path, chain(head[skipped:], rest), delimiter, skipped))


def _records(
    path: Path, lines: Iterator[str], delimiter: str, number: int
) -> Iterator[tuple[int, list[str]]]:
    """Like `csv.reader`, but an unclosed quotation mark cannot swallow the rows after it."""
    width, padded = 0, False
    opening = re.compile(f'(?:^|{re.escape(delimiter)}) *"')
    for line in lines:
        number += 1
        cells, taken = line.removesuffix("\n").split(delimiter), 1
        if '"' in line and opening.search(line):
            reader = csv.reader(
                chain([line], lines), delimiter=delimiter, strict=True, skipinitialspace=True
            )
            try:
                cells = next(reader)
                cells = [] if cells == [""] and width == 1 else cells
            except csv.Error:
                # Typed and exported files often leave quotation marks in the text unescaped.
                if reader.line_num > 1 or len(cells) != width:
                    raise TextmineError(
                        f"{path}, line {number}: a quotation mark does not end with its cell. "
                        'Put the cell in quotation marks, and double ("") those inside it.'
                    ) from None
            taken = reader.line_num
        if not width:
            width, padded = len(cells), f"{delimiter} " in line
        yield number, [cell.strip(" ") for cell in cells] if padded else cells
        number += taken - 1
