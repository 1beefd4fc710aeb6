"""The topics of the documents with no label, and the downloads."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...base.arrays import Array
from ...base.catalogue import Refusal
from ...base.parallel import map_ordered
from ...corpus.corpus import Corpus
from ...corpus.documents import Batch, Columns, batched
from ...corpus.labels import NONE
from ...corpus.rows import Row
from ...corpus.sources import Source
from ...corpus.writers import write_rows
from ...discovery.archive import Discovery
from ...discovery.exploration import TooFewTexts, Tools
from ...pipeline.prediction import COLUMNS, Prediction, predictions, with_own_columns
from ...taxonomy.ontology import loader_for
from ...training.suggestion import sheet_row
from .board import Board
from .session import Trained
from .shapes import NewTopic

Download = Literal[
    "predictions.xlsx",
    "predictions.csv",
    "labels.xlsx",
    "labels.jsonl",
    "ontology.xlsx",
    "ontology.ttl",
    "model.textmine",
]
_BY = "labelled by"


def topics(trained: Trained, board: Board) -> list[tuple[NewTopic, Array]]:
    """Of the documents that have no label, each with its rows."""
    rows = np.flatnonzero(board.unanswered & ~board.collection.unmentioned)
    texts = trained.pipeline.focused([board.collection.documents[row].text for row in rows])
    corpus = Corpus([Source(Path("the texts"), table=texts)], Columns(), [])
    try:
        found = Discovery(corpus, Tools(trained.pipeline.tokenizer_, trained.project.registry))
    except TooFewTexts:
        return []
    return [
        (
            NewTopic(name=topic.name, keywords=topic.keywords, documents=found.sizes[topic.name]),
            rows[found.best == k],
        )
        for k, topic in enumerate(found.topics)
    ]


def write(name: Download, trained: Trained, board: Board, path: Path) -> None:
    if name == "model.textmine":
        trained.pipeline.save(path)
    elif name.startswith("ontology"):
        if not board.edited:
            raise Refusal("The concepts are only your documents' labels, with no keyword yet.")
        loader_for(path, trained.project.registry.components("ontology")).save(board.edited, path)
    elif name.startswith("labels"):
        write_rows([list(_labelled(trained, board))], path)
    else:
        documents = board.collection.documents
        shown = np.flatnonzero(board.collection.shown).tolist()
        batches = batched(shown, lambda row: len(documents[row].text))
        write_rows(map_ordered(lambda rows: _predicted(trained, board, rows), batches), path)


def _predicted(trained: Trained, board: Board, rows: list[int]) -> list[Row]:
    batch = Batch.of(board.collection.documents[row] for row in rows)
    answers: list[Any] = []
    for row, answer in zip(rows, predictions(trained.pipeline, batch), strict=True):
        if board.judged[row]:
            own = board.named(board.of(board.labels, row))
            ids, names = [each["id"] for each in own], [each["name"] for each in own]
            answer = Prediction(id=answer["id"], labels=ids, names=names, scores=[1.0] * len(own))
        answers.append({**answer, _BY: "person" if board.judged[row] else "model"})
    return with_own_columns(answers, batch, {*COLUMNS, _BY})


def _labelled(trained: Trained, board: Board) -> Iterator[Row]:
    """In the recipe's columns, as a file for `data.train`."""
    if not board.judged.any():
        raise Refusal("No document has been labelled yet.")
    data, corpus = trained.pipeline.recipe_["data"], trained.project.corpus("unlabelled")
    for row in np.flatnonzero(board.judged & board.collection.shown).tolist():
        guess = [board.names[k] for k in board.of(board.by_model, row)]
        labels = [board.ids[k] for k in board.of(board.labels, row)] or [NONE]
        document = board.collection.documents[row]
        yield sheet_row(document, guess, data, corpus) | {data["labels"]: labels}
