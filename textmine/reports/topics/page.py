"""The topics as one page that works offline: their words, documents, and rise and fall."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.errors import TextmineError
from ...corpus.account import short_name
from ...corpus.dates import DateError
from ...discovery.archive import Discovery
from .. import charts
from ..summary.facets import Facet
from ..templates import render_template

_TITLE = b"<title>textmine topics"
_HEAD_BYTES = 1000
_TYPICAL, _OPEN = 20, 3
"""The documents listed for each topic, and how many of those show at once."""
_MOST_PERIODS, _LEAST_DOCUMENTS = 40, 30
"""The period is the shortest of which there are at most so many, with so many documents each."""
_BEYOND_CHANCE, _LEAST_FACTOR = 3, 1.3
"""A rise or fall is of this many standard errors, and by this factor."""


class _Trend(NamedTuple):
    chart: charts.Chart
    change: str
    earlier: float
    later: float
    """The topic's share of each half of the documents, by date."""


def refuse_other_page(path: Path) -> None:
    """The page's name is a default, so nobody has asked for another file to be replaced."""
    if path.is_file():
        with path.open("rb") as file:
            if _TITLE not in file.read(_HEAD_BYTES):
                raise TextmineError(f"{path} is left as it is. Name another page with --page.")


def render(discovery: Discovery, date_format: str | None = None) -> tuple[str, list[str]]:
    """The page, and any notes."""
    notes, periods = [], None
    try:
        periods = _periods(discovery, date_format)
    except DateError as error:
        notes.append(f"The page has no trends, since in {discovery.date_column!r} {error}")
    page = render_template(
        "topics/topics.html",
        discovery=discovery,
        files=list(map(short_name, discovery.account.rows)),
        explored=int((discovery.best >= 0).sum()),
        typical={topic.name: discovery.typical(topic, _TYPICAL) for topic in discovery.topics},
        shown=_OPEN,
        periods=periods,
        trends=_trends(discovery, periods) if periods else {},
        notes=notes,
    )
    return page, notes


def _periods(discovery: Discovery, date_format: str | None) -> Facet | None:
    """With only the periods that have a document, so that one stray date hides nothing."""
    if not discovery.date_column:
        return None
    most = np.clip(len(discovery.days) // _LEAST_DOCUMENTS, 3, _MOST_PERIODS)
    for period in ("day", "week", "month", "quarter", "year"):
        facet = Facet(f"{discovery.date_column}:{period}")
        facet.add(discovery.days)
        facet.close(date_format, "--date-format")
        used = [place for place in np.unique(facet.matrix.indices) if facet.values[place]]
        if len(used) <= most:
            break
    facet.values, facet.matrix = [facet.values[place] for place in used], facet.matrix[:, used]
    return facet if len(used) > 1 else None


def _trends(discovery: Discovery, periods: Facet) -> dict[str, _Trend]:
    totals = periods.matrix.sum(axis=0)
    middle = np.abs(np.cumsum(totals)[:-1] - totals.sum() / 2).argmin() + 1
    halves = np.add.reduceat(totals, [0, middle])
    trends = {}
    for k, topic in enumerate(discovery.topics):
        counts = periods.matrix[np.flatnonzero(discovery.best == k)].sum(axis=0)
        earlier, later = np.add.reduceat(counts, [0, middle]) / halves
        usual = counts.sum() / totals.sum()
        error = np.sqrt(usual * (1 - usual) * (1 / halves).sum())
        is_real = abs(later - earlier) > _BEYOND_CHANCE * error
        is_large = max(earlier, later) > _LEAST_FACTOR * min(earlier, later)
        change = ("rising" if later > earlier else "falling") if is_real and is_large else ""
        shares = zip(periods.values, (counts / totals).tolist(), strict=True)
        values = [charts.Value(share, f"{period}: {share:.0%}") for period, share in shares]
        title = f"Share of each {periods.period}'s documents"
        chart = charts.bars(title, periods.values, values, shares=True)
        trends[topic.name] = _Trend(chart, change, earlier, later)
    return trends
