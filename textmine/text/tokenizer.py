"""The contract of a tokenizer, and the fast path that the bundled ones take."""

from __future__ import annotations

import re
import threading
from collections.abc import Collection, Iterable, Sequence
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
from .characters import cases, decode, encode, plain_characters
from .languages import function_words, negations
from .tokens import NO_PLACES, Lexicon, Token, Tokens

kernels, interning = Lazy("textmine.text.kernels"), Lazy("textmine.text.interning")
repairs = Lazy("textmine.text.repairs")

_REMEMBERED = 500_000
"""A lexicon with more entries is replaced, to keep memory flat."""
_CHARACTERS_PER_ENTRY = 20
"""So is one with more characters than a full lexicon of entries this long."""
_LETTER = re.compile(r"[^\W\d_]")
_LETTER_OR_EMOJI = re.compile(r"[^\W\d_]|[\u2600-\u27bf\u2b50\U0001f300-\U0001faff]")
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

    negation: bool = option(True, "Keep negations, and count the word after one as negated too.")
    emoji: bool = option(True, "Count emoji as terms.")
    repair: bool = option(True, "Join words that a PDF or OCR broke, and cut #HashTags into words.")

    stop_words_: list[str]

    def prepare(self) -> None:
        """Put into the state what options name and files hold. A saved tokenizer skips this."""
        words = self.stop_words
        if isinstance(words, Path):
            words = [line.strip() for line in read_lines(words, language=self.language)]
        if self.function_words:
            kept = negations(self.language) if self.negation else []
            words = words + [word for word in function_words(self.language) if word not in kept]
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

    def inflections(self, word: str, first: bool) -> Collection[str] | None:
        """The forms of a keyword's normalised word, or None for whatever has the same term.

        `first` says whether it opens the keyword, and so is likelier a noun than an adjective.
        """
        return None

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
        negated = self._negated(codes, lexicon, ids, starts, ends)
        return Tokens(codes, offsets, lexicon, ids, starts, ends, negated)

    def _negated(
        self, codes: Array, lexicon: Lexicon, ids: Array, starts: Array, ends: Array
    ) -> Array:
        if not (negators := self._negators):
            return NO_PLACES

        def roles(new: slice) -> Array:
            """0 for a stop word, 2 for a negation, and 1 for any other."""
            terms = zip(lexicon.terms[new], lexicon.stop[new], strict=True)
            return np.array(
                [0 if stop else 2 if t in negators else 1 for t, stop in terms], np.uint8
            )

        return repairs.negated(codes, ids, starts, ends, lexicon.derive(self, roles))

    def _join(self, texts: Sequence[str]) -> tuple[Array, Array]:
        offsets = np.fromiter(accumulate((len(text) + 1 for text in texts), initial=0), np.int32)
        return self.fold(encode("\n".join([*texts, ""]))), offsets

    def _are_stop_words(self, words: list[str]) -> list[bool]:
        listed = self._stop_set
        if self.numbers:
            return [word in listed for word in words]
        counts = (_LETTER_OR_EMOJI if self.emoji else _LETTER).search
        return [word in listed or not (word.isalpha() or counts(word)) for word in words]

    @cached_property
    def _negators(self) -> frozenset[str]:
        return frozenset(self.normalise(negations(self.language)) if self.negation else ())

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
        breaks, social = repairs.survey(codes, offsets, cases())
        gaps = NO_PLACES
        if self.repair and len(breaks):
            gaps = breaks - np.arange(len(breaks), dtype=np.int32)
            codes = np.delete(codes, breaks)
            offsets = offsets - breaks.searchsorted(offsets).astype(np.int32)
        starts, ends = self.spans(codes)
        if social:
            starts, ends = repairs.social_spans(
                codes, starts, ends, cases(), self.repair, self.emoji
            )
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
        negated = self._negated(codes, lexicon, ids, starts, ends)
        return Tokens(codes, offsets, lexicon, ids, starts, ends, negated, gaps)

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
