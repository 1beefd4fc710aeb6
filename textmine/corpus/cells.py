"""Values as the cells of a sheet, written so that they are read back the same."""

import json
import re
from contextlib import suppress
from datetime import date, time, timedelta
from functools import lru_cache
from typing import Any

from .labels import labels_in
from .rows import FileText, cell_text

_PLAIN = {str, int, float}
_TYPED = bool, date, time, timedelta, FileText
_FORMULA = re.compile(r"'*\s*[=+@-]")
"""With any apostrophes before it, so that taking one off is never wrong."""
_NUMBER = re.compile(r"[+-][\d.,]*\d[\d.,]*")

_strict_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=cell_text).encode


def json_text(value: Any) -> str:
    try:
        return _strict_json(value)
    except ValueError:  # JSON has no NaN, which is how many tools mark an empty cell.
        lenient = json.dumps(value, default=cell_text)
        return _strict_json(json.loads(lenient, parse_constant=lambda _: None))


def encodable(value: Any) -> str:
    return str(value).encode(errors="backslashreplace").decode()


def cell(value: Any) -> str | float:
    """A value as text or a number. A list has semicolons, unless its items do."""
    if isinstance(value, list):
        if all(type(item) is str for item in value):
            return _listed(tuple(value))
        if len(value) != 1:
            return "; ".join(item if isinstance(item, str) else json_text(item) for item in value)
        value = value[0]
    if type(value) in _PLAIN and value == value:  # NaN differs from itself.
        return value
    return json_text(value) if isinstance(value, dict | list) else cell_text(value)


@lru_cache(1 << 12)
def _listed(items: tuple[str, ...]) -> str:
    joined = "; ".join(items)
    with suppress(ValueError):
        if tuple(labels_in(joined)) == items:
            return joined
    return json_text(items)


def cell_items(text: str) -> list[Any]:
    """Undoes `cell`, for a list."""
    if text.startswith('["'):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text))
    return text.split("; ")


def sheet_cells(values: list[Any]) -> list[Any]:
    """For a workbook, which has types of its own."""
    return [
        value if isinstance(value, _TYPED) and value == value else cell(value) for value in values
    ]


def inert_cells(values: list[Any]) -> list[Any]:
    """For a table in a text file."""
    cells = values if set(map(type, values)) == {str} else map(cell, values)
    return [inert(each) if type(each) is str and _FORMULA.match(each) else each for each in cells]


def inert(text: str) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def restored(text: str) -> str:
    """Undoes `inert`."""
    return text[1:] if text[:1] == "'" and inert(text[1:]) == text else text
