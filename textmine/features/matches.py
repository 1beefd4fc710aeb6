"""The matches of an ontology's keywords, as a block."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse
from ..base.lazy import Lazy
from ..taxonomy.taxonomy import Keyword, Taxonomy
from .blocks import Block
from .featurizer import Documents, Featurizer

if TYPE_CHECKING:
    from ..keywords.matcher import Matcher
    from ..text.tokenizer import Tokenizer

matching, stack = Lazy("textmine.keywords.matcher"), Lazy("textmine.features.stack")


class Matched(NamedTuple):
    """As in `Features`."""

    keywords: Sparse
    excluded: Sparse


class MatchPile:
    """The matches of a whole corpus."""

    matched: Matched

    def __init__(self, keywords: int, concepts: int) -> None:
        self._widths = keywords, concepts
        self._stacks = [stack.RowStack(np.float32), stack.RowStack(bool)]

    def add(self, part: Matched) -> None:
        for rows, block in zip(self._stacks, part, strict=True):
            rows.add(block)

    def close(self) -> MatchPile:
        stacked = zip(self._stacks, self._widths, strict=True)
        self.matched = Matched(*(rows.matrix(width) for rows, width in stacked))
        self._stacks = []
        return self


class KeywordMatches(Featurizer):
    """Where the ontology's keywords occur, and which concepts its exclusions rule out."""

    name = "keywords"

    keywords_: list[Keyword]
    excludes_: list[Keyword]
    concepts_: int

    def prepare(self, taxonomy: Taxonomy | None) -> None:
        self.keywords_ = taxonomy.keywords if taxonomy else []
        self.excludes_ = taxonomy.excludes if taxonomy else []
        self.concepts_ = len(taxonomy or ())

    def __deepcopy__(self, _: object) -> KeywordMatches:
        """It learns nothing, so copies share a thesaurus's many keywords."""
        return copy(self)

    def matcher(self, tokenizer: Tokenizer) -> Matcher:
        """Built once: a featurizer is only ever used with one kind of tokenizer."""
        if not self._matcher:
            built = matching.Matcher(self.keywords_, self.excludes_, self.concepts_, tokenizer)
            self._matcher.append(built)
        return self._matcher[0]

    def gather(self, documents: Documents) -> Matched:
        return Matched(*self.matcher(documents.tokenizer).count(documents.tokens))

    def pile(self) -> MatchPile:
        return MatchPile(len(self.keywords_), self.concepts_)

    def learn(self, pile: MatchPile, rows: Array) -> None:
        """Matches are what they are, whatever the training documents."""

    def piled_blocks(self, pile: MatchPile, rows: Array) -> dict[str, Block]:
        return {name: block[rows] for name, block in pile.matched._asdict().items()}

    def blocks(self, documents: Documents) -> dict[str, Block]:
        return self.gather(documents)._asdict()

    @cached_property
    def _matcher(self) -> list[Matcher]:
        return []
