"""A summary's figures as its page shows them: a section for each subject, with its tables."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from .changes import changes
from .facets import Facet
from .tally import Summary, Tally

Where = Mapping[Facet, int]
"""A group: the place of its value in each of some facets."""
Link = Callable[[Where, int | None, int], str]
"""The address of the documents in a group that have a label, given how many they are."""

_COLUMNS = 8
"""So many fit on A4, so a wider table is cut into several."""
_MOST_CELLS = 30_000
"""In the tables of one grouping. More make the page too heavy to open."""


class Figure(NamedTuple):
    documents: int
    share: float
    link: str
    estimate: float | None = None
    interval: tuple[float, float] | None = None
    change: float = 0
    """From the period before, as `changes` gives it."""

    @property
    def best(self) -> float:
        return self.share if self.estimate is None else self.estimate


class Column(NamedTuple):
    """A group, and its figures by label."""

    where: Where
    size: int
    link: str
    figures: dict[int, Figure]


class Table(NamedTuple):
    heading: list[str]
    """The values that all its columns share."""
    across: Facet
    columns: list[Column]
    labels: list[tuple[int, int]]
    """Each with its depth."""


class Grouping:
    """The documents by some facets, of which the last goes across its tables."""

    def __init__(self, summary: Summary, facets: list[Facet], link: Link) -> None:
        self.facets, self._link = [*summary.subjects, *facets], link
        self.across = facets[-1] if facets else None
        self.tally: Tally = summary.tally(self.facets)
        groups, self._labels, self._counts = summary.figures(self.tally)
        self._bounds = groups.searchsorted(np.arange(len(self.tally.sizes) + 1))
        self._has_subject = bool(summary.subject)
        self._intervals = self.tally.estimates.interval if self.tally.estimates else ()
        self._outline = summary.labels.outline

    def groups(self, subject: int | None) -> Array:
        if subject is None:
            return np.arange(len(self.tally.sizes))
        return np.flatnonzero(self.tally.values[:, 0] == subject)

    def columns(self, subject: int | None) -> tuple[list[Column], int]:
        """Those that there is room for, and how many others there are.

        The latest periods are kept, or else the largest groups.
        """
        groups, across = self.groups(subject), self.across
        sizes, values = self.tally.sizes[groups], self.tally.values[groups]
        priority = values[:, -1] if across and across.dated else sizes
        by_priority = groups[np.argsort(-priority, kind="stable")]
        room = _MOST_CELLS * len(groups) / len(self.tally.sizes)
        fitting = np.cumsum(np.diff(self._bounds)[by_priority]).searchsorted(room, "right")
        kept = by_priority[: max(fitting, 1)]
        if len(self.facets) - self._has_subject > 1 or (across and across.dated):
            kept = np.sort(kept)
        columns = [self._column(group) for group in kept.tolist()]
        if across and across.dated and len(self.facets) - self._has_subject == 1:
            periods = {g: c for g, c in zip(kept, columns, strict=True) if is_period(across, c)}
            self._mark_changes(periods)
        return columns, len(groups) - len(kept)

    def tables(self, columns: list[Column], order: list[int]) -> Iterator[Table]:
        """`order` is that of the labels."""
        assert self.across
        outer = self.facets[self._has_subject : -1]

        def heading(column: Column) -> list[str]:
            return [facet.values[column.where[facet]] for facet in outer]

        for values, alike in groupby(columns, heading):
            for some in in_parts(list(alike)):
                present = set().union(*(column.figures for column in some))
                labels = self._outline([k for k in order if k in present])
                yield Table(values, self.across, some, labels)

    def _mark_changes(self, periods: dict[int, Column]) -> None:
        if len(groups := list(periods)) < 2:
            return
        sizes, estimates = self.tally.sizes[groups], self.tally.estimates
        if estimates:
            found = changes(estimates.share[groups], sizes, estimates.variance[groups])
        else:
            found = changes(self.tally.counts[groups].toarray() / sizes[:, None], sizes)
        for (earlier, column), strengths in zip(pairwise(periods.values()), found, strict=True):
            for k in earlier.figures | column.figures:
                figure = column.figures.get(k, Figure(0, 0, ""))
                if k in column.figures or abs(strengths[k]) > 1:
                    column.figures[k] = figure._replace(change=float(strengths[k]))

    def _column(self, group: int) -> Column:
        where = dict(zip(self.facets, self.tally.values[group].tolist(), strict=True))
        size, estimates = int(self.tally.sizes[group]), self.tally.estimates
        own = slice(*self._bounds[group : group + 2])
        figures = {}
        for k, count in zip(self._labels[own].tolist(), self._counts[own].tolist(), strict=True):
            figures[k] = Figure(count, count / size, self._link(where, k, count) if count else "")
            if estimates:
                low, high = (float(bound[group, k]) for bound in self._intervals)
                estimate = float(estimates.share[group, k])
                figures[k] = figures[k]._replace(estimate=estimate, interval=(low, high))
        return Column(where, size, self._link(where, None, size), figures)


def in_parts(columns: list[Column]) -> list[list[Column]]:
    """About equally many in each, and no more than fit a page."""
    size = math.ceil(len(columns) / math.ceil(len(columns) / _COLUMNS)) if columns else 1
    return [columns[start : start + size] for start in range(0, len(columns), size)]


def is_period(dated: Facet, column: Column) -> bool:
    """And no empty or stray date."""
    value = dated.values[column.where[dated]]
    return bool(value) and value not in dated.strays
