"""A new document's mixture of labels, theta, with phi frozen.

Both kernels take the counts and phi's excess as CSR arrays: data, indices, index pointer.
"""

import numpy as np

from textmine import Array
from textmine.toolkit.compiled import kernel, next_random

Csr = tuple[Array, Array, Array]

_TOLERANCE = 1e-4
"""EM stops when a step moves theta by less, in all. Lower is more exact, and slower."""
_GATHERED_CELLS = 1 << 22
"""Room for a document's rows of phi. One that needs more gathers them again at every step."""


@kernel()
def _gather(phi: Csr, floor: Array, word: int, row: Array) -> None:
    """A word's probability under each label, scaled to sum to 1. Word -1 is an unknown one."""
    excess, labels, bounds = phi
    for k in range(len(floor)):
        row[k] = floor[k]
    total = floor.sum()
    if word >= 0:
        for i in range(bounds[word], bounds[word + 1]):
            row[labels[i]] += excess[i]
            total += excess[i]
    scale = np.float32(1 / total if total else 0)
    for k in range(len(floor)):
        row[k] *= scale


@kernel(fastmath=True)
def em(x: Csr, unknown: Array, phi: Csr, floor: Array, alpha: float, steps: int) -> Array:
    """theta_k ← (alpha + Σ_w x_w theta_k phi_kw / Σ_j theta_j phi_jw) / (n + K alpha)

    Unknown words are left out: they would only favour the labels with the least training text.
    """
    counts, words, bounds = x
    labels = len(floor)
    width = (labels + 15) // 16 * 16  # Whole vector registers.
    result = np.empty((len(unknown), labels))
    room = max(1, min(np.diff(bounds).max(), _GATHERED_CELLS // width))
    rows = np.zeros((room, width), np.float32)
    theta, gain = np.zeros(width, np.float32), np.empty(width, np.float32)
    for d in range(len(unknown)):
        first, size = bounds[d], bounds[d + 1] - bounds[d]
        theta[:labels] = 1 / labels
        for step in range(steps):
            gain[:] = 0
            for i in range(size):
                row = np.uint64(i if size <= room else 0)
                if step == 0 or size > room:
                    _gather(phi, floor, words[first + i], rows[row])
                likelihood = np.float32(1e-30)
                for k in range(width):
                    likelihood += theta[k] * rows[row, k]
                weight = np.float32(counts[first + i]) / likelihood
                for k in range(width):
                    gain[k] += weight * rows[row, k]
            total = np.float32(0)
            for k in range(labels):
                gain[k] = np.float32(alpha) + theta[k] * gain[k]
                total += gain[k]
            change = np.float32(0)
            for k in range(labels):
                change += abs(gain[k] / total - theta[k])
                theta[k] = gain[k] / total
            if change < _TOLERANCE:
                break
        for k in range(labels):
            result[d, k] = theta[k]
    return result


@kernel(fastmath=True)
def gibbs(x: Csr, unknown: Array, phi: Csr, floor: Array, alpha: float, sweeps: int) -> Array:
    """p(z_i = k) ∝ (n_dk + alpha) phi_kw, averaged over the second half of the sweeps.

    An unknown word has phi's floor. The random numbers come from the document's own counts.
    """
    counts, words, bounds = x
    labels = len(floor)
    result = np.zeros((len(unknown), labels))
    room = max(1, min(np.diff(bounds).max() + 1, _GATHERED_CELLS // labels))
    rows = np.empty((room, labels), np.float32)
    cumulative = np.empty(labels, np.float32)
    for d in range(len(unknown)):
        state = np.uint64(unknown[d])
        length = np.int64(unknown[d])
        for i in range(bounds[d], bounds[d + 1]):
            state = (state ^ np.uint64(words[i] * 1021 + counts[i])) * np.uint64(0x100000001B3)
            length += counts[i]
        assigned = np.zeros(length, np.int32)
        weights = np.full(labels, alpha)
        for sweep in range(sweeps + 1):  # The first only places the tokens.
            token = 0
            size = bounds[d + 1] - bounds[d]
            placed = np.float32(1 if sweep else 0)
            for i in range(size + 1):
                row = np.uint64(i if size < room else 0)
                if sweep == 0 or size >= room:
                    _gather(phi, floor, words[bounds[d] + i] if i < size else -1, rows[row])
                for _ in range(counts[bounds[d] + i] if i < size else unknown[d]):
                    old = assigned[token]
                    total = np.float32(0)
                    # Without branches: truth values take the token out, and count up to the draw.
                    for k in range(labels):
                        total += np.float32(weights[k] - placed * (k == old)) * rows[row, k]
                        cumulative[k] = total
                    state = next_random(state)
                    target = np.float32(np.int64(state >> np.uint64(40)) * 2.0**-24) * total
                    new = 0
                    for k in range(labels - 1):
                        new += cumulative[k] <= target
                    if new != old or not sweep:  # Most tokens stay, and the next need not wait.
                        assigned[token] = new
                        weights[old] -= placed
                        weights[new] += 1
                    token += 1
            if sweep > sweeps // 2:
                for k in range(labels):
                    result[d, k] += weights[k] / (length + labels * alpha) / (sweeps - sweeps // 2)
    return result
