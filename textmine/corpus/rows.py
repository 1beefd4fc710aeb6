"""Rows of named cells, and cells as text."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time
from functools import cached_property
from itertools import chain, repeat
from typing import Any

Row = dict[str, Any]

ROWS = 1024
"""How many rows a reader hands on together, unless they come in blocks of bytes."""
CELL_BYTES = 100
"""About what Python needs for a cell of a row, beside its content."""
_VALUE_BYTES = 32
"""About what Python needs for a number."""


class Unread(Row):
    """Stands for a record that gave no text, so that it keeps its place among the answers."""

    def __init__(self, note: str, cells: Row | None = None) -> None:
        super().__init__(cells or {})
        self.note = note


class FileText(str):
    """The text of a document whose own file has all of it, so that a workbook may hold a part."""


@dataclass
class Rows:
    """Some consecutive rows of a file. Readers hand them on together, as one at a time is slow."""

    lines: Sequence[int]
    """The line on which each starts, or else its number."""
    rows: list[Row]
    size: int = 0
    """About how many bytes they hold, if that may be much more than their text."""

    @cached_property
    def names(self) -> dict[str, None]:
        """The columns. Rows of JSON may each have other keys."""
        return dict.fromkeys(chain.from_iterable(self.rows))

    def keys(self, name: str) -> list[str]:
        """How the rows spell a column's name, the exact spelling first.

        A nested field such as `data.text` is also found where an export has it at the top.
        """
        keys = spellings(name, self.names)
        if not keys and "." in name and not self._outer(name):
            keys = spellings(name.rpartition(".")[2], self.names)
        return keys

    def has(self, name: str) -> bool:
        if self._outer(name):
            return any(value is not None for value in self.column(name))
        return bool(self.keys(name))

    def column(self, name: str, take: bool = False) -> list[Any]:
        """Each row's value, or None. With `take`, the rows lose it, unless it is nested."""
        if outer := self._outer(name):
            path = name.split(".")[1:]
            return [_nested(row.get(outer), path) for row in self.rows]
        keys = self.keys(name) or [name]
        own = (
            repeat(keys[0])
            if len(keys) == 1
            else (next((key for key in keys if key in row), name) for row in self.rows)
        )
        return list(map(dict.pop if take else dict.get, self.rows, own, repeat(None)))

    def _outer(self, name: str) -> str | None:
        """The column that holds a field named with dots."""
        if "." not in name or spellings(name, self.names):
            return None
        return next(iter(spellings(name.partition(".")[0], self.names)), None)


def _nested(value: Any, path: list[str]) -> Any:
    if not path:
        return value
    if isinstance(value, str) and value.startswith(("{", "[")):  # As a sheet holds an object.
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, list):
        if path[0].isdecimal():
            return _nested(dict(enumerate(value)).get(int(path[0])), path[1:])
        found = [_nested(item, path) for item in value]
        lists = (item if isinstance(item, list) else [item] for item in found if item is not None)
        return list(chain.from_iterable(lists)) or None
    if isinstance(value, dict) and (keys := spellings(path[0], value)):
        return _nested(value[keys[0]], path[1:])
    return None


def column_key(name: str) -> str:
    return " ".join(name.casefold().split())


def spellings(name: str, names: Iterable[str]) -> list[str]:
    """Those of some names that are this one, the exact spelling first."""
    key = column_key(name)
    return sorted((each for each in names if column_key(each) == key), key=name.__ne__)


def stem_of(name: str) -> str:
    """Of one of several numbered columns, such as `Topic 2`; otherwise empty."""
    numbered = re.fullmatch(r"(.*[^\W\d_])[\W_]*\d\d?", name)
    return numbered[1] if numbered else ""


def cell_size(value: Any) -> int:
    """About how many bytes a value holds. A list is judged by its first item."""
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, dict):
        return sum(map(cell_size, value.values()))
    if isinstance(value, list) and value:
        return len(value) * cell_size(value[0])
    return _VALUE_BYTES


def cell_text(value: Any) -> str:
    """A number, a date or an empty cell, as the text that the user sees."""
    if value is None or value != value:  # pandas writes NaN for an empty cell.
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def single_text(value: Any, role: str) -> str:
    """A cell that must hold one value, as text."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        remedy = " Name a field in it with a dot." if isinstance(value, dict) else ""
        raise ValueError(
            f"the {role} is a {type(value).__name__}, where text was expected.{remedy}"
        )
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError:
            raise ValueError(f"the {role} is bytes that are not UTF-8.") from None
    return cell_text(value)
