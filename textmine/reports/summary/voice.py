"""Share of voice: each subject's part of all the mentions, over time, and its tone."""

from __future__ import annotations

import numpy as np

from ...base.catalogue import Catalogue
from .. import charts
from .changes import changes
from .findings import Finding, Findings, Series
from .tables import Column, Figure, Table, in_parts
from .tally import Summary


class Voice:
    """In its tables the subjects take the labels' place."""

    def __init__(self, summary: Summary, every: list[Series], words: Catalogue) -> None:
        assert summary.subject
        self._summary, self._words = summary, words
        self._subject, self._every = summary.subject, every
        total = sum(series.whole.size for series in every)
        self.overall = {
            self._number(series.whole): Figure(
                series.whole.size, series.whole.size / total, series.whole.link
            )
            for series in every
        }
        self.periods = self._periods()

    @property
    def tables(self) -> list[Table]:
        dated, rows = self._summary.dated, [(k, 0) for k in self.overall]
        return [Table([], dated, some, rows) for some in in_parts(self.periods)] if dated else []

    @property
    def chart(self) -> charts.Chart | None:
        if not (dated := self._summary.dated) or len(self.periods) < 2:
            return None
        periods = [dated.values[column.where[dated]] for column in self.periods]
        series = []
        for k in self.overall:
            figures = [column.figures[k] for column in self.periods]
            shares = (self._words.percent(figure.share) for figure in figures)
            titles = [
                f"{p} · {self._subject.values[k]}: {s}"
                for p, s in zip(periods, shares, strict=True)
            ]
            series.append(
                [charts.Value(f.share, t, f.link) for f, t in zip(figures, titles, strict=True)]
            )
        return charts.trends(self._words.gettext("Share of voice in each period"), periods, series)

    def findings(self, sentences: Findings) -> list[Finding]:
        """Who leads, and the strongest change of the latest period if it is beyond the noise."""
        names, percent = self._subject.values, self._words.percent
        shares = ", ".join(f"{names[k]} {percent(f.share)}" for k, f in self.overall.items())
        found = [Finding(self._words.gettext("Share of voice: {shares}.", shares=shares), {}, None)]
        if (dated := self._summary.dated) and len(self.periods) > 1:
            earlier, later = self.periods[-2:]
            k = max(later.figures, key=lambda k: later.figures[k].change)
            if later.figures[k].change > 1:
                name = self._words.gettext("the share of voice of {subject}", subject=names[k])
                period = later.where[dated]
                text = sentences.sentence(name, period, earlier.figures[k], later.figures[k])
                found.append(Finding(text, {self._subject: k, dated: period}, None))
        return found

    def _number(self, column: Column) -> int:
        return column.where[self._subject]

    def _periods(self) -> list[Column]:
        if not (dated := self._summary.dated):
            return []
        own = {(c.where[dated], self._number(c)): c for s in self._every for c in s.periods}
        if not (periods := sorted({period for period, _ in own})):
            return []
        counts = np.array(
            [[own[p, k].size if (p, k) in own else 0 for k in self.overall] for p in periods]
        )
        sizes = counts.sum(axis=1)
        moves = np.vstack([0 * counts[:1], changes(counts / sizes[:, None], sizes)])
        columns = []
        for row, period in enumerate(periods):
            figures = {}
            for place, k in enumerate(self.overall):
                count, link = (
                    int(counts[row, place]),
                    own[period, k].link if (period, k) in own else "",
                )
                figures[k] = Figure(count, count / sizes[row], link, change=moves[row, place])
            columns.append(Column({dated: period}, int(sizes[row]), "", figures))
        return columns
