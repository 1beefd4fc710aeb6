"""Cutting lines into cells, as `csv` does, but so that no quotation mark swallows rows."""

import importlib.util
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from textmine import Input, TextmineError
from textmine.toolkit import Ambiguous, Block, Origin, how_to_set, limits

NO_SEPARATOR = "\uffff"
"""For a table of one column, whose commas are text."""
_SNIFFED_CHARACTERS = 100_000
_LONGEST_KEY = 200
_DIGITS = re.compile(r"\d+")


def _own_csv() -> Any:
    """A second instance of the parser's module, whose limit on a cell is not the process's."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(limits.DOCUMENT_CHARACTERS)
    return module


csv = _own_csv()


class Records(NamedTuple):
    lines: list[int]
    """The one on which each starts."""
    cells: list[list[str]]
    size: int = 0


def first_records(lines: Iterable[str], separator: str, quoting: bool | None) -> Records:
    """A lenient reading, to be looked at."""
    lines = [line[:_SNIFFED_CHARACTERS] for line in lines]
    records, done = Records([], []), 0
    while done < len(lines):
        cells, taken = lines[done].removesuffix("\n").split(separator), 1
        if quoting is not False and len(separator) == 1 and '"' in lines[done]:
            spaced = f'{separator} "' in lines[done]
            reader = csv.reader(
                lines[done:], delimiter=separator, strict=True, skipinitialspace=spaced
            )
            try:
                cells, taken = next(reader), reader.line_num
            except csv.Error:
                if done + reader.line_num == len(lines) > done + 1 and len(records.cells) > 1:
                    break  # The cell goes on past these lines.
        records.lines.append(done + 1)
        records.cells.append(cells)
        done += taken
    return records


class Cutter:
    """The strict reading of a file whose layout is settled, from its header on."""

    def __init__(self, file: Input) -> None:
        self._file, self._blocks = file, file.blocks()
        self._separator = file.layout.separator or NO_SEPARATOR
        sign = re.escape(self._separator)
        self._has_quoted_cell = re.compile(f'{sign} *"').search
        self._space_before_quote = re.compile(f'{sign} +"[^"{sign}\n]').search
        self._waiting: deque[str] = deque()
        self._taken: list[str] = []
        """The lines of the quoted record that is being read."""
        self._width = len(file.layout.columns)
        self.above = list(islice(self._lines(), max((file.layout.header or 0) - 1, 0)))

    def __iter__(self) -> Iterator[Records]:
        separator, waiting = self._separator, self._waiting
        may_quote = self._file.layout.quoting is not False and len(separator) == 1
        fenced = any(line.startswith("```") for line in self.above)  # As in Markdown.
        number, padded = len(self.above), None
        while waiting or self._more():
            records = Records([], [], sum(map(len, waiting)))
            end = number + len(waiting)
            while number < end:
                line, taken = waiting[0], 1
                if may_quote and '"' in line and self._has_quoted_cell(separator + line):
                    cells = self._quoted(number + 1, bool(padded))
                    taken = len(self._taken)
                else:
                    cells = waiting.popleft().removesuffix("\n").split(separator)
                if padded is None:  # As the header has it.
                    padded = bool(self._file.layout.header) and f"{separator} " in line
                    self._width = self._width or len(cells)
                if not (fenced and line.strip() == "```"):
                    records.lines.append(number + 1)
                    records.cells.append([cell.strip(" ") for cell in cells] if padded else cells)
                number += taken
            yield records

    def _more(self) -> bool:
        self._waiting.extend(chain.from_iterable(map(Block.lines, islice(self._blocks, 1))))
        return bool(self._waiting)

    def _lines(self) -> Iterator[str]:
        """A quoted cell may go on in the next block."""
        while self._waiting or self._more():
            self._taken.append(self._waiting.popleft())
            yield self._taken[-1]

    def _quoted(self, number: int, padded: bool) -> list[str]:
        separator, line = self._separator, self._waiting[0]
        spaced = padded or bool(self._space_before_quote(line))
        self._taken = []
        reader = csv.reader(
            self._lines(), delimiter=separator, strict=True, skipinitialspace=spaced
        )
        with suppress(csv.Error):
            cells = next(reader)
            if len(self._taken) > 1 and self._file.layout.quoting is None:
                self._refuse_swallowing(number, cells)
            return [] if cells == [""] and self._width == 1 else cells
        # Typed and exported files often leave quotation marks in the text unescaped.
        cells = line.removesuffix("\n").split(separator)
        # Text seldom has a tab, so a next line with as many is a row, and no part of this cell.
        is_row = separator == "\t" and all(
            each.count("\t") == len(cells) - 1 for each in self._taken
        )
        fits = len(cells) == self._width and (len(self._taken) == 1 or (is_row and len(cells) > 1))
        if not fits and self._file.origin is not Origin.LIVE:
            raise TextmineError(
                f"{self._file}, line {number}: a quotation mark does not end with its cell. Put "
                'the cell in quotation marks, and double ("") those inside it. If they are all '
                f"only text, say {how_to_set('quoting', 'false')}."
            )
        self._waiting.extendleft(reversed(self._taken[1:]))
        del self._taken[1:]
        return cells

    def _refuse_swallowing(self, number: int, cells: list[str]) -> None:
        """Stop if each line of a quoted cell could be a row of its own."""
        rows = [line.removesuffix("\n").split(self._separator) for line in self._taken]
        if any(len(row) != self._width for row in rows) or len(cells) != self._width:
            return
        others = [place for place, cell in enumerate(cells) if "\n" not in cell]
        if self._width == 1:
            alike = len(rows) > 2 and all(row[0].strip() for row in rows)
        else:
            columns = ([row[place] for row in rows] for place in others)
            is_prose = self._separator != "\t" and f"{self._separator} " in "".join(self._taken)
            alike = bool(others) and all(_are_alike(cells, is_prose) for cells in columns)
        if alike and self._file.origin is not Origin.LIVE:
            raise Ambiguous(
                f"{self._file}, line {number}: a quotation mark opens a cell that ends on line "
                f"{number + len(rows) - 1}, but each of those lines looks like a row. If they are "
                f"rows, say {how_to_set('quoting', 'false')}, and if they are one cell, `true`."
            )


def _are_alike(cells: list[str], is_prose: bool) -> bool:
    """As ids or labels are, and not as the pieces of sentences that were cut at a comma."""
    if len({_DIGITS.sub("0", cell) for cell in cells}) == 1:
        return True
    return not is_prose and all('"' not in cell and len(cell) <= _LONGEST_KEY for cell in cells)
