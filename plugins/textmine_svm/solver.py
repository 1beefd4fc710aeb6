"""Dual coordinate descent (Hsieh and others, ICML 2008), for a block of labels at a time.

Reading a document's terms costs more than the arithmetic, so one pass serves all the labels of
a block, side by side in a vector register.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from textmine import Array, Sparse
from textmine.toolkit.compiled import kernel, next_random, prefetch

from .parts import Csr, Parts

LANES = 16
_MOST_PASSES = 1000
_SLACK = 1 / 8
"""A document is set aside if it clears its margins by this share of the worst violation."""
_LINE_BYTES = 64


class Descent:
    """For up to `LANES` labels. It can go on with more documents from where it stopped."""

    def __init__(
        self, parts: Parts, labels: Sparse, costs: Array, row_weights: Array, seed: int
    ) -> None:
        """A document's cost is its label's, times its weight."""
        self._parts, self._random = parts, np.array([seed], np.uint64)
        documents, self._count = labels.shape
        # Spare lanes have sign 0 and no cost, and stay at zero.
        signs = np.zeros((documents, LANES), np.int8)
        signs[:, : self._count] = np.where(labels.toarray(), 1, -1)
        self._ridges = np.ones((2, LANES), np.float32)
        self._ridges[:, : self._count] = 0.5 / costs
        lightness = (1 / row_weights).astype(np.float32)
        self._states = []
        for rows in map(parts.rows, range(parts.count)):
            alphas = np.zeros(signs[rows].shape, np.float32)
            norms = np.zeros(len(alphas), np.float32)
            self._states.append((signs[rows].copy(), lightness[rows].copy(), norms, alphas))
        # Each term's weights fill exactly one cache line.
        memory = np.zeros((parts.width + 2) * LANES, np.float32)
        skip = -memory.ctypes.data % _LINE_BYTES // memory.itemsize
        self._weights = memory[skip : skip - LANES].reshape(-1, LANES)

    def run(self, used: Array, tolerance: float) -> Array:
        """With the `used` documents. Returns terms by labels, and the intercepts in a last row."""
        parts = self._parts
        orders = [np.flatnonzero(used[parts.rows(part)]) for part in range(parts.count)]
        everyone, slack = list(map(len, orders)), np.inf
        active = everyone.copy()
        for _ in range(_MOST_PASSES):
            is_complete, worst = active == everyone, 0.0
            for part, (order, state) in enumerate(zip(orders, self._states, strict=True)):
                matrix, shared = parts.load(part), (self._ridges, self._random, self._weights)
                active[part], violation = _one_pass(
                    matrix, state, shared, order[: active[part]], slack
                )
                worst = max(worst, violation)
            slack = worst * _SLACK
            if worst < tolerance:
                if is_complete:
                    break
                active = everyone.copy()
        return self._weights[:, : self._count]


@intrinsic  # type: ignore[untyped-decorator]
def _add_scaled(_: Any, target: Any, row: Any, scale: Any, source: Any, source_row: Any) -> Any:
    """`target[row] += scale * source[source_row]` in one vector operation.

    numba unrolls a loop of `LANES` steps, but leaves it scalar.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def address(i: int) -> Any:
            data = context.make_array(signature.args[i])(context, builder, args[i]).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [args[i + 1]])

        first = builder.insert_element(vector(None), args[2], ir.IntType(32)(0))
        scales = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        scaled = builder.fmul(scales, builder.load(address(3), align=4))
        builder.store(builder.fadd(builder.load(address(0), align=4), scaled), address(0), align=4)

    return types.void(target, types.int64, types.float32, source, types.int64), generate


@kernel(fastmath=True)
def _one_pass(
    matrix: Csr,
    by_document: tuple[Array, Array, Array, Array],
    shared: tuple[Array, Array, Array],
    order: Array,
    slack: float,
) -> tuple[int, float]:
    """Those set aside go to the end. Returns how many are left, and the worst violation."""
    data, indices, indptr = matrix
    signs, lightness, norms, alphas = by_document
    ridges, random, weights = shared
    active, terms = len(order), len(weights) - 1
    sums, steps = np.empty((1, LANES), np.float32), np.empty((1, LANES), np.float32)
    for i in range(active):
        random[0] = next_random(random[0])
        other = i + np.int64((random[0] >> np.uint64(32)) * np.uint64(active - i) >> np.uint64(32))
        order[other], order[i] = order[i], order[other]
    worst, place = 0.0, 0
    while place < active:
        d, following = order[place], order[min(place + 1, active - 1)]
        # Documents come in random order, so the processor cannot foresee the next.
        for i in range(indptr[following], indptr[following + 1], 16):
            prefetch(data, i)
            prefetch(indices, i)
        prefetch(alphas, following * LANES)
        prefetch(signs, following * LANES)
        prefetch(norms, following)
        prefetch(lightness, following)
        prefetch(indptr, order[min(place + 2, active - 1)])
        if not norms[d]:
            norms[d] = 1
            for i in range(indptr[d], indptr[d + 1]):
                norms[d] += data[i] * data[i]
        for k in range(LANES):
            sums[0, k] = weights[terms, k]
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
            _add_scaled(sums, 0, data[i], weights, indices[i])

        violation, idle = 0.0, True
        for k in range(LANES):
            sign, alpha = signs[d, k], alphas[d, k]
            ridge = ridges[np.int64(sign > 0), k] * lightness[d]
            gradient = sign * sums[0, k] - 1 + ridge * alpha if sign else np.inf
            alphas[d, k] = max(alpha - gradient / (norms[d] + ridge), 0) if sign else 0
            steps[0, k] = (alphas[d, k] - alpha) * sign
            violation = max(violation, abs(gradient) if alpha > 0 else -gradient)
            idle &= alpha == 0 and gradient > slack
        worst = max(worst, violation)
        if idle:  # Well clear of every margin: set aside until the rest has settled.
            active -= 1
            order[place], order[active] = order[active], d
            continue
        place += 1
        if violation > 0:
            _add_scaled(weights, terms, 1, steps, 0)
            for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
                _add_scaled(weights, indices[i], data[i], steps, 0)
    return active, worst
