"""The sentences that open the summary, each with the documents behind it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...base.catalogue import Catalogue
from .facets import Facet
from .labels import Labels
from .tables import Column, Figure, Where

_FINDINGS = 3


class Finding(NamedTuple):
    text: str
    where: Where
    label: int | None
    """With `where`, it says which documents drove it."""


class Series(NamedTuple):
    """One subject's groups."""

    subject: str
    whole: Column
    periods: list[Column]


class Findings:
    def __init__(self, labels: Labels, dated: Facet | None, words: Catalogue) -> None:
        self._labels, self._dated, self._words = labels, dated, words

    def largest(self, series: Series) -> Iterator[Finding]:
        """Of the concepts that have none below them."""
        figures = series.whole.figures
        parents = {parent for k in figures for parent in self._labels.parents[k]}
        own = [
            k for k in figures if self._labels.ids[k] and k not in parents and figures[k].documents
        ]
        if own:
            k = max(own, key=lambda k: figures[k].best)
            text = self._words.gettext(
                "{label} is the largest theme, with {share} of the documents.",
                label=self._name(series, k),
                share=self._share(figures[k]),
            )
            yield Finding(text, series.whole.where, k)

    def changes(self, every: list[Series], latest: int) -> list[Finding]:
        """Those of the latest period that are beyond the noise, or else the strongest one."""
        moves = []
        for series in every:
            if len(series.periods) > 1 and self._place(series.periods[-1]) == latest:
                figures = series.periods[-1].figures
                moves += [(series, k, f) for k, f in figures.items() if self._labels.ids[k]]
        moves.sort(key=lambda move: -abs(move[2].change))
        real = [move for move in moves if abs(move[2].change) > 1]
        chosen = islice(real or [move for move in moves[:1] if move[2].change], _FINDINGS)
        return [self._moved(series, k, *series.periods[-2:]) for series, k, _ in chosen]

    def sentence(self, name: str, period: int, before: Figure, after: Figure) -> str:
        assert self._dated
        gettext = self._words.gettext
        values = {
            "label": name,
            "period": self._dated.values[period],
            "before": self._share(before),
            "after": self._share(after),
        }
        if after.best > before.best:
            text = gettext("In {period}, {label} rose from {before} to {after}.", **values)
        else:
            text = gettext("In {period}, {label} fell from {before} to {after}.", **values)
        if abs(after.change) > 1:
            return gettext("{change} That is beyond the noise.", change=text)
        return gettext("No change is beyond the noise. The strongest: {change}", change=text)

    def _moved(self, series: Series, label: int, earlier: Column, later: Column) -> Finding:
        before, after = earlier.figures.get(label, Figure(0, 0, "")), later.figures[label]
        text = self.sentence(self._name(series, label), self._place(later), before, after)
        return Finding(text, (later if after.best > before.best else earlier).where, label)

    def _place(self, column: Column) -> int:
        assert self._dated
        return column.where[self._dated]

    def _name(self, series: Series, label: int) -> str:
        name = self._labels.names[label]
        if series.subject:
            return self._words.gettext(
                "“{label}” for {subject}", label=name, subject=series.subject
            )
        return self._words.gettext("“{label}”", label=name)

    def _share(self, figure: Figure) -> str:
        percent = self._words.percent
        if not figure.interval:
            return percent(figure.share)
        low, high = map(percent, figure.interval)
        return f"{percent(figure.best)} ({low.removesuffix('%')}–{high})"
