"""The answer for a document, and the row that `predict` writes for it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, compress, pairwise
from operator import not_
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

import numpy as np

from ..corpus.documents import Batch
from ..corpus.layout import Row
from ..corpus.markup import html_text
from ..corpus.writers import free_name
from ..decision.rules import Ranking
from ..features.blocks import Features
from ..keywords.focus import UNMENTIONED
from .explanation import explain, in_markup

if TYPE_CHECKING:
    from .pipeline import Pipeline


class Prediction(TypedDict):
    """The answer for one document, best label first. With no label, `note` says why."""

    id: str
    labels: list[str]
    names: list[str]
    scores: list[float]
    note: NotRequired[str]
    calibrated: NotRequired[bool]
    """Present, and false, if the scores are not probabilities."""


def predictions(
    pipeline: Pipeline,
    ids: Sequence[str],
    texts: list[str],
    read: list[str],
    features: Features,
    ranking: Ranking,
    top: int | None,
) -> list[Prediction]:
    """`read` is what the focus left of each text."""
    given = (
        (ranking.labels >= 0) & (np.arange(ranking.labels.shape[1]) < top)
        if top
        else ranking.chosen
    )
    labels = ranking.labels[given].tolist()
    found, names = (
        list(map(own.__getitem__, labels)) for own in (pipeline.labels_, pipeline.names_)
    )
    scores = ranking.confidence[given].round(4).tolist()
    counts = given.sum(axis=1).tolist()
    answers: list[Prediction] = [
        {"id": i, "labels": found[a:b], "names": names[a:b], "scores": scores[a:b]}
        for i, (a, b) in zip(ids, pairwise(accumulate(counts, initial=0)), strict=True)
    ]
    for row in compress(range(len(counts)), map(not_, counts)):
        answers[row]["note"] = _why(texts[row], read[row], features, ranking, row)
    for prediction in () if pipeline.decision_.calibration_ else answers:
        prediction["calibrated"] = False
    return answers


def rows(
    pipeline: Pipeline,
    batch: Batch,
    top: int | None = None,
    explained: bool = False,
    column: str | None = None,
) -> list[Row]:
    """A batch's predictions, each with its document's own columns, or as one more `column`."""
    found: list[Any] = pipeline.answer(batch.ids, batch.texts, top)
    ours = set(Prediction.__annotations__)
    if explained:
        ours.add("explanation")
        for row, text, own in zip(found, batch.texts, batch.columns, strict=True):
            label = pipeline.number(row["labels"][0]) if row["labels"] else None
            row["explanation"] = in_markup(
                explain(pipeline, text, label, 10), text, _source(text, own)
            )
    if column:
        found = [{"id": row["id"], column: row["names"]} for row in found]
        ours = {"id", column.lower()}
    names = set().union(*batch.columns)
    renamed = {name: free_name(name, names) for name in names if name.lower() in ours}
    for row, own in zip(found, batch.columns, strict=True):
        row |= {renamed.get(k, k): v for k, v in own.items()} if renamed else own
    return found


def _source(text: str, columns: Row) -> str:
    """The column of HTML that a text came from, or else the text."""
    cells = [] if text in columns.values() else [c for c in columns.values() if type(c) is str]
    return next((cell for cell in cells if len(cell) > len(text) and html_text(cell) == text), text)


def _why(text: str, read: str, features: Features, ranking: Ranking, row: int) -> str:
    def has(block: Any) -> bool:
        return block is not None and block.indptr[row] < block.indptr[row + 1]

    if not text.strip():
        return "The text is empty."
    if not read:
        return UNMENTIONED
    if ranking.labels[row, 0] >= 0:
        return "No label reached the threshold."
    if has(features.excluded):
        return "An exclusion rules out the concept."
    if has(features.terms) or has(features.keywords):
        return "The text is not close enough to any label."
    if not features.terms.shape[1]:
        return "No keyword occurs in the text."
    if features.unknown[row]:
        return "No word of the text is known to the model."
    return "The text has only stop words or signs."
