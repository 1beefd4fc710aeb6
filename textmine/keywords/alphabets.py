"""Keywords and text as sequences of the same symbols: words, or in Chinese characters."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Array
from ..text.characters import DIGIT, LETTER, character_classes, decode, encode
from .kernels import NONE, SKIP, pauses
from .syntax import Pattern

if TYPE_CHECKING:
    from ..text.tokenizer import Tokenizer
    from ..text.tokens import Tokens

PARTIAL = 0.25
"""The weight of a match that lies inside a longer word, or inside a longer keyword's match."""
_PAUSES = np.isin(np.arange(0x3003), encode(".,;:!?|。、…"))
_FIRST_UNSPACED = 0x2E80


class Words:
    """A keyword's word matches a token by term, by form as written, or by the start of its form."""

    def __init__(self, patterns: Sequence[Pattern], tokenizer: Tokenizer) -> None:
        self._normalise = tokenizer.normalise
        self._symbols: dict[Any, int] = {}
        self.sequences: list[tuple[int, ...]] = []
        tokens = tokenizer.tokenize([pattern.text for pattern in patterns])
        lexicon = tokens.lexicon
        for i, pattern in enumerate(patterns):
            ids = tokens.ids[tokens.bounds[i] : tokens.bounds[i + 1]].tolist()
            forms = [lexicon.forms[entry] for entry in ids]
            tests: list[Hashable] = [(lexicon.terms[entry], lexicon.stop[entry]) for entry in ids]
            if pattern.exact:
                spelled = zip(forms, self._normalise(forms), strict=True)
                tests = [
                    (word, "lower") if form == form.lower() else (form, "cased")
                    for form, word in spelled
                ]
            elif pattern.prefix and ids:
                tests[-1] = (self._normalise(forms)[-1], "prefix")
            self.sequences.append(
                tuple(self._symbols.setdefault(t, len(self._symbols)) for t in tests)
            )
        self.size = len(self._symbols)
        self._pauses = pauses(tokens.codes, tokens.offsets[:-1], tokens.offsets[1:] - 1, _PAUSES)
        tests_by_kind = [(text, kind) for text, kind in self._symbols if isinstance(kind, str)]
        self._kinds = {kind for _, kind in tests_by_kind}
        self._lengths = sorted({len(text) for text, kind in tests_by_kind if kind == "prefix"})

    def read(self, tokens: Tokens) -> tuple[Array, Array]:
        """The items of a text, and the symbols that each distinct one stands for."""
        lexicon = tokens.lexicon

        def symbols(new: slice) -> Array:
            forms = lexicon.forms[new]
            tests: list[list[Hashable]] = [
                list(zip(lexicon.terms[new], lexicon.stop[new], strict=True))
            ]
            words = self._normalise(forms) if self._kinds - {"cased"} else []
            if "cased" in self._kinds:
                tests.append([(form, "cased") for form in forms])
            if "lower" in self._kinds:
                tests.append([(word, "lower") for word in words])
            for n in self._lengths:
                tests.append([(word[:n], "prefix") if len(word) >= n else None for word in words])
            return np.array(
                [[self._symbols.get(t, NONE) for t in kind] for kind in tests], np.int32
            ).T.copy()

        return tokens.ids, lexicon.derive(self, symbols)

    def judge(
        self, tokens: Tokens, first: Array, last: Array, patterns: Array
    ) -> tuple[Array, Array, Array]:
        """Each candidate's start, end and weight. A phrase does not run across punctuation."""
        starts, ends = tokens.starts[first], tokens.ends[last]
        unbroken = pauses(tokens.codes, starts, ends, _PAUSES) <= self._pauses[patterns]
        return starts, ends, (unbroken | (first == last)).astype(np.float32)


class Characters:
    """A keyword matches its characters anywhere, whatever the segmentation, spaces aside."""

    def __init__(self, patterns: Sequence[Pattern], tokenizer: Tokenizer) -> None:
        lines = tokenizer.plain("".join(f"{pattern.text}\n" for pattern in patterns))
        self._texts = lines.replace(" ", "").split("\n")[:-1]
        self._exact = np.array([pattern.exact for pattern in patterns], bool)
        self._prefix = np.array([pattern.prefix for pattern in patterns], bool)
        symbols: dict[str, int] = {}
        self.sequences = [
            tuple(symbols.setdefault(c.lower(), len(symbols)) for c in t) for t in self._texts
        ]
        self.size = len(symbols)
        self._table = np.full((len(character_classes()), 1), NONE, np.int32)
        for character, symbol in symbols.items():
            for variant in (character, character.upper()):
                if len(variant) == 1 and ord(variant) < len(self._table) - 1:
                    self._table[ord(variant)] = symbol
        self._table[ord(" ")] = SKIP

    def read(self, tokens: Tokens) -> tuple[Array, Array]:
        return tokens.codes, self._table

    def judge(
        self, tokens: Tokens, first: Array, last: Array, patterns: Array
    ) -> tuple[Array, Array, Array]:
        """Latin words and numbers match whole; Chinese inside a word counts for less."""
        codes, ends = tokens.codes, last + 1
        whole = np.zeros((2, len(codes) + 1), bool)
        whole[0, tokens.starts] = whole[1, tokens.ends] = True
        on_boundaries = (whole[0, first] | ~_is_han(codes[first])) & (
            whole[1, ends] | ~_is_han(codes[last])
        )
        weights = np.where(on_boundaries, 1, np.where(self._exact[patterns], 0, PARTIAL)).astype(
            np.float32
        )
        weights[_run_on(codes[first - 1], codes[first])] = 0
        weights[_run_on(codes[last], codes[ends]) & ~self._prefix[patterns]] = 0
        for i in np.flatnonzero(self._exact[patterns]).tolist():
            text = self._texts[patterns[i]]
            weights[i] *= (
                text == text.lower() or decode(codes[first[i] : ends[i]]).replace(" ", "") == text
            )
        return first, ends, weights


def _is_han(codes: Array) -> Array:
    return codes >= _FIRST_UNSPACED


def _run_on(left: Array, right: Array) -> Array:
    """Whether two characters are both letters of an alphabet, or both digits."""
    a, b = (character_classes()[np.where(_is_han(codes), 0, codes)] for codes in (left, right))
    return (a == b) & ((a == LETTER) | (a == DIGIT))
