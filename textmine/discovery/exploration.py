"""The topics of some texts in memory, each with its name and keywords."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, document_counts, indicator
from ..base.errors import TextmineError
from ..base.parallel import map_ordered, one_blas_thread
from ..base.progress import track
from ..corpus.documents import Batch, batched
from ..corpus.labels import label_key
from ..features.blocks import Features
from ..features.distinctive import distinctive_terms
from ..features.featurizer import Documents, Featurizer
from ..features.featurizers import Featurizers
from ..features.terms import CountedTerms, Terms
from ..features.vocabulary import Vocabulary
from ..models.contracts import FindsTopics
from ..models.training import Training
from ..recipe.builder import Builder
from ..recipe.registry import Registry
from ..recipe.written import Written
from ..text.tokenizer import Tokenizer
from ..text.tokens import NEGATED
from .boilerplate import Boilerplate
from .wording import Wording

LEAST_TEXTS = 10
NO_TOPIC = -1
_FINDER = "seeded"
_ENOUGH_TEXTS = 200
"""With more, a term that only one has is left out."""
_KEYWORDS, _CANDIDATES, _NAME_WORDS = 12, 40, 3
_BREADTH = 1
"""A topic's words should be those of much of it, and not of one story in it."""
_WORDED_TEXTS, _WORDED_CHARACTERS = 300, 100_000
"""Of each topic, in which its terms' spellings and phrases are looked up."""


class TooFewTexts(TextmineError):
    """For any topics, or for as many as were asked for."""


@dataclass(eq=False)
class FoundTopic:
    name: str
    """Its first keywords."""
    keywords: list[str]
    terms: list[str]
    """Those behind the keywords, as the tokenizer has them."""
    rows: Array
    """The places of its texts, the most typical first."""
    parent: str = ""
    """The name of the broad topic that holds it, if it has neighbours."""


class Tools(NamedTuple):
    """What explores."""

    tokenizer: Tokenizer
    registry: Registry
    encoder: Featurizer | None = None
    seed: int = 0


class Exploration:
    topics: list[FoundTopic]
    best: Array
    """Each text's place in `topics`, or `NO_TOPIC` if it has no word to go by."""
    shares: Array
    """Each text's share in that topic."""
    texts: list[str]
    """Without their boilerplate."""

    def __init__(self, texts: Sequence[str], tools: Tools, count: int | None = None) -> None:
        """`texts` are distinct, and in a random order."""
        _check_size(len(texts), count)
        self._tokenizer = tools.tokenizer
        self._boilerplate = Boilerplate(texts, tools.tokenizer.spaced)
        vocabulary = Vocabulary(min_documents=2 if len(texts) > _ENOUGH_TEXTS else 1)
        members = [Terms.of(vocabulary), *filter(None, [deepcopy(tools.encoder)])]
        self._featurizers = Featurizers.of(members)
        features = self._learn(texts)
        rows = np.flatnonzero(~features.empty)
        _check_size(len(rows), count)
        if (document_counts(features.terms) > 1).sum() < _NAME_WORDS:
            raise TooFewTexts("The texts have hardly a word in common, so they make no topics.")
        if len(rows) < len(texts):
            features = features[rows]
        no_labels = indicator([[]] * len(rows), 0)
        training = Training(features, no_labels, [], vocabulary.terms_, tools.seed)
        finder: FindsTopics = Builder(Written(None), tools.registry).component("model", _FINDER, ())
        with one_blas_thread():
            self._clustering = finder.find_topics(training, count)
        shares = self._clustering.shares
        self._kept = np.argsort(-np.bincount(shares.argmax(axis=1)), kind="stable")
        """The clustering's number for each topic."""
        terms = _own_terms(training, self._best(shares)[0])
        has_words = np.array([len(own) >= _NAME_WORDS for own in terms])
        if count is None and 2 <= has_words.sum() < len(terms):
            # A part with hardly a word of its own is no topic.
            self._kept = self._kept[has_words]
            terms = _own_terms(training, self._best(shares)[0])
        self.best, self.shares = np.full(len(texts), NO_TOPIC), np.zeros(len(texts))
        self.best[rows], self.shares[rows] = self._best(shares)
        self.topics = self._described(terms, rows)

    def assign(self, texts: list[str]) -> tuple[Array, Array]:
        """`best` and `shares` of other texts."""
        features = self._featurizers.features(self._documents(texts))
        best, shares = self._best(self._clustering.shares_of(features))
        return np.where(features.empty, NO_TOPIC, best), shares

    def _documents(self, texts: list[str]) -> Documents:
        own = self._boilerplate.removed(texts)
        return self._featurizers.documents(Batch.of_texts(own), own, self._tokenizer)

    def _learn(self, texts: Sequence[str]) -> Features:
        members = self._featurizers.members_

        def gather(batch: list[str]) -> tuple[list[str], dict[str, object]]:
            documents = self._documents(batch)
            return documents.texts, {name: f.gather(documents) for name, f in members.items()}

        self.texts, piles = [], {name: member.pile() for name, member in members.items()}
        gathered = map_ordered(gather, batched(texts, len))
        for own, parts in track(gathered, "Reading", lambda each: len(each[0])):
            self.texts += own
            for name, part in parts.items():
                piles[name].add(part)
        piles = {name: pile.close() for name, pile in piles.items()}
        piles["terms"] = CountedTerms(piles["terms"], self._featurizers.terms.counter.terms)
        rows = np.arange(len(texts))
        for name, member in members.items():
            member.learn(piles[name], rows)
        return self._featurizers.piled(piles, rows, np.zeros(len(rows), bool), lazily=False)

    def _best(self, shares: Array) -> tuple[Array, Array]:
        shares = shares[:, self._kept]
        return shares.argmax(axis=1), shares.max(axis=1)

    def _described(self, terms: list[list[str]], rows: Array) -> list[FoundTopic]:
        by_typical = rows[np.argsort(-self._clustering.typical, kind="stable")]

        def describe(topic: int) -> FoundTopic:
            texts = (self.texts[row] for row in np.flatnonzero(self.best == topic).tolist())
            sample = next(batched(texts, len, _WORDED_CHARACTERS, _WORDED_TEXTS))
            keywords = Wording(sample, self._tokenizer).keywords(terms[topic])
            own_rows = by_typical[self.best[by_typical] == topic]
            return FoundTopic("", list(islice(keywords, _KEYWORDS)), terms[topic], own_rows)

        topics = list(map_ordered(describe, range(len(terms))))
        _name(topics, self._clustering.groups[self._kept])
        return topics


