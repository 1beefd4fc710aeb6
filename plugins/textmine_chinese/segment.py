"""jieba's algorithm, compiled: the best path over the dictionary, then an HMM for what is left.

Sums are taken in jieba's order and ties are broken its way, so the cuts are the same.

The trie is one array of nodes. The first `ROOTS` are indexed by a word's first character. The
rest is an open-addressed table, keyed by parent and character.
"""

import math

import numpy as np

from textmine import Array
from textmine.toolkit.compiled import kernel

ROOTS = 0x10000
NODE = np.dtype([("weight", "f8"), ("parent", "u4"), ("code", "u2"), ("children", "u2")])
"""`weight` is a word's frequency, later its log probability; 0 for a mere prefix; infinite for a
word that the user removed. `children` has a bit for each child's character modulo 16, which
spares most look-ups that would fail."""

HAN_START, HAN_END = 0x4E00, 0x9FD6
"""The code points that jieba takes for Han characters."""
WORD, HAN, LATIN, DIGIT, SYMBOL = 1, 2, 4, 8, 16
_LOOKED_UP = HAN | LATIN | DIGIT | SYMBOL
_B, _E, _M, _S = range(4)
_NEWLINE, _SPACE, _PERCENT, _PERIOD, _ZERO = map(ord, "\n %.0")


@kernel()
def _slot(trie: Array, parent: np.uint64, code: np.uint32) -> np.uint64:
    """Where a node's child is, or the empty slot where it would go."""
    mask = np.uint64(len(trie) - ROOTS - 1)
    place = (parent << np.uint64(16) | code) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(36)
    while True:
        slot = np.uint64(ROOTS) + (place & mask)
        node = trie[slot]
        if node.parent == 0 or (node.parent == parent and node.code == code):
            return slot
        place += np.uint64(1)


@kernel()
def _weight(codes: Array, start: int, end: int, trie: Array) -> float:
    node = np.uint64(codes[start])
    for i in range(start + 1, end):
        if not trie[node].children >> (codes[i] & 15) & 1:
            return 0.0
        node = _slot(trie, node, codes[i])
    return trie[node].weight


@kernel()
def _insert(codes: Array, start: int, end: int, frequency: float, trie: Array) -> None:
    node = np.uint64(codes[start])
    for i in range(start + 1, end):
        trie[node].children |= 1 << (codes[i] & 15)
        child = _slot(trie, node, codes[i])
        trie[child].parent, trie[child].code = node, codes[i]
        node = child
    trie[node].weight = frequency if frequency else np.inf


@kernel()
def insert_listing(listing: Array, trie: Array) -> int:
    """Insert lines of a word, a frequency and a tag. Returns the sum of the frequencies."""
    total = i = int(np.int64(0))  # A plain 0 would have each callee compiled twice.
    while i < len(listing):
        start = i
        while listing[i] != _SPACE:
            i += 1
        end = i
        frequency = 0
        i += 1
        while listing[i] != _SPACE:
            frequency = 10 * frequency + listing[i] - _ZERO
            i += 1
        _insert(listing, start, end, float(frequency), trie)
        total += frequency
        while i < len(listing) and listing[i] != _NEWLINE:
            i += 1
        i += 1
    return total


@kernel()
def insert_word(word: Array, frequency: int, trie: Array, total: int) -> int:
    """Insert a word and return its frequency. If that is -1, just enough to beat its best cut."""
    if frequency < 0:
        best = np.ones(len(word) + 1)
        for start in range(len(word) - 1, -1, -1):
            best[start] = best[start + 1] / total
            for end in range(start + 1, len(word) + 1):
                part = _weight(word, start, end, trie)
                if part < np.inf:
                    best[start] = max(best[start], part / total * best[end])
        known = _weight(word, 0, len(word), trie)
        frequency = int(max(best[0] * total + 1, known if known < np.inf else 0))
    _insert(word, 0, len(word), float(frequency), trie)
    return frequency


@kernel()
def take_logarithms(trie: Array, total: int) -> None:
    log_total = math.log(total)
    for node in trie:
        if node.weight:
            node.weight = math.log(node.weight) - log_total


@kernel()
def _best_path(
    codes: Array, start: int, end: int, trie: Array, unknown: float, score: Array, step: Array
) -> None:
    """For each place in a block, the length of the first word on the likeliest path from there."""
    one = np.uint64(1)
    first, stop = np.uint64(start), np.uint64(end)
    score[stop - first] = 0.0
    i = stop
    while i > first:
        i -= one
        node, j = np.uint64(codes[i]), i + one
        best, length = -np.inf, one
        while True:
            weight = trie[node].weight
            value = weight + score[j - first] if weight < 0 else -np.inf
            if weight < 0 and value >= best:
                best, length = value, j - i
            if j == stop or not trie[node].children >> (codes[j] & 15) & 1:
                break
            node = _slot(trie, node, codes[j])
            j += one
        score[i - first] = best if best > -np.inf else unknown + score[i + one - first]
        step[i - first] = length


