"""Dual coordinate descent (Hsieh and others, ICML 2008), for a block of labels at a time.

Reading a document's terms costs more than the arithmetic, so one pass serves all the labels of
a block, side by side in a vector register.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from textmine import Array, Sparse
from textmine.toolkit import map_ordered
from textmine.toolkit.compiled import kernel, next_random, prefetch

_LANES = 16
_TOLERANCE = 0.05
_MOST_PASSES = 1000
_SLACK = 1 / 8
"""A document is set aside if it clears its margins by this share of the worst violation."""
_LINE_BYTES = 64


def solve(
    x: Sparse, labels: Sparse, costs: Array, row_weights: Array, seed: int
) -> Iterator[Array]:
    """The weights of each block of labels: terms by labels, and the intercepts in a last row.

    A document's cost is its label's, times its weight.
    """
    lightness = (1 / row_weights).astype(np.float32)
    by_label = labels.tocsc()

    def block(start: int) -> Array:
        count = min(_LANES, labels.shape[1] - start)
        member = by_label[:, start : start + count].toarray().astype(bool)
        # Spare lanes have sign 0 and no cost, and stay at zero.
        signs = np.zeros((x.shape[0], _LANES), np.int8)
        signs[:, :count] = np.where(member, 1, -1)
        ridges = np.ones((2, _LANES), np.float32)
        ridges[:, :count] = 0.5 / costs[:, start : start + count]
        # Each term's weights fill exactly one cache line.
        memory = np.zeros((x.shape[1] + 2) * _LANES, np.float32)
        skip = -memory.ctypes.data % _LINE_BYTES // memory.itemsize
        weights = memory[skip : skip - _LANES].reshape(-1, _LANES)
        _descend(x.data, x.indices, x.indptr, signs, ridges, lightness, seed, weights)
        return weights[:, :count]

    return map_ordered(block, range(0, labels.shape[1], _LANES))


@intrinsic  # type: ignore[untyped-decorator]
def _add_scaled(_: Any, target: Any, row: Any, scale: Any, source: Any, source_row: Any) -> Any:
    """`target[row] += scale * source[source_row]` in one vector operation.

    numba unrolls a loop of `_LANES` steps, but leaves it scalar.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), _LANES)

        def address(i: int) -> Any:
            data = context.make_array(signature.args[i])(context, builder, args[i]).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [args[i + 1]])

        first = builder.insert_element(vector(None), args[2], ir.IntType(32)(0))
        scales = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _LANES)(None))
        scaled = builder.fmul(scales, builder.load(address(3), align=4))
        builder.store(builder.fadd(builder.load(address(0), align=4), scaled), address(0), align=4)

    return types.void(target, types.int64, types.float32, source, types.int64), generate


@kernel(fastmath=True)
def _descend(
    data: Array,
    indices: Array,
    indptr: Array,
    signs: Array,
    ridges: Array,
    lightness: Array,
    seed: int,
    weights: Array,
) -> None:
    documents, terms = len(signs), len(weights) - 1
    alphas = np.zeros((documents, _LANES), np.float32)
    sums, steps = np.empty((1, _LANES), np.float32), np.empty((1, _LANES), np.float32)
    norms = np.ones(documents, np.float32)
    for d in range(documents):
        for i in range(indptr[d], indptr[d + 1]):
            norms[d] += data[i] * data[i]
    order = np.arange(documents)
    active, slack = documents, np.inf
    state = np.uint64(seed)
    for _ in range(_MOST_PASSES):
        worst, place, complete = 0.0, 0, active == documents
        for i in range(active):
            state = next_random(state)
            other = i + np.int64((state >> np.uint64(32)) * np.uint64(active - i) >> np.uint64(32))
            order[other], order[i] = order[i], order[other]
        while place < active:
            d, following = order[place], order[min(place + 1, active - 1)]
            # Documents come in random order, so the processor cannot foresee the next.
            for i in range(indptr[following], indptr[following + 1], 16):
                prefetch(data, i)
                prefetch(indices, i)
            prefetch(alphas, following * _LANES)
            prefetch(signs, following * _LANES)
            prefetch(norms, following)
            prefetch(lightness, following)
            prefetch(indptr, order[min(place + 2, active - 1)])
            for k in range(_LANES):
                sums[0, k] = weights[terms, k]
            for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
                _add_scaled(sums, 0, data[i], weights, indices[i])

            violation, idle = 0.0, True
            for k in range(_LANES):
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
        slack = worst * _SLACK
        if worst < _TOLERANCE:
            if complete:
                break
            active = documents
