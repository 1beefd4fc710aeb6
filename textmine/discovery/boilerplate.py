"""Passages that many texts repeat word for word, such as an outlet's footer."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.parallel import map_ordered
from ..corpus.documents import batched
from ..text.characters import character_classes, encode
from . import kernels

_SENTENCE_ENDS = "\n.!?|()[]。！？（）【】©—–"
_TEXTS, _EDGE = 2000, 1000
"""It is learned from so many texts, and from so many characters at each of their ends."""
_LEAST_TEXTS, _LEAST_SHARE = 5, 0.005
"""That have a passage, for it to be boilerplate. Fewer could hardly make a topic of it."""
_FILTER_BITS = 20


class _Lengths(NamedTuple):
    """In words or, without spaces, in characters."""

    run: int
    """A shorter run may be a subject's own phrase, such as a minister's title and name."""
    closing: int
    """The end of a text needs fewer, unless the text is so short that they may be its point."""
    long_text: int


_SPACED, _UNSPACED = _Lengths(8, 4, 12), _Lengths(12, 6, 18)
_LEAST_LEFT = 6
"""Letters. A text with fewer of its own is a copy of others, and stays whole."""


class Boilerplate:
    def __init__(self, texts: Sequence[str], spaced: bool) -> None:
        """`texts` are distinct, and in a random order."""
        self._lengths = _SPACED if spaced else _UNSPACED
        sample = list(map(_edges, texts[:_TEXTS]))
        once_a_text = map_ordered(self._distinct_hashes, batched(sample, len))
        hashes, counts = np.unique(np.concatenate(list(once_a_text)), return_counts=True)
        self._hashes = hashes[counts >= max(_LEAST_TEXTS, _LEAST_SHARE * len(sample))]
        self._filter = np.zeros(1 << _FILTER_BITS, bool)
        self._filter[_slots(self._hashes)] = True

    def removed(self, texts: list[str]) -> list[str]:
        """The texts, with a line break in place of each such passage."""
        if not len(self._hashes):
            return texts
        hashes, starts, ends, offsets = self._passages(texts)
        likely = np.flatnonzero(self._filter[_slots(hashes)])
        common = likely[np.isin(hashes[likely], self._hashes)]
        gaps: dict[int, list[tuple[int, int]]] = {}
        starts, ends = _joined(starts[common], ends[common])
        rows = offsets.searchsorted(starts, "right") - 1
        places = rows.tolist(), (starts - offsets[rows]).tolist(), (ends - offsets[rows]).tolist()
        for row, start, end in zip(*places, strict=True):
            gaps.setdefault(row, []).append((start, end))
        return [_without(t, gaps[row]) if row in gaps else t for row, t in enumerate(texts)]

    def _passages(self, texts: list[str]) -> tuple[Array, Array, Array, Array]:
        """Their hashes, starts and ends, and where each text starts."""
        codes = encode("\n\0".join([*texts, ""]))
        hashes, starts, ends = kernels.passages(
            codes, character_classes(), _breaks(), *self._lengths
        )
        return hashes, starts, ends, np.cumsum([0, *(len(text) + 2 for text in texts)])

    def _distinct_hashes(self, texts: list[str]) -> Array:
        hashes, starts, _, offsets = self._passages(texts)
        rows = offsets.searchsorted(starts, "right").astype(np.uint64)
        return hashes[np.unique(hashes ^ rows, return_index=True)[1]]


@cache
def _breaks() -> Array:
    codes = encode(_SENTENCE_ENDS)
    breaks = np.zeros(codes.max() + 1, bool)
    breaks[codes] = True
    return breaks


def _slots(hashes: Array) -> Array:
    return (hashes >> np.uint64(64 - _FILTER_BITS)).view(np.int64)


def _edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"


def _joined(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Spans in order, with those that overlap made one."""
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    is_first = np.ones(len(starts), bool)
    is_first[1:] = starts[1:] > ends[:-1]
    return starts[is_first], ends[np.roll(is_first, -1)]


def _without(text: str, gaps: list[tuple[int, int]]) -> str:
    bounds = [0, *(place for gap in gaps for place in gap), len(text)]
    rest = "\n".join(text[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True))
    first_letters = list(islice(filter(str.isalpha, rest), _LEAST_LEFT))
    return rest if len(first_letters) == _LEAST_LEFT else text
