"""New text beside the text that a model learned from: `textmine evaluate` with no labels."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import vstack

from ..base.arrays import Array, Sparse, document_counts
from ..base.errors import TextmineError
from ..base.parallel import map_ordered
from ..base.progress import track
from ..corpus.corpus import Corpus
from ..corpus.documents import Batch, Document, batched, drawn
from ..corpus.files import locate
from ..corpus.labels import NONE
from ..discovery.boilerplate import Boilerplate
from ..discovery.exploration import Exploration, FoundTopic, TooFewTexts, Tools
from ..discovery.wording import Wording
from ..features.counting import TermCounter
from ..pipeline.pipeline import Pipeline
from ..pipeline.reference import Behaviour, Reference, first_labels
from .wording import Movement, movement

_DOCUMENTS = 10_000
"""Of more, so many are drawn at random."""
_LEAST_DOCUMENTS, _ENOUGH_DOCUMENTS = 20, 100
"""With fewer than enough, a topic of a tenth of them cannot be told from one story."""
_BEYOND_CHANCE = 3.0
"""In standard errors."""
_IN_SAMPLE_ALLOWANCE = 0.12
"""A model is up to so much surer of the unlabelled text that it learned from than of new text."""
_NEW_TOPIC_WORDS, _NEW_TOPIC_LIFT = 8, 1.5
"""A topic is new if half of so many of its words are this many times as common as they were."""
_OPENING = 200
"""Texts that start with the same so many characters are copies."""
_BOILERPLATE_SHARE = 0.01
"""A term that so many texts have only in boilerplate is no sign of their subject."""
_NEW_WORDS, _WORDED = 15, 1000
"""Their spellings are looked up in so many texts."""
_TEXTS_PER_TOPIC, _FEWEST_TOPICS, _MOST_TOPICS = 40, 5, 25


class Kind(NamedTuple):
    """Of sign."""

    title: str
    alarm: str
    tolerance: float
    """The change for the worse that calls for retraining."""
    lower_is_better: bool = True


KINDS = {
    "wording": Kind("change in the usual words", "the text uses other words", 0.125),
    "new-topics": Kind("documents on new topics", "{now:.0%} of it is on new topics", 0.25),
    "none": Kind("documents with no label", "{now:.0%} get no label, against {before:.0%}", 0.1),
    "confidence": Kind(
        "confidence in the best label",
        "confidence fell from {before:.0%} to {now:.0%}",
        0.08,
        lower_is_better=False,
    ),
    "unknown-words": Kind("unknown words", "{now:.0%} of the words are unknown", 0.08),
    "shift": Kind("change in the labels' shares", "the labels' shares moved by {now:.0%}", 0.25),
}
FIGURES = ["drift", *KINDS]
"""The keys of `Drift.metrics`."""


@dataclass
class Sign:
    name: str
    before: float
    now: float
    severity: float
    """From 1 on, the change is both large and beyond chance."""


@dataclass
class NewTopic:
    name: str
    keywords: list[str]
    share: float


@dataclass
class Drift:
    documents: int
    retrain: bool
    advice: str
    metrics: dict[str, float]
    """`drift`, which is the greatest severity, and the present value of each sign."""
    signs: list[Sign]
    shares: dict[str, tuple[float, float]]
    """By label's name: before and now."""
    new_topics: list[NewTopic]
    new_words: list[str]
    """If the wording moved: those that gained most."""


class _Seen(NamedTuple):
    """The new documents, in a random order."""

    texts: list[str]
    behaviour: Behaviour
    labels: Array


