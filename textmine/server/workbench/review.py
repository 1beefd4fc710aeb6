"""The documents to review next."""

from __future__ import annotations

import time
from contextlib import suppress
from itertools import islice
from threading import Lock
from typing import Literal

import numpy as np

from ...base.arrays import Array
from ...base.errors import TextmineError
from ...corpus.documents import Batch
from ...corpus.labels import NONE
from ...evaluation.auditing import doubts
from ...pipeline.prediction import predictions
from ...training.suggestion import choose
from .board import Board
from .documents import card
from .session import Trained
from .shapes import Question

Kind = Literal["useful", "random", "doubtful"]

SHOWN_CHARACTERS = 1200
_AT_ONCE = 10
_POOL, _OPENING = 1000, 1000
"""The useful documents are chosen among so many, by their first so many characters."""
_CHOICES = 9
_LEASE_SECONDS = 600
"""For so long, a document that one tab was given goes to no other."""
_LABELS_BETWEEN_AUDITS = 25


class Reviewer:
    def __init__(self) -> None:
        self._leases: dict[str, tuple[str, float]] = {}
        """By digest: the tab, and until when."""
        self._audit: tuple[object, list[tuple[int, list[str]]]] = (None, [])
        self._lock = Lock()

    def questions(
        self, trained: Trained, board: Board, kind: Kind, tab: str, had: list[str]
    ) -> list[Question]:
        """`had` are the digests that the tab holds, or has skipped."""
        collection = board.collection
        with self._lock:
            now = time.monotonic()
            leased = [d for d, (holder, end) in self._leases.items() if holder != tab and end > now]
            is_open = collection.shown & ~board.among([*had, *leased])
            is_open &= ~(collection.corpus.blank[: len(collection)] | collection.unmentioned)
            if kind == "doubtful":
                chosen = self._doubtful(trained, board, is_open)
            else:
                chosen = {row: [] for row in _unlabelled(trained, board, is_open, kind)}
            by_text = {collection.digests[row]: row for row in chosen}
            self._leases |= dict.fromkeys(by_text, (tab, now + _LEASE_SECONDS))
        if not (rows := list(by_text.values())):
            return []
        batch = Batch.of(collection.documents[row] for row in rows)
        likely = predictions(trained.pipeline, batch, top=_CHOICES)
        return [
            _question(board, row, chosen[row], best["labels"])
            for row, best in zip(rows, likely, strict=True)
        ]

    def _doubtful(self, trained: Trained, board: Board, is_open: Array) -> dict[int, list[str]]:
        """Each with the labels that it likelier has."""
        given = len(trained.trainer.dataset.labels.train)
        whole = len(trained.trainer.training.folds.rows) == given
        # Where the model has not held every document out, an audit takes a training of its own.
        key = id(trained) if whole else given // _LABELS_BETWEEN_AUDITS
        if self._audit[0] != (key, collection := board.collection):
            self._audit = (key, collection), _audited(trained)
        checked = board.among(edit.digest for edit in board.edits.label_edits if edit.checked)
        is_open = is_open & board.judged & ~checked
        return dict(
            islice(((row, other) for row, other in self._audit[1] if is_open[row]), _AT_ONCE)
        )


def _audited(trained: Trained) -> list[tuple[int, list[str]]]:
    """Every labelled document, the most doubtful first."""
    if not len(trained.trainer.training.folds.rows):
        return []
    found = doubts(trained.project, trained.trainer, trained.pipeline)
    labels = np.array([*found.pipeline.labels_, NONE], object)
    worst = np.argsort(-found.doubt, kind="stable").tolist()
    return [(int(found.rows[i]), labels[found.likelier[i]].tolist()) for i in worst]


def _unlabelled(trained: Trained, board: Board, is_open: Array, kind: Kind) -> list[int]:
    rows = np.random.default_rng().permutation(np.flatnonzero(is_open & ~board.judged)).tolist()
    if kind == "useful" and len(rows) > _AT_ONCE:
        documents = (board.collection.documents[row] for row in rows[:_POOL])
        openings = [document._replace(text=document.text[:_OPENING]) for document in documents]
        with suppress(TextmineError):  # All are copies of labelled texts.
            return [rows[place] for place in choose(trained.pipeline, openings, _AT_ONCE)]
    return rows[:_AT_ONCE]


def _question(board: Board, row: int, likelier: list[str], likely: list[str]) -> Question:
    """A few concepts always stand in one order, so that each keeps its key."""

    def concepts(labels: list[str]) -> list[int]:
        return [k for label in labels for k in board.heirs(label)]

    ticked, other = board.of(board.labels, row), concepts(likelier)
    headings = {k for k in range(len(board.ids)) if board.children(k)} - {*ticked, *other}
    if len(board.ids) - len(headings) <= _CHOICES:
        own = set(range(len(board.ids))) - headings
        choices = sorted(own, key=lambda k: board.names[k].casefold())
    else:
        choices = list(dict.fromkeys([*ticked, *other, *concepts(likely)]))
        choices = choices[: max(_CHOICES, len({*ticked, *other}))]
    shown = card(board, row, SHOWN_CHARACTERS)
    if likelier:
        shown["answer"] = board.named(other)
    return Question(**shown, choices=board.named(choices), ticked=[board.ids[k] for k in ticked])
