"""CSV and TSV, as spreadsheets save them and as people type them."""

import importlib.util
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from textmine import Input, Reader, TextmineError
from textmine.toolkit import Block, Header, Rows, Sign, limits, named_rows

from . import likeness

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\uffff"
"""For a table of one column, whose commas are text."""
_SNIFFED_CHARACTERS = 100_000


def _own_csv() -> Any:
    """A second instance of the parser's module, whose limit on a cell is not the process's."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(limits.DOCUMENT_CHARACTERS)
    return module


csv = _own_csv()


class Delimited(Reader):
    """A table separated by commas, semicolons, tabs or bars, below any lines of title."""

    name = "csv"
    suffixes = (".csv", ".tsv", ".txt")
    streams = True

    @classmethod
    def likeness(cls, file: Input) -> float:
        if file.extension == ".tsv" or not file.layout.whole_files:
            return likeness.TABLE
        # Excel saves a table as "Unicode text". Prose seldom has a column's name between tabs.
        tabbed = any("\t" in line[: likeness.LINE_START] for line in file.head)
        if file.extension == ".txt" and not tabbed:
            return likeness.NOT_AT_ALL
        merit = _sniff(file)[0].merit
        is_table = merit.sign == Sign.NAMED and (merit.broad or file.piped)
        return likeness.TABLE if is_table else likeness.NOT_AT_ALL

    def rows(self, file: Input) -> Iterator[Rows]:
        header, delimiter = _sniff(file)
        return named_rows(str(file), _records(file, delimiter, header.place))


def _sniff(file: Input) -> tuple[Header, str]:
    """The delimiter with which the first lines look most like a table, and the header's line."""
    preferred = "\t" if file.extension == ".tsv" else ","
    readings = []
    for delimiter in dict.fromkeys(preferred + _DELIMITERS):
        lines = (line[:_SNIFFED_CHARACTERS] for line in file.head)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        records, starts = [], [0]
        with suppress(csv.Error):
            for record in reader:
                records.append(record)
                starts.append(reader.line_num)
        merit, place = file.layout.find_header(records)
        one_column = not records or len(records[place]) == 1
        used = _NO_DELIMITER if one_column and preferred == "," else delimiter
        readings.append((Header(merit, starts[place]), used))
    return max(readings, key=lambda reading: reading[0].merit)


def _records(
    file: Input, delimiter: str, skipped: int
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Like `csv.reader`, but an unclosed quotation mark cannot swallow the rows after it."""
    blocks = file.blocks()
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
    number = len(above)
    fenced = any(line.startswith("```") for line in above)  # As in Markdown.
    width, padded = 0, False  # Both as the header has them.
    reader = quoted()
    has_quoted_cell = re.compile(f'{re.escape(delimiter)} *"').search
    while waiting or more():
        numbers, records = [], []
        end = number + len(waiting)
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
                            f"{file}, line {number + 1}: a quotation mark does not end with "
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
