"""Matching keywords, once, for every model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse, indicator, sparse
from .alphabets import PARTIAL, Characters, Words
from .kernels import OPENINGS, SKIP, walk
from .syntax import parse

if TYPE_CHECKING:
    from ..taxonomy.taxonomy import Keyword
    from ..text.tokenizer import Tokenizer
    from ..text.tokens import Tokens


class Matches(NamedTuple):
    """Occurrences: the document, the matcher's pattern, the span in `Tokens.codes`, a weight."""

    rows: Array
    patterns: Array
    starts: Array
    ends: Array
    weights: Array


class Matcher:
    """Finds keywords in the whole token stream, stop words included.

    Keywords that would match alike are one pattern. Of a concept's own, only the first counts.
    """

    def __init__(
        self,
        keywords: Sequence[Keyword],
        excludes: Sequence[Keyword],
        concepts: int,
        tokenizer: Tokenizer,
    ) -> None:
        parsed = [parse(text) for text, _, _ in (*keywords, *excludes)]
        self._alphabet = (Words if tokenizer.spaced else Characters)(parsed, tokenizer)
        alike: dict[object, int] = {}
        self.patterns = [
            alike.setdefault((sequence, pattern.exact and pattern.text, pattern.prefix), i)
            for i, (sequence, pattern) in enumerate(
                zip(self._alphabet.sequences, parsed, strict=True)
            )
        ]
        """For each keyword, then each exclusion, the first one that matches alike."""
        self._build_trie(list(alike.values()))

        firsts: dict[tuple[int, int], int] = {}
        columns: list[list[int]] = [[] for _ in parsed]
        by_source = defaultdict(list)
        for i, (_, concept, source) in enumerate(keywords):
            if firsts.setdefault((self.patterns[i], concept), i) == i:
                columns[self.patterns[i]].append(i)
                by_source[source].append(i)
                if source != concept:
                    by_source[concept].append(i)
        silenced: list[list[int]] = [[] for _ in parsed]
        barred: list[list[int]] = [[] for _ in parsed]
        for pattern, (_, concept, source) in zip(
            self.patterns[len(keywords) :], excludes, strict=True
        ):
            silenced[pattern] += by_source[source]
            barred[pattern] += [concept] * (source == concept)
        self.counted = np.array(sorted(firsts.values()), np.int64)
        """The keywords that have a column of matches: all but a concept's repeated ones."""
        self._columns = indicator(columns, len(keywords)).astype(np.float32)
        self._silenced, self._barred = (
            indicator(silenced, len(keywords)),
            indicator(barred, concepts),
        )

    def find(self, tokens: Tokens) -> Matches:
        items, symbols = self._alphabet.read(tokens)
        found = np.empty((len(items) // 8 + 16, 3), np.int32)
        while (
            count := walk(
                items, symbols, self._roots, self._openings, self._trie, self._final, found
            )
        ) > len(found):
            found = np.empty((count, 3), np.int32)
        # Patterns that differ only in their quotation marks or asterisk end at the same node.
        ending = self._ending[found[:count, 2]]
        match, place = np.nonzero(ending >= 0)
        first, last, patterns = found[match, 0], found[match, 1], ending[match, place]
        starts, ends, weights = self._alphabet.judge(tokens, first, last, patterns)
        rows = tokens.offsets.searchsorted(starts, "right") - 1
        kept = np.flatnonzero((weights > 0) & (ends < tokens.offsets[rows + 1]))
        kept = kept[np.lexsort((-ends[kept], starts[kept]))]
        matches = Matches(rows[kept], patterns[kept], starts[kept], ends[kept], weights[kept])
        # In this order, a match lies inside another if an earlier, different span reaches as far.
        new = np.ones(len(kept), bool)
        new[1:] = (matches.starts[1:] != matches.starts[:-1]) | (
            matches.ends[1:] != matches.ends[:-1]
        )
        span_ends = matches.ends[new]
        inside = span_ends <= np.maximum.accumulate(np.append(-1, span_ends))[:-1]
        matches.weights[inside[np.cumsum(new) - 1]] = PARTIAL
        return matches

    def count(self, tokens: Tokens) -> tuple[Sparse, Sparse]:
        """Documents by keywords, the matches' weight; documents by concepts, those excluded."""
        matches = self.find(tokens)
        bounds = matches.rows.searchsorted(np.arange(len(tokens) + 1)).astype(np.int32)
        found = sparse(matches.weights, matches.patterns, bounds, len(self.patterns))
        counts = found @ self._columns
        excluded = (
            found @ self._barred
            if self._barred.nnz
            else sparse(found.data[:0], bounds[:0], bounds * 0, self._barred.shape[1])
        )
        if self._silenced.nnz:
            counts -= counts * (found @ self._silenced).sign()
            counts.eliminate_zeros()
        counts.sort_indices()
        excluded.data = excluded.data > 0
        return counts, excluded

    def _build_trie(self, patterns: list[int]) -> None:
        nodes: list[dict[int, int]] = [{}]
        ending = defaultdict(list)
        for pattern in patterns:
            node = 0
            for symbol in self._alphabet.sequences[pattern]:
                node = nodes[node].setdefault(symbol, len(nodes))
                if node == len(nodes):
                    nodes.append({})
            ending[node].append(pattern)
        self._roots = np.zeros(self._alphabet.size, np.int32)
        self._roots[list(nodes[0])] = list(nodes[0].values())
        self._openings = np.zeros((self._alphabet.size - SKIP, OPENINGS), bool)
        for symbol, node in nodes[0].items():
            following = [(s - SKIP) % OPENINGS for s in (SKIP, *nodes[node])]
            self._openings[symbol - SKIP, slice(None) if node in ending else following] = True
        edges = np.array(
            list(chain.from_iterable(sorted(n.items()) for n in nodes)), np.int32
        ).reshape(-1, 2)
        self._trie = np.cumsum([0, *map(len, nodes)]), edges[:, 0].copy(), edges[:, 1].copy()
        self._ending = np.full(
            (len(nodes), max(map(len, ending.values()), default=1)), -1, np.int32
        )
        for node, alike in ending.items():
            self._ending[node, : len(alike)] = alike
        self._final = self._ending[:, 0] >= 0
