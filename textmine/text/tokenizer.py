"""The contract of a tokenizer, and the fast path that the bundled ones take."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from ..base.lazy import Lazy
from ..base.options import option
from ..corpus.lines import read_lines
from .characters import decode, encode, plain_characters
from .languages import function_words
from .tokens import Lexicon, Token, Tokens

kernels, interning = Lazy("textmine.text.kernels"), Lazy("textmine.text.interning")

_REMEMBERED = 500_000
"""A lexicon with more entries is replaced, to keep memory flat."""
_CHARACTERS_PER_ENTRY = 20
"""So is one with more characters than a full lexicon of entries this long."""
_LETTER = re.compile(r"[^\W\d_]")
_LOOK_AHEAD = 200
"""How far past the previous token the core looks for a token that came without its place."""


class Tokenizer(Component):
    """Turns text into tokens. A subclass needs only `split`."""

    kind = "tokenizer"
    language = ""
    """An ISO 639-1 code. It selects the function words, and an ontology's labels."""

    spaced = True
    """Whether the language has spaces between words. If not, keywords match characters."""

    stop_words: list[str] | Path = option([], "More words to ignore: a list, or a file of them.")
    function_words: bool = option(True, "Ignore the language's articles, pronouns and the like.")
    numbers: bool = option(False, "Count bare numbers as terms. Keywords match them either way.")

    stop_words_: list[str]

    def prepare(self) -> None:
        """Put into the state what options name and files hold. A saved tokenizer skips this."""
        words = self.stop_words
        if isinstance(words, Path):
            words = [line.strip() for line in read_lines(words, language=self.language)]
        if self.function_words:
            words = words + function_words(self.language)
        self.stop_words_ = sorted(set(self.normalise([self.plain(w) for w in words if w])))

    def fingerprint(self) -> dict[str, str]:
        """A digest of each dictionary or rule set that comes from a library."""
        return {}

    def split(self, text: str) -> Iterable[str | Token]:
        """The words of a text, in order. The core finds the places of those given as strings."""
        raise NotImplementedError

    def fold(self, codes: Array) -> Array:
        """Each character in its plain form."""
        return kernels.translate(codes, plain_characters())

    def normalise(self, forms: list[str]) -> list[str]:
        """Each form as it is looked up among the stop words."""
        return [form.casefold() for form in forms]

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """The tokens of a batch. May be called from several threads at once."""
        return self.assemble(texts, map(self.split, texts))

    def terms(self, text: str) -> list[str]:
        """The terms of one text, without stop words."""
        return [token.term for token in self.tokenize([text]).document(0) if not token.stop]

    def plain(self, text: str) -> str:
        return decode(self.fold(encode(text)))

    def assemble(self, texts: Sequence[str], splits: Iterable[Iterable[str | Token]]) -> Tokens:
        """The stream of texts that are already split."""
        codes, offsets = self._join(texts)
        plain = decode(codes)
        distinct: dict[tuple[str, str, bool], int] = {}
        places = []
        for text, offset, words in zip(texts, offsets[:-1].tolist(), splits, strict=True):
            for term, start, end, stop in sorted(_align(text, words), key=lambda t: t.start):
                form = plain[offset + start : offset + end] or term
                key = distinct.setdefault((form, term, stop), len(distinct))
                places.append((key, offset + start, offset + end))
        ids, starts, ends = np.array(places, np.int32).reshape(-1, 3).T.copy()
        forms = [form for form, _, _ in distinct]
        listed = self._are_stop_words(self.normalise(forms))
        flags = [stop or on_list for (_, _, stop), on_list in zip(distinct, listed, strict=True)]
        lexicon = Lexicon(forms, [term for _, term, _ in distinct], flags)
        return Tokens(codes, offsets, lexicon, ids, starts, ends)

    def _join(self, texts: Sequence[str]) -> tuple[Array, Array]:
        offsets = np.fromiter(accumulate((len(text) + 1 for text in texts), initial=0), np.int32)
        return self.fold(encode("\n".join([*texts, ""]))), offsets

    def _are_stop_words(self, words: list[str]) -> list[bool]:
        listed = self._stop_set
        if self.numbers:
            return [word in listed for word in words]
        return [word in listed or not (word.isalpha() or _LETTER.search(word)) for word in words]

    @cached_property
    def _stop_set(self) -> frozenset[str]:
        return frozenset(["", *self.stop_words_])


class SpanTokenizer(Tokenizer):
    """The fast path: a compiled splitter finds spans, and Python sees only the distinct forms."""

    def spans(self, codes: Array) -> tuple[Array, Array]:
        """The tokens' starts and ends, in order, as int32. None is empty or has a line feed."""
        raise NotImplementedError

    def analyse(self, forms: list[str]) -> tuple[list[str], list[bool]]:
        """The term of each form, and whether it is a stop word."""
        words = self.normalise(forms)
        return words, self._are_stop_words(words)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        codes, offsets = self._join(texts)
        starts, ends = self.spans(codes)
        with self._lock:
            # Taken out while in use, so that an interruption cannot leave the two out of step.
            if self._memory:
                interner, lexicon = self._memory.pop()
            else:
                interner, lexicon = interning.Interner(), Lexicon()
            ids, forms = interner.add(codes, starts, ends)
            if forms:
                terms, stop = self.analyse(forms)
                lexicon.forms += forms
                lexicon.terms += terms
                lexicon.stop += stop
            most_characters = _CHARACTERS_PER_ENTRY * _REMEMBERED
            if len(interner) <= _REMEMBERED and interner.characters <= most_characters:
                self._memory.append((interner, lexicon))
        return Tokens(codes, offsets, lexicon, ids, starts, ends)

    @cached_property
    def _lock(self) -> threading.Lock:
        return threading.Lock()

    @cached_property
    def _memory(self) -> list[tuple[Any, Lexicon]]:
        return []


def _align(text: str, words: Iterable[str | Token]) -> Iterable[Token]:
    """Give each word its place in the text; one that is not there gets an empty span."""
    lowered = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
    cursor = 0
    for word in words:
        if isinstance(word, str):
            if not word.strip():
                continue
            start = lowered.find(word.lower(), cursor, cursor + len(word) + _LOOK_AHEAD)
            span = (start, start + len(word.lower())) if start >= 0 else (cursor, cursor)
            word = Token(word, *span)
        elif not 0 <= word.start <= word.end <= len(text):
            raise ValueError(f"{word} lies outside its text of {len(text)} characters")
        cursor = word.end
        yield word
