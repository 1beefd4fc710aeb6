"""From files of predictions to a summary, and back to the documents that its page lists."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.arrays import Array
from ...base.errors import TextmineError, choices
from ...base.notes import Remark, counted
from ...base.parallel import map_ordered
from ...corpus.corpus import Corpus
from ...corpus.dates import DateError, days
from ...corpus.files import shown
from ...corpus.markup import html_text
from ...corpus.rows import Rows, cell_text, column_key
from ...pipeline.prediction import COLUMNS, SUBJECT, Silence
from ..listing import Source
from .estimation import LEAST_CHECKS, Checks
from .facets import Facet, flattened
from .labels import Labels
from .repeats import Repeats
from .sample import Sample
from .tally import Summary

if TYPE_CHECKING:
    from ...pipeline.scorer import Scorer

TONE = "tone"


class Predictions:
    """They are read afresh each time, and no text is kept."""

    def __init__(
        self,
        corpus: Corpus,
        text: Sequence[str] = (),
        html: bool = False,
        model: Scorer | None = None,
    ) -> None:
        """`text` names the columns of text. The `model` knows them, and the concepts' parents."""
        self._corpus, self._text, self._html, self._model = corpus, list(text), html, model
        if model:
            self._html |= bool(model.recipe_["data"].get("html"))
        self._answers = Facet("labels")
        self._names = dict(zip(model.labels_, model.names_, strict=True)) if model else {}
        self._subject: Facet | None = None
        self._tone: Facet | None = None
        self._mentions: list[Array] = []
        self._confidence: list[Array] = []
        self._repeats = Repeats()

    def summary(
        self,
        by: Sequence[str],
        date_format: str | None = None,
        once: bool = False,
        sample: Sample | None = None,
    ) -> Summary:
        """With `once`, near-identical texts count once, in the earliest period that has one."""
        facets = list(map(Facet, dict.fromkeys(by)))
        scan = self._scan(facets, sample, may_guess_text=not once)
        if once:
            from .stories import signatures, stories

            numbers = stories(
                np.vstack(list(map_ordered(lambda r: signatures(self._texts(r)), scan)))
            )
        else:
            deque(scan, 0)
        self._close(facets, date_format)
        truth = sample.labels(self._names) if sample else []
        broader = self._model.concepts_.get("broader", {}) if self._model else {}
        checked = [label for own in truth for label in own or [""]]
        labels = Labels([*self._answers.values, *checked], self._names, broader)

        mentions, is_repeat = np.concatenate(self._mentions), self._repeats.superseded()
        if not mentions.any():
            raise TextmineError("No document mentions the focus, so there is nothing to count.")
        rows, matrix = np.flatnonzero(mentions & ~is_repeat), labels.rolled_up(self._answers.matrix)
        confidence = np.concatenate(self._confidence)
        summary = Summary(labels, matrix, rows, facets, confidence, self._subject, self._tone)
        if once:
            summary.rows = summary.without_repeated_stories(numbers)
        summary.remarks = counted(
            {
                Remark.UNMENTIONED: (~mentions & ~is_repeat).sum(),
                Remark.REPEATED: is_repeat.sum(),
                Remark.COPIES: len(rows) - len(summary.rows),
            }
        )
        if sample:
            summary.checks = _checks(summary, sample, truth)
            summary.remarks += sample.notes
        return summary

    def sources(self, wanted: Array) -> Iterator[Source]:
        """Some documents, by their rows in ascending order."""
        start = 0
        for _, rows in self._read():
            first, last = wanted.searchsorted([start, start + len(rows.rows)])
            some = Rows([], [rows.rows[row - start] for row in wanted[first:last].tolist()])
            for text, cells in zip(self._texts(some), some.rows, strict=True):
                yield Source(cell_text(cells.get("id")), text, cells)
            start += len(rows.rows)
            if last == len(wanted):
                return

    def _read(self) -> Iterator[tuple[str, Rows]]:
        return ((shown(read.source.path), read.rows) for read in self._corpus.rows())

    def _texts(self, rows: Rows) -> list[str]:
        columns = (map(cell_text, rows.column(name)) for name in self._text)
        texts = list(map("\n".join, zip(*columns, strict=True))) or [""] * len(rows.rows)
        return list(map(html_text, texts)) if self._html else texts

    def _scan(
        self, facets: list[Facet], sample: Sample | None, may_guess_text: bool
    ) -> Iterator[Rows]:
        present: dict[str, None] = {}
        place, start, found = "", 0, set[str]()
        for place, rows in self._read():
            if not rows.keys("labels"):
                raise TextmineError(
                    f"{place}: no column is named 'labels'. Give a file that `textmine predict` "
                    "wrote."
                )
            if not present:
                self._choose_text(place, rows, may_guess_text)
                self._choose_facets(rows, facets)
            present |= rows.names
            found |= {facet.column for facet in facets if rows.has(facet.column)}
            for facet in self._all(facets):
                facet.add(rows.column(facet.column))
            self._add_answers(rows)
            self._repeats.add(place, rows, [*self._text, SUBJECT] if self._subject else self._text)
            if sample:
                self._offer(rows, start, sample)
            start += len(rows.rows)
            yield rows
        if not present:
            raise TextmineError(f"{place or 'The input'}: there is no prediction in it.")
        for facet in facets:
            if facet.column not in found:
                raise facet.missing(place, present)

    def _all(self, facets: list[Facet]) -> list[Facet]:
        return list(dict.fromkeys(filter(None, [*facets, self._subject, self._tone])))

    def _add_answers(self, rows: Rows) -> None:
        if self._answers.add(labels := rows.column("labels")):
            ids, names = flattened(labels)[0], flattened(rows.column("names"))[0]
            self._names |= zip(ids, names if len(ids) == len(names) else ids, strict=True)
        mentions = np.ones(len(labels), bool)
        if "note" in rows.names:
            silences = map(Silence.of_note, rows.column("note"))
            mentions[:] = [silence is not Silence.UNMENTIONED for silence in silences]
        self._mentions.append(mentions)
        self._confidence.append(_first_scores(rows.column("scores")))

    def _offer(self, rows: Rows, start: int, sample: Sample) -> None:
        for place, own_id in enumerate(map(cell_text, rows.column("id"))):
            if own_id.strip() in sample.ids:
                row = Rows([], [rows.rows[place]])
                subject = cell_text(row.column(SUBJECT)[0]) if self._subject else ""
                texts = (cell_text(row.column(name)[0]) for name in self._text)
                sample.offer(start + place, own_id.strip(), subject, texts)

    def _choose_text(self, place: str, rows: Rows, may_guess: bool) -> None:
        """The longest column will do to show. To compare, a guess could merge what is not alike."""
        if not self._text and self._model:
            self._text = list(filter(rows.has, self._model.recipe_["data"]["text"]))
        if not self._text and (rows.has("text") or not may_guess):
            self._text = ["text"]
        for name in self._text:
            if not rows.has(name):
                raise TextmineError(
                    f"{place}: no column is named {name!r}. {choices(name, rows.names)} "
                    "Name the column of text with --text."
                )
        sizes = {
            name: sum(len(cell) for cell in rows.column(name) if isinstance(cell, str))
            for name in rows.names
            if name not in {*COLUMNS, SUBJECT, "explanation", "url"}
        }
        self._text = self._text or sorted(sizes, key=sizes.__getitem__)[-1:]

    def _choose_facets(self, rows: Rows, facets: list[Facet]) -> None:
        """An e-mail has a subject too, but only a prediction's own stands before its labels."""
        asked = {column_key(facet.title): facet for facet in facets}
        if list(rows.names)[1:3] == [SUBJECT, "labels"]:
            self._subject = Facet(SUBJECT)
            facets[:] = [facet for facet in facets if facet is not asked.get(SUBJECT)]
        if rows.has(TONE):
            self._tone = asked.get(TONE) or Facet(TONE)

    def _close(self, facets: list[Facet], date_format: str | None) -> None:
        self._answers.close(exact=True)
        self._names.pop("", None)
        for facet in self._all(facets):
            try:
                facet.close(date_format, "--date-format", exact=facet is self._subject)
            except DateError as error:
                raise TextmineError(f"{self._place(facet, error.text)}: {error}") from None

    def _place(self, facet: Facet, day: str) -> str:
        for place, rows in self._read():
            if day in (found := days(rows.column(facet.column))):
                return f"{place}, line {rows.lines[found.index(day)]}"
        return facet.column


