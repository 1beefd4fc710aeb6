"""Dual coordinate descent (Hsieh and others, ICML 2008), for a block of labels at a time.

Reading a document's terms costs more than the arithmetic, so one pass serves all the labels of
a block, side by side in a vector register.
"""

from collections.abc import Iterator

import numpy as np

from textmine import Array, Sparse, kernel, map_ordered

_LANES = 16
_TOLERANCE = 0.02
_MOST_PASSES = 1000


def solve(x: Sparse, labels: Sparse, costs: Array, seed: int) -> Iterator[Array]:
    """The weights of each block of labels: terms by labels, and the intercepts in a last row."""
    by_label = labels.tocsc()

    def block(start: int) -> Array:
        count = min(_LANES, labels.shape[1] - start)
        member = by_label[:, start : start + count].toarray().astype(bool)
        # Spare lanes have sign 0 and no cost, and stay at zero.
        signs = np.zeros((x.shape[0], _LANES), np.int8)
        signs[:, :count] = np.where(member, 1, -1)
        ridges = np.ones((2, _LANES), np.float32)
        ridges[:, :count] = 0.5 / costs[:, start : start + count]
        weights = _descend(x.data, x.indices, x.indptr, x.shape[1], signs, ridges, seed)
        return weights[:, :count]

    return map_ordered(block, range(0, labels.shape[1], _LANES))


@kernel(fastmath=True)
def _descend(
    data: Array, indices: Array, indptr: Array, terms: int, signs: Array, ridges: Array, seed: int
) -> Array:
    documents = len(signs)
    weights = np.zeros((terms + 1, _LANES), np.float32)
    alphas = np.zeros((documents, _LANES), np.float32)
    sums, steps = np.empty(_LANES, np.float32), np.empty(_LANES, np.float32)
    norms = np.ones(documents, np.float32)
    for d in range(documents):
        for i in range(indptr[d], indptr[d + 1]):
            norms[d] += data[i] * data[i]
    order = np.arange(documents)
    active, slack = documents, np.inf
    state = np.uint64(seed)
    for _ in range(_MOST_PASSES):
        worst, place, complete = 0.0, 0, active == documents
        while place < active:
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = place + np.int64(
                (state >> np.uint64(32)) * np.uint64(active - place) >> np.uint64(32)
            )
            d = order[other]
            order[other], order[place] = order[place], d

            for k in range(_LANES):
                sums[k] = weights[terms, k]
            for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
                term, value = np.uint32(indices[i]), data[i]
                for k in range(_LANES):
                    sums[k] += value * weights[term, k]

            violation, idle = 0.0, True
            for k in range(_LANES):
                sign, alpha = signs[d, k], alphas[d, k]
                ridge = ridges[np.int64(sign > 0), k]
                gradient = sign * sums[k] - 1 + ridge * alpha if sign else np.inf
                alphas[d, k] = max(alpha - gradient / (norms[d] + ridge), 0) if sign else 0
                steps[k] = (alphas[d, k] - alpha) * sign
                violation = max(violation, abs(gradient) if alpha > 0 else -gradient)
                idle &= alpha == 0 and gradient > slack
            worst = max(worst, violation)
            if idle:  # Well clear of every margin: set aside until the rest has settled.
                active -= 1
                order[place], order[active] = order[active], d
                continue
            place += 1
            if violation > 0:
                for k in range(_LANES):
                    weights[terms, k] += steps[k]
                for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
                    term, value = np.uint32(indices[i]), data[i]
                    for k in range(_LANES):
                        weights[term, k] += value * steps[k]
        slack = worst
        if worst < _TOLERANCE:
            if complete:
                break
            active = documents
    return weights
