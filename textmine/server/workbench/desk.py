"""All that one `textmine serve` holds: a folder, perhaps an open project, and what is derived."""

from __future__ import annotations

import secrets
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Event, Lock

import numpy as np

from ...base.arrays import Array
from ...base.catalogue import Catalogue, Refusal, worded
from ...base.errors import TextmineError
from ...evaluation.intervals import wilson
from ...recipe.edits import AddConcept, Edit, Line, Several
from ...recipe.written import Written
from ..watching import warmed
from . import actions, documents, results, summary
from .board import Board
from .concepts import ConceptSearch
from .intake import Intake
from .review import Reviewer
from .session import Workbench
from .shapes import (
    Accuracy,
    Action,
    Done,
    Filter,
    History,
    Labelling,
    NewExport,
    NewTopic,
    Progress,
    Reversal,
    Saved,
    Status,
)

_HISTORY_PAGE = 50


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.intake, self.reviewer = Intake(self.folder), Reviewer()
        self.opening, self.closing = Lock(), Event()
        self._bench: Workbench | None = None
        self._start = secrets.token_hex(4)
        self._search: ConceptSearch | None = None
        self._topics: tuple[Array | None, list[tuple[NewTopic, Array]]] = None, []

    @property
    def is_open(self) -> bool:
        return self._bench is not None

    @property
    def bench(self) -> Workbench:
        if not self._bench:
            raise Refusal("No project is open yet.")
        return self._bench

    @property
    def version(self) -> str:
        return f"{self._start}-{self._bench.changes if self._bench else 'start'}"

    @property
    def recipes(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("*.y*ml") if _is_recipe(path))

    def open(self, bench: Workbench) -> None:
        warmed(bench.trained.pipeline)
        self._bench = bench

    def status(self, words: Catalogue) -> Status:
        version = self.version  # Read first, so that a change meanwhile is not missed.
        if not (bench := self._bench):
            return Status(version=version, project=None, recipes=self.recipes)
        busy, (trained, board) = bench.busy, bench.view()
        project = Progress(
            key=sha256(bytes(bench.path.absolute())).hexdigest()[:12],
            recipe=bench.path.name,
            busy=busy,
            problem=worded(bench.problem, words) if bench.problem and not busy else "",
            calibrated=bool(trained.pipeline.decision_.calibration_),
            reads_keywords=bool(trained.trainer.dataset.keywords),
            columns=board.collection.columns,
            dates=board.collection.dates,
            documents=int(board.collection.shown.sum()),
            unanswered=int(board.unanswered.sum()),
            mine=int(board.mine.sum()),
            moved=int(board.moved.sum()),
            checked=_accuracy(sum(board.checks.values()), len(board.checks)),
            tested=_accuracy(*trained.tested),
        )
        return Status(version=version, project=project, recipes=[])

    def concept_search(self, board: Board) -> ConceptSearch:
        search = self._search
        if not (search and search.taxonomy is board.edited and search.ids == board.ids):
            search = self._search = ConceptSearch(board)
        return search

    def topics(self) -> list[tuple[NewTopic, Array]]:
        trained, board = self.bench.view()
        explored, topics = self._topics
        if explored is None or not np.array_equal(explored, board.unanswered):
            topics = results.topics(trained, board)
            self._topics = board.unanswered, topics
        return topics

    def passing(self, board: Board, wanted: Filter) -> Array:
        passes = documents.passing(board, wanted)
        if wanted.topic:
            # Those that were shown, so that the list stays while its documents are labelled.
            topics = self._topics[1] or self.topics()
            own = [row for topic, rows in topics if topic["name"] == wanted.topic for row in rows]
            passes &= np.isin(np.arange(len(passes)), own)
        if wanted.figure:
            passes &= summary.behind(self.bench.trained, board, wanted.figure)
        return passes

    def act(self, key: str, action: Action, words: Catalogue) -> Saved:
        """Returns once it is on disk. An action with a key that was seen is not done again."""
        bench = self.bench
        with bench.acting:
            trained, board = bench.view()
            if key in bench.edits.keys:
                pass
            elif isinstance(action, Reversal):
                self._save(key, actions.reversal(bench.edits, trained.project.unedited, action))
            elif isinstance(action, NewExport):
                with self.intake.accepted(trained) as edits:
                    self._save(key, _as_one(edits))
            elif isinstance(action, Labelling):
                edits = actions.label_edits(board, action, lambda f: self.passing(board, f))
                self._save(key, _as_one(edits))
            else:
                self._save(key, _as_one(actions.concept_edits(board, action)))
            saved = bench.edits
        of = action.of if isinstance(action, Reversal) else key
        edits = saved.actions.get(saved.keys.get(of, 0) if isinstance(of, str) else of, [])
        added = [
            edit.concept for edit in edits if isinstance(edit, AddConcept) and not edit.adopted
        ]
        return Saved(text=actions.in_words(edits, board, words), concept=next(iter(added), ""))

    def history(self, page: int, words: Catalogue) -> History:
        _, board = self.bench.view()
        edits = board.edits
        shown = list(edits.actions.items())[::-1][page * _HISTORY_PAGE :][:_HISTORY_PAGE]
        done = [
            Done(line=line, text=actions.in_words(own, board, words), undone=line in edits.undone)
            for line, own in shown
        ]
        return History(actions=done, total=len(edits.actions), size=_HISTORY_PAGE)

    def _save(self, key: str, line: Line) -> None:
        line.key = key
        self.bench.edit(line)


def _as_one(edits: list[Edit]) -> Line:
    return edits[0] if len(edits) == 1 else Several(edits)


def _is_recipe(path: Path) -> bool:
    with suppress(TextmineError):
        return isinstance(values := Written.read(path).values, dict) and "data" in values
    return False


def _accuracy(right: int, count: int) -> Accuracy | None:
    if not count:
        return None
    low, high = wilson(right / count, count)
    return Accuracy(share=right / count, low=low, high=high, documents=count)
