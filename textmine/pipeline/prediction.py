"""The answer for a document, and the row that `predict` writes for it."""

from collections.abc import Set
from copy import copy
from enum import Enum
from itertools import accumulate, compress, pairwise
from operator import not_
from typing import Any, NotRequired, cast

import numpy as np
from typing_extensions import TypedDict  # Before Python 3.12, pydantic reads no other.

from ..base.arrays import Sparse
from ..corpus.documents import Batch, Document
from ..corpus.rows import Row, Unread, cell_text
from ..corpus.writers import free_name
from ..decision.rules import Objection, Ranking
from ..features.blocks import Features
from .explanation import explain, in_markup, markup_of
from .scorer import Scorer

_DIGITS = 4
_REASONS = 10


class Silence(Enum):
    """Why a document has no label. Files of predictions hold the wording, so it is fixed."""

    EMPTY = "The text is empty."
    UNMENTIONED = "The text never mentions the focus."
    BELOW_THRESHOLD = "No label reached the threshold."
    OTHER_SUBJECT = "The text is about something other than the concepts."
    UNFAMILIAR = "The text is unlike the labelled documents."
    NEVER = "The best label is one that is never given."
    EXCLUDED = "An exclusion rules out the concept."
    TOO_FAR = "The text is not close enough to any label."
    NO_KEYWORD = "No keyword occurs in the text."
    UNKNOWN_WORDS = "No word of the text is known to the model."
    STOP_WORDS = "The text has only stop words or signs."

    @classmethod
    def of_note(cls, note: object) -> "Silence | None":
        """What a cell in a file of predictions stands for, if it is one of these."""
        return _BY_NOTE.get(note) if isinstance(note, str) else None


_BY_NOTE = {silence.value: silence for silence in Silence}


class Prediction(TypedDict):
    """The answer for one document, best label first."""

    id: str
    subject: NotRequired[str]
    """If the focus has several. It is empty for a document that mentions none of them."""
    labels: list[str]
    names: list[str]
    scores: list[float]
    note: NotRequired[str]
    """Why there is no label."""
    calibrated: NotRequired[bool]
    """Present, and false, if the scores are not probabilities."""


SUBJECT = "subject"
COLUMNS = frozenset(Prediction.__annotations__) - {SUBJECT}
"""Those that any model may write."""


def predictions(scorer: Scorer, batch: Batch, top: int | None = None) -> list[Prediction]:
    """`top` gives that many best labels, whatever the decision's thresholds."""
    if top is not None and top < 1:
        raise ValueError("top must be 1 or more")
    documents = scorer.read(batch)
    features = scorer.features(documents)
    ranking = scorer.rank(features, top or 1)
    given = ranking.chosen
    if top:
        given = (ranking.labels >= 0) & (np.arange(ranking.labels.shape[1]) < top)
    numbers = ranking.labels[given].tolist()
    labels = list(map(scorer.labels_.__getitem__, numbers))
    names = list(map(scorer.names_.__getitem__, numbers))
    scores = ranking.confidence[given].round(_DIGITS).tolist()
    counts = given.sum(axis=1).tolist()
    answers: list[Prediction] = [
        {"id": name, "labels": labels[a:b], "names": names[a:b], "scores": scores[a:b]}
        for name, (a, b) in zip(batch.ids, pairwise(accumulate(counts, initial=0)), strict=True)
    ]
    for row in compress(range(len(counts)), map(not_, counts)):
        silence = _silence(batch.texts[row], documents.texts[row], features, ranking, row)
        cells = batch.columns[row]
        answers[row]["note"] = cells.note if isinstance(cells, Unread) else silence.value
    if not scorer.decision_.calibration_:
        for prediction in answers:
            prediction["calibrated"] = False
    return answers


