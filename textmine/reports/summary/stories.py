"""Near-identical texts, such as one wire story in several outlets, found by MinHash.

Two texts are one story if about 70% of their runs of five letters or digits are common to both.
"""

import numpy as np

from ...base.arrays import Array
from ...base.compiled import kernel
from ...base.parallel import map_ordered
from ...text.characters import character_classes, encode, plain_characters

_HASHES = 64
"""For each text. More estimate likeness better, and take more time and memory."""
_AGREEING = 45
"""The hashes that two texts of one story share: 70%."""
_RUN = 5
"""Characters. Longer runs tell texts apart better, and are spoilt more by a small edit."""
_NEAREST = 8
"""Earlier texts of the same band that each is compared with. More miss fewer, but slowly."""
_FACTORS = np.random.default_rng(0).integers(2**31, size=_HASHES, dtype=np.uint32) * 2 + 1


def signatures(texts: list[str]) -> Array:
    """Texts by hashes. The share that two texts have in common estimates their Jaccard index."""
    texts = [text.lower() for text in texts]
    bounds = np.cumsum([0, *map(len, texts)])
    return _min_hashes(
        encode("".join(texts)), bounds, plain_characters(), character_classes(), _FACTORS
    )


def stories(signatures: Array) -> Array:
    """A number for each text, the same for near-identical ones. An empty text is its own story."""
    rows = np.flatnonzero(signatures.any(axis=1))
    leaders = np.arange(len(signatures))
    # Texts are compared only if they agree on some band of four hashes.
    bands = (band.copy() for band in signatures.view(np.uint64).T)
    for band, order in map_ordered(lambda band: (band, rows[np.argsort(band[rows])]), bands):
        _join(signatures, band, order, leaders)
    while not np.array_equal(leaders, above := leaders[leaders]):
        leaders = above
    return leaders


@kernel()
def _min_hashes(codes: Array, bounds: Array, plain: Array, classes: Array, factors: Array) -> Array:
    result = np.zeros((len(bounds) - 1, len(factors)), np.uint16)
    least = np.empty(len(factors), np.uint32)
    for row in range(len(result)):
        least[:] = 0xFFFFFFFF
        run = np.uint64(0)
        length = 0
        for i in range(bounds[row], bounds[row + 1] + 1):
            within = i < bounds[row + 1]
            if within:
                code = plain[min(codes[i], len(plain) - 1)]
                if not classes[code]:
                    continue
                # Each character is shifted out after five more.
                run = run << np.uint64(13) ^ np.uint64(code)
                length += 1
            # Each full run is hashed. A shorter text is its one run, hashed at its end.
            complete = length >= _RUN if within else length < _RUN
            if complete:
                mixed = (run ^ run >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
                value = np.uint32(mixed >> np.uint64(32))
                for k in range(len(factors)):
                    least[k] = min(least[k], np.uint32(value * factors[k]))
        if length:
            for k in range(len(factors)):
                result[row, k] = least[k] ^ least[k] >> 16
    return result


@kernel()
def _join(signatures: Array, band: Array, order: Array, leaders: Array) -> None:
    """In a disjoint-set forest, unite each text with a like one just before it in `order`."""
    for place in range(1, len(order)):
        for earlier in range(place - 1, max(place - _NEAREST, 0) - 1, -1):
            a, b = order[place], order[earlier]
            if band[a] != band[b]:
                break
            agreeing = 0
            for k in range(_HASHES):  # Without a branch, so that it is vectorised.
                agreeing += signatures[a, k] == signatures[b, k]
            if agreeing >= _AGREEING:
                a, b = _leader(leaders, a), _leader(leaders, b)
                leaders[max(a, b)] = min(a, b)
                break


@kernel()
def _leader(leaders: Array, row: int) -> int:
    while leaders[row] != row:
        leaders[row] = leaders[leaders[row]]
        row = leaders[row]
    return row
