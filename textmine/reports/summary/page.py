"""The summary as one page that works offline: trends, tables, and the documents behind them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, document_counts
from ...base.catalogue import Catalogue, catalogue
from ...base.errors import excerpt
from ...corpus.rows import Rows, cell_text
from .. import charts
from ..templates import render_template
from .facets import Facet
from .tally import Summary

Link = Callable[[dict[str, str]], str]
"""From the values of some facets, by their titles, to an address."""

# What the page shows at most. More says more, and makes the page heavier and harder to read.
_LABELS = 200
_COLUMNS = 12
_VALUES = 40
_PERIODS = 120
_LINES = len(charts.COLOURS)
_STACKED_VALUES = 5
_EXCERPT = 280
_DETAIL_CHARACTERS = 60

_LISTED = 6000
"""The documents that the page lists in all."""
_LEAST_LISTED, _MOST_LISTED = 2, 50
"""And for one point."""


@dataclass
class Point:
    """A figure on the page, with the documents behind it."""

    number: int
    title: str
    rows: Array
    link: str

    def listed(self, most: int) -> list[int]:
        """Some of its rows, evenly spread."""
        places = np.linspace(0, len(self.rows) - 1, min(most, len(self.rows)), dtype=int)
        return self.rows[places].tolist()


class _Table(NamedTuple):
    """A facet's values by labels."""

    facet: Facet
    rows: list[int]
    labels: list[int]
    sizes: Array
    cut: int
    """How many values and labels are left out."""
    points: dict[tuple[int, ...], Point]


def render(summary: Summary, words: Catalogue | None = None, link: Link | None = None) -> str:
    """With `link` it is for a frame in another page, which shows the documents behind a figure."""
    return _Page(summary, words or catalogue("en"), link).html()


