"""CSV and TSV, as spreadsheets save them and as people type them."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..base.errors import TextmineError
from ..base.limits import DOCUMENT_CHARACTERS
from .files import shown, suffix
from .layout import Layout, Rows, named_rows
from .lines import Block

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


def read_delimited(
    path: Path, head: list[str], blocks: Iterator[Block], layout: Layout
) -> Iterator[Rows]:
    """`head` has the first lines of `blocks`."""
    _, delimiter, skipped = sniff(head, layout, "\t" if suffix(path) == ".tsv" else ",")
    return named_rows(shown(path), _records(path, blocks, delimiter, skipped))


def _records(
    path: Path, blocks: Iterator[Block], delimiter: str, skipped: int
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Like `csv.reader`, but an unclosed quotation mark cannot swallow the rows after it."""
    waiting: deque[str] = deque()

    def more() -> bool:
        """A quoted cell may go on in the next block."""
        waiting.extend(chain.from_iterable(map(Block.lines, islice(blocks, 1))))
        return bool(waiting)

    def lines() -> Iterator[str]:
        while waiting or more():
            yield waiting.popleft()

    def quoted() -> Any:
        return csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=True)

    above = list(islice(lines(), skipped))
    number, fenced = len(above), any(line.startswith("```") for line in above)  # As in Markdown.
    width, padded, reader = 0, False, quoted()
    has_quoted_cell = re.compile(f'{re.escape(delimiter)} *"').search
    while waiting or more():
        numbers, records, end = [], [], number + len(waiting)
        while number < end:
            line, taken = waiting[0], 1
            if '"' in line and has_quoted_cell(delimiter + line):
                before = reader.line_num
                try:
                    cells = next(reader)
                    cells = [] if cells == [""] and width == 1 else cells
                    taken = reader.line_num - before
                except csv.Error:
                    # Typed and exported files often leave quotation marks in the text unescaped.
                    cells = line.removesuffix("\n").split(delimiter)
                    if reader.line_num > before + 1 or len(cells) != width:
                        raise TextmineError(
                            f"{shown(path)}, line {number + 1}: a quotation mark does not end with "
                            'its cell. Put the cell in quotation marks, and double ("") those '
                            "inside it."
                        ) from None
                    reader = quoted()
            else:
                cells = waiting.popleft().removesuffix("\n").split(delimiter)
            if not width:
                width, padded = len(cells), f"{delimiter} " in line
            if not (fenced and line.strip() == "```"):
                numbers.append(number + 1)
                records.append([cell.strip(" ") for cell in cells] if padded else cells)
            number += taken
        yield numbers, records
