"""A terms-by-labels table that stays small with thousands of labels."""

from dataclasses import dataclass

from ..base.arrays import Array, Sparse


@dataclass(frozen=True)
class TermTable:
    """The value for term w and label k is `floor[k] + excess[w, k]`.

    `excess` has an entry only where the label has seen the term. A term outside the vocabulary
    has the floor.
    """

    excess: Sparse
    floor: Array

    def __post_init__(self) -> None:
        if self.floor.shape != (self.excess.shape[1],):
            raise ValueError("a term table needs one floor for each label")

    def toarray(self) -> Array:
        return self.excess.toarray() + self.floor
