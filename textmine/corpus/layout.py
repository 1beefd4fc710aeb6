"""What every reader of tables shares: rows, the header, and cells as text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from enum import IntEnum
from functools import cached_property
from itertools import chain, repeat, zip_longest
from typing import Any, NamedTuple

from ..base.errors import TextmineError

Row = dict[str, Any]

ROWS = 1024
"""How many rows a reader hands on together, unless they come in blocks of bytes."""
TITLE_LINES = 30
"""The header is looked for among this many rows."""
_HEADER_FILL = 0.6
"""A header fills over this share of the cells that the fullest row does. A title fills fewer."""


class WholeFile(Row):
    """The one row of a file that is a single document."""


@dataclass
class Rows:
    """Some consecutive rows of a file. Readers hand them on together, as one at a time is slow."""

    lines: Sequence[int]
    """The line on which each starts, or else its number."""
    rows: list[Row]

    @cached_property
    def names(self) -> dict[str, None]:
        """The columns. Rows of JSON may each have other keys."""
        return dict.fromkeys(chain.from_iterable(self.rows))

    def keys(self, name: str) -> list[str]:
        """How the rows spell a column's name, the exact spelling first."""
        return sorted((k for k in self.names if column_key(k) == column_key(name)), key=name.__ne__)

    def column(self, name: str, take: bool = False) -> list[Any]:
        """Each row's value, or None. With `take`, the rows lose it."""
        keys = self.keys(name) or [name]
        own = (
            repeat(keys[0])
            if len(keys) == 1
            else (next((key for key in keys if key in row), name) for row in self.rows)
        )
        return list(map(dict.pop if take else dict.get, self.rows, own, repeat(None)))


class Sign(IntEnum):
    """What shows that some records are a table, weakest first."""

    NOTHING = 0
    EVEN_WIDTHS = 1
    NAMED = 2
    """A row has the name of a wanted column."""


class Merit(NamedTuple):
    """How much some records look like a table. Of two readings, the greater wins."""

    sign: Sign
    broad: bool
    """Whether more than one cell, or row, bears the sign out."""
    support: int = 0
    width: int = 0


class Header(NamedTuple):
    merit: Merit
    place: int
    """How many records or lines are above it."""


class Layout(NamedTuple):
    """What a reader is told beforehand."""

    columns: Sequence[str]
    """The header is the first row that has one of these. A format without names uses the first."""
    encoding: str | None = None
    language: str = ""
    labels: str = "labels"
    whole_files: bool = True
    """Whether a text file that looks like no table is one document."""

    def is_header(self, cells: Iterable[str]) -> bool:
        return not {column_key(c) for c in self.columns}.isdisjoint(map(column_key, cells))

    def find_header(self, records: Sequence[Sequence[str]]) -> Header:
        filled = [sum(bool(cell.strip()) for cell in record) for record in records]
        named = [place for place, record in enumerate(records) if self.is_header(record)]
        if named:  # A title may be just a column's name, so a fuller row with the name wins.
            place = next((place for place in named if filled[place] > 1), named[0])
            return Header(Merit(Sign.NAMED, filled[place] > 1, -place, filled[place]), place)
        widths = Counter(len(records[i]) for i, count in enumerate(filled) if count > 1)
        if not widths:
            first = next((place for place, count in enumerate(filled) if count), 0)
            return Header(Merit(Sign.NOTHING, any(filled)), first)
        width, agreeing = widths.most_common(1)[0]
        alike = [place for place, record in enumerate(records) if len(record) == width]
        enough = max(_HEADER_FILL * max(filled[place] for place in alike), 1)
        place = next(place for place in alike if filled[place] > enough)
        mostly_alike = 2 * agreeing >= sum(map(bool, filled))
        sign = Sign.EVEN_WIDTHS if mostly_alike else Sign.NOTHING
        return Header(Merit(sign, agreeing > 1, agreeing, width), place)


def column_key(name: str) -> str:
    return " ".join(name.casefold().split())


def cell_text(value: Any) -> str:
    """A number, a date or an empty cell, as the text that the user sees."""
    if value is None or value != value:  # pandas writes NaN for an empty cell.
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    return value.isoformat() if isinstance(value, date | time) else str(value)


def single_text(value: Any, role: str) -> str:
    """A cell that must hold one value, as text."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise ValueError(f"the {role} is a {type(value).__name__}, where text was expected.")
    return cell_text(value)


def named_rows(
    place: str, records: Iterable[tuple[Sequence[int], list[list[str]]]]
) -> Iterator[Rows]:
    """Rows keyed by the first record. Blank rows, and repeats of the header, are no rows."""
    header: list[str] | None = None
    for lines, some in records:
        if header is None and some:
            header, names = some[0], _names(some[0], f"{place}, line {lines[0]}")
            unnamed = [name for name, cell in zip(names, header, strict=True) if not cell.strip()]
            lines, some = lines[1:], some[1:]
        if not some:
            continue
        even = set(map(len, some)) == {len(names)} and not unnamed and header not in some
        if even and all(map(str.strip, map("".join, some))):
            yield Rows(lines, list(map(dict, map(zip, repeat(names), some))))
            continue
        numbers, rows = [], []
        for line, cells in zip(lines, some, strict=True):
            if len(cells) > len(names) and any(map(str.strip, cells[len(names) :])):
                raise TextmineError(
                    f"{place}, line {line}: {len(cells)} cells under {len(names)} column names. "
                    "Put quotation marks around any cell that holds the separator."
                )
            # No cells at all is how a reader marks a row that was written as empty on purpose.
            if not cells or (any(map(str.strip, cells)) and (cells != header or len(cells) == 1)):
                row = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
                for name in unnamed:
                    if not row[name].strip():
                        del row[name]
                numbers.append(line)
                rows.append(row)
        yield Rows(numbers, rows)


def _names(header: list[str], place: str) -> list[str]:
    names = [cell.strip() or f"column {i}" for i, cell in enumerate(header, 1)]
    if twice := [key for key, count in Counter(map(column_key, names)).items() if count > 1]:
        raise TextmineError(f"{place}: two columns are named {twice[0]!r}. Rename one.")
    return names
