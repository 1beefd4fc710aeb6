"""Numbering spans of text, so that equal text has equal numbers, without making strings."""

import secrets

import numpy as np

from ..base.arrays import Array, grown
from ..base.compiled import kernel
from .characters import decode

_SLOT = np.dtype([("key", "u8"), ("number", "i4")])
_NEWLINE = ord("\n")
_FACTOR = np.uint64(secrets.randbits(64) | 1)
"""Secret, so that nobody can write two words with one hash."""


class Interner:
    """An open-addressed table that remembers what it has seen. For one thread at a time."""

    def __init__(self) -> None:
        self._count = 0
        self._table = np.zeros(1024, _SLOT)
        self._text = np.empty(4096, np.uint32)
        """Every distinct span, each followed by a line feed."""
        self._bounds = np.zeros(512, np.int64)

    def __len__(self) -> int:
        return self._count

    @property
    def characters(self) -> int:
        return int(self._bounds[self._count])

    def add(self, codes: Array, starts: Array, ends: Array) -> tuple[Array, list[str]]:
        """The number of each span, and the text of those that took a new number."""
        ids = np.empty(len(starts), np.int32)
        known = self._count
        done = 0
        while True:
            done, self._count = _add(
                codes,
                starts,
                ends,
                ids,
                done,
                self._table,
                self._text,
                self._bounds,
                self._count,
                _FACTOR,
            )
            if done == len(starts):
                break
            self._grow(ends[done] - starts[done] + 1)
        if self._count == known:
            return ids, []
        new_text = self._text[self._bounds[known] : self._bounds[self._count] - 1]
        return ids, decode(new_text).split("\n")

    def _grow(self, characters: int) -> None:
        if self._count + 1 == len(self._bounds):
            self._bounds = grown(self._bounds, len(self._table))
            self._table = _rehash(self._table, np.zeros(2 * len(self._table), _SLOT))
        if (needed := self._bounds[self._count] + characters) > len(self._text):
            self._text = grown(self._text, 2 * needed + 256)


@kernel()
def _home(key: np.uint64) -> np.uint64:
    return (key ^ key >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)


@kernel()
def _rehash(old: Array, new: Array) -> Array:
    mask = np.uint64(len(new) - 1)
    for entry in old:
        if entry.key:
            slot = _home(entry.key) & mask
            while new[slot].key:
                slot = (slot + np.uint64(1)) & mask
            new[slot].key, new[slot].number = entry.key, entry.number
    return new


@kernel()
def _add(
    codes: Array,
    starts: Array,
    ends: Array,
    ids: Array,
    done: int,
    table: Array,
    text: Array,
    bounds: Array,
    count: int,
    factor: np.uint64,
) -> tuple[int, int]:
    """Fill `ids` from `done` on, until there is no room. Returns how far it got, and the count.

    A span of up to three characters is its own key. A longer one has a hash, with the top bit set.
    Among a lexicon's 500,000 entries, two share a hash about once in 100 million lexicons.
    """
    mask = np.uint64(len(table) - 1)
    last = np.uint64(len(codes) - 1)
    for i in range(done, len(starts)):
        start, length = np.uint64(starts[i]), np.uint64(ends[i] - starts[i])
        # Truth values stand in for branches, which the lengths of words would defeat.
        key = np.uint64(codes[start]) + np.uint64(1)
        key |= np.uint64(codes[min(start + np.uint64(1), last)] * (length > 1)) << np.uint64(21)
        key |= np.uint64(codes[min(start + np.uint64(2), last)] * (length > 2)) << np.uint64(42)
        for j in range(np.uint64(3), length):
            key = (key ^ key >> np.uint64(32)) * factor + codes[start + j]
        key |= np.uint64(length > 3) << np.uint64(63)
        slot = _home(key) & mask
        while table[slot].key and table[slot].key != key:
            slot = (slot + np.uint64(1)) & mask
        if not table[slot].key:
            place = np.uint64(bounds[count])
            if count + 1 == len(bounds) or place + length >= len(text):
                return i, count
            for j in range(length):
                text[place + j] = codes[start + j]
            text[place + length] = _NEWLINE
            table[slot].key, table[slot].number = key, count
            count += 1
            bounds[count] = place + length + np.uint64(1)
        ids[i] = table[slot].number
    return len(starts), count
