"""Merging clusters whose documents are often each other's nearest neighbours."""

import numpy as np

from textmine import Array
from textmine.toolkit import map_ordered, unit

_DOCUMENTS, _NEIGHBOURS = 4000, 10
"""Neighbours are found among this many documents, and so many for each."""
_DOCUMENTS_PER_NEIGHBOUR = 10
"""A small archive has fewer, or they would reach into other topics."""
_BLOCK = 250
_CAUTION = 2
"""So many standard errors are taken off a count of links, since a few may be one odd text's."""
_LARGEST = 0.6
"""A group's share of the links. In a small, mixed archive everything would end up in one."""
_ALIKE = 0.45
"""A cosine. Where words are few, neighbours stay within any part of a topic, but it has one centre.
"""


class Neighbours:
    def __init__(self, points: Array, random: np.random.Generator) -> None:
        self._rows = random.permutation(len(points))[:_DOCUMENTS]
        self._points = sample = points[self._rows]
        count = int(np.clip(len(sample) // _DOCUMENTS_PER_NEIGHBOUR, 1, _NEIGHBOURS))

        def nearest(start: int) -> Array:
            likeness = sample[start : start + _BLOCK] @ sample.T
            np.fill_diagonal(likeness[:, start:], -np.inf)
            return np.argpartition(likeness, -count, axis=1)[:, -count:].copy()

        self._nearest = np.vstack(list(map_ordered(nearest, range(0, len(sample), _BLOCK))))

    def merged(self, clusters: Array, least: float) -> Array:
        """A new number for each cluster, which leaves at least two.

        The two that are most closely linked are merged, while their links are over `least` times
        what chance would give, or their centres are alike.
        """
        count = clusters.max() + 1
        own, links = clusters[self._rows], np.zeros((count, count))
        np.add.at(links, (own[:, None], own[self._nearest]), 1)
        links += links.T
        sums = np.eye(count)[own].T @ self._points
        groups = np.arange(count)
        for _ in range(count - 2):
            degrees = links.sum(axis=1)
            by_chance = np.outer(degrees, degrees) / degrees.sum()
            surely = links - _CAUTION * np.sqrt(links)
            linked = surely / np.where(by_chance > 0, by_chance, 1) / least
            closeness = np.triu(np.maximum(linked, unit(sums) @ unit(sums).T / _ALIKE), 1)
            closeness[degrees + degrees[:, None] > _LARGEST * degrees.sum()] = 0
            if closeness.max() <= 1:
                break
            first, second = np.unravel_index(closeness.argmax(), closeness.shape)
            links[first] += links[second]
            links[:, first] += links[:, second]
            links[second] = links[:, second] = 0
            sums[first] += sums[second]
            sums[second] = 0
            groups[groups == second] = first
        return np.unique(groups, return_inverse=True)[1]
