"""jieba's dictionary and hidden Markov model, as the arrays that the compiled splitter reads.

They come from the files that the `jieba` package installs. The package itself is never imported:
that is slow, and can warn about its own dependencies.
"""

import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from textmine import Array
from textmine.toolkit import character_classes, decode, encode

from . import segment

_IMPOSSIBLE = -3.14e100
"""jieba's stand-in for the logarithm of zero."""
_STATES = "BEMS"
_ORDINARY = re.compile(r"[\u4e00-\u9fd5a-zA-Z0-9+#&._%-]+")
"""The characters that jieba looks up. It cuts at any other, even inside a user's word."""
_building = Lock()


@dataclass(frozen=True)
class Dictionary:
    trie: Array
    unknown: float
    """The log probability of a character that is no word."""
    whole: re.Pattern[str] | None = None
    """User words that hold a character at which jieba would cut."""

    def cut(self, codes: Array) -> tuple[Array, Array]:
        """The starts and ends of the words that have a letter or digit, as jieba would cut them."""
        matches = self.whole.finditer(decode(codes)) if self.whole else ()
        spans = [match.span() for match in matches]
        kept = np.array([*spans, (len(codes), len(codes))], np.int64)
        return segment.cut(codes, kept, _classes(), self.trie, self.unknown, *_markov_model())


def with_words(user_words: Sequence[tuple[str, int | None]]) -> Dictionary:
    """jieba's dictionary with a user's words, each added as `jieba.add_word` would."""
    with _building:  # The first batches of a corpus all arrive here at once.
        standard, total = _standard()
        _markov_model()
    if any(not word or "\n" in word for word, _ in user_words):
        raise ValueError("a user word is empty or has a line break")
    if not user_words:
        return standard
    ordinary = [entry for entry in user_words if _ORDINARY.fullmatch(entry[0])]
    trie, total = _build(sum(len(word) for word, _ in ordinary))
    for word, frequency in ordinary:
        total += segment.insert_word(
            encode(word), -1 if frequency is None else frequency, trie, total
        )
    wanted = {word for word, frequency in user_words if frequency != 0}
    with_symbols = sorted(wanted - dict(ordinary).keys(), key=len)
    longest_first = "|".join(map(re.escape, reversed(with_symbols)))
    whole = re.compile(longest_first) if with_symbols else None
    segment.take_logarithms(trie, total)
    return Dictionary(trie, -math.log(total), whole)


@cache
def digest() -> str:
    value = zlib.crc32((_folder() / "dict.txt").read_bytes())
    for table in _markov_model():
        value = zlib.crc32(table.data, value)
    return f"{value:08x}"


def _folder() -> Path:
    spec: Any = find_spec("jieba")
    return Path(spec.origin).parent


@cache
def _standard() -> tuple[Dictionary, int]:
    trie, total = _build(0)
    segment.take_logarithms(trie, total)
    return Dictionary(trie, -math.log(total)), total


def _build(extra: int) -> tuple[Array, int]:
    """A trie of frequencies, with room for `extra` more characters, and their sum."""
    listing = encode((_folder() / "dict.txt").read_bytes().decode())
    slots = 1 << (len(listing) // 4 + 2 * extra).bit_length()
    trie = np.zeros(segment.ROOTS + slots, segment.NODE)
    return trie, segment.insert_listing(listing, trie)


@cache
def _classes() -> Array:
    letter, digit = 1, 2
    classes = np.where(np.isin(character_classes(), (letter, digit)), segment.WORD, 0).astype(
        np.uint8
    )
    classes[segment.HAN_START : segment.HAN_END] |= segment.HAN
    classes[encode("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")] |= segment.LATIN
    classes[encode("0123456789")] |= segment.DIGIT
    classes[encode("+#&._%-")] |= segment.SYMBOL
    return classes


@cache
def _markov_model() -> tuple[Array, Array, Array]:
    """Log probabilities of the first state, of transitions, and of each character in each state."""
    start, moves, emitted = (_probabilities(name) for name in ("start", "trans", "emit"))
    emissions = np.full((segment.HAN_END - segment.HAN_START, len(_STATES)), _IMPOSSIBLE)
    for column, state in enumerate(_STATES):
        rows = encode("".join(emitted[state])).astype(np.int64) - segment.HAN_START
        han = (rows >= 0) & (rows < len(emissions))
        emissions[rows[han], column] = np.array(list(emitted[state].values()))[han]
    transitions = [[moves[a].get(b, _IMPOSSIBLE) for b in _STATES] for a in _STATES]
    return np.array([start[state] for state in _STATES]), np.array(transitions), emissions


def _probabilities(name: str) -> Any:
    spec: Any = spec_from_file_location(name, _folder() / "finalseg" / f"prob_{name}.py")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.P
