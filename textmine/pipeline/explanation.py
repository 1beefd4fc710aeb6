"""The words behind an answer, for any model: blank each word out, and score the text again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Any, NotRequired

import numpy as np
from typing_extensions import TypedDict  # Before Python 3.12, pydantic reads no other.

from ..base.arrays import Array
from ..corpus.documents import Batch, batched
from ..corpus.markup import html_text, origins
from ..corpus.rows import Row
from ..features.featurizer import Blanked, Documents, UnreadableDocument
from ..keywords.focus import Span, joined
from ..models.contracts import Mixtures
from ..models.scales import Scale
from .scorer import Scorer

_MOST_CHARACTERS = 4_000_000
"""Scored for one explanation. A very long text has only its commonest words tried."""
_LEAST_WORDS = 10
_MIXTURE_LABELS = 20
_LEAST_HIGHLIGHTED = 0.1
"""Of a reason's weight. Weaker ones would colour most of a text."""
_DIGITS = 4
_TINY = 1e-12


class Reason(TypedDict):
    word: str
    weight: float
    """How far the label's score falls without the word, from -1 to 1. The strongest has 1 or -1."""
    spans: list[Span]
    """Where it occurs in the original text, in code points."""
    column: NotRequired[str]
    """If the reason is a cell of this column. `word` is then the column's name and the cell."""


def explain(
    scorer: Scorer, text: str, columns: Row, label: int | None, words: int
) -> dict[str, Any]:
    """Up to `words` reasons for a label and as many against it; none if there is no label."""
    passages = scorer.passages.spans([text])[0] if scorer.passages else [(0, len(text))]
    if label is None or not passages:
        return {"label": None, "name": None, "for": [], "against": []}
    text = joined(text, passages)
    document = scorer.read(Batch.of_texts([text], columns), whole=True)

    def scores(gaps: list[list[Span]], cells: Row = columns) -> Array:
        texts = [_blanked(text, spans) for spans in gaps]
        variants = scorer.read(Batch.of_texts(texts, cells), whole=True)
        return scorer.scores(scorer.features(replace(variants, blanked=Blanked(text, gaps))))

    tried = _word_spans(scorer, document)[: max(_MOST_CHARACTERS // (len(text) + 1), _LEAST_WORDS)]
    scored = list(map(scores, batched([[], *tried], lambda _: len(text))))
    reasons = [
        Reason(word=text[slice(*spans[0])], weight=0, spans=list(_in_original(spans, passages)))
        for spans in tried
    ]
    cells = {name: cell for name, (cell,) in document.columns.items()}
    for name in filter(cells.get, cells):
        with suppress(UnreadableDocument):  # A featurizer may insist on a value.
            scored.append(scores([[]], cells | {name: ""}))
            reasons.append(Reason(word=f"{name}: {cells[name]}", weight=0, spans=[], column=name))

    multilabel = scorer.decision_.multilabel_
    standing = _standing(np.vstack(scored).astype(float), label, scorer.pair_.scale, multilabel)
    falls = standing[0] - standing[1:]
    falls /= max(abs(falls).max(initial=0), _TINY)
    for reason, fall in zip(reasons, falls.tolist(), strict=True):
        reason["weight"] = round(fall, _DIGITS)
    reasons = [reasons[i] for i in np.argsort(-abs(falls), kind="stable")]
    explanation: dict[str, Any] = {
        "label": scorer.labels_[label],
        "name": scorer.names_[label],
        "for": [reason for reason in reasons if reason["weight"] > 0][:words],
        "against": [reason for reason in reasons if reason["weight"] < 0][:words],
    }
    if isinstance(model := scorer.pair_.model_, Mixtures):
        theta = scorer.pair_.widen(model.mixtures(scorer.features(document)))[0]
        theta = theta[: len(scorer.labels_)]
        best = [k for k in np.argsort(-theta, kind="stable")[:_MIXTURE_LABELS] if theta[k] > 0]
        explanation["mixture"] = {scorer.labels_[k]: round(float(theta[k]), _DIGITS) for k in best}
    return explanation


def markup_of(text: str, columns: Row) -> str:
    """The column of HTML that a text came from, or else the text."""
    if text in columns.values():
        return text
    longer = (cell for cell in columns.values() if type(cell) is str and len(cell) > len(text))
    return next((cell for cell in longer if html_text(cell) == text), text)


def in_markup(explanation: dict[str, Any], text: str, markup: str) -> dict[str, Any]:
    """An explanation of the text of some HTML, with its spans moved to the HTML."""
    if markup != text:
        places = origins(markup, text)
        for reason in (*explanation["for"], *explanation["against"]):
            reason["spans"] = [
                (places[a][0], places[b - 1][1]) for a, b in reason["spans"] if a < b
            ]
    return explanation


def highlighted(text: str, explanation: dict[str, Any]) -> list[tuple[str, float]]:
    """The text in pieces, each with the weight of the reason that it is, or 0."""
    reasons = (*explanation["for"], *explanation["against"])
    pieces, cursor = [], 0
    for start, end, weight in sorted((*span, r["weight"]) for r in reasons for span in r["spans"]):
        if start >= cursor and abs(weight) >= _LEAST_HIGHLIGHTED:
            pieces += [(text[cursor:start], 0.0), (text[start:end], weight)]
            cursor = end
    return [piece for piece in (*pieces, (text[cursor:], 0.0)) if piece[0]]


def _word_spans(scorer: Scorer, document: Documents) -> list[list[Span]]:
    """The places of each word that may count, commonest first.

    Stop words and numbers count in a keyword, and wherever a featurizer reads the text itself.
    """
    reads_text = not {"terms", "keywords", "columns"}.issuperset(scorer.featurizers_.members_)
    in_keyword = np.zeros(len(document.texts[0]) + 1, bool)
    if keywords := scorer.featurizers_.keywords:
        matches = keywords.matcher(scorer.tokenizer_).find(document.tokens)
        for start, end in zip(
            *document.tokens.in_text(0, matches.starts, matches.ends), strict=True
        ):
            in_keyword[start:end] = True
    places = defaultdict(list)
    for token in document.tokens.document(0):
        if reads_text or not token.stop or in_keyword[token.start : token.end].any():
            places[token.term].append((token.start, token.end))
    return sorted(places.values(), key=len, reverse=True)


def _in_original(spans: list[Span], passages: list[Span]) -> Iterator[Span]:
    """From places in the joined passages to places in their text."""
    bounds = list(accumulate((end - start for start, end in passages), initial=0))
    for start, end in spans:
        passage = min(bisect_right(bounds, start), len(passages)) - 1
        shift = passages[passage][0] - bounds[passage]
        yield start + shift, end + shift


def _blanked(text: str, spans: list[Span]) -> str:
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    # A comma, unlike a space, does not let a phrase close up over the gap.
    return " , ".join(text[a:b] for a, b in zip([0, *ends], [*starts, len(text)], strict=True))


def _standing(scores: Array, label: int, scale: Scale, multilabel: bool) -> Array:
    """The label's score as something like log odds; if labels compete, its lead over the next."""
    with np.errstate(divide="ignore"):
        if scale == "confidence" and multilabel:
            scores = np.log(scores) - np.log1p(_TINY - np.minimum(scores, 1))
        elif scale in ("share", "confidence"):
            scores = np.log(scores)
    finite = np.isfinite(scores)
    scores = np.where(finite, scores, scores[finite].min(initial=0) - 1)
    if scores.shape[1] == 1 or (multilabel and scale != "log"):
        return scores[:, label]
    return scores[:, label] - np.delete(scores, label, axis=1).max(axis=1)
