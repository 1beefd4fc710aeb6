"""The documents that the workbench shows, and searching them. No edit changes them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from ...base.arrays import Array
from ...base.catalogue import Refusal
from ...base.parallel import map_ordered
from ...corpus.dates import DateError
from ...corpus.documents import batched
from ...corpus.roles import Profile
from ...corpus.rows import Rows, cell_text, column_key
from ...features.matches import matched_words
from ...keywords.matcher import Matcher, Matches
from ...keywords.syntax import parse
from ...pipeline.prediction import COLUMNS
from ...recipe.schema import Recipe
from ...reports.summary.facets import Facet
from ...reports.summary.stories import signatures, stories
from ...taxonomy.taxonomy import Keyword, Syntax
from ...text.tokens import Tokens
from ...training.counted import CountedCorpus
from .shapes import Counted, Matched

_PROFILED = 500
_REMEMBERED_SEARCHES = 64
_LISTED_WORDS, _SPELT_MATCHES = 12, 500
"""Of a keyword; they are taken from so many of its matches in each batch."""
_NOT_WORD = re.compile(r"[\W_]+")


def plain(text: str) -> str:
    """Its words in lower case, without accents or punctuation."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _NOT_WORD.sub(" ", text.casefold()).strip()


def check_syntax(keyword: str) -> None:
    try:
        parse(keyword)
    except ValueError:
        raise Refusal(
            "“{text}” cannot be read as a query. Check its parentheses, and that AND, OR, NOT and "
            "NEAR/3 stand between words.",
            text=keyword,
        ) from None


