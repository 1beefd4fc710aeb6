"""Text as an array of code points, and the tables that splitters look them up in."""

import unicodedata
from functools import cache

import numpy as np

from ..base.arrays import Array

TABLE_SIZE = 0x34000
"""Past the last Han character. Tables end with an entry that stands for all higher code points."""
OTHER, LETTER, DIGIT, MARK = range(4)
INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"
"""Characters that sit inside a word without being part of it, such as the soft hyphen."""


def encode(text: str) -> Array:
    """The code points of a text, read-only."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def decode(codes: Array) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")


@cache
def character_classes() -> Array:
    """For each code point: 1 a letter, 2 a digit, 3 a mark that continues a word, 0 otherwise."""
    characters = np.arange(TABLE_SIZE, dtype=np.uint32).view("U1")
    classes = np.zeros(TABLE_SIZE, np.uint8)
    classes[np.strings.isalnum(characters)] = DIGIT
    classes[np.strings.isalpha(characters)] = LETTER
    rest = np.flatnonzero(classes[:0xD800] == OTHER).tolist()
    classes[[code for code in rest if unicodedata.category(chr(code))[0] == "M"]] = MARK
    classes[encode(INVISIBLE)] = MARK
    return classes


@cache
def plain_characters() -> Array:
    """For each code point, its plain form: full-width letters, typographic apostrophes and so on.

    One character becomes one character, so that offsets still point into the original text.
    """
    table = np.arange(TABLE_SIZE, dtype=np.uint32)
    for code in (*range(0xA0, 0x3400), *range(0xF900, 0xFFEF)):
        if len(plain := unicodedata.normalize("NFKC", chr(code))) == 1:
            table[code] = ord(plain)
    for variants, plain in (("‘’‛ʼ`´′｀", "'"), ("‐‑", "-"), ("•‧・･", "·")):
        table[encode(variants)] = ord(plain)
    return table


@cache
def cases() -> Array:
    """For the alphabets' code points: 1 a small letter, 2 a capital, 0 otherwise."""
    characters = np.arange(0x2000, dtype=np.uint32).view("U1")
    return (np.strings.islower(characters) + 2 * np.strings.isupper(characters)).astype(np.uint8)
