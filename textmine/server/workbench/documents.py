"""Choosing documents by a filter, and showing each as a card or with its reasons."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...base.arrays import Array, row_sizes
from ...base.catalogue import Refusal
from ...base.errors import excerpt
from ...corpus.labels import NONE
from ...corpus.rows import cell_text
from ...keywords.matcher import Matcher
from ...keywords.syntax import split_keywords
from ...pipeline.explanation import highlighted
from ...pipeline.pipeline import Pipeline
from ...taxonomy.taxonomy import Syntax
from .board import Board
from .concepts import syntax_of
from .shapes import Card, Exclusion, Explanation, Filter, Listing, Named, Page, Piece, Scored

PAGE = 25
_LISTED_CHARACTERS, _CONTEXT = 360, 80
"""Of a document in a list, which starts so far before its first match."""
_SEARCHED_CHARACTERS = 100_000
"""Of a document, for the match that its card shows."""
_CELLS, _CELL_CHARACTERS = 4, 40


def passing(board: Board, wanted: Filter) -> Array:
    """Which documents pass all of a filter but its `topic` and `figure`."""
    collection = board.collection
    passes = collection.shown.copy()
    if query := wanted.query.strip():
        passes &= np.any([collection.search(*each) for each in _searched(board, query)], axis=0)
    if wanted.concept == NONE:
        passes &= board.unanswered
    elif wanted.concept:
        passes &= row_sizes(board.labels[:, board.below(board.place(wanted.concept))]) > 0
    match wanted.only:
        case "mine":
            passes &= board.mine
        case "labelled" | "unlabelled":
            passes &= board.judged == (wanted.only == "labelled")
        case "moved":
            passes &= board.moved
        case "checked":
            passes &= board.among(board.checks)
    if wanted.low > 0 or wanted.high < 1:
        passes &= (
            ~board.judged & (board.confidence >= wanted.low) & (board.confidence <= wanted.high)
        )
    if wanted.column and wanted.value.strip():
        passes &= collection.with_value(wanted.column, wanted.value)
    return passes


def _searched(board: Board, query: str) -> list[tuple[str, Syntax]]:
    """Commas part alternatives, as in the box for keywords, unless it is a concept's very name."""
    syntax = syntax_of(board, query)
    texts = split_keywords(query) if syntax == "keyword" else []
    return [(text, syntax) for text in texts or [query]]


def page(board: Board, passes: Array, listing: Listing) -> Page:
    rows, wanted = np.flatnonzero(passes), listing.filter
    if listing.order != "file":
        # A person's labels come last either way, as they need no second look.
        doubt = board.confidence[rows] * (-1 if listing.order == "sure" else 1)
        rows = rows[np.lexsort((doubt, board.judged[rows]))]
    concept = board.places.get(wanted.concept)
    keywords = [(k.text, k.syntax) for k in board.taxonomy.keywords if k.concept == concept]
    if query := wanted.query.strip():
        keywords = _searched(board, query)
    matcher = board.collection.matcher(keywords) if keywords else None
    shown = rows[listing.page * PAGE :][:PAGE].tolist()
    return Page(
        cards=[card(board, row, _LISTED_CHARACTERS, matcher) for row in shown],
        total=len(rows),
        size=PAGE,
        concept="" if concept is None else board.names[concept],
    )


def card(board: Board, row: int, length: int, matcher: Matcher | None = None) -> Card:
    """It shows so many characters: the first, or those around the first match."""
    collection = board.collection
    document, spans = collection.documents[row], []
    if matcher:
        tokens = collection.recipe.tokenizer.tokenize([document.text[:_SEARCHED_CHARACTERS]])
        matches = matcher.find(tokens)
        spans = list(zip(*tokens.in_text(0, matches.starts, matches.ends), strict=True))
    start = spans[0][0] - _CONTEXT if spans and spans[0][1] > length else 0
    start, text = max(start, 0), excerpt(document.text[max(start, 0) :], length)
    inside = [(a - start, b - start) for a, b in spans if b - start <= length]
    pieces = highlighted(text, {"for": [{"spans": inside, "weight": 1.0}], "against": []})
    cells = ((name, cell_text(document.columns.get(name))) for name in collection.columns)
    return Card(
        digest=collection.digests[row],
        id=document.id,
        pieces=[("…", 0.0), *pieces] if start else pieces,
        cut=text != document.text,
        labels=board.named(board.of(board.labels, row)),
        source=board.source(row),
        answer=board.named(board.of(board.by_model, row)),
        before=board.named(board.of(board.before, row)) if board.moved[row] else None,
        confidence=float(board.confidence[row]),
        unmentioned=bool(collection.unmentioned[row]),
        cells=[(name, excerpt(cell, _CELL_CHARACTERS)) for name, cell in cells if cell][:_CELLS],
    )


def row_of(board: Board, digest: str) -> int:
    if not (rows := board.collection.rows_of.get(digest)):
        raise Refusal("That document is no longer there.")
    return rows[0]


def explained(
    pipeline: Pipeline, board: Board, text: str, cells: Mapping[str, Any], label: str, length: int
) -> Explanation:
    """The highlights cover the whole text, and are of the words in its first `length` characters.

    With a focus, they are of its passages.
    """
    cells = {name: cells.get(name, "") for name in pipeline.featurizers_.columns}
    (whole,) = pipeline.predict([pipeline.document(text, cells)], each_subject=False)
    label = label if label in pipeline.labels_ else next(iter(whole["labels"]), "")
    read = text if pipeline.passages else text[:length]
    reasons = pipeline.explain(pipeline.document(read, cells), label or None)

    def named(label: str) -> Named:
        own = Named(id=label, name=pipeline.names_[pipeline.number(label)])
        return next(iter(board.named(board.heirs(label))), own)

    def scored(scores: Mapping[str, float]) -> list[Scored]:
        return [Scored(**named(label), score=score) for label, score in scores.items()]

    pieces: list[Piece] = highlighted(text, reasons)
    return Explanation(
        answer=scored(dict(zip(whole["labels"], whole["scores"], strict=True))),
        note=whole.get("note", ""),
        label=named(reasons["label"]) if reasons["label"] else None,
        pieces=pieces,
        words_for=[reason["word"] for reason in reasons["for"]],
        words_against=[reason["word"] for reason in reasons["against"]],
        exclusions=_exclusions(pipeline, text),
        mixture=scored(reasons.get("mixture", {})),
    )


def _exclusions(pipeline: Pipeline, text: str) -> list[Exclusion]:
    """Those that occur."""
    if not ((keywords := pipeline.featurizers_.keywords) and keywords.excludes_):
        return []
    matcher = keywords.matcher(pipeline.tokenizer_)
    found = set(matcher.find(pipeline.tokenizer_.tokenize(pipeline.focused([text]))).patterns)
    patterns = matcher.patterns[len(keywords.keywords_) :]
    return [
        Exclusion(text=exclusion.text, concept=pipeline.names_[exclusion.concept])
        for exclusion, pattern in zip(keywords.excludes_, patterns, strict=True)
        if pattern in found
    ]
