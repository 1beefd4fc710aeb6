"""A column of predictions as a matrix of documents by its values."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import accumulate, chain, count, pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ...base.arrays import Array, Sparse
from ...base.errors import TextmineError, choices
from ...corpus.cells import cell_items
from ...corpus.dates import PERIODS, days, read_dates
from ...corpus.labels import label_key
from ...corpus.rows import cell_text

_LONGEST_GAP = 12
"""Up to so many periods in a row that have no document are listed too."""
_FAR_DAYS, _STRAY_SHARE = 2 * 365, 0.02
"""Dates are stray if so long a gap parts them from the rest, and they are at most such a share."""
_LIST = re.compile(r'; |\["')


class Facet:
    """What documents are grouped by: `COLUMN`, or `COLUMN:PERIOD`. A cell may hold a list."""

    values: list[str]
    """In order, with "" for an empty cell."""
    matrix: Sparse
    strays: Sequence[str] = ()
    """The periods that are probably typing mistakes."""

    def __init__(self, title: str) -> None:
        column, _, period = title.rpartition(":")
        self.title, self.period = title, period.strip().lower() if column else ""
        self.column = column if self.period in PERIODS else title
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._codes: list[Array] = []
        self._sizes = [np.zeros(1, np.int32)]

    @property
    def dated(self) -> bool:
        return self.period in PERIODS

    def missing(self, place: str, present: Any) -> TextmineError:
        remedy = choices(self.period, PERIODS) if self.period and not self.dated else ""
        return TextmineError(
            f"{place}: no column is named {self.column!r}. {choices(self.column, present)}"
            + (f" Or is {self.period!r} a period? {remedy}" if remedy else "")
        )

    def add(self, cells: list[Any]) -> bool:
        """Returns whether there was a new value."""
        known = len(self._numbers)
        items, sizes = (days(cells), None) if self.dated else flattened(cells)
        self._codes.append(np.fromiter(map(self._numbers.__getitem__, items), np.int32, len(items)))
        self._sizes.append(np.ones(len(cells), np.int32) if sizes is None else sizes)
        return len(self._numbers) > known

    def close(self, date_format: str | None = None, option: str = "", exact: bool = False) -> None:
        """`option` is where the user gives the format. Unless `exact`, case does not matter."""
        codes, spellings = np.concatenate(self._codes), list(self._numbers)
        self.values = []
        if self.dated:
            period = PERIODS[self.period]
            dates = read_dates(spellings, date_format, option)
            named = [period(day) if (day := dates[text]) else "" for text in spellings]
            sizes: Counter[date] = Counter()
            for text, size in zip(spellings, np.bincount(codes).tolist(), strict=True):
                if day := dates[text]:
                    sizes[day] += size
            self.values = list(_between(sorted(sizes), period))
            self.strays = list(dict.fromkeys(map(period, _strays(sizes))))
        else:
            named = [text.strip() for text in spellings]
            keys = named if exact else list(map(label_key, named))
            usual: dict[str, str] = {}
            for i in np.argsort(-np.bincount(codes), kind="stable").tolist():
                named[i] = usual.setdefault(keys[i], named[i])
        self.values = sorted({*self.values, *named}, key=lambda value: (not value, value))
        places = {value: place for place, value in enumerate(self.values)}
        codes = np.array([places[value] for value in named], np.int32)[codes]
        bounds = np.cumsum(np.concatenate(self._sizes))
        self.matrix = csr_array(
            (np.ones(len(codes), bool), codes, bounds), shape=(len(bounds) - 1, len(places))
        )
        self.matrix.sum_duplicates()
        del self._codes, self._sizes, self._numbers


def _between(days: list[date], period: Callable[[date], str]) -> Iterator[str]:
    """The periods of the short gaps between some days."""
    for earlier, later in pairwise(days):
        gap = set()
        for number in range(earlier.toordinal() + 1, later.toordinal()):
            gap.add(period(date.fromordinal(number)))
            if len(gap) > _LONGEST_GAP:
                break
        else:
            yield from gap


def _strays(sizes: Counter[date]) -> list[date]:
    """Given each day's documents. One alone, among several, can be stray too."""
    days, total = sorted(sizes), sizes.total()
    most = max(_STRAY_SHARE * total, 1) if total > 2 else 0
    before = list(accumulate(map(sizes.__getitem__, days)))
    gaps = [k for k in range(1, len(days)) if (days[k] - days[k - 1]).days > _FAR_DAYS]
    start = max((k for k in gaps if before[k - 1] <= most), default=0)
    end = min((k for k in gaps if total - before[k - 1] <= most), default=len(days))
    return days[:start] + days[end:]


def flattened(cells: list[Any]) -> tuple[list[str], Array | None]:
    """The cells' items as text, and how many each has if not one. An empty cell has one: ""."""
    kinds = set(map(type, cells))
    if kinds == {str} and not _LIST.search("\n".join(cells)):
        return cells, None
    if kinds != {list}:  # A sheet has its lists joined by semicolons.
        cells = [c if type(c) is list else cell_items(cell_text(c)) for c in cells]
    if not all(cells):
        cells = [cell or [""] for cell in cells]
    items = list(chain.from_iterable(cells))
    return (
        items if set(map(type, items)) == {str} else list(map(cell_text, items)),
        None if len(items) == len(cells) else np.fromiter(map(len, cells), np.int32),
    )
