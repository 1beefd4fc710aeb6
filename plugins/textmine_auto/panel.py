"""What the members say of some documents, which either way of combining them reads."""

from collections.abc import Sequence
from typing import NamedTuple

from textmine import Array, Features, Pair
from textmine.toolkit import evidence


class Opinions(NamedTuple):
    evidence: list[Array]
    """For each member: documents by labels, with NaN for a label that it cannot give."""
    scales: list[str]
    lengths: Array

    @classmethod
    def of(cls, members: Sequence[Pair], scores: Sequence[Array], features: Features) -> "Opinions":
        lengths, scales = features.lengths, [member.scale for member in members]
        each = [evidence(own, scale, lengths) for own, scale in zip(scores, scales, strict=True)]
        return cls(each, list(scales), lengths)


class Weighing(NamedTuple):
    """What fitting a combination tells of it."""

    weights: Array
    """How much each member counts. One with 0 is not asked again."""
    held_out: Array
    """The combined scores of the documents that it was fitted on."""
