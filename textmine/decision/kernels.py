"""Picking the best few of thousands of scores, and calibrating them, quickly even for one row."""

import math

import numpy as np

from ..base.arrays import Array
from ..base.compiled import kernel


@kernel()
def best_columns(scores: Array, silent: Array, depth: int, floor: float) -> tuple[Array, Array]:
    """Each row's `depth` best allowed columns above `floor`, and their scores; then -1."""
    columns = np.full((len(scores), depth), -1, np.int32)
    best = np.full((len(scores), depth), floor)
    for row in range(len(scores)):
        worst = np.inf if silent[row] else floor
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if score > worst:
                place = depth - 1
                while place and score > best[row, place - 1]:
                    best[row, place] = best[row, place - 1]
                    columns[row, place] = columns[row, place - 1]
                    place -= 1
                best[row, place], columns[row, place] = score, column
                worst = best[row, depth - 1]
    return columns, best


@kernel()
def logistic(x: Array, weights: Array, intercept: float) -> Array:
    """Not a matrix product, whose rounding depends on the other rows."""
    result = np.empty(len(x))
    for row in range(len(x)):
        z = intercept
        for i in range(len(weights)):
            z += x[row, i] * weights[i]
        result[row] = 1 / (1 + math.exp(-z))
    return result


@kernel()
def leads(evidence: Array, lengths: Array, widest: float) -> Array:
    """What tells whether each row's best label is right: its leads, its evidence, the length."""
    result = np.empty((len(evidence), 5))
    last = evidence.shape[1] - 1
    for row in range(len(evidence)):
        best = evidence[row, 0]
        second = best - evidence[row, min(1, last)]
        third = best - evidence[row, min(2, last)]
        result[row, 0] = second if second < widest else widest  # Also for NaN.
        result[row, 1] = math.log1p(result[row, 0])
        result[row, 2] = math.log1p(third if third < widest else widest)
        result[row, 3] = 0 if math.isnan(best) else best
        result[row, 4] = math.log1p(lengths[row])
    return result


@kernel()
def share_rest(best: Array, evidence: Array, sharpness: float, places: int, cap: bool) -> Array:
    """Each row's `best`, then what it leaves, shared among `places` by a softmax of their evidence.

    With `cap`, no later place gets more than the first.
    """
    result = np.zeros(evidence.shape)
    for row in range(len(evidence)):
        total = 1e-300  # Never zero, as it divides.
        for place in range(1, evidence.shape[1]):
            if not math.isnan(evidence[row, place]):
                result[row, place] = math.exp(sharpness * (evidence[row, place] - evidence[row, 1]))
                if place < places:
                    total += result[row, place]
        result[row, 0] = best[row]
        most = best[row] if cap else 1.0
        for place in range(1, evidence.shape[1]):
            result[row, place] = min(result[row, place] * (1 - best[row]) / total, most)
    return result
