"""Walking a trie of keywords from every place in a text."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import kernel

NONE, SKIP = -1, -2
OPENINGS = 256
PARTIAL = 0.25
"""The weight of a match that lies inside a longer word, or inside a longer keyword's match."""
_CAPITAL = 2
"""As in `characters.cases`."""
_NEWLINE = ord("\n")


@kernel()
def walk(
    items: Array,
    symbols: Array,
    roots: Array,
    openings: Array,
    trie: tuple[Array, Array, Array],
    final: Array,
    found: Array,
) -> int:
    """Put each match in a row of `found`: its first item, its last, and its node.

    An item (a token or a character) may stand for any of the symbols in its row of `symbols`. In
    the trie, each node's edges are a range of sorted symbols and of the nodes that they lead to.
    `openings` says which pairs of symbols may start a match, the second modulo `OPENINGS`.
    Returns the number of matches, which may be more than `found` had room for.
    """
    bounds, edges, targets = trie
    last = len(symbols) - 1
    pending = np.empty((len(final) + 1, 2), np.int64)
    count = 0
    for first in range(len(items)):
        if symbols.shape[1] == 1 and first + 1 < len(items):
            symbol = symbols[np.uint32(min(items[first], last)), 0] - SKIP
            following = symbols[np.uint32(min(items[first + 1], last)), 0] - SKIP
            if not openings[np.uint32(symbol), np.uint32(following) % OPENINGS]:
                continue
        size = 0
        for column in range(symbols.shape[1]):
            symbol = symbols[min(items[first], last), column]
            if symbol >= 0 and roots[symbol]:
                pending[size, 0], pending[size, 1] = roots[symbol], first
                size += 1
        while size:
            size -= 1
            node, i = pending[size, 0], pending[size, 1]
            if final[node]:
                if count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = first, i, node
                count += 1
            i += 1
            while i < len(items) and symbols[min(items[i], last), 0] == SKIP:
                i += 1
            for column in range(symbols.shape[1] if i < len(items) else 0):
                symbol = symbols[min(items[i], last), column]
                low, high = bounds[node], bounds[node + 1]
                while low < high and symbol >= 0:
                    middle = (low + high) // 2
                    if edges[middle] == symbol:
                        pending[size, 0], pending[size, 1] = targets[middle], i
                        size += 1
                        break
                    low, high = (middle + 1, high) if edges[middle] < symbol else (low, middle)
    return count


@kernel()
def pauses(codes: Array, starts: Array, ends: Array, signs: Array) -> Array:
    """How many of the punctuation `signs`, or blank lines, each span holds."""
    counts = np.zeros(len(starts), np.int32)
    for i in range(len(starts)):
        line_feeds = 0
        for j in range(starts[i], ends[i]):
            line_feeds += codes[j] == _NEWLINE
            counts[i] += codes[j] < len(signs) and signs[codes[j]]
        counts[i] += line_feeds > 1
    return counts


@kernel()
def has_capital(codes: Array, cases: Array) -> bool:
    for code in codes:  # noqa: SIM110  (numba has no generators)
        if code < len(cases) and cases[code] == _CAPITAL:
            return True
    return False
