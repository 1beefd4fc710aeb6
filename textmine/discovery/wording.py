"""A topic's terms as its documents write them: whole words, in their usual phrases and case."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from ..base.arrays import Array
from ..keywords.syntax import Pattern, parse
from ..text.tokenizer import Tokenizer

_PHRASE_SHARE, _LEAST_PHRASES = 0.55, 4
"""A word grows into a phrase that has this share of its occurrences, and at least so many."""
_LONGEST_PHRASE = 3
"""In terms."""
_MOST_BETWEEN = 1
"""Stop words between two terms of a phrase, as in "Bank of Italy"."""
_JOINERS = set(" -'")
_LOOKED_AT = 60
"""Of a phrase's occurrences, for its spelling."""
_NAME_SHARE = 0.85
"""Of the occurrences that have a capital, for it to be a name and not a sentence's start."""


class Wording:
    """Of some of one topic's texts."""

    def __init__(self, texts: list[str], tokenizer: Tokenizer) -> None:
        self._texts, self._tokens = texts, tokenizer.tokenize(texts)
        lexicon = self._tokens.lexicon
        entries, entry_of = np.unique(self._tokens.ids, return_inverse=True)
        self._numbers: dict[str, int] = {}
        numbers = [
            -1
            if lexicon.stop[e]
            else self._numbers.setdefault(lexicon.terms[e], len(self._numbers))
            for e in entries.tolist()
        ]
        every = np.array(numbers, int)[entry_of]
        self._places = np.flatnonzero(every >= 0)
        """Of the terms among the tokens."""
        self._terms = every[self._places]
        self._joined = self._joins()

    def keywords(self, terms: Iterable[str]) -> Iterator[str]:
        """One for each term that occurs, unless the phrase of an earlier one holds it."""
        used: set[int] = set()
        for number in map(self._numbers.get, terms):
            if number is None or number in used:
                continue
            starts, length = self._phrase(number)
            used.update(self._terms[starts[0] : starts[0] + length].tolist())
            if _is_plain(spelling := self._spelling(starts[:_LOOKED_AT], length)):
                yield spelling

    def _joins(self) -> Array:
        """For each term, and past the last: whether a phrase may run from the one before to it."""
        tokens = self._tokens
        gaps = tokens.starts[1:] - tokens.ends[:-1]
        is_joiner = np.isin(tokens.codes[tokens.ends[:-1]], list(map(ord, _JOINERS)))
        breaks = np.append(0, np.cumsum((gaps > 1) | ((gaps == 1) & ~is_joiner)))
        joined = np.zeros(len(self._terms) + 1, bool)
        is_near = np.diff(self._places) <= _MOST_BETWEEN + 1
        joined[1:-1] = is_near & (np.diff(breaks[self._places]) == 0)
        return joined

    def _phrase(self, number: int) -> tuple[Array, int]:
        """Where a term's usual phrase starts, each time, and its length."""
        starts, length = np.flatnonzero(self._terms == number), 1
        least = max(_PHRASE_SHARE * len(starts), _LEAST_PHRASES)
        while length < _LONGEST_PHRASE:
            before = self._commonest(starts[self._joined[starts]] - 1)
            after = self._commonest(starts[self._joined[starts + length]] + length) - length
            longer = max(before, after, key=len)
            if len(longer) < least:
                break
            starts, length = longer, length + 1
        return starts, length

    def _commonest(self, places: Array) -> Array:
        """Those that hold the commonest of their terms."""
        terms = self._terms[places]
        return places[terms == np.bincount(terms, minlength=1).argmax()]

    def _spelling(self, starts: Array, length: int) -> str:
        tokens = self._tokens
        first = tokens.starts[self._places[starts]]
        last = tokens.ends[self._places[starts + length - 1]]
        rows = tokens.offsets.searchsorted(first, "right") - 1
        spans = zip(rows.tolist(), *tokens.in_text(rows, first, last), strict=True)
        written = [" ".join(self._texts[row][start:end].split()) for row, start, end in spans]
        usual = _mode(text.lower() for text in written)
        variants = [text for text in written if text.lower() == usual]
        is_name = sum(text != usual for text in variants) >= _NAME_SHARE * len(variants)
        return _mode(variants) if is_name else usual


def _mode(texts: Iterable[str]) -> str:
    return Counter(texts).most_common(1)[0][0]


def _is_plain(keyword: str) -> bool:
    """Whether a keyword sheet would read it as just those words."""
    if not keyword or not set(keyword).isdisjoint(';；|,，、/"“”()'):
        return False
    try:
        pattern = parse(keyword)
    except ValueError:
        return False
    return isinstance(pattern, Pattern) and pattern.plain
