"""The DCM's arithmetic, compiled.

For a whole number x, lgamma(x + a) - lgamma(a) is the sum of log(a + j) for j below x. So with
g_j the number of documents in which a count exceeds j, every sum over documents is one over j.
"""

import math

import numpy as np

from textmine import Array
from textmine.toolkit.compiled import kernel

_FACTORS = 16
"""How many factors are multiplied before a logarithm is taken. Their product stays in range."""
_NEWTON_STEPS = 100
"""The most for one word."""
_NEWTON_TOLERANCE = 1e-7
"""A word is solved when a step changes its alpha by less than this share. Lower is slower."""


@kernel()
def tally(
    x: tuple[Array, Array, Array], members: Array, groups: Array, words: int, bits: int
) -> tuple[tuple[Array, Array, Array], Array]:
    """Groups of rows by `word << bits | count`: how many rows, as CSR. Also each row's length."""
    data, indices, indptr = x
    starts = np.zeros(words + 1, np.int64)
    lengths = np.zeros(len(indptr) - 1, np.int64)
    for row in range(len(lengths)):
        for i in range(indptr[row], indptr[row + 1]):
            starts[indices[i] + 1] = max(starts[indices[i] + 1], data[i])
            lengths[row] += data[i]
    starts = np.cumsum(starts)
    room = 0
    for row in members:
        room += indptr[row + 1] - indptr[row]
    # Each word has a slot for every count up to its greatest.
    slots, keys = np.zeros(starts[-1], np.int32), np.empty(starts[-1], np.int64)
    for word in range(words):
        for slot in range(starts[word], starts[word + 1]):
            keys[slot] = word << bits | slot - starts[word] + 1
    sizes, columns = np.empty(room + 1, np.int64), np.empty(room + 1, np.int64)
    bounds = np.zeros(len(groups), np.int64)
    size = 0
    for group in range(len(groups) - 1):
        for row in members[groups[group] : groups[group + 1]]:
            for i in range(indptr[row], indptr[row + 1]):
                if data[i]:
                    slots[starts[indices[i]] + data[i] - 1] += 1
        if groups[group] < groups[group + 1]:
            # Without a branch: every slot is written, and only a filled one is moved past.
            for slot in range(len(slots)):
                sizes[size], columns[size] = slots[slot], keys[slot]
                size += slots[slot] > 0
                slots[slot] = 0
        bounds[group + 1] = size
    return (sizes[:size].copy(), columns[:size].copy(), bounds), lengths


@kernel()
def exceedances(words: Array, counts: Array, documents: Array, bounds: Array) -> Array:
    """g_j of word w at `bounds[w] + j`, from the documents with each count of each word."""
    result = np.zeros(bounds[-1])
    for i in range(len(words)):
        for j in range(counts[i]):
            result[bounds[words[i]] + j] += documents[i]
    return result


@kernel()
def sums(alpha: Array, g: Array, bounds: Array, columns: Array) -> tuple[float, Array, Array]:
    """Σ g_j log(alpha + j) over the columns, and each one's derivative and negated second one."""
    total = 0.0
    slopes, curvatures = np.zeros(len(columns)), np.zeros(len(columns))
    for i in range(len(columns)):
        first = bounds[columns[i]]
        for j in range(bounds[columns[i] + 1] - first):
            count, shifted = g[first + j], alpha[i] + j
            if count == 0:
                break
            total += count * math.log(shifted)
            slopes[i] += count / shifted
            curvatures[i] += count / shifted**2
    return total, slopes, curvatures


@kernel()
def solve_words(target: float, g: Array, bounds: Array, alpha: Array) -> tuple[float, float]:
    """Solve Σ g_j / (alpha_w + j) = target for each word, in place, starting from `alpha`.

    Returns the sum of the alphas, and its derivative by the target.
    """
    total = derivative = 0.0
    for w in range(len(alpha)):
        first, size = bounds[w], bounds[w + 1] - bounds[w]
        if not size or not g[first]:
            continue
        # The sum is concave and rising in 1 / alpha, so Newton's method on that cannot diverge.
        a = max(alpha[w], g[first] / target)
        for _ in range(_NEWTON_STEPS):
            value = curvature = 0.0
            for j in range(size):
                if not g[first + j]:
                    break
                value += g[first + j] / (a + j)
                curvature += g[first + j] / (a + j) ** 2
            inverse = 1 / a + (target - value) / (curvature * a * a)
            before = a
            a = 1 / inverse if inverse > 0 else 4 * a
            if size == 1 or not g[first + 1] or abs(a - before) < _NEWTON_TOLERANCE * a:
                break
        alpha[w] = a
        total += a
        derivative -= (a / before) ** 2 / curvature
    return total, derivative


@kernel()
def log_likelihoods(
    data: Array, indices: Array, indptr: Array, alpha: Array, totals: Array
) -> Array:
    """Rows of a CSR matrix by columns of `alpha`: log p(x | alpha), without the coefficient."""
    labels = len(totals)
    result = np.zeros((len(indptr) - 1, labels))
    products = np.empty(labels)
    for d in range(len(indptr) - 1):
        length = factors = 0
        products[:] = 1
        for i in range(indptr[d], indptr[d + 1]):
            count, w = data[i], np.uint32(indices[i])
            length += count
            if count > _FACTORS:
                for k in range(labels):
                    a = np.float64(alpha[w, k])
                    result[d, k] += math.lgamma(count + a) - math.lgamma(a)
                continue
            if factors + count > _FACTORS:
                for k in range(labels):
                    result[d, k] += math.log(products[k])
                    products[k] = 1
                factors = 0
            factors += count
            for j in range(count):
                for k in range(labels):
                    products[k] *= np.float64(alpha[w, k]) + j
        for k in range(labels):
            result[d, k] += (
                math.log(products[k]) + math.lgamma(totals[k]) - math.lgamma(totals[k] + length)
            )
    return result