@kernel()
def _viterbi(
    codes: Array, start: int, end: int, first: Array, move: Array, emit: Array, states: Array
) -> None:
    """Leave in `states` the likeliest state of each character: Begin, End, Middle or Single."""
    row = codes[start] - HAN_START
    b, e = first[_B] + emit[row, _B], first[_E] + emit[row, _E]
    m, s = first[_M] + emit[row, _M], first[_S] + emit[row, _S]
    for i in range(1, end - start):
        row = codes[start + i] - HAN_START
        eb, sb = e + move[_E, _B] + emit[row, _B], s + move[_S, _B] + emit[row, _B]
        be, me = b + move[_B, _E] + emit[row, _E], m + move[_M, _E] + emit[row, _E]
        bm, mm = b + move[_B, _M] + emit[row, _M], m + move[_M, _M] + emit[row, _M]
        es, ss = e + move[_E, _S] + emit[row, _S], s + move[_S, _S] + emit[row, _S]
        b, e, m, s = max(eb, sb), max(be, me), max(bm, mm), max(es, ss)
        # Two bits for each state: the state before it.
        states[i] = (
            (_S if sb >= eb else _E)
            | (_M if me >= be else _B) << 2
            | (_M if mm >= bm else _B) << 4
            | (_S if ss >= es else _E) << 6
        )
    state = _S if s >= e else _E
    for i in range(end - start - 1, -1, -1):
        before = states[i] >> 2 * state & 3
        states[i] = state
        state = before


@kernel()
def _run_end(codes: Array, i: int, end: int, classes: Array, wanted: int) -> int:
    """The end of the run of characters of the wanted classes."""
    while i < end and classes[min(codes[i], len(classes) - 1)] & wanted:
        i += 1
    return i


@kernel()
def cut(
    codes: Array,
    kept: Array,
    classes: Array,
    trie: Array,
    unknown: float,
    first: Array,
    move: Array,
    emit: Array,
) -> tuple[Array, Array]:
    """The spans of the words. `kept` has spans to leave whole, then an empty one at the end."""
    starts, ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    score = np.empty(len(codes) + 1)
    step = np.empty(len(codes), np.int32)
    states = np.zeros(len(codes), np.uint8)
    count = i = next_kept = int(np.int64(0))
    while i < len(codes):
        if i == kept[next_kept, 0]:
            starts[count], ends[count] = i, kept[next_kept, 1]
            i = kept[next_kept, 1]
            count += 1
            next_kept += 1
            continue
        block, block_end = i, _run_end(codes, i, kept[next_kept, 0], classes, _LOOKED_UP)
        if block == block_end:
            starts[count], ends[count] = i, i + 1
            # Without a branch: the span is kept only if the bit WORD, which is 1, is set.
            count += classes[min(codes[i], len(classes) - 1)] & WORD
            i += 1
            continue
        _best_path(codes, block, block_end, trie, unknown, score, step)
        while i < block_end:
            end = i + step[i - block]
            if end > i + 1:
                starts[count], ends[count] = i, end
                count += 1
                i = end
                continue
            while end < block_end and step[end - block] == 1:
                end += 1
            # A run of single characters stays apart if it spells a word; if not, the HMM joins it.
            apart = end == i + 1 or _weight(codes, i, end, trie) < 0
            while i < end:
                kind = classes[codes[i]]
                if apart or kind & SYMBOL:
                    starts[count], ends[count] = i, i + 1
                    count += kind & WORD  # Likewise.
                    i += 1
                elif kind & HAN:
                    run, run_end = i, _run_end(codes, i, end, classes, HAN)
                    _viterbi(codes, run, run_end, first, move, emit, states)
                    for j in range(run + 1, run_end + 1):
                        if states[j - 1 - run] & 1:  # End or Single
                            removed = j > i + 1 and _weight(codes, i, j, trie) == np.inf
                            while i < j:
                                word_end = i + 1 if removed else j
                                starts[count], ends[count] = i, word_end
                                i = word_end
                                count += 1
                else:
                    j = _run_end(codes, i, end, classes, LATIN | DIGIT)
                    if j + 1 < end and codes[j] == _PERIOD and classes[codes[j + 1]] & DIGIT:
                        j = _run_end(codes, j + 1, end, classes, DIGIT)
                    if j < end and codes[j] == _PERCENT:
                        j += 1
                    starts[count], ends[count] = i, j
                    i = j
                    count += 1
    return starts[:count], ends[:count]
