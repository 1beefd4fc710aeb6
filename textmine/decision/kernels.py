"""Picking the best few of thousands of scores."""

import numpy as np

from ..arrays import Array
from ..compiled import kernel


@kernel()
def best_columns(
    scores: Array, allowed: Array, silent: Array, depth: int, floor: float
) -> tuple[Array, Array]:
    """Each row's `depth` best allowed columns above `floor`, and their scores.

    Of equal scores the first column wins. Places that stay empty have column -1.
    """
    columns = np.full((len(scores), depth), -1, np.int32)
    best = np.full((len(scores), depth), floor)
    for row in range(len(scores)):
        worst = np.inf if silent[row] else floor
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if score > worst and allowed[column]:
                place = depth - 1
                while place and score > best[row, place - 1]:
                    best[row, place], columns[row, place] = (
                        best[row, place - 1],
                        columns[row, place - 1],
                    )
                    place -= 1
                best[row, place], columns[row, place] = score, column
                worst = best[row, depth - 1]
    return columns, best
