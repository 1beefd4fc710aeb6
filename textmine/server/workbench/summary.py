"""The summary of the labels as they stand, corrected by the spot checks."""

from __future__ import annotations

import json
from collections.abc import Iterator
from urllib.parse import urlencode

import numpy as np
from scipy.sparse import csr_array, hstack

from ...base.arrays import Array, row_sizes
from ...base.catalogue import Catalogue
from ...base.notes import Remark, counted
from ...corpus.rows import column_key
from ...reports.listing import Source
from ...reports.summary.estimation import LEAST_CHECKS, Checks
from ...reports.summary.labels import Labels
from ...reports.summary.page import render
from ...reports.summary.reading import TONE
from ...reports.summary.tables import Where
from ...reports.summary.tally import Summary
from .board import Board
from .session import Trained
from .shapes import Figure, Grouping

_LABEL = "labels"


def summary(trained: Trained, board: Board, grouping: Grouping) -> Summary:
    collection = board.collection
    names = dict(zip(board.ids, board.names, strict=True))
    labels = Labels([*board.ids, ""], names, board.taxonomy.broader)
    unanswered = csr_array(row_sizes(board.labels)[:, None] == 0)
    matrix = labels.rolled_up(hstack([board.labels.astype(bool), unanswered], "csr"))
    outside = collection.shown & collection.unmentioned & ~board.judged
    rows = np.flatnonzero(collection.shown & ~outside)
    facets = [collection.facet(by, grouping.date_format) for by in dict.fromkeys(grouping.by)]
    confidence = np.where(board.judged, 1, board.confidence)
    found = Summary(labels, matrix, rows, facets, confidence)
    if tone := next((name for name in collection.columns if column_key(name) == TONE), None):
        found.tone = collection.facet(tone, grouping.date_format)
    if grouping.once:
        found.rows = found.without_repeated_stories(collection.stories)
    left_out = {Remark.UNMENTIONED: outside.sum(), Remark.COPIES: len(rows) - len(found.rows)}
    found.remarks, found.checks = counted(left_out), _checks(trained, board, found)
    return found


def page(trained: Trained, board: Board, grouping: Grouping, words: Catalogue) -> str:
    found = summary(trained, board, grouping)

    def link(where: Where, label: int | None, _: int) -> str:
        values = {facet.title: facet.values[place] for facet, place in where.items()}
        values |= {} if label is None else {_LABEL: found.labels.ids[label]}
        figure = json.dumps(grouping.model_dump() | {"values": values}, ensure_ascii=False)
        return f"../#documents?{urlencode({'figure': figure}, errors='replace')}"

    def sources(rows: Array) -> Iterator[Source]:
        for document in map(board.collection.documents.__getitem__, rows):
            yield Source(document.id, document.text, document.columns)

    return render(found, sources, words, trained.pipeline, link=link)


def behind(trained: Trained, board: Board, figure: Figure) -> Array:
    """Which documents a figure of the summary counts."""
    found = summary(trained, board, figure)
    columns = {facet.title: (facet.matrix, facet.values) for facet in found.groupings}
    passes = np.isin(np.arange(len(board.collection)), found.rows)
    for title, (matrix, values) in (columns | {_LABEL: (found.matrix, found.labels.ids)}).items():
        if title in figure.values:
            places = [place for place, own in enumerate(values) if own == figure.values[title]]
            passes &= row_sizes(matrix[:, places]) > 0
    return passes


def _checks(trained: Trained, board: Board, found: Summary) -> Checks | None:
    """The model has learned the checked labels since, so its answer is the one from before that."""
    rows = found.rows[board.judged[found.rows]]
    digests = board.collection.digests
    # Of equal texts, only one was drawn.
    drawn = {digests[row]: place for place, row in enumerate(rows) if digests[row] in board.shown}
    if len(drawn) < LEAST_CHECKS:
        return None
    answers = (
        trained.held_out.get(rows[place], board.shown[digest]) for digest, place in drawn.items()
    )
    ids = [[board.ids[k] for label in own for k in board.heirs(label)] for own in answers]
    return Checks(rows, found.matrix[rows], np.array([*drawn.values()]), found.labels.matrix(ids))
