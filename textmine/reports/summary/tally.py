"""Counting predictions by their labels and by any other columns."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.errors import TextmineError, choices
from ...base.notes import Note, Remark, counted
from ...base.parallel import map_ordered
from ...corpus.dates import DateError, days
from ...corpus.markup import html_text
from ...corpus.rows import Row, Rows, cell_text
from ...corpus.writers import free_name
from ...pipeline.prediction import Silence
from .facets import Facet, flattened

Predictions = Callable[[], Iterable[tuple[str, Rows]]]
"""Gives the rows afresh, each part with the name of its file."""

NO_LABEL = "(no label)"
_ROWS_AT_ONCE = 10_000
_OWN = ("label", "name", "documents", "share")


class Cells(NamedTuple):
    """The combinations of some facets' values that occur, in order."""

    values: Array
    """Cells by facets: the place of each value."""
    sizes: Array
    rows: Array
    """The documents of the first cell, then of the next."""


class Summary:
    """It holds numbers for each document, and no text."""

    def __init__(
        self,
        read: Predictions,
        by: Sequence[str],
        date_format: str | None = None,
        once: bool = False,
        text: Sequence[str] = (),
        html: bool = False,
        format_option: str = "--date-format",
    ) -> None:
        """With `once`, near-identical texts count once, in the earliest period that has one.

        `format_option` is where the user gives `date_format`.
        """
        self.read, self.text, self._html = read, list(text), html
        # The longest column will do to show. To compare, a guess could merge what is not alike.
        if once and not text:
            self.text = ["text"]
        self.labels, self.facets = Facet("labels"), list(map(Facet, dict.fromkeys(by)))
        self._names: dict[str, str] = {}
        self._mentions = [np.empty(0, bool)]
        if once:
            from .stories import signatures

            hashes = list(map_ordered(lambda rows: signatures(self.texts(rows)), self._scan()))
        else:
            deque(self._scan(), 0)
        self.labels.close(exact=True)
        self.names = [self._names.get(v) or v or NO_LABEL for v in self.labels.values]
        for facet in self.facets:
            try:
                facet.close(date_format, format_option)
            except DateError as error:
                raise TextmineError(f"{self._place(facet, error.text)}: {error}") from None
        mentions = np.concatenate(self._mentions)
        self.rows = np.flatnonzero(mentions)
        """The documents that count."""
        if not len(self.rows):
            raise TextmineError("No document mentions the focus, so there is nothing to count.")
        self.unmentioned, self.copies = len(mentions) - len(self.rows), 0
        if once:
            joined = np.concatenate(hashes)
            del hashes  # They are the largest thing held.
            self._merge_copies(joined)

    def _merge_copies(self, hashes: Array) -> None:
        from .stories import stories

        if dated := self.dated:
            periods = dated.matrix.indices[self.rows]
            self.rows = self.rows[np.argsort(periods, kind="stable")]
        firsts = np.unique(stories(hashes)[self.rows], return_index=True)[1]
        self.copies = len(self.rows) - len(firsts)
        self.rows = np.sort(self.rows[firsts])

    @property
    def dated(self) -> Facet | None:
        return next((facet for facet in self.facets if facet.dated), None)

    @property
    def notes(self) -> list[Note]:
        return counted({Remark.UNMENTIONED: self.unmentioned, Remark.COPIES: self.copies})

    def cells(self, facets: Sequence[Facet]) -> Cells:
        """A document with several values of a facet is in a cell for each."""
        shape = [len(facet.values) for facet in facets]
        if math.prod(shape) >= 2**63:
            raise TextmineError("The columns have too many combinations. Group by fewer.")
        rows, keys = self.rows, np.zeros(len(self.rows), np.int64)
        for facet, width in zip(facets, shape, strict=True):
            own = facet.matrix[rows]
            rows, keys = (np.repeat(a, np.diff(own.indptr)) for a in (rows, keys))
            keys = keys * width + own.indices
        order = np.argsort(keys.astype(np.min_scalar_type(math.prod(shape))), kind="stable")
        distinct, sizes = np.unique(keys[order], return_counts=True)
        values = np.array(np.unravel_index(distinct, shape or [1]))[: len(shape)].T
        return Cells(values, sizes, rows[order])

    def sheet(self) -> Iterator[list[Row]]:
        """A row for each label of each group. Its share is of the group's documents."""
        cells, groups = self.cells([*self.facets, self.labels]), self.cells(self.facets)
        group = np.cumsum(np.diff(cells.values[:, :-1], axis=0, prepend=-1).any(axis=1))
        shares = (cells.sizes / groups.sizes[np.maximum(group - 1, 0)]).round(4)
        titles = [facet.title for facet in self.facets]
        names = [free_name(t, {*titles, t}) if t.lower() in _OWN else t for t in titles]
        texts = [*(facet.values for facet in self.facets), self.labels.values, self.names]
        for part in np.array_split(
            np.lexsort((-cells.sizes, group)), len(group) // _ROWS_AT_ONCE + 1
        ):
            places = cells.values[part].T.tolist()
            columns = [
                map(t.__getitem__, p) for t, p in zip(texts, [*places, places[-1]], strict=True)
            ]
            rows = zip(*columns, cells.sizes[part].tolist(), shares[part].tolist(), strict=True)
            yield [dict(zip((*names, *_OWN), row, strict=True)) for row in rows]

    def texts(self, rows: Rows) -> list[str]:
        columns = (map(cell_text, rows.column(name)) for name in self.text)
        texts = list(map(" ".join, zip(*columns, strict=True))) or [""] * len(rows.rows)
        return list(map(html_text, texts)) if self._html else texts

    def _scan(self) -> Iterator[Rows]:
        present: dict[str, None] = {}
        place, found = "", set[str]()
        for place, rows in self.read():
            if not rows.rows:
                continue
            if not rows.keys("labels"):
                raise TextmineError(
                    f"{place}: no column is named 'labels'. Give a file that `textmine predict` "
                    "wrote."
                )
            if not present:
                self._choose_text(place, rows)
            present |= rows.names
            found |= {facet.column for facet in self.facets if rows.has(facet.column)}
            for facet in self.facets:
                facet.add(rows.column(facet.column))
            if self.labels.add(labels := rows.column("labels")):
                ids, names = flattened(labels)[0], flattened(rows.column("names"))[0]
                if len(ids) == len(names):
                    self._names |= zip(ids, names, strict=True)
            mentions = np.ones(len(labels), bool)
            if "note" in rows.names:
                silences = map(Silence.of_note, rows.column("note"))
                mentions[:] = [silence is not Silence.UNMENTIONED for silence in silences]
            self._mentions.append(mentions)
            yield rows
        if not present:
            raise TextmineError(f"{place or 'The input'}: there is no prediction in it.")
        for facet in self.facets:
            if facet.column not in found:
                raise facet.missing(place, present)

    def _choose_text(self, place: str, rows: Rows) -> None:
        """Unless it is named, the text is the column of that name or else the longest."""
        for name in self.text:
            if not rows.has(name):
                raise TextmineError(
                    f"{place}: no column is named {name!r}. {choices(name, rows.names)} "
                    "Name the column of text with --text."
                )
        sizes = {
            name: sum(len(cell) for cell in rows.column(name) if isinstance(cell, str))
            for name in rows.names
            if name not in ("id", "labels", "names", "scores", "note", "explanation")
        }
        self.text = self.text or rows.keys("text")[:1] or sorted(sizes, key=sizes.__getitem__)[-1:]

    def _place(self, facet: Facet, day: str) -> str:
        for place, rows in self.read():
            if day in (found := days(rows.column(facet.column))):
                return f"{place}, line {rows.lines[found.index(day)]}"
        return facet.column
