"""Compiled steps from characters to spans."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import kernel

# Repeated from `characters`, since numba's cache would not notice a change there.
_OTHER, _LETTER, _DIGIT, _MARK = range(4)
_NEWLINE, _HASH, _AMPERSAND, _APOSTROPHE, _PLUS, _COMMA, _HYPHEN, _PERIOD = map(ord, "\n#&'+,-.")
_LONGEST_QUOTE = 200
"""For this many characters after an opening apostrophe, one that ends a word closes the quote."""
_LONGEST_COMPOUND = 100
"""Past this many characters a sign ends the word, so that the rules never get an endless one."""


@kernel()
def translate(codes: Array, table: Array) -> Array:
    result = np.empty(len(codes), np.uint32)
    for i in range(len(codes)):
        code = codes[i]
        result[i] = table[code] if code < len(table) else code
    return result


@kernel()
def digests(codes: Array, offsets: Array) -> Array:
    """A 64-bit hash of each document's characters, spaces and line breaks aside."""
    result = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(result)):
        value = np.uint64(0)
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            mixed = (value ^ value >> np.uint64(32) ^ codes[i]) * np.uint64(0x9E3779B97F4A7C15)
            value = mixed if codes[i] > 32 else value
        result[row] = value
    return result


@kernel()
def word_spans(codes: Array, classes: Array) -> tuple[Array, Array, Array]:
    """The words of an alphabetic text that ends with a line feed, and which are compounds.

    A word is a run of letters and digits, with `&` between letters, `,` between digits, `-`
    before a number, and a closing `++`, `#` or apostrophe. A compound also has a letter and an
    inner apostrophe or period: only a language's rules can say where it divides.
    """
    last = len(classes) - 1
    starts = np.empty(len(codes) // 2 + 1, np.int32)
    ends = np.empty(len(starts), np.int32)
    compound = np.empty(len(starts), np.bool_)
    count = i = 0
    quoted_until = -1
    while i < len(codes) - 1:
        kind = classes[min(codes[i], last)]
        if kind in (_OTHER, _MARK):
            if codes[i] == _NEWLINE:
                quoted_until = -1
            elif codes[i] == _APOSTROPHE:
                opens = classes[min(codes[i + 1], last)] == _LETTER
                quoted_until = i + _LONGEST_QUOTE if opens else -1
            i += 1
            continue
        start = i
        has_letter = has_inner_sign = False
        while True:
            before = kind
            while kind != _OTHER:
                has_letter |= kind == _LETTER
                before = _LETTER if kind == _MARK else kind
                i += 1
                kind = classes[min(codes[i], last)]
            code = codes[i]
            if code == _NEWLINE or i - start > _LONGEST_COMPOUND:
                break
            kind = classes[min(codes[i + 1], last)]
            if code in (_APOSTROPHE, _PERIOD) and kind in (_LETTER, _DIGIT):
                has_inner_sign = True
            elif not (
                (code == _AMPERSAND and before == _LETTER and kind == _LETTER)
                or (code == _COMMA and before == _DIGIT and kind == _DIGIT)
                or (code == _HYPHEN and before == _LETTER and kind == _DIGIT)
            ):
                break
            i += 1
        if before == _LETTER and code != _NEWLINE:
            if code == _APOSTROPHE and i > quoted_until:
                i += 1
            elif code == _PLUS and codes[i + 1] == _PLUS:
                i += 2
            elif code == _HASH and i - start == 1:
                i += 1
        starts[count], ends[count] = start, i
        compound[count] = has_inner_sign and has_letter
        count += 1
    return starts[:count], ends[:count], compound[:count]


@kernel()
def divide(
    starts: Array, ends: Array, compound: Array, ids: Array, bounds: Array, parts: Array
) -> tuple[Array, Array]:
    """Replace each compound by its parts.

    The nth compound has the parts `parts[bounds[ids[n]] : bounds[ids[n] + 1]]`, each a start and
    an end within it.
    """
    size = len(starts)
    for piece in ids:
        size += bounds[piece + 1] - bounds[piece] - 1
    new_starts, new_ends = np.empty(size, np.int32), np.empty(size, np.int32)
    size = seen = 0
    for i in range(len(starts)):
        if compound[i]:
            for part in range(bounds[ids[seen]], bounds[ids[seen] + 1]):
                new_starts[size] = starts[i] + parts[part, 0]
                new_ends[size] = starts[i] + parts[part, 1]
                size += 1
            seen += 1
        else:
            new_starts[size], new_ends[size] = starts[i], ends[i]
            size += 1
    return new_starts, new_ends


@kernel()
def least_shingles(codes: Array, offsets: Array, length: int, most: int) -> Array:
    """For each document's `most` first characters: the least hash of any run of that `length`.

    Two texts have the same as often as a run of either is common to both. A shorter text has 0.
    """
    factor = np.uint64(0x9E3779B97F4A7C15)
    leaving = factor ** np.uint64(length)
    least = np.zeros(len(offsets) - 1, np.uint64)
    for row in range(len(least)):
        start, value = offsets[row], np.uint64(0)
        for i in range(start, min(offsets[row + 1], start + most)):
            value = value * factor + np.uint64(codes[i])
            if i - start >= length:
                value -= leaving * np.uint64(codes[i - length])
                mixed = (value ^ value >> np.uint64(32)) * factor
                least[row] = min(least[row], mixed) if least[row] else mixed
    return least
