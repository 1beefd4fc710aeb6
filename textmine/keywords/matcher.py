"""Matching keywords, once, for every model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse, indicator, sparse
from ..base.errors import TextmineError
from ..taxonomy.taxonomy import Keyword
from .characters import Characters
from .kernels import PARTIAL
from .queries import Occurrence, support
from .syntax import Pattern, Query, parse, patterns_of
from .trie import Trie
from .words import Words

if TYPE_CHECKING:
    from ..text.tokenizer import Tokenizer
    from ..text.tokens import Tokens


class Matches(NamedTuple):
    """Occurrences: the document, the matcher's pattern, the span in `Tokens.codes`, a weight."""

    rows: Array
    patterns: Array
    starts: Array
    ends: Array
    weights: Array

    def only(self, which: Array) -> Matches:
        return Matches(*(column[which] for column in self))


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
        keywords, excludes = ([Keyword(*each) for each in some] for some in (keywords, excludes))
        try:
            parsed = [parse(each.text, each.syntax) for each in (*keywords, *excludes)]
        except ValueError as error:
            raise TextmineError(f"A keyword is wrong: {error}") from None
        queries = {i: node for i, node in enumerate(parsed) if isinstance(node, Query)}
        terms = list(dict.fromkeys(p for query in queries.values() for p in patterns_of(query)))
        # A query has a number but no pattern of its own. Its terms come after all the keywords.
        patterns = [node if isinstance(node, Pattern) else Pattern("") for node in parsed] + terms
        self._alphabet = (Words if tokenizer.spaced else Characters)(patterns, tokenizer)
        alike: dict[Hashable, int] = {}
        firsts = [
            alike.setdefault(queries.get(i) or self._alphabet.identity(i), i)
            for i in range(len(patterns))
        ]
        self.patterns = firsts[: len(parsed)]
        """For each keyword, then each exclusion, the first one that matches alike."""
        self._term_numbers = dict(zip(terms, firsts[len(parsed) :], strict=True))
        self._queries = {i: query for i, query in queries.items() if firsts[i] == i}
        sequences = self._alphabet.sequences
        self._trie = Trie({i: sequences[i] for i in alike.values()}, self._alphabet.size)
        self.unreadable = [
            i
            for i, node in enumerate(parsed[: len(keywords)])
            if isinstance(node, Pattern) and not sequences[i] and not self._alphabet.searches(i)
        ]
        """The keywords that have no word to look for."""
        self._assign_columns(keywords, excludes, concepts)

    def find(self, tokens: Tokens) -> Matches:
        """In the order of the text."""
        first, last, patterns = self._trie.find(*self._alphabet.read(tokens))
        if unlisted := self._alphabet.unlisted(tokens):
            first, last, patterns = np.hstack(
                [[first, last, patterns], np.array(unlisted, np.int32).T]
            )
        starts, ends, weights = self._alphabet.judge(tokens, first, last, patterns)
        rows = tokens.offsets.searchsorted(starts, "right") - 1
        matches = Matches(rows, patterns, starts, ends, weights)
        matches = matches.only((weights > 0) & (ends < tokens.offsets[rows + 1]))
        if self._queries:
            matches = self._with_queries(matches, tokens)
        matches = matches.only(np.lexsort((-matches.ends, matches.starts)))
        matches.weights[_inside_another(matches)] = PARTIAL
        return matches

    def count(self, tokens: Tokens, matches: Matches | None = None) -> tuple[Sparse, Sparse]:
        """Documents by keywords, the matches' weight; documents by concepts, those excluded."""
        matches = self.find(tokens) if matches is None else matches
        bounds = matches.rows.searchsorted(np.arange(len(tokens) + 1)).astype(np.int32)
        by_pattern = sparse(matches.weights, matches.patterns, bounds, len(self.patterns))
        counts = by_pattern @ self._columns
        if self._barred.nnz:
            excluded = by_pattern @ self._barred
        else:  # Quicker than a product, for one short text.
            excluded = sparse(matches.weights[:0], bounds[:0], bounds * 0, self._barred.shape[1])
        if self._silenced.nnz:
            counts -= counts * (by_pattern @ self._silenced).sign()
            counts.eliminate_zeros()
        counts.sort_indices()
        excluded.data = excluded.data > 0
        return counts, excluded

    def _assign_columns(
        self, keywords: Sequence[Keyword], excludes: Sequence[Keyword], concepts: int
    ) -> None:
        """What a match of each pattern counts for, silences, and rules out."""
        columns, silenced, barred = ([[] for _ in self.patterns] for _ in range(3))  # type: ignore[var-annotated]
        firsts: dict[tuple[int, int], int] = {}
        by_source = defaultdict(list)
        for i, keyword in enumerate(keywords):
            if firsts.setdefault((self.patterns[i], keyword.concept), i) == i:
                columns[self.patterns[i]].append(i)
                for source in {keyword.source, keyword.concept}:
                    by_source[source].append(i)
        for pattern, exclusion in zip(self.patterns[len(keywords) :], excludes, strict=True):
            silenced[pattern] += by_source[exclusion.source]
            if exclusion.source == exclusion.concept:
                barred[pattern].append(exclusion.concept)
        self.counted = sorted(firsts.values())
        """The keywords that have a column of matches: all but a concept's repeated ones."""
        self._columns = indicator(columns, len(keywords)).astype(np.float32)
        self._silenced = indicator(silenced, len(keywords))
        self._barred = indicator(barred, concepts)

    def _with_queries(self, matches: Matches, tokens: Tokens) -> Matches:
        """A query that holds has the matches of the terms that bear it out."""
        first_words = tokens.ends.searchsorted(matches.starts, "right").tolist()
        last_words = (tokens.starts.searchsorted(matches.ends) - 1).tolist()
        rows, patterns = matches.rows.tolist(), matches.patterns.tolist()
        by_pattern: dict[int, dict[int, list[Occurrence]]] = {
            number: defaultdict(list) for number in self._term_numbers.values()
        }
        for i in np.flatnonzero(np.isin(matches.patterns, list(by_pattern))).tolist():
            by_pattern[patterns[i]][rows[i]].append(Occurrence(first_words[i], last_words[i], i))
        by_term = {term: by_pattern[number] for term, number in self._term_numbers.items()}
        kept = np.flatnonzero(matches.patterns < len(self.patterns)).tolist()
        numbers = matches.patterns[kept].tolist()
        for number, query in self._queries.items():
            for row in set().union(*(by_term[term] for term in patterns_of(query))):
                bearing = support(query, lambda term, row=row: by_term[term].get(row, ()))  # type: ignore[misc]
                places = {occurrence.match for occurrence in bearing}
                kept += places
                numbers += [number] * len(places)
        return matches.only(np.array(kept, int))._replace(patterns=np.array(numbers, np.int32))


def _inside_another(matches: Matches) -> Array:
    """In their order, a match lies inside another if an earlier, different span reaches as far."""
    starts, ends = matches.starts, matches.ends
    new_span = np.ones(len(starts), bool)
    new_span[1:] = (starts[1:] != starts[:-1]) | (ends[1:] != ends[:-1])
    span_ends = ends[new_span]
    inside = span_ends <= np.maximum.accumulate(np.append(-1, span_ends))[:-1]
    return inside[np.cumsum(new_span) - 1]