class Collection:
    """A row for each document before the test data."""

    def __init__(self, corpus: CountedCorpus, recipe: Recipe) -> None:
        self.corpus, self.recipe = corpus, recipe
        self.documents = corpus.documents[: int((~corpus.in_test).sum())]
        self.digests = corpus.text_digests
        self.unmentioned = corpus.unmentioned[: len(self)]
        self.shown = ~corpus.replaced[: len(self)]
        """One of each document that several files have."""
        self.shown[list(self._repeats())] = False
        self.rows_of: dict[str, list[int]] = defaultdict(list)
        for row in np.flatnonzero(self.shown).tolist():
            self.rows_of[self.digests[row]].append(row)
        self._cells = Rows([], [document.columns for document in self.documents])
        data = recipe.data
        ours = [*data.text, *data.flags, data.labels, "text", *COLUMNS]
        taken = set(map(column_key, ours))
        self.columns = [name for name in self._cells.names if column_key(name) not in taken]
        """The user's own."""
        first = Rows([], self._cells.rows[:_PROFILED])
        self.dates = [n for n in self.columns if Profile([*map(cell_text, first.column(n))]).dated]
        self.search = lru_cache(_REMEMBERED_SEARCHES)(self._search)
        self.facet = lru_cache(_REMEMBERED_SEARCHES)(self._facet)
        self._values = lru_cache(_REMEMBERED_SEARCHES)(self._distinct_values)

    def __len__(self) -> int:
        return len(self.documents)

    def with_value(self, column: str, value: str) -> Array:
        """Which rows have just that in a column or, if none has, have it within."""
        values, places = self._values(column)
        wanted, own = plain(value), list(map(plain, values))
        fits = [wanted == each for each in own]
        return np.array(fits if any(fits) else [wanted in each for each in own])[places]

    def commonest(self, column: str, most: int) -> list[str]:
        values, places = self._values(column)
        return [values[place] for place in np.argsort(-np.bincount(places), kind="stable")[:most]]

    def matcher(self, keywords: list[tuple[str, Syntax]]) -> Matcher:
        built = [Keyword(text, k, k, syntax) for k, (text, syntax) in enumerate(keywords)]
        return Matcher(built, [], len(built), self.recipe.tokenizer)

    def matched(self, keywords: list[tuple[str, Syntax]]) -> list[Matched]:
        """What each would match."""
        matcher = self.matcher(keywords)
        documents: Counter[int] = Counter()
        words: dict[int, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for tokens, matches, rows in self._matches(matcher):
            for pattern in set(matches.patterns.tolist()):
                own = np.flatnonzero(matches.patterns == pattern)
                documents[pattern] += len(np.unique(rows[own]))
                spelt = matched_words(tokens, matches.only(own[:_SPELT_MATCHES]))
                for row, (_, word) in zip(rows[own].tolist(), spelt, strict=False):
                    words[pattern][word].add(row)

        def summed(text: str, pattern: int) -> Matched:
            sizes = Counter({word: len(rows) for word, rows in words[pattern].items()})
            listed = [Counted(text=w, documents=n) for w, n in sizes.most_common(_LISTED_WORDS)]
            more = len(sizes) - len(listed)
            return Matched(text=text, documents=documents[pattern], words=listed, more_words=more)

        return [summed(text, p) for (text, _), p in zip(keywords, matcher.patterns, strict=True)]

    @cached_property
    def stories(self) -> Array:
        texts = batched((document.text for document in self.documents), len)
        return stories(np.vstack(list(map_ordered(signatures, texts))))

    def _facet(self, title: str, date_format: str) -> Facet:
        facet = Facet(title)
        facet.add(self._cells.column(facet.column))
        try:
            facet.close(date_format or None)
        except DateError as error:
            raise Refusal(
                "“{text}” is no date, or could be two. Choose another column, or a format.",
                text=error.text[:60],
            ) from None
        return facet

    def _repeats(self) -> Iterator[int]:
        """The rows whose text another file has too, with the same id or the same cells.

        The row that stays is a labelled one, or else the earliest.
        """
        sizes = [size for own in self.corpus.accounts.values() for size in own.rows.values()]
        files = np.repeat(np.arange(len(sizes)), sizes).tolist()
        copies = Counter(self.digests)
        first_file: dict[tuple[str, str], int] = {}
        rows = np.flatnonzero(self.shown).tolist()
        for row in sorted(rows, key=lambda row: not self.documents[row].labels):
            if copies[text := self.digests[row]] > 1:
                document, file = self.documents[row], files[row]
                marks = document.id, repr(sorted(document.columns.items()))
                firsts = [first_file.setdefault((text, mark), file) for mark in marks]
                if set(firsts) != {file}:
                    yield row

    def _search(self, query: str, syntax: Syntax = "keyword") -> Array:
        """Which rows a keyword matches."""
        check_syntax(query if syntax == "keyword" else "")
        found = np.zeros(len(self), bool)
        for _, _, rows in self._matches(self.matcher([(query, syntax)])):
            found[rows] = True
        return found

    def _matches(self, matcher: Matcher) -> list[tuple[Tokens, Matches, Array]]:
        """By batch, with the matches' rows in the collection."""

        def find(batch: tuple[int, Tokens]) -> tuple[Tokens, Matches, Array]:
            start, tokens = batch
            matches = matcher.find(tokens)
            matches = matches.only(self.shown[matches.rows + start])
            return tokens, matches, matches.rows + start

        return list(map_ordered(find, self._batches))

    @cached_property
    def _batches(self) -> list[tuple[int, Tokens]]:
        """Each with its first row."""
        batches = [documents.tokens for documents in self.corpus.tokenized]
        if self.recipe.focus:  # Training has read only some passages.
            texts = batched((document.text for document in self.documents), len)
            batches = list(map_ordered(self.recipe.tokenizer.tokenize, texts))
        starts = np.cumsum([0, *map(len, batches)]).tolist()
        return [each for each in zip(starts, batches, strict=False) if each[0] < len(self)]

    def _distinct_values(self, column: str) -> tuple[list[str], Array]:
        """And each row's place among them."""
        numbers: dict[str, int] = {}
        cells = map(cell_text, self._cells.column(column))
        places = np.array([numbers.setdefault(cell, len(numbers)) for cell in cells])
        return list(numbers), places
