"""Reaching the fixed points of the paper's iterations in a few steps, by Newton's method."""

from typing import Literal, NamedTuple

import numpy as np

from textmine import Array

from . import kernels
from .histograms import Histograms

Status = Literal["converged", "bounded", "unfinished"]

LEAST_TOTAL, MOST_TOTAL = 1e-3, 1e6
"""Bounds on S. With one document, or no repeated word, the likelihood rises with S for ever."""
_BLOCK = 1024
"""Words at a time, so that a product's operands stay in the cache."""
_NO_GAP = 1e-14
"""A difference in log S that is only rounding."""
_GROWTH = 4
"""The factor by which beta is first scaled up. Higher takes fewer steps, and stops further off."""
_HALVINGS = 30
"""Of a step that does not raise the likelihood, before it is given up."""
_LEAST_CURVATURE = 1e-12
"""Keeps the step finite along a direction in which the likelihood is flat."""
_LEAST_BETA = 1e-12
"""As a share of the greatest. Keeps every word's alpha above zero."""
_PIVOTS_PER_TOPIC = 100
"""The most steps of the non-negative least squares, which raises an error past them."""


class Fit(NamedTuple):
    alpha: Array
    status: Status
    beta: Array = np.empty(0)


class _Likelihood(NamedTuple):
    """The log likelihood at some beta. The curvatures are negated second derivatives."""

    value: float
    gradient: Array
    word_curvatures: Array
    length_curvature: float


def fit_dcm(histograms: Histograms, tolerance: float, steps: int) -> Fit:
    """For a given S each alpha_w solves its own equation, so search for the S that they sum to."""
    alpha = np.zeros(len(histograms.bounds) - 1)
    if not histograms.lengths.any():
        return Fit(alpha, "converged")
    low, high = np.log([LEAST_TOTAL / 2, MOST_TOTAL * 2])
    log_total = np.log(histograms.lengths.sum() / histograms.lengths[0])
    for _ in range(steps):
        total = np.exp(log_total)
        _, target, curvature = histograms.by_length(total)
        summed, derivative = kernels.solve_words(
            target, histograms.counts, histograms.bounds, alpha
        )
        gap = np.log(summed / total)
        slope = -derivative * curvature * total / summed - 1
        if gap > 0:
            low = log_total
        else:
            high = log_total
        step = -gap / slope if slope < 0 else np.inf
        if low > np.log(MOST_TOTAL) or high < np.log(LEAST_TOTAL):
            return Fit(alpha * np.clip(summed, LEAST_TOTAL, MOST_TOTAL) / summed, "bounded")
        if abs(gap) < _NO_GAP or min(abs(step), high - low) < tolerance:
            return Fit(alpha, "converged")
        log_total = log_total + step if low < log_total + step < high else (low + high) / 2
    return Fit(alpha, "unfinished")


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
    if not len(seen := histograms.seen):
        return Fit(np.zeros(len(scales)), "converged", np.zeros(memberships.shape[1]))
    design = memberships[seen]
    design *= scales[seen, None]
    sizes = scales @ memberships
    beta = starting_beta(scales, memberships)

    def evaluate(beta: Array) -> _Likelihood:
        words, slopes, curvatures = histograms.by_word(design @ beta)
        lengths, slope, curvature = histograms.by_length(sizes @ beta)
        return _Likelihood(words - lengths, slopes @ design - slope * sizes, curvatures, curvature)

    # Most of the way is in the scale alone, where a step is cheap.
    current = evaluate(beta)
    while sizes @ beta * _GROWTH < MOST_TOTAL:
        trial = evaluate(_GROWTH * beta)
        if not trial.value > current.value:
            break
        beta, current = _GROWTH * beta, trial

    status: Status = "unfinished"
    for _ in range(steps):
        goal = _quadratic_optimum(beta, current, design, sizes)
        before = current.value
        for fraction in 0.5 ** np.arange(_HALVINGS):
            moved = np.maximum(beta + fraction * (goal - beta), _LEAST_BETA * beta.max())
            moved *= np.clip(sizes @ moved, LEAST_TOTAL, MOST_TOTAL) / (sizes @ moved)
            trial = evaluate(moved)
            if trial.value >= current.value:
                beta, current = moved, trial
                break
        if current.value - before <= tolerance * max(abs(current.value), 1):
            clear_of_bounds = 1.01 * LEAST_TOTAL < sizes @ beta < 0.99 * MOST_TOTAL
            status = "converged" if clear_of_bounds else "bounded"
            break
    return Fit(scales * (memberships @ beta), status, beta)


def _quadratic_optimum(beta: Array, at: _Likelihood, design: Array, sizes: Array) -> Array:
    """The best beta ≥ 0 of the likelihood's quadratic model, as a problem of least squares."""
    from scipy.optimize import nnls

    word_roots = np.sqrt(at.word_curvatures)[:, None]
    by_words = np.zeros((len(beta), len(beta)))
    for start in range(0, len(design), _BLOCK):
        weighted = design[start : start + _BLOCK] * word_roots[start : start + _BLOCK]
        by_words += weighted.T @ weighted
    curvature = by_words - at.length_curvature * np.outer(sizes, sizes)
    units = np.sqrt(np.diag(by_words)) + 1e-150  # Never zero, even when squared.
    values, vectors = np.linalg.eigh(curvature / np.outer(units, units))
    roots = np.sqrt(np.maximum(abs(values), _LEAST_CURVATURE))
    matrix = roots[:, None] * vectors.T
    target = matrix @ (beta * units) + vectors.T @ (at.gradient / units) / roots
    solution, _ = nnls(matrix, target, maxiter=_PIVOTS_PER_TOPIC * len(beta))
    return solution / units
