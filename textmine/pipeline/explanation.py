"""The words behind an answer, for any model: blank each word out, and score the text again."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from ..base.arrays import Array
from ..corpus.documents import batched
from ..corpus.markup import origins
from ..keywords.focus import Span, joined
from ..models.contracts import Mixtures, Scale

if TYPE_CHECKING:
    from .pipeline import Pipeline

_MOST_CHARACTERS = 4_000_000
"""Scored for one explanation. A very long text has only its commonest words tried."""
_LEAST_WORDS = 10


class Reason(TypedDict):
    word: str
    weight: float
    """How far the label's score falls without the word, from -1 to 1. The strongest has 1 or -1."""
    spans: list[Span]
    """Where it occurs in the original text, in characters."""


def explain(pipeline: Pipeline, text: str, label: int | None, words: int) -> dict[str, Any]:
    """Up to `words` reasons for a label and as many against it; none if there is no label."""
    passages = pipeline.passages.spans([text])[0] if pipeline.passages else [(0, len(text))]
    if label is None or not passages:
        return {"label": None, "name": None, "for": [], "against": []}
    text, lengths = joined(text, passages), [end - start for start, end in passages]
    bounds = list(accumulate(lengths, initial=0))

    def original(span: Span) -> Span:
        passage = min(bisect_right(bounds, span[0]), len(passages)) - 1
        shift = passages[passage][0] - bounds[passage]
        return span[0] + shift, span[1] + shift

    tokens = pipeline.tokenizer_.tokenize([text])
    matched = np.zeros(len(text) + 1, bool)
    for start, end in pipeline.keyword_spans(tokens):
        matched[start:end] = True
    places = defaultdict(list)
    for token in tokens.document(0):
        if not token.stop or matched[token.start : token.end].any():
            places[token.term].append((token.start, token.end))
    tried = sorted(places.values(), key=len, reverse=True)[
        : max(_MOST_CHARACTERS // (len(text) + 1), _LEAST_WORDS)
    ]

    variants = (_blanked(text, spans) for spans in [[], *tried])
    scores = [
        pipeline.scores(pipeline.features(pipeline.tokenizer_.tokenize(batch)))
        for batch in batched(variants, len)
    ]
    standing = _standing(
        np.vstack(scores).astype(np.float64),
        label,
        pipeline.pair_.scale,
        pipeline.decision_.multilabel_,
    )
    falls = standing[0] - standing[1:]
    falls /= max(abs(falls).max(initial=0), 1e-12)
    reasons = [
        Reason(
            word=text[slice(*tried[i][0])],
            weight=round(float(falls[i]), 4),
            spans=list(map(original, tried[i])),
        )
        for i in np.argsort(-abs(falls), kind="stable")
    ]
    result: dict[str, Any] = {
        "label": pipeline.labels_[label],
        "name": pipeline.names_[label],
        "for": [reason for reason in reasons if reason["weight"] > 0][:words],
        "against": [reason for reason in reasons if reason["weight"] < 0][:words],
    }
    if isinstance(model := pipeline.pair_.model_, Mixtures):
        theta = pipeline.pair_.widen(model.mixtures(pipeline.features(tokens)))[0]
        best = [k for k in np.argsort(-theta, kind="stable")[:20] if theta[k] > 0]
        result["mixture"] = {pipeline.labels_[k]: round(float(theta[k]), 4) for k in best}
    return result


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
        if start >= cursor and abs(weight) >= 0.1:
            pieces += [(text[cursor:start], 0.0), (text[start:end], weight)]
            cursor = end
    return [piece for piece in (*pieces, (text[cursor:], 0.0)) if piece[0]]


def _blanked(text: str, spans: list[Span]) -> str:
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    # A comma, unlike a space, does not let a phrase close up over the gap.
    return " , ".join(text[a:b] for a, b in zip([0, *ends], [*starts, len(text)], strict=True))


def _standing(scores: Array, label: int, scale: Scale, multilabel: bool) -> Array:
    """The label's score as something like log odds; if labels compete, its lead over the next."""
    if scale in ("share", "confidence"):
        with np.errstate(divide="ignore"):
            odds = (
                np.log1p(1e-12 - np.minimum(scores, 1))
                if multilabel and scale == "confidence"
                else 0
            )
            scores = np.log(scores) - odds
    finite = np.isfinite(scores)
    scores = np.where(finite, scores, scores[finite].min(initial=0) - 1)
    if scores.shape[1] == 1 or (multilabel and scale != "log"):
        return scores[:, label]
    return scores[:, label] - np.delete(scores, label, axis=1).max(axis=1)
