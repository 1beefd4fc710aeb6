"""The summary as one page to hand over: what changed, the figures, and their documents."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.catalogue import Catalogue
from .. import charts
from ..listing import Source
from ..templates import render_template
from .documents import Documents
from .facets import Facet
from .findings import Finding, Findings, Series
from .tables import Column, Figure, Grouping, Link, Table, is_period
from .tally import Summary
from .voice import Voice

if TYPE_CHECKING:
    from ...pipeline.scorer import Scorer

_MOST_BARS = 6000
"""In one subject's charts. The tables have what is left out."""
_MOST_CHARTS = 36


class Heading(NamedTuple):
    title: str = ""
    source: str = ""


class _Part(NamedTuple):
    """The tables of one grouping."""

    facets: list[Facet]
    tables: list[Table]
    left_out: int


class _Section(NamedTuple):
    series: Series
    labels: list[tuple[int, int]]
    tones: list[Column]
    volume: charts.Chart | None
    trends: list[charts.Chart]
    has_more_trends: bool
    parts: list[_Part]


def render(
    summary: Summary,
    sources: Callable[[Array], Iterable[Source]],
    words: Catalogue,
    model: Scorer | None = None,
    heading: Heading | None = None,
    link: Link | None = None,
) -> str:
    """With `link` it is for a frame in another page, which shows the documents behind a figure."""
    documents = Documents(summary, sources, model, words)
    page = _Page(summary, words, link or documents.link)
    findings = page.findings()
    quoted: list[list[int]] = []
    for finding in findings:
        quoted.append(documents.driving(finding, [row for rows in quoted for row in rows]))
    listed = documents.read(page.finest.tally if not link else None, quoted)
    return render_template(
        "summary/summary.html",
        words,
        framed=bool(link),
        heading=heading or Heading(),
        summary=summary,
        span=page.span,
        names=documents.label_names,
        findings=[
            (finding.text, [listed[row] for row in rows])
            for finding, rows in zip(findings, quoted, strict=True)
        ],
        voice=page.voice,
        sections=page.sections,
        listed=documents.as_json(listed),
    )


class _Page:
    def __init__(self, summary: Summary, words: Catalogue, link: Link) -> None:
        self._summary, self._words, self._dated = summary, words, summary.dated
        asked = summary.facets
        singles = summary.groupings[len(summary.subjects) :]
        self._whole = Grouping(summary, [], link)
        groupings: list[tuple[Facet, ...]] = [(facet,) for facet in singles]
        if len(asked) > 1:
            groupings.append(tuple(sorted(asked, key=lambda facet: facet is self._dated)))
        self._groupings = {own: Grouping(summary, list(own), link) for own in groupings}
        self.finest = max(
            [self._whole, *self._groupings.values()], key=lambda g: len(g.tally.sizes)
        )
        wholes = self._whole.tally
        by_size = wholes.values[np.argsort(-wholes.sizes, kind="stable")]
        subjects = by_size[:, 0].tolist() if summary.subject else [None]
        self.sections = list(map(self._section, subjects))
        self._every = [section.series for section in self.sections]
        self.voice = Voice(summary, self._every, words) if summary.subject else None

    @property
    def span(self) -> list[str]:
        """The periods from the first to the last."""
        return [self._dated.values[place] for place in self._periods] if self._dated else []

    @property
    def _periods(self) -> list[int]:
        if not (dated := self._dated):
            return []
        used = self._groupings[dated,].tally.values[:, -1]
        real = [k for k in set(used.tolist()) if dated.values[k] not in ("", *dated.strays)]
        return list(range(min(real), max(real) + 1)) if real else []

    def findings(self) -> list[Finding]:
        sentences = Findings(self._summary.labels, self._dated, self._words)
        found = self.voice.findings(sentences) if self.voice else []
        if periods := self._periods:
            found += sentences.changes(self._every, periods[-1])
        return found + [each for series in self._every for each in sentences.largest(series)]

    def _section(self, subject: int | None) -> _Section:
        summary = self._summary
        (whole,), _ = self._whole.columns(subject)
        figures = whole.figures
        order = sorted(figures, key=lambda k: (not summary.labels.ids[k], -figures[k].best))
        parts, columns = [], {}
        for facets, grouping in self._groupings.items():
            columns[facets], left_out = grouping.columns(subject)
            tables = list(grouping.tables(columns[facets], order))
            parts.append(_Part(list(facets), tables, left_out))
        dated = self._dated
        periods = [c for c in columns[dated,] if is_period(dated, c)] if dated else []
        name = summary.subject.values[subject] if summary.subject and subject is not None else ""
        labels = summary.labels.outline(order)
        concepts = [k for k, _ in labels if summary.labels.ids[k]]
        volume, trends = self._charts(periods, concepts)
        tones = columns[summary.tone,] if summary.tone else []
        series, has_more = Series(name, whole, periods), len(trends) < len(concepts)
        return _Section(series, labels, tones, volume, trends, has_more, parts)

    def _charts(
        self, columns: list[Column], labels: list[int]
    ) -> tuple[charts.Chart | None, list[charts.Chart]]:
        """The documents in each period, and each label's share of them."""
        if not (dated := self._dated) or len(columns) < 2:
            return None, []
        by_place = {column.where[dated]: column for column in columns}
        places = [place for place in self._periods if place >= min(by_place)]
        periods = [dated.values[place] for place in places]
        own = [by_place.get(place) for place in places]
        percent, number = self._words.percent, self._words.number

        def size(period: str, column: Column | None) -> charts.Value:
            if not column:
                return charts.Value(None)
            return charts.Value(column.size, f"{period}: {number(column.size)}", column.link)

        def share(period: str, figure: Figure | None) -> charts.Value:
            if not figure:
                return charts.Value(None)
            title = f"{period}: {percent(figure.best)}"
            return charts.Value(figure.best, title, figure.link, figure.interval)

        title = self._words.gettext("Documents in each period")
        volume = charts.bars(title, periods, list(map(size, periods, own)), shares=False)
        trends = []
        for k in labels[: min(_MOST_CHARTS, _MOST_BARS // len(periods))]:
            figures: list[Any] = [column and column.figures.get(k) for column in own]
            values = list(map(share, periods, figures))
            trends.append(charts.bars(self._summary.labels.names[k], periods, values, shares=True))
        return volume, trends