def _check_size(texts: int, count: int | None) -> None:
    if texts < LEAST_TEXTS:
        raise TooFewTexts(
            f"Finding topics takes at least {LEAST_TEXTS} different texts with words in them, "
            f"and there are {texts}."
        )
    if count and 2 * count > texts:
        raise TooFewTexts(
            f"{texts:,} different texts can make at most {texts // 2:,} topics. Ask for fewer."
        )


def _own_terms(training: Training, best: Array) -> list[list[str]]:
    """For each topic, best first. A term goes to the topic in which it is worth most,
    and to any that has no better.
    """
    members = indicator(best[:, None].tolist(), best.max() + 1)
    candidates = distinctive_terms(training.features.terms, members, _CANDIDATES, _BREADTH)
    claims = [
        (-worth, training.vocabulary[column], topic)
        for topic, (columns, worths) in enumerate(candidates)
        for column, worth in zip(columns.tolist(), worths.tolist(), strict=True)
    ]
    terms: list[list[str]] = [[] for _ in candidates]
    taken = set()
    for _, term, topic in sorted(claims):
        if (term not in taken or not terms[topic]) and _is_telling(term):
            taken.add(term)
            terms[topic].append(term)
    return terms


def _is_telling(term: str) -> bool:
    """A single letter or character would match inside too many others."""
    return len(term) > 1 and not term.startswith(NEGATED)


def _name(topics: list[FoundTopic], groups: Array) -> None:
    taken: set[str] = set()

    def name_of(words: Sequence[str]) -> str:
        name = " / ".join(words[:_NAME_WORDS])
        if len(words) < 2 or label_key(name) in taken:
            name = f"{name} #{len(taken) + 1}".strip()
        taken.add(label_key(name))
        return name

    for topic in topics:
        topic.name = name_of(topic.keywords)
    for group in np.flatnonzero(np.bincount(groups) > 1):
        children = [topics[k] for k in np.flatnonzero(groups == group)]
        by_turns = chain(*zip_longest(*(child.keywords for child in children)))
        parent = name_of(list(filter(None, by_turns)))
        for child in children:
            child.parent = parent
