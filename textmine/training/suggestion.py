"""The documents whose labels would teach a model most.

The least certain documents alone are mostly oddities and near-copies of each other. So the pool is
cut into as many clusters as there are labels to give, with uncertain documents weighing more, and
each cluster offers an uncertain document near its centre.
"""

from __future__ import annotations

from itertools import chain

import numpy as np

from ..base.arrays import Array, Sparse, row_sizes
from ..base.errors import TextmineError
from ..base.parallel import map_ordered, one_blas_thread
from ..base.progress import track
from ..corpus.corpus import Corpus
from ..corpus.documents import Batch, Document, batched, drawn
from ..corpus.rows import FileText, Row, Rows, column_key
from ..decision.rules import Objection
from ..features.blocks import Features
from ..features.counting import TermCounter
from ..features.embedding import k_means, product, singular_vectors, unit
from ..features.shelf import Shelf
from ..features.tfidf import Tfidf
from ..features.vocabulary import Vocabulary
from ..pipeline.pipeline import Pipeline
from ..pipeline.prediction import SUBJECT, by_subject, predictions, subject_predictions
from ..recipe.sheets import AT_RANDOM, DRAWN, SUGGESTED
from ..text.kernels import digests

_POOL = 20_000
"""A larger input is sampled at random down to this many documents."""
_DIMENSIONS, _MOST_TERMS = 100, 30_000
_ENOUGH_DOCUMENTS = 200
"""With more, a term that only one has is left out."""
_DRAWS, _DRAWS_PER_CLUSTER, _STEPS = 5000, 5, 15
"""Of the clustering, on a sample drawn in proportion to doubt."""
_TYPICAL_POWER, _DOUBT_POWER = 4, 0.1
"""Within a cluster, being near its centre counts for far more than being uncertain."""


def sheet(pipeline: Pipeline, corpus: Corpus, count: int) -> list[Row]:
    """Rows in the recipe's columns, with the labels empty and the model's guess beside them."""
    pool = drawn(track(corpus, "Reading"), max(_POOL, 2 * count), pipeline.recipe_["seed"])
    documents = [pool[i] for i in choose(pipeline, pool, count)]
    guesses = predictions(pipeline, Batch.of(documents))
    return [
        sheet_row(document, guess["names"], pipeline.recipe_["data"], corpus)
        for document, guess in zip(documents, guesses, strict=True)
    ]


def random_sheet(pipeline: Pipeline, corpus: Corpus, count: int) -> list[Row]:
    """The same for a sample of what `summarize` counts. A larger one starts with the same rows."""

    def counted(batch: Batch) -> list[tuple[Document, str]]:
        if pipeline.subjects:
            batch, subjects = by_subject(pipeline, batch)
            return [pair for pair in zip(map(Document, *batch), subjects, strict=True) if pair[1]]
        read = zip(map(Document, *batch), pipeline.focused(batch.texts), strict=True)
        return [(document, "") for document, text in read if text or not pipeline.passages]

    every = chain.from_iterable(map_ordered(counted, corpus.batches()))
    if not (sample := drawn(track(every, "Reading"), count, pipeline.recipe_["seed"])):
        raise TextmineError("No document mentions the focus, so there is nothing to check.")
    documents, subjects = map(list, zip(*sample, strict=True))
    guesses = subject_predictions(pipeline, Batch.of(documents), subjects)
    rows = []
    for number, (document, guess) in enumerate(zip(documents, guesses, strict=True), 1):
        data = pipeline.recipe_["data"]
        about = {SUBJECT: guess["subject"]} if pipeline.subjects else {}
        row = {data["id"]: document.id} | about | sheet_row(document, guess["names"], data, corpus)
        rows.append(row | about | {DRAWN: f"{AT_RANDOM} {number}"})
    return rows