def by_subject(scorer: Scorer, batch: Batch) -> tuple[Batch, list[str]]:
    """The documents, each once for each subject that it mentions, and those subjects.

    A row that names its subject, as another model's prediction does, is about that one alone.
    """
    assert scorer.passages
    names, mentions = list(scorer.subjects), scorer.passages.mentions(batch.texts)
    documents, subjects = [], []
    for row, document in enumerate(map(Document, *batch)):
        own = [names[k] for k in sorted(mentions.get(row, ()))] or [""]
        cells = document.columns
        if SUBJECT in cells and (stated := cell_text(cells[SUBJECT])) in (*names, *own):
            own, cells = [stated], copy(cells)
            del cells[SUBJECT]
        documents += [document._replace(columns=cells)] * len(own)
        subjects += own
    return Batch.of(documents), subjects


def subject_predictions(
    scorer: Scorer, batch: Batch, subjects: list[str], top: int | None = None
) -> list[Prediction]:
    """Each document's, from the passages about the subject that stands beside it, if any does."""
    if not scorer.subjects:
        return predictions(scorer, batch, top)
    documents, answers = list(map(Document, *batch)), {}
    for subject in set(subjects):
        places = [place for place, own in enumerate(subjects) if own == subject]
        some = Batch.of(documents[place] for place in places)
        found = predictions(scorer.subjects.get(subject, scorer), some, top)
        for place, answer in zip(places, found, strict=True):
            answers[place] = cast(Prediction, {"id": answer["id"], SUBJECT: subject} | answer)
    return [answers[place] for place in range(len(subjects))]


def rows(
    scorer: Scorer,
    batch: Batch,
    top: int | None = None,
    explained: bool = False,
    column: str | None = None,
) -> list[Row]:
    """A batch's predictions, each with its document's own columns, or as one more `column`."""
    subjects: list[str] = []
    if scorer.subjects:
        batch, subjects = by_subject(scorer, batch)
    answers: list[Any] = subject_predictions(scorer, batch, subjects, top)
    leading = ["id", SUBJECT] if subjects else ["id"]
    ours = {*COLUMNS, *leading}
    if explained:
        ours.add("explanation")
        for row, text, theirs in zip(answers, batch.texts, batch.columns, strict=True):
            label = scorer.number(row["labels"][0]) if row["labels"] else None
            reader = scorer.subjects.get(row.get(SUBJECT), scorer)
            reasons = explain(reader, text, theirs, label, _REASONS)
            row["explanation"] = in_markup(reasons, text, markup_of(text, theirs))
    if column:
        answers = [{key: row[key] for key in leading} | {column: row["names"]} for row in answers]
        ours = {*leading, column.lower()}
    return with_own_columns(answers, batch, ours)


def with_own_columns(answers: list[Any], batch: Batch, ours: Set[str] = COLUMNS) -> list[Row]:
    """The answers, each with its document's columns. One that has a name of `ours` is renamed."""
    names = set().union(*batch.columns)
    renamed = {name: free_name(name, names) for name in names if name.lower() in ours}
    for row, theirs in zip(answers, batch.columns, strict=True):
        row |= {renamed.get(k, k): v for k, v in theirs.items()} if renamed else theirs
    return answers


def _silence(text: str, read: str, features: Features, ranking: Ranking, row: int) -> Silence:
    """`read` is what the focus left of the text."""

    def has(block: Sparse) -> bool:
        return block is not None and block.indptr[row] < block.indptr[row + 1]

    if not text.strip():
        return Silence.EMPTY
    if not read:
        return Silence.UNMENTIONED
    if objection := ranking.objections[row]:
        return Silence[Objection(objection).name]
    if ranking.labels[row, 0] >= 0:
        return Silence.BELOW_THRESHOLD
    if has(features.excluded):
        return Silence.EXCLUDED
    if has(features.terms) or has(features.keywords):
        return Silence.TOO_FAR
    if not features.terms.shape[1]:
        return Silence.NO_KEYWORD
    return Silence.UNKNOWN_WORDS if features.unknown[row] else Silence.STOP_WORDS
