"""The tokenizer for languages that put spaces between words."""

from __future__ import annotations

import re
import unicodedata
import zlib
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from ..arrays import Array
from ..component import option
from .characters import INVISIBLE, character_classes
from .tokenizer import SpanTokenizer

_REMEMBERED = 100_000
"""Compounds kept between batches. Past this they are forgotten, so that memory stays flat."""
_LONGEST_COMPOUND = 120
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))
_BETWEEN_APOSTROPHES = re.compile(r"[^']+")
_WORD = re.compile(r"[^\W_].*(?<!\.)")


class WordTokenizer(SpanTokenizer):
    """Words, divided by a language's rules and stemmed with Snowball."""

    spacy_rules: ClassVar[bool] = False
    """Divide words with an inner apostrophe or period by spaCy's rules for the language.
    Otherwise they divide at each apostrophe."""

    stem: bool = option(True, "Reduce words to their stems, so that inflected forms are one term.")

    def fingerprint(self) -> dict[str, str]:
        import Stemmer

        found = {"Snowball stemmer": Stemmer.version()} if self.stem else {}
        if self.spacy_rules:
            rules = self._rules
            text = repr(
                (sorted(rules.tokenizer_exceptions), rules.prefixes, rules.suffixes, rules.infixes)
            )
            found["spaCy rules"] = f"{zlib.crc32(text.encode()):08x}"
        return found

    def spans(self, codes: Array) -> tuple[Array, Array]:
        from .interning import Interner
        from .kernels import divide, word_spans

        starts, ends, compound = word_spans(codes, character_classes())
        if not compound.any():
            return starts, ends
        ids, pieces = Interner().add(codes, starts[compound], ends[compound])
        if len(self._parts) > _REMEMBERED:
            vars(self).pop("_parts", None)
            vars(self).pop("_spacy", None)  # It remembers every word too.
        known = self._parts
        for piece in pieces:
            if piece not in known and len(piece) <= _LONGEST_COMPOUND:
                known[piece] = self._divide(piece)
        parts = [known.get(piece) or self._divide(piece) for piece in pieces]
        bounds = np.cumsum([0, *map(len, parts)])
        flat = np.array(list(chain.from_iterable(parts)), np.int32).reshape(-1, 2)
        return divide(starts, ends, compound, ids, bounds, flat)

    def normalise(self, forms: list[str]) -> list[str]:
        return [self.spell(_composed(form).casefold()) for form in forms]

    def spell(self, word: str) -> str:
        """The usual spelling of a word in lower case, which may end with an apostrophe."""
        return word.rstrip("'")

    def analyse(self, forms: list[str]) -> tuple[list[str], list[bool]]:
        words, stop = super().analyse(forms)
        stop = [listed or _is_lone_letter(word) for word, listed in zip(words, stop, strict=True)]
        return self._stemmer.stemWords(words) if self.stem else words, stop

    @cached_property
    def _parts(self) -> dict[str, list[tuple[int, int]]]:
        return {}

    def _divide(self, piece: str) -> list[tuple[int, int]]:
        if not self.spacy_rules or len(piece) > _LONGEST_COMPOUND:
            return [match.span() for match in _BETWEEN_APOSTROPHES.finditer(piece)]
        # spaCy would cut off a closing apostrophe, and knows abbreviations with their last period.
        body = piece.rstrip("'+#")
        parts = []
        for token in self._spacy(body + "." if "." in body and "'" not in body else body):
            if word := _WORD.search(token.text):
                parts.append((token.idx + word.start(), token.idx + word.end()))
        return [*parts[:-1], (parts[-1][0], len(piece))]

    @cached_property
    def _stemmer(self) -> Any:
        import Stemmer

        return Stemmer.Stemmer(self.language, 0)

    @cached_property
    def _rules(self) -> Any:
        from spacy.util import get_lang_class

        return get_lang_class(self.language).Defaults

    @cached_property
    def _spacy(self) -> Any:
        """spaCy's blank tokenizer, without the attributes that it would compute for each word."""
        from spacy import util
        from spacy.tokenizer import Tokenizer
        from spacy.vocab import Vocab

        rules = self._rules
        return Tokenizer(
            Vocab(),
            {
                text: parts
                for text, parts in rules.tokenizer_exceptions.items()
                if {"'", "."} & set(text)
            },
            util.compile_prefix_regex(rules.prefixes).search,
            util.compile_suffix_regex(rules.suffixes).search,
            util.compile_infix_regex(rules.infixes).finditer,
            url_match=rules.url_match,
        )


def _composed(form: str) -> str:
    if form.isascii():
        return form
    return unicodedata.normalize("NFKC", form.translate(_WITHOUT_INVISIBLE))


def _is_lone_letter(word: str) -> bool:
    return len(word) == 1 and "a" <= word <= "z"
