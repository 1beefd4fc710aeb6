"""Collapsed Gibbs sampling over the documents that have several labels."""

import numpy as np

from textmine import Array, Sparse
from textmine.toolkit.compiled import kernel, next_random


def share_out(
    terms: Sparse, labels: Sparse, fixed: Sparse, alpha: float, beta: float, sweeps: int, seed: int
) -> Sparse:
    """n_kw as terms by labels: `fixed`, plus these documents' counts, shared among their labels.

    The shares are the mean over the second half of the sweeps.
    """
    possible = (terms.T @ labels).tocsr().astype(np.float64)
    possible.sort_indices()
    rows = np.repeat(np.arange(possible.shape[0]), np.diff(possible.indptr))
    possible.data = _sample(
        (terms.data, terms.indices, terms.indptr),
        (labels.indices, labels.indptr),
        (possible.indices, possible.indptr),
        fixed[rows, possible.indices] + beta if possible.nnz else possible.data,
        fixed.sum(axis=0) + terms.shape[1] * beta,
        alpha,
        sweeps,
        seed,
    )
    return fixed + possible


@kernel(fastmath=True)
def _sample(
    terms: tuple[Array, Array, Array],
    labels: tuple[Array, Array],
    pattern: tuple[Array, Array],
    word_counts: Array,
    totals: Array,
    alpha: float,
    sweeps: int,
    seed: int,
) -> Array:
    """The mean count of each cell of `pattern`. `word_counts` and `totals` include the prior."""
    counts, words, word_bounds = terms
    topics, topic_bounds = labels
    cell_topics, cell_bounds = pattern
    # The cell of each document's each word under each of its labels, in the order of a sweep.
    cells_by_document = np.diff(word_bounds).astype(np.int64) * np.diff(topic_bounds)
    cells = np.empty(cells_by_document.sum(), np.uint32)
    cell = np.uint64(0)
    for d in range(len(word_bounds) - 1):
        for i in range(word_bounds[d], word_bounds[d + 1]):
            place = cell_bounds[words[i]]
            for j in range(topic_bounds[d], topic_bounds[d + 1]):
                while cell_topics[place] != topics[j]:
                    place += 1
                cells[cell] = place
                cell += np.uint64(1)

    assigned = np.zeros(counts.sum(), np.uint32)
    document_counts = np.full(len(topics), alpha)
    cumulative = np.empty(len(totals))
    before = word_counts.copy()
    mean = np.zeros(len(word_counts))
    state = np.uint64(seed)
    for sweep in range(sweeps + 1):  # The first only places the tokens.
        token = cell = np.uint64(0)
        placed = 1.0 if sweep else 0.0
        for d in range(len(word_bounds) - 1):
            first = np.uint64(topic_bounds[d])
            size = np.uint64(topic_bounds[d + 1] - topic_bounds[d])
            for i in range(word_bounds[d], word_bounds[d + 1]):
                for _ in range(counts[i]):
                    old = np.uint64(assigned[token])
                    total = 0.0
                    # Without branches: truth values take the token out, and count up to the draw.
                    for j in range(size):
                        itself = placed * (j == old)
                        weight = (document_counts[first + j] - itself) * (
                            word_counts[cells[cell + j]] - itself
                        )
                        total += weight / (totals[np.uint32(topics[first + j])] - itself)
                        cumulative[j] = total
                    state = next_random(state)
                    target = np.int64(state >> np.uint64(11)) * 2.0**-53 * total
                    new = np.uint64(0)
                    for j in range(size - np.uint64(1)):
                        new += np.uint64(cumulative[j] <= target)
                    if new != old or not sweep:  # Most tokens stay, and the next need not wait.
                        assigned[token] = new
                        for z, change in ((old, -placed), (new, 1.0)):
                            document_counts[first + z] += change
                            word_counts[cells[cell + z]] += change
                            totals[np.uint32(topics[first + z])] += change
                    token += np.uint64(1)
                cell += size
        if sweep > sweeps // 2:
            for place in range(len(mean)):
                mean[place] += np.rint(word_counts[place] - before[place])
    return mean / (sweeps - sweeps // 2)
