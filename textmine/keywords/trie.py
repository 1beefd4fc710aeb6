"""Finding many sequences of symbols at once."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

import numpy as np

from ..base.arrays import Array
from .kernels import OPENINGS, SKIP, walk

_ITEMS_PER_MATCH = 8
"""Room is first made for one match in so many items. With more, the walk is made again."""


class Trie:
    def __init__(self, sequences: Mapping[int, tuple[int, ...]], symbols: int) -> None:
        """`sequences` are by the number of their pattern."""
        nodes: list[dict[int, int]] = [{}]
        ending = defaultdict(list)
        for pattern, sequence in sequences.items():
            node = 0
            for symbol in sequence:
                node = nodes[node].setdefault(symbol, len(nodes))
                if node == len(nodes):
                    nodes.append({})
            ending[node].append(pattern)
        self._roots = np.zeros(symbols, np.int32)
        self._roots[list(nodes[0])] = list(nodes[0].values())
        self._openings = np.zeros((symbols - SKIP, OPENINGS), bool)
        for symbol, node in nodes[0].items():
            following = [(s - SKIP) % OPENINGS for s in (SKIP, *nodes[node])]
            self._openings[symbol - SKIP, slice(None) if node in ending else following] = True
        edges = np.array(list(chain.from_iterable(sorted(n.items()) for n in nodes)), np.int32)
        labels, targets = edges.reshape(-1, 2).T.copy()
        self._edges = np.cumsum([0, *map(len, nodes)]), labels, targets
        # Patterns that differ only in what `judge` asks of them end at the same node.
        most_alike = max(map(len, ending.values()), default=1)
        self._ending = np.full((len(nodes), most_alike), -1, np.int32)
        for node, patterns in ending.items():
            self._ending[node, : len(patterns)] = patterns
        self._final = self._ending[:, 0] >= 0

    def find(self, items: Array, symbols: Array) -> tuple[Array, Array, Array]:
        """Each match's first item, last item and pattern."""
        count, matches = len(items) // _ITEMS_PER_MATCH + 1, np.empty((0, 3), np.int32)
        count = count if self._final.any() else 0
        while count > len(matches):
            matches = np.empty((count, 3), np.int32)
            count = walk(
                items, symbols, self._roots, self._openings, self._edges, self._final, matches
            )
        first, last, nodes = matches[:count].T
        ending = self._ending[nodes]
        match, place = np.nonzero(ending >= 0)
        return first[match], last[match], ending[match, place]