def drift(model: Pipeline, documents: Corpus | os.PathLike[str] | Iterable[Any]) -> Drift:
    """Compare a file, or documents as `Pipeline.predict` takes them, with the training's."""
    if (reference := model.reference_) is None:
        raise TextmineError(
            "This model has no reference to compare text with: it was trained by release 0.1, or "
            "on no documents. Train it again on your documents, or give labelled ones."
        )
    if isinstance(documents, str | os.PathLike):
        documents = model.corpus([locate(documents)])
    batches = documents.batches() if isinstance(documents, Corpus) else model.batches(documents)
    before, seen = Behaviour(*reference.behaviour_), _observed(model, batches)
    now, (moved, lifts) = seen.behaviour, _wording(model, reference, seen)
    new_topics, new_words = [], []
    if moved.surprise >= _BEYOND_CHANCE:
        new_topics, new_words = _new_topics(model, seen, lifts), _new_words(model, seen, lifts)
    new_share = sum((topic.share for topic in new_topics), 0.0)
    size = moved.distance / KINDS["wording"].tolerance
    allowance = 0 if reference.held_out_ else _IN_SAMPLE_ALLOWANCE
    signs = [
        Sign("wording", 0.0, moved.distance, max(min(size, moved.surprise / _BEYOND_CHANCE), 0)),
        Sign("new-topics", 0.0, new_share, new_share / KINDS["new-topics"].tolerance),
        _of_means("none", _none(before), _none(now)),
        _of_means("confidence", before.confidence, now.confidence, allowance),
        _of_means("unknown-words", before.unknown, now.unknown),
        _shift(before.answers, now.answers),
    ]
    worst = max(sign.severity for sign in signs)
    shares = zip(_shares(before.answers).tolist(), _shares(now.answers).tolist(), strict=True)
    return Drift(
        documents=len(seen.texts),
        retrain=worst >= 1,
        advice=_advice(signs, new_topics, len(seen.texts)),
        metrics={"drift": worst} | {sign.name: sign.now for sign in signs},
        signs=signs,
        shares=dict(zip([*model.names_, NONE], shares, strict=True)),
        new_topics=new_topics,
        new_words=new_words,
    )


def _observed(model: Pipeline, batches: Iterable[Batch]) -> _Seen:
    """Of the documents that have something to read."""

    def readable(batch: Batch) -> list[Document]:
        documents = map(Document, *batch._replace(texts=model.focused(batch.texts)))
        return [document for document in documents if document.text.strip()]

    every = chain.from_iterable(map_ordered(readable, batches))
    sample = drawn(track(every, "Reading"), _DOCUMENTS, model.recipe_["seed"])
    if len(sample) < _LEAST_DOCUMENTS:
        raise TextmineError(
            f"With no labels, a comparison takes at least {_LEAST_DOCUMENTS} documents that have "
            f"text and mention any focus, and there are {len(sample)}. Give more, or label them."
        )
    labels = len(model.labels_)

    def observe(some: list[Document]) -> tuple[Behaviour, Array]:
        features = model.features(model.read(Batch.of(some), whole=True))
        ranking = model.rank(features)
        return Behaviour.of(ranking, features, labels), first_labels(ranking, labels)

    observed = map_ordered(observe, batched(sample, lambda document: len(document.text)))
    behaviours, firsts = zip(*observed, strict=True)
    behaviour = Behaviour(*(np.sum(parts, axis=0) for parts in zip(*behaviours, strict=True)))
    return _Seen([document.text for document in sample], behaviour, np.concatenate(firsts))


def _wording(
    model: Pipeline, reference: Reference, seen: _Seen
) -> tuple[Movement, dict[str, float]]:
    """How it moved, and each term's lift. Neither copies nor a new footer move it."""
    tokenizer, counter = model.tokenizer_, TermCounter()
    boilerplate = Boilerplate(list(dict.fromkeys(seen.texts)), tokenizer.spaced)
    own = list(chain.from_iterable(map_ordered(boilerplate.removed, batched(seen.texts, len))))
    openings = [" ".join(text[: 2 * _OPENING].split())[:_OPENING] for text in own]
    _, rows, copies = np.unique(np.array(openings, object), return_index=True, return_counts=True)
    rows, copies = np.sort(rows), copies[np.argsort(rows)]
    counter.merge(model.featurizers_.terms.vocabulary_.terms_)

    def counted(texts: list[str]) -> Sparse:
        batches = batched((texts[row] for row in rows.tolist()), len)
        parts = map_ordered(lambda batch: counter.count(tokenizer.tokenize(batch)), batches)
        return vstack(list(parts), format="csr")

    whole, cleaned = counted(seen.texts), counted(own)
    terms = counter.terms.tolist()
    for counts in (whole, cleaned):
        counts.resize(len(rows), len(terms))
    moved = movement(reference, whole, seen.labels[rows], copies)
    # The reference has its own boilerplate, so the text is compared both ways.
    lost = document_counts(whole) - document_counts(cleaned)
    if (ignored := lost >= _BOILERPLATE_SHARE * len(rows)).any():
        without = movement(reference, cleaned, seen.labels[rows], copies, ignored)
        moved = min(moved, without, key=lambda each: each.surprise)._replace(lifts=without.lifts)
    return moved, dict(zip(terms, moved.lifts.tolist(), strict=True))


