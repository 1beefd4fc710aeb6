"""What is made of all the documents' labels: the summary, the topics of the rest, and downloads."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

import numpy as np

from ...base.arrays import Array
from ...base.catalogue import Catalogue, Refusal
from ...base.errors import TextmineError
from ...base.parallel import map_ordered
from ...corpus.corpus import Corpus
from ...corpus.dates import DateError
from ...corpus.documents import Batch, Columns, batched
from ...corpus.labels import NONE
from ...corpus.rows import Row, Rows
from ...corpus.sources import Source
from ...corpus.writers import write_rows
from ...discovery.archive import Discovery
from ...discovery.exploration import TooFewTexts, Tools
from ...pipeline.prediction import Prediction, Silence, predictions, with_own_columns
from ...reports.summary.page import render
from ...reports.summary.tally import Summary
from ...taxonomy.ontology import loader_for
from ...training.suggestion import sheet_row
from .board import Board
from .session import Trained
from .shapes import Figure, Grouping, NewTopic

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


def summary(board: Board, grouping: Grouping) -> tuple[Summary, Array]:
    """As if `predict` had written the labels that stand, and the documents of its rows."""
    collection, matrix = board.collection, board.labels
    shown = np.flatnonzero(collection.shown)
    columns = {by.rpartition(":")[0] for by in grouping.by} | set(grouping.by)
    outside = (collection.unmentioned & ~board.judged).tolist()
    bounds, concepts = matrix.indptr.tolist(), matrix.indices.tolist()

    def row(number: int) -> Row:
        document, own = collection.documents[number], concepts[bounds[number] : bounds[number + 1]]
        return {name: cell for name, cell in document.columns.items() if name in columns} | {
            "text": document.text,
            "labels": [board.ids[k] for k in own],
            "names": [board.names[k] for k in own],
            "note": Silence.UNMENTIONED.value if outside[number] else "",
        }

    table = [("", Rows(range(len(shown)), list(map(row, shown.tolist()))))]
    try:
        found = Summary(lambda: table, grouping.by, grouping.date_format or None, grouping.once)
    except TextmineError as error:
        if not isinstance(cause := error.__context__, DateError):
            raise
        raise Refusal(
            "“{text}” is no date, or could be two. Choose another column, or the dates' format.",
            text=cause.text[:60],
        ) from None
    return found, shown


def summary_page(board: Board, grouping: Grouping, words: Catalogue) -> str:
    def link(values: dict[str, str]) -> str:
        figure = json.dumps(grouping.model_dump() | {"values": values}, ensure_ascii=False)
        return f"/#documents?{urlencode({'figure': figure}, errors='replace')}"

    return render(summary(board, grouping)[0], words, link)


def behind(board: Board, figure: Figure) -> Array:
    """Which documents a figure of the summary counts."""
    found, shown = summary(board, figure)
    rows = found.rows
    for facet in (found.labels, *found.facets):
        if (value := figure.values.get(facet.title)) is not None:
            places = [place for place, own in enumerate(facet.values) if own == value]
            rows = rows[facet.matrix[rows][:, places].sum(axis=1) > 0]
    return np.isin(np.arange(len(board.collection)), shown[rows])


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
    return with_own_columns(answers, batch, {*Prediction.__annotations__, _BY})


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
