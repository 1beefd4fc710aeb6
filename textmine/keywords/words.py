"""Keywords and text as sequences of words, for languages that put spaces between them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array
from ..text.characters import cases, encode
from .kernels import NONE, has_capital, pauses
from .syntax import Pattern

if TYPE_CHECKING:
    from ..text.tokenizer import Tokenizer
    from ..text.tokens import Tokens

_PAUSES = np.isin(np.arange(0x3003), encode(".,;:!?|。、…"))
_ANY_LETTERS, _ONE_LETTER = "ǂ", "ǁ"
"""Letters without case, which stand for * and ? so that a tokenizer leaves their word whole."""
_WILDCARDS = str.maketrans("*?", _ANY_LETTERS + _ONE_LETTER)
_TAG_SIGNS = encode("#@")
_numbering_classes = Lock()


class Words:
    """Each distinct test of a token is a symbol, and a token stands for all that it passes."""

    def __init__(self, patterns: Sequence[Pattern], tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._symbols: dict[Hashable, int] = {}
        self._by_term: dict[tuple[str, bool], int] = {}
        self._by_form: dict[str, int] = {}
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._wildcards: list[tuple[Callable[[str], object], int]] = []
        texts = [p.text.translate(_WILDCARDS) if p.wild else p.text for p in patterns]
        tokens = tokenizer.tokenize(texts)
        lexicon, entries = tokens.lexicon, tokens.ids.tolist()
        words = tokenizer.normalise([lexicon.forms[entry] for entry in entries])
        self.sequences: list[tuple[int, ...]] = []
        self._capitals: list[list[int]] = []
        """For each pattern, the places of the words that must have a capital."""
        for pattern, start, end in zip(patterns, tokens.bounds, tokens.bounds[1:], strict=False):
            places = range(start, end) if re.search(r"[^\s*?]", pattern.text) else range(0)
            forms = [lexicon.forms[entries[i]] for i in places]
            terms = [(lexicon.terms[entries[i]], lexicon.stop[entries[i]]) for i in places]
            tests = zip(forms, words[start:end], terms, strict=False)
            self.sequences.append(
                tuple(self._symbol(pattern, *test, first=not i) for i, test in enumerate(tests))
            )
            named = pattern.match == "name"
            self._capitals.append([i for i, f in enumerate(forms) if named and f != f.lower()])
        self.size = len(self._symbols)
        self._named = np.array(list(map(bool, self._capitals)), bool)
        self._pauses = pauses(tokens.codes, tokens.offsets[:-1], tokens.offsets[1:] - 1, _PAUSES)
        self._classes: dict[tuple[int, ...], int] = {(): 0}
        """Each set of symbols that some token stands for."""
        self._table = np.full((1, 1), NONE, np.int32)

    def identity(self, number: int) -> Hashable:
        """Equal for two patterns that match alike."""
        return self.sequences[number], tuple(self._capitals[number])

    def read(self, tokens: Tokens) -> tuple[Array, Array]:
        """The items of a text, and the symbols that each distinct one stands for."""
        lexicon = tokens.lexicon

        def classes(new: slice) -> Array:
            forms = lexicon.forms[new]
            reads_words = self._by_word or self._wildcards
            words = self._tokenizer.normalise(forms) if reads_words else forms
            terms = zip(lexicon.terms[new], lexicon.stop[new], strict=True)
            passed = map(self._passed, forms, words, terms)
            return np.array(
                [self._classes.setdefault(p, len(self._classes)) for p in passed], np.int32
            )

        with _numbering_classes:
            items = lexicon.derive(self, classes)[tokens.ids]
            if len(self._table) < len(self._classes):
                width = max(map(len, self._classes))
                rows = [symbols + (NONE,) * (width - len(symbols)) for symbols in self._classes]
                self._table = np.array(rows, np.int32)
            return items, self._table

    def judge(
        self, tokens: Tokens, first: Array, last: Array, patterns: Array
    ) -> tuple[Array, Array, Array]:
        """Each candidate's start, end and weight. A phrase does not run across punctuation."""
        starts, ends = tokens.starts[first], tokens.ends[last]
        unbroken = pauses(tokens.codes, starts, ends, _PAUSES) <= self._pauses[patterns]
        weights = (unbroken | (first == last)).astype(np.float32)
        for i in np.flatnonzero(self._named[patterns]).tolist():
            if not self._is_name(tokens, first[i], self._capitals[patterns[i]]):
                weights[i] = 0
        return starts, ends, weights

    def searches(self, number: int) -> bool:
        return False

    def unlisted(self, tokens: Tokens) -> list[tuple[int, int, int]]:
        """The trie finds every pattern here."""
        return []

    def _is_name(self, tokens: Tokens, first: int, capitals: list[int]) -> bool:
        """It has its capitals, unless it is a #tag or an @account, or its text has none at all."""
        forms = (tokens.lexicon.forms[tokens.ids[first + place]] for place in capitals)
        start = tokens.starts[first]
        if all(form != form.lower() for form in forms) or tokens.codes[start - 1] in _TAG_SIGNS:
            return True
        row = tokens.offsets.searchsorted(start, "right") - 1
        return not has_capital(tokens.codes[tokens.offsets[row] : tokens.offsets[row + 1]], cases())

    def _symbol(
        self, pattern: Pattern, form: str, word: str, term: tuple[str, bool], first: bool
    ) -> int:
        cased = form != form.lower()
        words: Hashable = None
        if pattern.wild and (_ANY_LETTERS in word or _ONE_LETTER in word):
            test: Hashable = "wildcard", word
        elif pattern.match == "exact" and cased:
            test = "form", form
        elif pattern.match == "exact" or (pattern.match == "name" and cased):
            test = words = frozenset([word])
        elif pattern.match != "stem" and (forms := self._forms(word, term, first)):
            test = words = forms
        else:
            test = "term", term
        if test in self._symbols:
            return self._symbols[test]
        symbol = self._symbols[test] = len(self._symbols)
        if isinstance(words, frozenset):
            for each in words:
                self._by_word[each].append(symbol)
        elif test == ("form", form):
            self._by_form[form] = symbol
        elif test == ("term", term):
            self._by_term[term] = symbol
        else:
            self._wildcards.append((_wildcard(word).fullmatch, symbol))
        return symbol

    def _forms(self, word: str, term: tuple[str, bool], first: bool) -> frozenset[str] | None:
        """A stop word's forms are those of its term: "del" is "della"."""
        _, stop = term
        forms = None if stop else self._tokenizer.inflections(word, first)
        return frozenset(forms) if forms else None

    def _passed(self, form: str, word: str, term: tuple[str, bool]) -> tuple[int, ...]:
        _, stop = term
        symbols = self._by_word.get(word, [])
        if stop and symbols:
            symbols = [
                symbol for symbol in symbols if symbol == self._symbols.get(frozenset([word]))
            ]
        others = self._by_term.get(term), self._by_form.get(form)
        wild = (symbol for fits, symbol in self._wildcards if fits(word))
        return (*symbols, *(symbol for symbol in others if symbol is not None), *wild)


def _wildcard(word: str) -> re.Pattern[str]:
    """A question mark at the end may be only punctuation, so its letter may be missing."""
    pieces = [re.escape(piece).replace(_ONE_LETTER, ".") for piece in word.split(_ANY_LETTERS)]
    if word.endswith(_ONE_LETTER):
        pieces[-1] += "?"
    # Each inner piece takes its first place and keeps it, so that matching cannot backtrack.
    inner = "".join(f"(?>.*?{piece})" for piece in pieces[1:-1])
    return re.compile(f"{pieces[0]}{inner}.*{pieces[-1]}" if len(pieces) > 1 else pieces[0])
