"""Compiled steps from characters to interned tokens."""

import numpy as np

from ..arrays import Array
from ..compiled import kernel
from .characters import decode

# Repeated from `characters`, since numba's cache would not notice a change there.
_OTHER, _LETTER, _DIGIT, _MARK = range(4)
_NEWLINE, _HASH, _AMPERSAND, _APOSTROPHE, _PLUS, _COMMA, _HYPHEN, _PERIOD = map(ord, "\n#&'+,-.")
_LONGEST_QUOTE = 200
_LONGEST_COMPOUND = 100


@kernel()
def translate(codes: Array, table: Array) -> Array:
    result = np.empty(len(codes), np.uint32)
    for i in range(len(codes)):
        code = codes[i]
        result[i] = table[code] if code < len(table) else code
    return result


def intern(codes: Array, starts: Array, ends: Array) -> tuple[Array, list[str]]:
    """Number the spans so that equal text has equal numbers, and list that text."""
    ids, listing = _intern(codes, starts, ends)
    return ids, decode(listing).split("\n")[:-1]


@kernel()
def _intern(codes: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """An open-addressed table of keys. A span of up to three characters is its own key."""
    count = len(starts)
    bits = 4
    while 1 << bits < count + count // 4 + 1:
        bits += 1
    table = np.zeros(1 << bits, np.uint32)
    mask, shift = np.uint64((1 << bits) - 1), np.uint64(64 - bits)
    keys = np.empty(count + 1, np.uint64)
    first = np.empty(count + 1, np.uint32)
    ids = np.empty(count, np.int32)
    distinct = size = 0
    for i in range(count):
        start, length = np.uint64(starts[i]), np.uint64(ends[i] - starts[i])
        key = np.uint64(0)
        if length <= 3:
            for j in range(length):
                key = key << np.uint64(21) | np.uint64(codes[start + j])
        else:
            for j in range(length):
                key = (key ^ np.uint64(codes[start + j])) * np.uint64(0x100000001B3)
            key |= np.uint64(1 << 63)
        slot = (key ^ key >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) >> shift
        while True:
            entry = table[slot]
            if entry == 0:
                distinct += 1
                size += np.int64(length) + 1
                table[slot], keys[distinct], first[distinct] = distinct, key, i
                ids[i] = distinct - 1
                break
            same = keys[entry] == key
            if same and length > 3:
                other = np.uint64(starts[first[entry]])
                same = ends[first[entry]] - np.int64(other) == np.int64(length)
                for j in range(length if same else np.uint64(0)):
                    same &= codes[start + j] == codes[other + j]
            if same:
                ids[i] = entry - 1
                break
            slot = (slot + np.uint64(1)) & mask

    listing = np.empty(size, np.uint32)
    size = 0
    for entry in range(1, distinct + 1):
        for j in range(starts[first[entry]], ends[first[entry]]):
            listing[size] = codes[j]
            size += 1
        listing[size] = _NEWLINE
        size += 1
    return ids, listing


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
        start, letters, inner = i, False, False
        while True:
            before = kind
            while kind != _OTHER:
                letters |= kind == _LETTER
                before = _LETTER if kind == _MARK else kind
                i += 1
                kind = classes[min(codes[i], last)]
            code = codes[i]
            if code == _NEWLINE or i - start > _LONGEST_COMPOUND:
                break
            kind = classes[min(codes[i + 1], last)]
            if code in (_APOSTROPHE, _PERIOD) and kind in (_LETTER, _DIGIT):
                inner = True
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
        starts[count], ends[count], compound[count] = start, i, inner and letters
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