def _first_scores(cells: list[Any]) -> Array:
    """0 where there is none. They only choose which documents are quoted."""
    with suppress(LookupError, TypeError, ValueError):
        if type(cells[0]) is list:
            return np.array([cell[0] if cell else 0 for cell in cells], np.float32)
        return np.array([str(cell or 0).partition(";")[0] for cell in cells], np.float32)
    return np.zeros(len(cells), np.float32)


def _checks(summary: Summary, sample: Sample, truth: list[list[str]]) -> Checks:
    """Those of the documents that count. One that was checked twice has its later labels."""
    counts = np.zeros(summary.matrix.shape[0], bool)
    counts[summary.rows] = True
    by_row: dict[int, list[str]] = {}
    for rows, labels in zip(sample.matches(), truth, strict=True):
        by_row |= dict.fromkeys([row for row in rows if counts[row]][-1:], labels)
    if len(by_row) < LEAST_CHECKS:
        raise TextmineError(
            f"Only {len(by_row)} of the counted documents have been checked. It takes "
            f"{LEAST_CHECKS} at least, and 200 is a good number."
        )
    checked = np.array(list(by_row))
    matrix = summary.labels.matrix(by_row.values())
    return Checks(checked, matrix, np.arange(len(checked)), summary.matrix[checked])
