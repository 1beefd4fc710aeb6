"""The documents whose labels would teach a model most.

The least certain documents alone are mostly oddities and near-copies of each other. So the pool is
cut into as many clusters as there are labels to give, with uncertain documents weighing more, and
each cluster offers an uncertain document near its centre.
"""

from __future__ import annotations

import heapq
import random
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array, Sparse
from ..base.errors import TextmineError
from ..base.parallel import map_ordered, one_blas_thread
from ..base.progress import track
from ..corpus.corpus import Corpus
from ..corpus.documents import Batch, Document, batched
from ..corpus.layout import Row, column_key
from ..features.counting import TermCounter
from ..features.embedding import k_means, product, singular_vectors, unit
from ..features.shelf import Shelf
from ..features.tfidf import Tfidf
from ..features.vocabulary import Vocabulary
from ..text.kernels import digests

if TYPE_CHECKING:
    from ..pipeline.pipeline import Pipeline

_POOL = 20_000
"""A larger input is sampled at random down to this many documents."""
_DIMENSIONS = 100


def sheet(pipeline: Pipeline, corpus: Corpus, count: int) -> list[Row]:
    """Rows in the recipe's columns, with the labels empty and the model's guess beside them."""
    chance = random.Random(pipeline.recipe_["seed"])
    pool = heapq.nsmallest(
        max(_POOL, 2 * count), track(corpus, "Reading"), key=lambda _: chance.random()
    )
    documents = [pool[i] for i in choose(pipeline, [document.text for document in pool], count)]
    data = pipeline.recipe_["data"]
    guesses = pipeline.answer(*Batch.of(documents)[:2])
    return [
        _row(d, guess["names"], data, corpus) for d, guess in zip(documents, guesses, strict=True)
    ]


def choose(pipeline: Pipeline, texts: list[str], count: int) -> list[int]:
    """The places of at most `count` distinct texts that the model has no label for, best first."""

    def read(batch: list[str]) -> tuple[Sparse, Array, Array]:
        tokens = pipeline.tokenizer_.tokenize(pipeline.focused(batch))
        sure = np.pad(pipeline.rank(pipeline.features(tokens), 2).confidence, ((0, 0), (0, 1)))
        doubt = (
            1 - abs(2 * sure - 1).min(axis=1)
            if pipeline.decision_.multilabel_
            else 1 - sure[:, 0] + sure[:, 1]
        )
        return counter.count(tokens), doubt, digests(tokens.codes, tokens.offsets)

    counter, shelf, filled, doubts, hashes = TermCounter(), Shelf(), [], [], []
    for counts, doubt, digest in map_ordered(read, batched(texts, len)):
        shelf.add(counts)
        filled.append(np.diff(counts.indptr) > 0)
        doubts.append(doubt)
        hashes.append(digest)
    terms = counter.terms
    distinct, rows = np.unique(np.concatenate(hashes), return_index=True)
    rows = np.sort(rows[~np.isin(distinct, pipeline.labelled_) & np.concatenate(filled)[rows]])
    if not len(rows):
        raise TextmineError(
            "Every document is empty, or has been labelled already. Give other documents."
        )
    if len(rows) <= count:
        return rows.tolist()
    columns = Vocabulary(min_documents=1 + (len(rows) > 200), max_terms=30_000).fit(
        shelf.close(), rows, terms
    )
    x = shelf.select(rows, columns, len(terms)).terms
    with one_blas_thread():
        picks = _spread(
            Tfidf().fit(x).transform(x),
            np.concatenate(doubts)[rows],
            count,
            pipeline.recipe_["seed"] + len(pipeline.labelled_),
        )
    return rows[picks].tolist()


def _spread(x: Sparse, doubt: Array, count: int, seed: int) -> Array:
    points = unit(product(x, singular_vectors(x, _DIMENSIONS, seed)))
    points = unit(points - points.mean(axis=0))
    # By rank, since the scores of an uncalibrated model may all be near 0 or 1.
    weights = ((doubt.argsort(kind="stable").argsort() + 1) / len(doubt)) ** 2
    chance = np.random.default_rng(seed)
    sample = points[chance.choice(len(points), max(5000, 5 * count), p=weights / weights.sum())]
    centres = k_means(sample, sample[:count], 15)[1]
    picks: list[int] = []
    for centre in centres[
        np.argsort(-np.bincount(k_means(sample, centres, 1)[0], minlength=count), kind="stable")
    ]:
        worth = (points @ unit(centre[None])[0] + 1) ** 4 * weights**0.1
        worth[picks] = -1
        picks.append(int(worth.argmax()))
    return np.array(picks)


def _row(document: Document, guess: list[str], data: dict[str, str], corpus: Corpus) -> Row:
    own = {column_key(name): value for name, value in document.columns.items()}
    parts = [own.get(column_key(name)) for name in data["text"]]
    if corpus.columns.text != list(data["text"]) or not any(parts):
        parts = [document.text, *[""] * (len(parts) - 1)]
    row: Row = {
        data["id"]: document.id,
        **dict(zip(data["text"], parts, strict=True)),
        data["labels"]: "",
        "suggested": guess,
    }
    taken = {column_key(name) for name in (*row, *corpus.columns.text)}
    return row | {
        name: value for name, value in document.columns.items() if column_key(name) not in taken
    }
