"""Documents that the predictions have more than once, as when two exports overlap."""

import re
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...corpus.dates import days
from ...corpus.roles import Profile
from ...corpus.rows import Rows, cell_text
from ...pipeline.prediction import COLUMNS
from ..listing import web_address

_MIXER = np.int64(0x1E3779B97F4A7C15)
_PROFILED = 50


class Repeats:
    """A document is known by its id and text.

    Where the ids are only its rows' numbers, it is known by all its cells instead. Then equal rows
    of one file are different documents, as two people may well write the same, unless they have a
    web address.
    """

    def __init__(self) -> None:
        self._keys: list[Array] = []
        self._files: list[Array] = []
        self._file, self._number = "", -1
        self._is_numbered = self._has_address = False
        self._dates: list[str] = []

    def add(self, file: str, rows: Rows, text: list[str]) -> None:
        own = sorted(rows.names.keys() - {*COLUMNS, "explanation"})
        if file != self._file:
            self._look(file, rows, own)
        keys = np.zeros(len(rows.rows), np.int64)
        for name in own if self._is_numbered else ["id", *text]:
            cells = rows.column(name)
            keys = keys * _MIXER + (_day_hashes if name in self._dates else _hashes)(cells)
        self._keys.append(keys if own or not self._is_numbered else keys + self._number)
        may_repeat = self._is_numbered and not self._has_address
        self._files.append(np.full(len(keys), self._number if may_repeat else -1, np.int32))

    def superseded(self) -> Array:
        """Which rows come again later."""
        keys, files = np.concatenate(self._keys), np.concatenate(self._files)
        if np.diff(np.sort(keys)).all():
            return np.zeros(len(keys), bool)
        _, first_from_end, document = np.unique(keys[::-1], return_index=True, return_inverse=True)
        last = (len(keys) - 1 - first_from_end[document])[::-1]
        return np.where(files < 0, last != np.arange(len(keys)), files[last] != files)

    def _look(self, file: str, rows: Rows, own: list[str]) -> None:
        self._file, self._number = file, self._number + 1
        first = Rows([], rows.rows[:_PROFILED])
        self._is_numbered = cell_text(first.column("id")[0]) in ("", "1")
        self._has_address = all(map(web_address, first.rows))
        self._dates = [n for n in own if Profile([*map(cell_text, first.column(n))]).dated]


def _hashes(cells: list[Any]) -> Array:
    texts = cells if {str}.issuperset(map(type, cells)) else map(cell_text, cells)
    return np.fromiter(map(hash, texts), np.int64, len(cells))


def _day_hashes(cells: list[Any]) -> Array:
    """Equal for 28/01/2026 and 2026-01-28, as a table and a workbook have one date."""
    texts = days(cells)
    known = {day: hash(tuple(sorted(re.findall(r"[1-9]\d*|[^\W\d]+", day)))) for day in set(texts)}
    return np.fromiter(map(known.__getitem__, texts), np.int64, len(cells))
