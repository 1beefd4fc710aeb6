"""The summary as one page that works offline: trends, tables, and the documents behind them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Array, document_counts
from ...base.errors import excerpt
from ...corpus.layout import Rows, cell_text
from .. import charts
from ..templates import render_template
from .facets import Facet
from .tally import Summary

_LABELS, _COLUMNS, _VALUES, _PERIODS = 200, 12, 40, 120
_LINES = len(charts.COLOURS)
_LISTED, _LEAST_LISTED, _MOST_LISTED = 6000, 2, 50
"""The documents that the page lists in all, and for one point."""
_EXCERPT = 280


@dataclass
class Point:
    """A figure on the page, with the documents behind it."""

    number: int
    title: str
    rows: Array

    def listed(self, most: int) -> list[int]:
        return self.rows[
            np.linspace(0, len(self.rows) - 1, min(most, len(self.rows)), dtype=int)
        ].tolist()


def render(summary: Summary, framed: bool = False) -> str:
    """A page that is `framed` by another has no banner."""
    return _Page(summary).html(framed)


class _Page:
    def __init__(self, summary: Summary) -> None:
        self.summary, self.points = summary, list[Point]()
        self._sizes = {
            facet: document_counts(facet.matrix[summary.rows])
            for facet in (summary.labels, *summary.facets)
        }

    def html(self, framed: bool) -> str:
        summary, dated = self.summary, self.summary.dated
        labels = self._commonest(summary.labels, _LABELS)
        labels.sort(key=lambda k: not summary.labels.values[k])
        totals = self._points({summary.labels: labels})
        tables = [self._table(facet, labels[:_COLUMNS]) for facet in summary.facets]
        drawn = [k for k in labels if summary.labels.values[k]][:_LINES]
        periods = [i for i, v in enumerate(dated.values) if v][-_PERIODS:] if dated else []
        trends, multiples = [], []
        if dated and periods and drawn:
            table = tables[summary.facets.index(dated)]
            series = [[table["points"].get((p, k)) for p in periods] for k in drawn]
            sizes = [table["sizes"][p] for p in periods]
            trends = [
                self._chart(dated, periods, series),
                self._chart(dated, periods, series, sizes),
            ]
            others = (facet for facet in summary.facets if not facet.dated)
            multiples = [self._multiples(dated, periods, facet, drawn) for facet in others]
        most = int(np.clip(_LISTED // max(len(self.points), 1), _LEAST_LISTED, _MOST_LISTED))
        listed = [point.listed(most) for point in self.points]
        return render_template(
            "summary/summary.html",
            framed=framed,
            summary=summary,
            names=summary.names,
            labels=labels,
            totals=totals,
            tables=tables,
            drawn=drawn,
            trends=trends,
            multiples=multiples,
            points=zip(self.points, listed, strict=True),
            documents=self._documents(np.unique([row for rows in listed for row in rows])),
        )

    def _commonest(self, facet: Facet, most: int) -> list[int]:
        sizes = self._sizes[facet]
        return np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))].tolist()

    def _points(self, shown: dict[Facet, list[int]]) -> dict[tuple[int, ...], Point]:
        """For each combination that occurs, of some values of some facets."""
        summary, cells = self.summary, self.summary.cells(list(shown))
        names = [summary.names if f is summary.labels else f.values for f in shown]
        wanted = np.all([np.isin(*p) for p in zip(cells.values.T, shown.values(), strict=True)], 0)
        ends, found = np.cumsum(cells.sizes), dict[tuple[int, ...], Point]()
        for cell in np.flatnonzero(wanted):
            key = tuple(cells.values[cell].tolist())
            title = " · ".join(own[i] or "(empty)" for own, i in zip(names, key, strict=True))
            rows = cells.rows[ends[cell] - cells.sizes[cell] : ends[cell]]
            self.points.append(found.setdefault(key, Point(len(self.points), title, rows)))
        return found

    def _table(self, facet: Facet, labels: list[int]) -> dict[str, Any]:
        every = list(range(len(facet.values)))
        values = every[-_PERIODS - 1 :] if facet.dated else self._commonest(facet, _VALUES)
        return {
            "facet": facet,
            "rows": values,
            "labels": labels,
            "sizes": self._sizes[facet],
            "cut": np.count_nonzero(np.delete(self._sizes[facet], values))
            + np.count_nonzero(np.delete(self._sizes[self.summary.labels], labels)),
            "points": self._points({facet: values, self.summary.labels: labels}),
        }

    def _multiples(
        self, dated: Facet, periods: list[int], facet: Facet, labels: list[int]
    ) -> dict[str, Any]:
        """A chart for each label, split by the facet's commonest values."""
        values = self._commonest(facet, 5)
        points = self._points({dated: periods, self.summary.labels: labels, facet: values})
        stacks: Counter[tuple[int, ...]] = Counter()
        for key, point in points.items():
            stacks[key[:2]] += len(point.rows)
        top = max(stacks.values(), default=1)
        return {
            "facet": facet,
            "lines": values,
            "charts": [
                self._chart(
                    dated,
                    periods,
                    [[points.get((p, k, v)) for p in periods] for v in values],
                    top=top,
                )
                for k in labels
            ],
        }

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
            value = (count / sizes[place] if sizes[place] else None) if sizes else count
            if not point:
                return charts.Dot(value)
            return charts.Dot(value, f"#point{point.number}", f"{point.title}: {count:,}")

        dots = [[dot(point, place) for place, point in enumerate(line)] for line in series]
        return charts.trend([dated.values[p] for p in periods], dots, bool(sizes), top)

    def _documents(self, wanted: Array) -> dict[int, tuple[str, str]]:
        """The details and the opening of some documents, which are read again."""
        summary, start, found = self.summary, 0, {}
        columns = dict.fromkeys(["id", *(facet.column for facet in summary.facets)])
        for _, rows in summary.read():
            first, last = wanted.searchsorted([start, start + len(rows.rows)])
            numbers = wanted[first:last].tolist()
            some = Rows(numbers, [rows.rows[number - start] for number in numbers])
            details = zip(*map(some.column, columns), strict=True)
            for number, cells, text in zip(numbers, details, summary.texts(some), strict=True):
                parts = (c if type(c) is list else [c] for c in cells)
                shown = (excerpt(", ".join(map(cell_text, part)), 60) for part in parts)
                found[number] = " · ".join(filter(None, shown)), excerpt(text, _EXCERPT)
            start += len(rows.rows)
            if last == len(wanted):
                break
        return found
