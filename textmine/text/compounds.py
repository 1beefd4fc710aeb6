"""Where spaCy's rules divide a word that has an inner apostrophe or period."""

import re
import zlib
from bisect import bisect_right
from functools import cache
from itertools import accumulate
from string import ascii_lowercase, ascii_uppercase
from typing import Any

_REMEMBERED = 50_000
"""Shapes. Past this they are forgotten, so that memory stays flat."""
_RUNS = re.compile(r"([0-9A-Za-zà-öø-ÿ]+)").split
_WORD = re.compile(r"[^\W_].*(?<!\.)")
_KINDS = str.maketrans(
    dict.fromkeys([*ascii_lowercase, *map(chr, range(0xE0, 0x100))], "q")
    | dict.fromkeys(ascii_uppercase, "Q")
    | dict.fromkeys("123456789", "0")
)


class Rules:
    """spaCy takes 20 µs for a word, so it is asked once for each shape of word.

    Its rules look at the kinds of character next to a sign, at units after a final number, and at
    the words that its exceptions list. Any other run of letters or digits can be stood in for.
    """

    def __init__(self, language: str) -> None:
        from spacy.util import get_lang_class

        self._rules = get_lang_class(language).Defaults
        self._exceptions = {
            text: parts
            for text, parts in self._rules.tokenizer_exceptions.items()
            if {"'", "."} & set(text)
        }
        self._listed = {run for text in self._exceptions for run in _RUNS(text)}
        self._shapes: dict[str, list[tuple[int, int]]] = {}
        self._spacy = self._tokenizer()

    @property
    def digest(self) -> str:
        rules = self._rules
        every = sorted(rules.tokenizer_exceptions), rules.prefixes, rules.suffixes, rules.infixes
        return f"{zlib.crc32(repr(every).encode()):08x}"

    def divide(self, word: str) -> list[int]:
        """The start and the end of each part, in turn."""
        runs = _RUNS(word)
        shape = self._stand_ins(runs)
        key = "".join(shape)
        places = self._shapes.get(key)
        if places is None:
            if len(self._shapes) > _REMEMBERED:
                self._shapes = {}
                self._spacy = self._tokenizer()  # It remembers every word too.
            starts = list(accumulate(map(len, shape), initial=0))
            places = self._shapes[key] = [_place(starts, offset) for offset in self.ask(key)]
        starts = list(accumulate(map(len, runs), initial=0))
        return [starts[run] + offset for run, offset in places]

    def _stand_ins(self, runs: list[str]) -> list[str]:
        """Each run of letters or digits, cut down to what the rules can tell of it."""
        shape = runs.copy()
        for i in range(1, len(runs), 2):
            run = runs[i]
            if len(run) > 1 and run not in self._listed:
                if run.isalpha() or run.isdecimal():
                    shape[i] = (run[0] + run[-1]).translate(_KINDS)
                elif runs[i + 1] == ".":
                    shape[i] = f"{run[0]}0{run[-1]}".translate(_KINDS)
        return shape

    def ask(self, word: str) -> list[int]:
        # spaCy would cut off a closing apostrophe, and knows abbreviations with their last period.
        body = word.rstrip("'+#")
        if "." in body and "'" not in body:
            body += "."
        parts: list[int] = []
        for token in self._spacy(body):
            if match := _WORD.search(token.text):
                parts += token.idx + match.start(), token.idx + match.end()
        return [*parts[:-1], len(word)]

    def _tokenizer(self) -> Any:
        """spaCy's blank tokenizer, without the attributes that it would compute for each word."""
        from spacy import util
        from spacy.tokenizer import Tokenizer
        from spacy.vocab import Vocab

        rules = self._rules
        return Tokenizer(
            Vocab(),
            self._exceptions,
            util.compile_prefix_regex(rules.prefixes).search,
            util.compile_suffix_regex(rules.suffixes).search,
            util.compile_infix_regex(rules.infixes).finditer,
            url_match=rules.url_match,
        )


rules_for = cache(Rules)


def _place(starts: list[int], offset: int) -> tuple[int, int]:
    """An offset as a run, and how far into it."""
    run = bisect_right(starts, offset) - 1
    return run, offset - starts[run]
