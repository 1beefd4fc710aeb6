"""The matches of an ontology's keywords, as a block."""

from __future__ import annotations

from collections import Counter
from collections.abc import Set
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse
from ..base.lazy import Lazy
from ..keywords.syntax import Pattern, parse
from ..taxonomy.taxonomy import Keyword, Taxonomy
from ..text.characters import decode
from .blocks import Block
from .featurizer import Documents, Featurizer

if TYPE_CHECKING:
    from ..keywords.matcher import Matcher, Matches
    from ..text.tokenizer import Tokenizer
    from ..text.tokens import Tokens
    from .nearness import Nearness

matching, stack = Lazy("textmine.keywords.matcher"), Lazy("textmine.features.stack")
nearness = Lazy("textmine.features.nearness")

LISTED_WORDS = "matched words"
"""What `check` needs beside a model's needs."""


class Matched(NamedTuple):
    """As in `Features`."""

    keywords: Sparse
    excluded: Sparse
    scattered: Sparse | None = None


class MatchPile:
    """The matches of a whole corpus."""

    matched: Matched

    def __init__(self, keywords: int, concepts: int, scattered: bool) -> None:
        self.words: Counter[tuple[int, str]] = Counter()
        """How often each pattern matched each spelling, if they were listed."""
        self._stacks = [(stack.RowStack(np.float32), keywords), (stack.RowStack(bool), concepts)]
        if scattered:
            self._stacks.append((stack.RowStack(np.float32), keywords))

    def add(self, part: tuple[Matched, list[tuple[int, str]]]) -> None:
        matched, words = part
        self.words.update(words)
        for (rows, _), block in zip(self._stacks, matched, strict=False):
            rows.add(block)

    def close(self) -> MatchPile:
        self.matched = Matched(*(rows.matrix(width) for rows, width in self._stacks))
        self._stacks = []
        return self


class KeywordMatches(Featurizer):
    """Where the ontology's keywords occur, and which concepts its exclusions rule out."""

    name = "keywords"

    keywords_: list[Keyword]
    excludes_: list[Keyword]
    concepts_: int
    scattered_: bool
    """Whether it also gives the block `scattered`."""
    _lists_words: bool = False

    @classmethod
    def of(cls, needs: Set[str]) -> KeywordMatches:
        featurizer = cls()
        featurizer.scattered_ = "scattered" in needs
        featurizer._lists_words = LISTED_WORDS in needs
        return featurizer

    def prepare(self, taxonomy: Taxonomy | None) -> None:
        self.keywords_ = taxonomy.keywords if taxonomy else []
        self.excludes_ = taxonomy.excludes if taxonomy else []
        self.concepts_ = len(taxonomy or ())
        self.scattered_ = getattr(self, "scattered_", False)

    def __deepcopy__(self, _: object) -> KeywordMatches:
        """It learns nothing, so copies share a thesaurus's many keywords."""
        return copy(self)

    def matcher(self, tokenizer: Tokenizer) -> Matcher:
        """Built once: a featurizer is only ever used with one kind of tokenizer."""
        if not self._matcher:
            built = matching.Matcher(self.keywords_, self.excludes_, self.concepts_, tokenizer)
            self._matcher.append(built)
        return self._matcher[0]

    def plain_texts(self) -> list[str]:
        """For each keyword, the text whose words count apart too, or nothing."""
        keywords = (Keyword(*keyword) for keyword in self.keywords_)
        parsed = (parse(keyword.text, keyword.syntax) for keyword in keywords)
        return [node.text if isinstance(node, Pattern) and node.plain else "" for node in parsed]

    def gather(self, documents: Documents) -> tuple[Matched, list[tuple[int, str]]]:
        tokens, matcher = documents.tokens, self.matcher(documents.tokenizer)
        matches = matcher.find(tokens)
        scattered = self._scattered(documents) if self.scattered_ else None
        words = matched_words(tokens, matches) if self._lists_words else []
        return Matched(*matcher.count(tokens, matches), scattered), words

    def pile(self) -> MatchPile:
        return MatchPile(len(self.keywords_), self.concepts_, self.scattered_)

    def learn(self, pile: MatchPile, rows: Array) -> None:
        """Matches are what they are, whatever the training documents."""

    def piled_blocks(self, pile: MatchPile, rows: Array) -> dict[str, Block]:
        blocks = pile.matched._asdict()
        return {name: block[rows] for name, block in blocks.items() if block is not None}

    def blocks(self, documents: Documents) -> dict[str, Block]:
        matched, _ = self.gather(documents)
        return matched._asdict()

    def _scattered(self, documents: Documents) -> Sparse:
        if not self._nearness:
            self._nearness.append(nearness.Nearness(self.plain_texts(), documents.tokenizer))
        return self._nearness[0].scattered(documents.tokens)

    @cached_property
    def _matcher(self) -> list[Matcher]:
        return []

    @cached_property
    def _nearness(self) -> list[Nearness]:
        return []


def matched_words(tokens: Tokens, matches: Matches) -> list[tuple[int, str]]:
    """Each match's pattern, and the whole words that it lies in."""
    first = tokens.ends.searchsorted(matches.starts, "right")
    last = tokens.starts.searchsorted(matches.ends) - 1
    starts = np.minimum(np.append(tokens.starts, len(tokens.codes))[first], matches.starts)
    ends = np.maximum(np.append(tokens.ends, 0)[last], matches.ends)
    spans = zip(matches.patterns.tolist(), starts.tolist(), ends.tolist(), strict=True)
    return [(p, " ".join(decode(tokens.codes[a:b]).lower().split())) for p, a, b in spans]