class _Page:
    def __init__(self, summary: Summary, words: Catalogue, link: Link | None) -> None:
        self.summary, self._words, self._link = summary, words, link
        named = zip(summary.labels.values, summary.names, strict=True)
        self._names = [name if label else words.gettext("(no label)") for label, name in named]
        self.points: list[Point] = []
        self._sizes = {
            facet: document_counts(facet.matrix[summary.rows])
            for facet in (summary.labels, *summary.facets)
        }

    def html(self) -> str:
        summary = self.summary
        labels = self._commonest(summary.labels, _LABELS)
        labels.sort(key=lambda k: not summary.labels.values[k])
        totals = self._points({summary.labels: labels})
        tables = [self._table(facet, labels[:_COLUMNS]) for facet in summary.facets]
        drawn = [k for k in labels if summary.labels.values[k]][:_LINES]
        trends, multiples = self._charts_over_time(tables, drawn)
        most = int(np.clip(_LISTED // max(len(self.points), 1), _LEAST_LISTED, _MOST_LISTED))
        listed = [] if self._link else [point.listed(most) for point in self.points]
        return render_template(
            "summary/summary.html",
            self._words,
            framed=bool(self._link),
            summary=summary,
            names=self._names,
            cut_labels=np.count_nonzero(self._sizes[summary.labels]) - len(labels),
            labels=labels,
            totals=totals,
            tables=tables,
            drawn=drawn,
            trends=trends,
            multiples=multiples,
            points=zip(self.points, listed, strict=False),
            documents=self._documents(np.unique([row for rows in listed for row in rows])),
        )

    def _charts_over_time(
        self, tables: list[_Table], labels: list[int]
    ) -> tuple[list[Any], list[dict[str, Any]]]:
        """The labels' counts and shares by period, and their `_multiples` for each other facet."""
        dated, facets = self.summary.dated, self.summary.facets
        if not dated or not labels:
            return [], []
        periods = [i for i, value in enumerate(dated.values) if value][-_PERIODS:]
        if not periods:
            return [], []
        table = tables[facets.index(dated)]
        series = [[table.points.get((p, k)) for p in periods] for k in labels]
        sizes = [table.sizes[p] for p in periods]
        trends = [self._chart(dated, periods, series), self._chart(dated, periods, series, sizes)]
        others = [facet for facet in facets if not facet.dated]
        return trends, [self._multiples(dated, periods, facet, labels) for facet in others]

    def _commonest(self, facet: Facet, most: int) -> list[int]:
        sizes = self._sizes[facet]
        return np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))].tolist()

    def _points(self, shown: dict[Facet, list[int]]) -> dict[tuple[int, ...], Point]:
        """For each combination that occurs, of some values of some facets."""
        summary = self.summary
        cells = summary.cells(list(shown))
        names = [self._names if facet is summary.labels else facet.values for facet in shown]
        by_facet = zip(cells.values.T, shown.values(), strict=True)
        wanted = np.all([np.isin(column, values) for column, values in by_facet], axis=0)
        ends = np.cumsum(cells.sizes)
        points: dict[tuple[int, ...], Point] = {}
        for cell in np.flatnonzero(wanted):
            key = tuple(cells.values[cell].tolist())
            title = " · ".join(texts[i] or "(empty)" for texts, i in zip(names, key, strict=True))
            rows = cells.rows[ends[cell] - cells.sizes[cell] : ends[cell]]
            link = f"#point{len(self.points)}"
            if self._link:
                link = self._link({f.title: f.values[i] for f, i in zip(shown, key, strict=True)})
            point = points.setdefault(key, Point(len(self.points), title, rows, link))
            self.points.append(point)
        return points

    def _table(self, facet: Facet, labels: list[int]) -> _Table:
        every = list(range(len(facet.values)))
        values = every[-_PERIODS - 1 :] if facet.dated else self._commonest(facet, _VALUES)
        cut_values = np.count_nonzero(np.delete(self._sizes[facet], values))
        cut_labels = np.count_nonzero(np.delete(self._sizes[self.summary.labels], labels))
        points = self._points({facet: values, self.summary.labels: labels})
        return _Table(
            facet, values, labels, self._sizes[facet], int(cut_values + cut_labels), points
        )

    def _multiples(
        self, dated: Facet, periods: list[int], facet: Facet, labels: list[int]
    ) -> dict[str, Any]:
        """A chart for each label, split by the facet's commonest values."""
        values = self._commonest(facet, _STACKED_VALUES)
        points = self._points({dated: periods, self.summary.labels: labels, facet: values})
        stacks: Counter[tuple[int, ...]] = Counter()
        for (period, label, _), point in points.items():
            stacks[period, label] += len(point.rows)
        top = max(stacks.values(), default=1)
        by_label = []
        for label in labels:
            series = [[points.get((p, label, value)) for p in periods] for value in values]
            by_label.append(self._chart(dated, periods, series, top=top))
        return {"facet": facet, "lines": values, "charts": by_label}

    def _chart(
        self,
        dated: Facet,
        periods: list[int],
        series: list[list[Point | None]],
        sizes: Sequence[int] = (),
        top: int = 0,
    ) -> Any:
        """Of documents or, given the periods' `sizes`, of shares."""

        def dot(point: Point | None, place: int) -> charts.Dot:
            count = len(point.rows) if point else 0
            value: float | None = count
            if sizes:
                value = count / sizes[place] if sizes[place] else None
            if not point:
                return charts.Dot(value)
            return charts.Dot(value, point.link, f"{point.title}: {count:,}")

        dots = [[dot(point, place) for place, point in enumerate(line)] for line in series]
        return charts.trend([dated.values[p] for p in periods], dots, bool(sizes), top)

    def _documents(self, wanted: Array) -> dict[int, tuple[str, str]]:
        """The details and the opening of some documents, which are read again."""
        summary = self.summary
        start = 0
        documents = {}
        columns = dict.fromkeys(["id", *(facet.column for facet in summary.facets)])
        for _, rows in summary.read():
            first, last = wanted.searchsorted([start, start + len(rows.rows)])
            numbers = wanted[first:last].tolist()
            some = Rows(numbers, [rows.rows[number - start] for number in numbers])
            details = zip(*map(some.column, columns), strict=True)
            for number, cells, text in zip(numbers, details, summary.texts(some), strict=True):
                documents[number] = _details(cells), excerpt(text, _EXCERPT)
            start += len(rows.rows)
            if last == len(wanted):
                break
        return documents


def _details(cells: Sequence[Any]) -> str:
    """A document's id and its facets' values, on one line."""
    shown = []
    for cell in cells:
        items = cell if type(cell) is list else [cell]
        shown.append(excerpt(", ".join(map(cell_text, items)), _DETAIL_CHARACTERS))
    return " · ".join(filter(None, shown))