def choose(pipeline: Pipeline, pool: list[Document], count: int) -> list[int]:
    """The places of at most `count` distinct texts that the model has no label for, best first."""
    counter, shelf = TermCounter(), Shelf()

    def read(batch: list[Document]) -> tuple[Sparse, Array, Array, Array]:
        documents = pipeline.read(Batch.of(batch))
        tokens, features = documents.tokens, pipeline.features(documents)
        return (
            counter.count(tokens),
            _doubt(pipeline, features),
            digests(tokens.codes, tokens.offsets),
            features.added.get("encoder", np.empty((len(batch), 0), np.float32)),
        )

    filled, doubts, hashes, encoded = [], [], [], []
    for counts, doubt, digest, vectors in map_ordered(read, batched(pool, lambda d: len(d.text))):
        shelf.add(counts)
        filled.append(row_sizes(counts) > 0)
        doubts.append(doubt)
        hashes.append(digest)
        encoded.append(vectors)
    distinct, rows = np.unique(np.concatenate(hashes), return_index=True)
    rows = np.sort(rows[~np.isin(distinct, pipeline.labelled_) & np.concatenate(filled)[rows]])
    if not len(rows):
        raise TextmineError(
            "Every document is empty, or has been labelled already. Give other documents."
        )
    if len(rows) <= count:
        return rows.tolist()
    terms = counter.terms
    least = 2 if len(rows) > _ENOUGH_DOCUMENTS else 1
    columns = Vocabulary(min_documents=least, max_terms=_MOST_TERMS).fit(shelf.close(), rows, terms)
    x = shelf.select(rows, columns, len(terms)).load().terms
    seed = pipeline.recipe_["seed"] + len(pipeline.labelled_)
    with one_blas_thread():
        points = _points(Tfidf().fit(x).transform(x), np.vstack(encoded)[rows], seed)
        picks = _spread(points, np.concatenate(doubts)[rows], count, seed)
    return rows[picks].tolist()


def _doubt(pipeline: Pipeline, features: Features) -> Array:
    ranking = pipeline.rank(features, 2)
    sure = np.pad(ranking.confidence, ((0, 0), (0, 1)))  # There may be only one label.
    if pipeline.decision_.multilabel_:
        return 1 - abs(2 * sure - 1).min(axis=1)
    # Where none wins, the best label is the runner-up.
    is_none = ranking.objections == Objection.OTHER_SUBJECT
    return np.where(is_none, np.minimum(2 * sure[:, 0], 1), 1 - sure[:, 0] + sure[:, 1])


def _points(x: Sparse, encoded: Array, seed: int) -> Array:
    """By their words and, as much again, by any encoder's vectors."""
    words = unit(product(x, singular_vectors(x, _DIMENSIONS, seed)))
    points = unit(words - words.mean(axis=0))
    if not encoded.size:
        return points
    return unit(np.hstack([points, unit(encoded - encoded.mean(axis=0))]))


def _spread(points: Array, doubt: Array, count: int, seed: int) -> Array:
    # By rank, since the scores of an uncalibrated model may all be near 0 or 1.
    weights = ((doubt.argsort(kind="stable").argsort() + 1) / len(doubt)) ** 2
    draws = max(_DRAWS, _DRAWS_PER_CLUSTER * count)
    chance = np.random.default_rng(seed)
    sample = points[chance.choice(len(points), draws, p=weights / weights.sum())]
    _, centres = k_means(sample, sample[:count], _STEPS)
    clusters, _ = k_means(sample, centres, 1)
    largest_first = np.argsort(-np.bincount(clusters, minlength=count), kind="stable")
    picks: list[int] = []
    for centre in unit(centres[largest_first]):
        worth = (points @ centre + 1) ** _TYPICAL_POWER * weights**_DOUBT_POWER
        worth[picks] = -1
        picks.append(int(worth.argmax()))
    return np.array(picks)


def sheet_row(document: Document, guess: list[str], data: dict[str, str], corpus: Corpus) -> Row:
    """In the recipe's columns, with the labels empty, so that it can join the training files."""
    own = Rows([], [document.columns])
    parts = [own.column(name)[0] for name in data["text"]]
    if corpus.columns.text != list(data["text"]) or not any(parts):
        is_file = isinstance(document.columns.get("text"), FileText)
        parts = [FileText(document.text) if is_file else document.text, *[""] * (len(parts) - 1)]
    row: Row = {
        data["id"]: document.id,
        **dict(zip(data["text"], parts, strict=True)),
        data["labels"]: "",
        SUGGESTED: guess,
    }
    taken = {column_key(name) for name in (*row, *corpus.columns.text)}
    return row | {
        name: value for name, value in document.columns.items() if column_key(name) not in taken
    }
