"""Compiled steps that find the passages which texts have in common."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import kernel

_END_OF_TEXT = 0
# Repeated from `characters`, since numba's cache would not notice a change there.
_OTHER, _DIGIT = 0, 2
_FIRST_HAN, _LAST_HAN = 0x2E80, 0x9FFF
_FACTOR = np.uint64(0x9E3779B97F4A7C15)


@kernel()
def passages(
    codes: Array, classes: Array, breaks: Array, run: int, closing: int, long_text: int
) -> tuple[Array, Array, Array]:
    """The hash, start and end of each passage that could be boilerplate. All numbers are alike.

    These are every `run` words in a row, every sentence with fewer, and the `closing` words of a
    text with at least `long_text`. A Chinese character is a word. `breaks` marks the characters
    that end a sentence, and each text is followed by one of those and a zero.
    """
    hashes = np.empty(len(codes), np.uint64)
    starts, ends = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    word_starts = np.empty(len(codes), np.int32)
    # The hash of the words from a to b is sums[b] - sums[a] * powers[b - a].
    sums, powers = np.zeros(len(codes) + 1, np.uint64), np.ones(run + 1, np.uint64)
    for length in range(run):
        powers[length + 1] = powers[length] * _FACTOR
    count = words = sentence = text = word_end = i = 0
    last_class = len(classes) - 1
    while i < len(codes):
        code, length = int(codes[i]), 0
        if classes[min(code, last_class)] == _OTHER:
            i += 1
            if code == _END_OF_TEXT:
                length = closing if words - text >= long_text else 0
                text = words
            elif code < len(breaks) and breaks[code]:
                length = words - sentence if words - sentence < run else 0
                sentence = words
        else:
            word_starts[words] = i
            word, i = _word(codes, classes, i)
            sums[words + 1] = sums[words] * _FACTOR + word
            words, word_end = words + 1, i
            length = run if words - text >= run else 0
        if length:
            hashes[count] = (sums[words] - sums[words - length] * powers[length]) * _FACTOR
            starts[count], ends[count] = word_starts[words - length], word_end
            count += 1
    return hashes[:count], starts[:count], ends[:count]


@kernel()
def _word(codes: Array, classes: Array, start: int) -> tuple[np.uint64, int]:
    """Its hash and its end."""
    if _FIRST_HAN <= codes[start] <= _LAST_HAN:
        return np.uint64(codes[start]), start + 1
    value, end = np.uint64(1), start
    while not _FIRST_HAN <= codes[end] <= _LAST_HAN:
        kind = classes[min(codes[end], len(classes) - 1)]
        if kind == _OTHER:
            break
        if kind != _DIGIT:
            value = value * _FACTOR + np.uint64(codes[end])
        end += 1
    return value ^ value >> np.uint64(32), end
