"""The DCM's arithmetic, compiled.

For a whole number x, lgamma(x + a) - lgamma(a) is the sum of log(a + j) for j below x. So with
g_j the number of documents in which a count exceeds j, every sum over documents is one over j.
"""

import math

import numpy as np

from textmine import Array, kernel

_FACTORS = 16
"""How many factors are multiplied before a logarithm is taken. Their product stays in range."""


@kernel()
def exceedances(data: Array, indices: Array, indptr: Array, rows: Array, bounds: Array) -> Array:
    """Over some rows of a CSR matrix, g_j of column w at `bounds[w] + j`."""
    result = np.zeros(bounds[-1])
    for row in rows:
        for i in range(indptr[row], indptr[row + 1]):
            for j in range(data[i]):
                result[bounds[indices[i]] + j] += 1
    return result


@kernel()
def sums(alpha: Array, g: Array, bounds: Array, columns: Array) -> tuple[float, Array, Array]:
    """Σ g_j log(alpha + j) over the columns, and each one's derivative and negated second one."""
    total, slopes, curvatures = 0.0, np.zeros(len(columns)), np.zeros(len(columns))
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
        for _ in range(100):
            value = curvature = 0.0
            for j in range(size):
                if not g[first + j]:
                    break
                value += g[first + j] / (a + j)
                curvature += g[first + j] / (a + j) ** 2
            inverse = 1 / a + (target - value) / (curvature * a * a)
            before, a = a, 1 / inverse if inverse > 0 else 4 * a
            if size == 1 or not g[first + 1] or abs(a - before) < 1e-7 * a:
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
    result, products = np.zeros((len(indptr) - 1, labels)), np.empty(labels)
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
