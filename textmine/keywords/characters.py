"""Keywords and text as sequences of characters, for languages without spaces between words."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array
from ..text.characters import DIGIT, LETTER, character_classes, decode
from .kernels import NONE, PARTIAL, SKIP
from .syntax import Pattern

if TYPE_CHECKING:
    from ..text.tokenizer import Tokenizer
    from ..text.tokens import Tokens

_FIRST_UNSPACED = 0x2E80


class Characters:
    """A keyword matches its characters anywhere, whatever the segmentation, spaces aside."""

    def __init__(self, patterns: Sequence[Pattern], tokenizer: Tokenizer) -> None:
        lines = tokenizer.plain("".join(f"{pattern.text}\n" for pattern in patterns))
        texts = lines.replace(" ", "").split("\n")[:-1]
        self._exact = np.array([pattern.match == "exact" for pattern in patterns], bool)
        wild = [text if p.wild else "" for text, p in zip(texts, patterns, strict=True)]
        self._open_start = np.array([text.startswith("*") for text in wild], bool)
        self._open_end = np.array([text.endswith("*") for text in wild], bool)
        self._texts = [w.strip("*") if w else text for w, text in zip(wild, texts, strict=True)]
        self._searched = {
            number: _expression(text)
            for number, text in enumerate(self._texts)
            if wild[number] and re.search("[*?]", text) and text.strip("*?")
        }
        symbols: dict[str, int] = {}
        self.sequences = [
            ()
            if number in self._searched
            else tuple(symbols.setdefault(c.lower(), len(symbols)) for c in text)
            for number, text in enumerate(self._texts)
        ]
        self.size = len(symbols)
        self._table = np.full((len(character_classes()), 1), NONE, np.int32)
        for character, symbol in symbols.items():
            for variant in (character, character.upper()):
                if len(variant) == 1 and ord(variant) < len(self._table) - 1:
                    self._table[ord(variant)] = symbol
        self._table[ord(" ")] = SKIP

    def identity(self, number: int) -> Hashable:
        """Equal for two patterns that match alike."""
        text, exact = self._texts[number], bool(self._exact[number])
        return (
            text if exact else text.lower(),
            exact,
            self._open_start[number],
            self._open_end[number],
        )

    def read(self, tokens: Tokens) -> tuple[Array, Array]:
        return tokens.codes, self._table

    def searches(self, number: int) -> bool:
        """Whether `unlisted` finds this pattern, in place of the trie."""
        return number in self._searched

    def unlisted(self, tokens: Tokens) -> list[tuple[int, int, int]]:
        """For patterns with a wildcard inside: each match's first and last item, and pattern."""
        text = decode(tokens.codes) if self._searched else ""
        return [
            (match.start(), match.end() - 1, number)
            for number, expression in self._searched.items()
            for match in expression.finditer(text)
        ]

    def judge(
        self, tokens: Tokens, first: Array, last: Array, patterns: Array
    ) -> tuple[Array, Array, Array]:
        """Latin words and numbers match whole; Chinese inside a word counts for less."""
        codes, ends, exact = tokens.codes, last + 1, self._exact[patterns]
        whole = _among(tokens.starts, first) | ~_is_han(codes[first])
        whole &= _among(tokens.ends, ends) | ~_is_han(codes[last])
        weights = np.where(whole, 1, np.where(exact, 0, PARTIAL)).astype(np.float32)
        weights[_run_on(codes[first - 1], codes[first]) & ~self._open_start[patterns]] = 0
        weights[_run_on(codes[last], codes[ends]) & ~self._open_end[patterns]] = 0
        for i in np.flatnonzero(exact).tolist():
            text = self._texts[patterns[i]]
            if text != text.lower() and decode(codes[first[i] : ends[i]]).replace(" ", "") != text:
                weights[i] = 0
        return first, ends, weights


def _expression(text: str) -> re.Pattern[str]:
    """An asterisk is the middle of a Latin word, or up to four characters: two Chinese words."""
    first, *later = (re.escape(piece).replace(r"\?", r"\w") for piece in re.split(r"\*+", text))
    gaps = (rf"(?>(?:\w{{0,4}}?|[a-z]{{5,30}}?){piece})" for piece in later)
    return re.compile(first + "".join(gaps), re.I)


def _among(ordered: Array, places: Array) -> Array:
    places = places.astype(ordered.dtype)  # Or the search would convert all of `ordered`.
    return ordered.searchsorted(places, "right") > ordered.searchsorted(places)


def _is_han(codes: Array) -> Array:
    return codes >= _FIRST_UNSPACED


def _run_on(left: Array, right: Array) -> Array:
    """Whether two characters are both letters of an alphabet, or both digits."""
    a, b = (character_classes()[np.where(_is_han(codes), 0, codes)] for codes in (left, right))
    return (a == b) & ((a == LETTER) | (a == DIGIT))
