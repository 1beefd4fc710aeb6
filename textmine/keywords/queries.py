"""Which matches bear a query out, in one document."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .syntax import Pattern, Query


class Occurrence(NamedTuple):
    first_word: int
    last_word: int
    match: int
    """Its place among the batch's matches."""


def support(
    node: Query | Pattern, occurrences: Callable[[Pattern], Sequence[Occurrence]]
) -> Sequence[Occurrence]:
    """Empty if the query does not hold."""
    if isinstance(node, Pattern):
        return occurrences(node)
    left = support(node.left, occurrences)
    if not left and node.operator != "OR":
        return []
    right = support(node.right, occurrences)
    if node.operator == "OR":
        return [*left, *right]
    if node.operator == "NOT":
        return [] if right else left
    if node.operator == "AND":
        return [*left, *right] if right else []
    return [*_near(left, right, node.distance), *_near(right, left, node.distance)]


def _near(
    candidates: Sequence[Occurrence], others: Sequence[Occurrence], distance: int
) -> list[Occurrence]:
    """Those with another that starts or ends at most `distance` words away, on either side."""
    starts = sorted(other.first_word for other in others)
    ends = sorted(other.last_word for other in others)

    def any_within(places: list[int], low: int, high: int) -> bool:
        return bisect_left(places, low) < bisect_right(places, high)

    return [
        each
        for each in candidates
        if any_within(starts, each.last_word + 1, each.last_word + 1 + distance)
        or any_within(ends, each.first_word - 1 - distance, each.first_word - 1)
    ]
