"""A file of checked documents, and finding each among the predictions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from ...base.errors import TextmineError, excerpt
from ...base.notes import Note, Remark, counted, listed
from ...corpus.files import shown
from ...corpus.labels import is_none, label_key, labels_in
from ...corpus.layout import Layout
from ...corpus.rows import Row, Rows, cell_text, column_key
from ...pipeline.prediction import SUBJECT
from ...recipe.sheets import AT_RANDOM, DRAWN, SUGGESTED, read_rows

_COMPARED_CHARACTERS = 2000
"""Of a text, since a workbook may hold only its start."""
_MOST_SKIPPED = 0.1
"""With more rows left empty among the filled ones, an empty one may mean that the answer is right.
"""
_NUMBERED = "With no column of ids, run `predict` on the very files that `suggest` had, together."
_MISTYPED = 0.8
"""How like a known label an unknown one must be, to be taken for a slip."""


class Check(NamedTuple):
    place: str
    id: str
    subject: str
    labels: Sequence[str]
    cells: str
    """Its other cells, among which is the text. Empty if the file has no column of text."""


class Sample:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.checks: list[Check] = []
        self._unfilled = 0
        self._unknown: dict[str, str] = {}
        for path in paths:
            self._read(path)
        self.ids = {check.id for check in self.checks}
        self._candidates: dict[str, list[tuple[int, str, str]]] = defaultdict(list)

    @property
    def notes(self) -> list[Note]:
        unknown = listed({Remark.NEVER_PREDICTED: self._unknown.values()})
        return counted({Remark.UNCHECKED: self._unfilled}) + unknown

    def offer(self, row: int, own_id: str, subject: str, texts: Iterable[str]) -> None:
        """A prediction that has one of the `ids`."""
        parts = "\0".join(text[:_COMPARED_CHARACTERS] for text in texts)
        self._candidates[own_id].append((row, subject, parts))

    def matches(self) -> list[list[int]]:
        """For each check, the predictions that have its id, its text and its subject."""
        return list(map(self._match, self.checks))

    def labels(self, known: Mapping[str, str]) -> list[list[str]]:
        """Each check's, as ids. `known` has each id's name, and the sheet may use either."""
        ids = {label_key(name): i for i, name in known.items()} | {label_key(i): i for i in known}

        def find(label: str, place: str) -> str:
            if (key := label_key(label)) in ids:
                return label if label in known else ids[key]
            if near := get_close_matches(key, ids, 1, _MISTYPED):
                raise TextmineError(
                    f"{place}: no prediction has the label {label!r}. Is it {near[0]!r}? A "
                    "concept that was never predicted is known only with --model."
                )
            return self._unknown.setdefault(key, label)

        return [
            [] if is_none(check.labels) else [find(label, check.place) for label in check.labels]
            for check in self.checks
        ]

    def _match(self, check: Check) -> list[int]:
        if not (candidates := self._candidates.get(check.id)):
            raise TextmineError(
                f"{check.place}: no prediction has the id {check.id!r}. Give the predictions for "
                f"the documents that the sample was drawn from. {_NUMBERED}"
            )
        alike = [
            (row, subject, text)
            for row, subject, text in candidates
            if not check.cells or all(_plain(part) in check.cells for part in text.split("\0"))
        ]
        if not alike:
            raise TextmineError(
                f"{check.place}: the document {check.id!r} has another text in the predictions: "
                f"{excerpt(candidates[0][2], 60)!r}. It was edited, or is of another export. "
                + _NUMBERED
            )
        if wanted := label_key(check.subject):
            alike = [each for each in alike if label_key(each[1]) in ("", wanted)]
        if len({(subject, text) for _, subject, text in alike}) != 1:
            raise TextmineError(
                f"{check.place}: {len(alike)} predictions fit the id {check.id!r}. The sample "
                f"needs each document's text and, with several subjects, its `{SUBJECT}`."
            )
        return [row for row, _, _ in alike]

    def _read(self, path: Path) -> None:
        read = list(read_rows(path, Layout([SUGGESTED, "labels", "label"], ragged=True)))
        table = Rows([line for line, _ in read], [row for _, row in read])
        id_column, label_column = _columns(path, table)
        checks = {}
        for turn, line, row in zip(_turns(path, table), table.lines, table.rows, strict=True):
            place, cells = f"{shown(path)}, line {line}", Rows([], [row])
            try:
                labels = labels_in(cells.column(label_column)[0])
            except ValueError as error:
                raise TextmineError(f"{place}: {error}") from None
            own_id, subject = (cell_text(cells.column(n)[0]).strip() for n in (id_column, SUBJECT))
            if labels:
                checks[turn, line] = Check(place, own_id, subject, labels, _cells(row, table))
        if not checks:
            raise TextmineError(f"{shown(path)}: fill in the column {label_column!r} first.")
        first, last = min(checks)[0], max(checks)[0]
        if len(checks) < (1 - _MOST_SKIPPED) * (last - first + 1):
            raise TextmineError(
                f"{shown(path)}: many rows were passed over, so the rest are no random sample. "
                "Go in the order in which they were drawn. Write the label where the suggestion "
                "is right too, or (none)."
            )
        self._unfilled += len(table.rows) - len(checks)
        self.checks += checks.values()


def _turns(path: Path, table: Rows) -> Sequence[int]:
    """Each row's place in the draw, since the sheet may have been sorted."""
    if not table.has(SUGGESTED):
        return range(len(table.rows))
    marks = [re.fullmatch(rf"{AT_RANDOM} (\d{{1,9}})", cell_text(c)) for c in table.column(DRAWN)]
    if not all(marks):
        raise TextmineError(
            f"{shown(path)}: these documents were chosen for being doubtful, so they would give "
            "false intervals. Draw a sample with `textmine suggest --random`."
        )
    return [int(mark[1]) for mark in marks if mark]


def _columns(path: Path, table: Rows) -> tuple[str, str]:
    """Those of the ids and of the labels. A sheet from `suggest` names them as its recipe does."""
    names = list(table.names)
    if not table.has(SUGGESTED):
        labels = next(filter(table.has, ("labels", "label")), None)
        if not (labels and table.has("id")):
            raise TextmineError(f"{shown(path)}: a sample needs the columns id, text and labels.")
        return "id", labels
    before_suggestion = names[names.index(table.keys(SUGGESTED)[0]) - 1]
    id_column = "id" if table.has("id") else names[0]
    return id_column, "labels" if table.has("labels") else before_suggestion


def _cells(row: Row, table: Rows) -> str:
    has_text = any(
        column_key(name) not in ("id", "labels", "label", SUBJECT) for name in table.names
    )
    return "\0".join(_plain(cell_text(cell)) for cell in row.values()) if has_text else ""


def _plain(text: str) -> str:
    """Its letters and digits, since an editor may change spaces, quotes and composed accents."""
    return "".join(filter(str.isalnum, label_key(text)))
