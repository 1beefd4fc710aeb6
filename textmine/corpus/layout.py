"""How a file is laid out: what the recipe says of it, completed by one look at its start."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..base.errors import TextmineError
from .rows import column_key

SETTLING = "separator", "header", "columns", "sheets"
"""The fields that a look may fill in. Each is also a key under `data`."""


class Layout(NamedTuple):
    """A field that is None or empty has not been settled. `Columns` describes the keys."""

    text: Sequence[str]
    """The header is a row that has one of these. A format without names uses the first."""
    encoding: str | None = None
    language: str = ""
    labels: str = "labels"
    id: str = "id"
    separator: str | None = None
    header: int | None = None
    columns: Sequence[str] = ()
    quoting: bool | None = None
    ragged: bool = False
    sheets: Sequence[str] = ()
    labelled: bool = False
    """Whether the labels will be read."""
    keyword_sheet: bool = False
    """It must be a table with a header, and a row may go on past the last name."""

    def is_header(self, cells: Iterable[str]) -> bool:
        # Of a nested field, a table has the outer name or the inner one.
        wanted = {column_key(part) for name in self.text for part in (name, *_ends(name))}
        return not wanted.isdisjoint(map(column_key, cells))


def _ends(name: str) -> list[str]:
    parts = [part for part in name.split(".") if part]
    return parts[:1] + parts[-1:]


class Ambiguous(TextmineError):
    """Two readings of a file fit, and differ."""


class UnclearLines(Ambiguous):
    """A text file may be one document, or have one on each line."""


def how_to_set(key: str, value: str) -> str:
    """A key, both as a recipe and as a command gives it."""
    return f"`{key}: {value}` under `data:` (or --set data.{key}={value})"