def _new_topics(model: Pipeline, seen: _Seen, lifts: dict[str, float]) -> list[NewTopic]:
    texts = list(dict.fromkeys(seen.texts))
    count = int(np.clip(len(texts) // _TEXTS_PER_TOPIC, _FEWEST_TOPICS, _MOST_TOPICS))
    try:
        found = Exploration(texts, Tools(model.tokenizer_, model.registry), count)
    except TooFewTexts:
        return []

    def is_new(topic: FoundTopic) -> bool:
        own = [lifts.get(term, 0) for term in topic.terms[:_NEW_TOPIC_WORDS]]
        return bool(own and np.median(own) >= _NEW_TOPIC_LIFT)

    new = filter(is_new, found.topics)
    return [NewTopic(topic.name, topic.keywords, len(topic.rows) / len(texts)) for topic in new]


def _new_words(model: Pipeline, seen: _Seen, lifts: dict[str, float]) -> list[str]:
    gained = [
        term for term in nlargest(_NEW_WORDS, lifts, key=lifts.__getitem__) if lifts[term] > 1
    ]
    return list(Wording(seen.texts[:_WORDED], model.tokenizer_).keywords(gained))


def _none(behaviour: Behaviour) -> Array:
    return np.array([behaviour.answers.sum(), behaviour.answers[-1], behaviour.answers[-1]])


def _of_means(name: str, before: Array, now: Array, allowance: float = 0) -> Sign:
    """Each has its number of documents, their sum and their sum of squares."""
    sizes, sums, squares = np.column_stack([before, now])
    sizes = np.maximum(sizes, 1)
    earlier, later = (sums / sizes).tolist()
    variance = max(squares.sum() / sizes.sum() - (sums.sum() / sizes.sum()) ** 2, 0)
    error = float(np.sqrt(variance * (1 / sizes).sum()))
    kind = KINDS[name]
    worsening = later - earlier if kind.lower_is_better else earlier - later
    worsening -= allowance
    return Sign(
        name, earlier, later, max(worsening, 0) / max(kind.tolerance, _BEYOND_CHANCE * error)
    )


def _shift(before: Array, now: Array) -> Sign:
    """The share of the documents that would have to change label, beyond what chance explains."""
    distance = float(np.abs(_shares(now) - _shares(before)).sum() / 2)
    usual = _shares(before + now)
    errors = np.sqrt(usual * (1 - usual) * (1 / before.sum() + 1 / now.sum()))
    # The mean and the deviation of half the sum of normal errors' sizes.
    by_chance = float(errors.sum() / np.sqrt(2 * np.pi))
    error = float(np.sqrt((errors**2).sum() * (1 - 2 / np.pi)) / 2)
    tolerance = max(KINDS["shift"].tolerance, _BEYOND_CHANCE * error)
    return Sign("shift", by_chance, distance, max(distance - by_chance, 0) / tolerance)


def _shares(counts: Array) -> Array:
    return counts / counts.sum()


def _advice(signs: list[Sign], new_topics: list[NewTopic], texts: int) -> str:
    if not (alarms := [sign for sign in signs if sign.severity >= 1]):
        if texts < _ENOUGH_DOCUMENTS:
            return (
                f"Nothing calls for retraining, but {texts} documents show only a gross "
                f"change. Give at least {_ENOUGH_DOCUMENTS}."
            )
        return "No need to retrain: the text is much like what the model learned from."
    changes = (KINDS[sign.name].alarm.format(**vars(sign)) for sign in alarms)
    remedy = "Label some of these documents, which `textmine suggest` picks, or add them as text."
    if new_topics:
        remedy = f"The new topics may need concepts of their own. {remedy}"
    return f"Retrain: {'; '.join(changes)}. {remedy}"
