"""Compiled steps from interned tokens to counts and weights."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import kernel

UNKNOWN, IGNORED = -1, -2
_SPACE = ord(" ")


@kernel()
def cells(ids: Array, bounds: Array, columns: Array) -> tuple[Array, Array]:
    """Each token's row and column as one sortable number, and each row's unknown tokens."""
    keys = np.empty(len(ids), np.int64)
    unknown = np.zeros(len(bounds) - 1, np.int32)
    count = 0
    for row in range(len(bounds) - 1):
        missing = 0
        for i in range(bounds[row], bounds[row + 1]):
            column = columns[np.uint32(ids[i])]
            keys[count] = row << 32 | column
            # Without branches: every key is written, and only a known one is moved past.
            count += column >= 0
            missing += column == UNKNOWN
        unknown[row] = missing
    return keys[:count], unknown


@kernel()
def tally(keys: Array, rows: int) -> tuple[Array, Array, Array]:
    """The data, indices and index pointer of the CSR matrix that counts some sorted cells."""
    # Without branches: in both loops, a key that differs from the one before adds 1 to `size`.
    size = min(len(keys), 1)
    for i in range(1, len(keys)):
        size += keys[i] != keys[i - 1]
    data, indices = np.zeros(size, np.int32), np.empty(size, np.int32)
    indptr = np.zeros(rows + 1, np.int32)
    size = 0
    previous = -1
    for key in keys:
        size += key != previous
        data[size - 1] += 1
        indices[size - 1] = key & 0xFFFFFFFF
        indptr[(key >> 32) + 1] = size
        previous = key
    for row in range(rows):
        indptr[row + 1] = max(indptr[row + 1], indptr[row])
    return data, indices, indptr


@kernel()
def unit_rows(data: Array, indices: Array, indptr: Array, weights: Array) -> None:
    """Weigh the columns of a CSR matrix, then scale each row to length 1, in place."""
    for row in range(len(indptr) - 1):
        squares = 0.0
        for i in range(indptr[row], indptr[row + 1]):
            data[i] *= weights[indices[i]]
            squares += data[i] * data[i]
        scale = 1 / np.sqrt(squares) if squares else 0.0
        for i in range(indptr[row], indptr[row + 1]):
            data[i] *= scale


@kernel()
def row_sums(data: Array, indptr: Array) -> Array:
    sums = np.zeros(len(indptr) - 1)
    for row in range(len(sums)):
        for i in range(indptr[row], indptr[row + 1]):
            sums[row] += data[i]
    return sums


@kernel()
def add_totals(matrix: tuple[Array, Array, Array], rows: Array, totals: Array) -> None:
    """Over some rows of a CSR matrix, add up each column's number of entries, and their sum."""
    data, indices, indptr = matrix
    for row in rows:
        for i in range(indptr[row], indptr[row + 1]):
            totals[indices[i], 0] += 1
            totals[indices[i], 1] += data[i]


@kernel()
def choose(
    matrix: tuple[Array, Array, Array], rows: Array, places: Array
) -> tuple[Array, Array, Array, Array]:
    """Some rows of a CSR matrix with each column moved to its place, and the sums left without."""
    data, indices, indptr = matrix
    size = 1
    for row in rows:
        size += indptr[row + 1] - indptr[row]
    counts, columns = np.empty(size, np.int32), np.empty(size, np.int32)
    bounds = np.zeros(len(rows) + 1, np.int32)
    unknown = np.empty(len(rows), np.int32)
    size = 0
    for n in range(len(rows)):
        missing = 0
        for i in range(indptr[rows[n]], indptr[rows[n] + 1]):
            place = places[np.uint32(indices[i])]
            counts[size], columns[size] = data[i], place
            # Without branches: every entry is written, and only one with a place is moved past.
            size += place >= 0
            missing += data[i] * (place < 0)
        bounds[n + 1] = size
        unknown[n] = missing
    return counts[:size], columns[:size], bounds, unknown


@kernel(fastmath=True)
def multiply_rows(data: Array, indices: Array, indptr: Array, dense: Array, result: Array) -> None:
    """Add a CSR matrix times `dense` to `result`."""
    for row in range(len(indptr) - 1):
        for i in range(indptr[row], indptr[row + 1]):
            value, column = np.float32(data[i]), np.uint32(indices[i])
            for k in range(dense.shape[1]):
                result[row, k] += value * dense[column, k]


@kernel()
def multiply_sparse_rows(
    data: Array, indices: Array, indptr: Array, other: tuple[Array, Array, Array], result: Array
) -> None:
    """Add a CSR matrix times another to `result`."""
    values, columns, bounds = other
    for row in range(len(indptr) - 1):
        for i in range(indptr[row], indptr[row + 1]):
            for j in range(np.uint64(bounds[indices[i]]), np.uint64(bounds[indices[i] + 1])):
                result[row, np.uint32(columns[j])] += np.float32(data[i]) * np.float32(values[j])


@kernel()
def append_rows(
    data: Array,
    indices: Array,
    indptr: Array,
    weight: float,
    shift: int,
    values: Array,
    columns: Array,
    places: Array,
) -> None:
    """Copy each row of a CSR matrix to its place in `values` and `columns`, and move that on."""
    for row in range(len(indptr) - 1):
        for i in range(indptr[row], indptr[row + 1]):
            values[places[row]], columns[places[row]] = data[i] * weight, indices[i] + shift
            places[row] += 1


@kernel()
def grams(
    codes: Array, offsets: Array, lower: Array, sizes: Array, most: int, buckets: int
) -> tuple[Array, Array]:
    """The hash of each n-gram, and where each document's start. Spaces are squeezed to one."""
    ids = np.empty(len(sizes) * (len(codes) + len(offsets)), np.int32)
    bounds = np.zeros(len(offsets), np.int64)
    text = np.full(most + 2, _SPACE, np.uint32)
    count = 0
    for row in range(len(offsets) - 1):
        length = 1
        for i in range(offsets[row], min(offsets[row + 1], offsets[row] + most)):
            text[length] = lower[codes[i]] if codes[i] < len(lower) else codes[i]
            # Without a branch: a second space is written over.
            length += text[length] != _SPACE or text[length - 1] != _SPACE
        for size in sizes:
            for start in range(length - size + 1):
                value = np.uint64(size)
                for j in range(size):
                    value = (value ^ text[start + j]) * np.uint64(0x9E3779B97F4A7C15)
                    value ^= value >> np.uint64(32)
                ids[count] = value & np.uint64(buckets - 1)
                # Likewise an n-gram that is only a space.
                count += size > 1 or text[start] != _SPACE
        bounds[row + 1] = count
    return ids[:count], bounds


@kernel()
def pairs(ids: Array, bounds: Array, words: Array, most: int, buckets: int) -> tuple[Array, Array]:
    """The hash of each of the first tokens, and of it with the one before or with the start."""
    hashes = np.empty(2 * len(ids), np.int32)
    starts = np.zeros(len(bounds), np.int64)
    count = 0
    for row in range(len(bounds) - 1):
        before = np.uint64(1)
        for i in range(bounds[row], min(bounds[row + 1], bounds[row] + most)):
            word = np.uint64(words[ids[i]])
            for key in (word, before << np.uint64(32) | word):
                mixed = (key ^ key >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
                hashes[count] = mixed >> np.uint64(40) & np.uint64(buckets - 1)
                count += 1
            before = word
        starts[row + 1] = count
    return hashes[:count], starts
