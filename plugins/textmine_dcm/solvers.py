"""Reaching the fixed points of the paper's iterations in a few steps, by Newton's method."""

from typing import Literal, NamedTuple

import numpy as np

from textmine import Array

from . import kernels
from .histograms import Histograms

LEAST_TOTAL, MOST_TOTAL = 1e-3, 1e6
"""Bounds on S. With one document, or no repeated word, the likelihood rises with S for ever."""
_BLOCK = 1024
"""Words at a time, so that a product's operands stay in the cache."""


class Fit(NamedTuple):
    alpha: Array
    status: Literal["converged", "bounded", "unfinished"]
    beta: Array = np.empty(0)


def fit_dcm(histograms: Histograms, tolerance: float, steps: int) -> Fit:
    """For a given S each alpha_w solves its own equation, so search for the S that they sum to."""
    alpha = np.zeros(len(histograms.bounds) - 1)
    if not histograms.lengths.any():
        return Fit(alpha, "converged")
    low, high = np.log([LEAST_TOTAL / 2, MOST_TOTAL * 2])
    log_total, status = np.log(histograms.lengths.sum() / histograms.lengths[0]), "unfinished"
    for _ in range(steps):
        total = np.exp(log_total)
        _, target, curvature = histograms.by_length(total)
        found, derivative = kernels.solve_words(target, histograms.counts, histograms.bounds, alpha)
        gap, slope = np.log(found / total), -derivative * curvature * total / found - 1
        low, high = (log_total, high) if gap > 0 else (low, log_total)
        step = -gap / slope if slope < 0 else np.inf
        if low > np.log(MOST_TOTAL) or high < np.log(LEAST_TOTAL):
            return Fit(alpha * np.clip(found, LEAST_TOTAL, MOST_TOTAL) / found, "bounded")
        if abs(gap) < 1e-14 or min(abs(step), high - low) < tolerance:
            status = "converged"
            break
        log_total = log_total + step if low < log_total + step < high else (low + high) / 2
    return Fit(alpha, status)  # type: ignore[arg-type]


def starting_beta(scales: Array, memberships: Array) -> Array:
    """The clusters' shares of the vocabulary, scaled so that S is 1."""
    shares = memberships.mean(axis=0)
    return shares / (scales @ memberships @ shares)


def fit_sbdcm(
    histograms: Histograms, scales: Array, memberships: Array, tolerance: float, steps: int
) -> Fit:
    """alpha = A D beta, with `scales` the diagonal of A and `memberships` D.

    A step goes to the best beta ≥ 0 of a quadratic model, and is halved until the likelihood rises.
    """
    from scipy.optimize import nnls

    if not len(seen := histograms.seen):
        return Fit(np.zeros(len(scales)), "converged", np.zeros(memberships.shape[1]))
    design = memberships[seen]
    design *= scales[seen, None]
    sizes = scales @ memberships
    beta = starting_beta(scales, memberships)

    def evaluate(beta: Array) -> tuple[float, Array, Array, float]:
        words, slopes, curvatures = histograms.by_word(design @ beta)
        lengths, slope, curvature = histograms.by_length(sizes @ beta)
        return words - lengths, slopes @ design - slope * sizes, curvatures, curvature

    # Most of the way is in the scale alone, where a step is cheap.
    value, gradient, curvatures, curvature = evaluate(beta)
    while sizes @ beta * 4 < MOST_TOTAL and (trial := evaluate(4 * beta))[0] > value:
        beta, (value, gradient, curvatures, curvature) = 4 * beta, trial

    status = "unfinished"
    for _ in range(steps):
        bend, roots = np.zeros((len(beta), len(beta))), np.sqrt(curvatures)[:, None]
        for start in range(0, len(seen), _BLOCK):
            weighted = design[start : start + _BLOCK] * roots[start : start + _BLOCK]
            bend += weighted.T @ weighted
        units = np.sqrt(np.diag(bend)) + 1e-150
        values, vectors = np.linalg.eigh(
            (bend - curvature * np.outer(sizes, sizes)) / np.outer(units, units)
        )
        roots = np.sqrt(np.maximum(abs(values), 1e-12))
        root = roots[:, None] * vectors.T
        goal = (
            nnls(
                root,
                root @ (beta * units) + vectors.T @ (gradient / units) / roots,
                maxiter=100 * len(beta),
            )[0]
            / units
        )
        before = value
        for fraction in 0.5 ** np.arange(30):
            moved = np.maximum(beta + fraction * (goal - beta), 1e-12 * beta.max())
            moved *= np.clip(sizes @ moved, LEAST_TOTAL, MOST_TOTAL) / (sizes @ moved)
            if (trial := evaluate(moved))[0] >= value:
                beta, (value, gradient, curvatures, curvature) = moved, trial
                break
        if value - before <= tolerance * max(abs(value), 1):
            inside = 1.01 * LEAST_TOTAL < sizes @ beta < 0.99 * MOST_TOTAL
            status = "converged" if inside else "bounded"
            break
    return Fit(scales * (memberships @ beta), status, beta)  # type: ignore[arg-type]
