"""The tokenizer for languages that put spaces between words."""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections.abc import Collection
from functools import cached_property
from string import ascii_lowercase
from typing import Any, ClassVar

import numpy as np

from ..base.arrays import Array
from ..base.options import option
from .characters import INVISIBLE, character_classes
from .compounds import rules_for
from .inflection import INFLECTIONS
from .tokenizer import SpanTokenizer, interning, kernels

_REMEMBERED = 100_000
"""Compounds kept between batches. Past this they are forgotten, so that memory stays flat."""
_LONGEST_COMPOUND = 120
"""A longer one is divided at its apostrophes and not remembered, to bound time and memory."""
_SPAN_BYTES = 8
"""A start and an end, as int32."""
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_BETWEEN_APOSTROPHES = re.compile(r"[^']+")


class WordTokenizer(SpanTokenizer):
    """Words, divided by a language's rules and stemmed with Snowball."""

    spacy_rules: ClassVar[bool] = False
    """Divide words with an inner apostrophe or period by spaCy's rules for the language.
    Otherwise they divide at each apostrophe."""

    stem: bool = option(True, "Reduce words to their stems, so that inflected forms are one term.")

    def fingerprint(self) -> dict[str, str]:
        import Stemmer

        versions = {"Snowball stemmer": Stemmer.version()} if self.stem else {}
        if self.spacy_rules:
            versions["spaCy rules"] = rules_for(self.language).digest
        return versions

    def spans(self, codes: Array) -> tuple[Array, Array]:
        starts, ends, compound = kernels.word_spans(codes, character_classes())
        if not compound.any():
            return starts, ends
        ids, pieces = interning.Interner().add(codes, starts[compound], ends[compound])
        if len(self._parts) > _REMEMBERED:
            vars(self).pop("_parts", None)
        known = self._parts
        parts = [known.get(piece) or self._packed(piece) for piece in pieces]
        bounds = np.cumsum([0, *map(len, parts)]) // _SPAN_BYTES
        flat = np.frombuffer(b"".join(parts), np.int32).reshape(-1, 2)
        return kernels.divide(starts, ends, compound, ids, bounds, flat)

    def normalise(self, forms: list[str]) -> list[str]:
        text = _INVISIBLE.sub("", "\n".join(forms))  # All at once, which is far quicker.
        words = unicodedata.normalize("NFKC", text).casefold().split("\n")
        return list(map(self.spell, words)) if forms else []

    def spell(self, word: str) -> str:
        """The usual spelling of a word in lower case, which may end with an apostrophe."""
        return word.rstrip("'")

    def analyse(self, forms: list[str]) -> tuple[list[str], list[bool]]:
        words, stop = super().analyse(forms)
        if not self.stem:
            return words, stop
        # "nessuno" must not become the stem of another word, nor "note" a negation.
        negators, stems = self._negators, self._stemmer.stemWords(words)
        pairs = zip(words, stems, strict=True)
        return [w if w in negators or stem in negators else stem for w, stem in pairs], stop

    def inflections(self, word: str, first: bool) -> Collection[str] | None:
        rules = INFLECTIONS.get(self.language) if self.stem else None
        return rules(word, first) if rules else None

    @cached_property
    def _parts(self) -> dict[str, bytes]:
        return {}

    def _packed(self, piece: str) -> bytes:
        """The spans of a compound's parts, as int32."""
        short = len(piece) <= _LONGEST_COMPOUND
        if self.spacy_rules and short:
            offsets = rules_for(self.language).divide(piece)
        else:
            offsets = [at for match in _BETWEEN_APOSTROPHES.finditer(piece) for at in match.span()]
        packed = array("i", offsets).tobytes()
        if short:
            self._parts[piece] = packed
        return packed

    @cached_property
    def _stemmer(self) -> Any:
        import Stemmer

        return Stemmer.Stemmer(self.language, 0)

    @cached_property
    def _stop_set(self) -> frozenset[str]:
        return frozenset(["", *self.stop_words_, *ascii_lowercase])
