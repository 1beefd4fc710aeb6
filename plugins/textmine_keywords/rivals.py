"""Fitting the concepts beside rival topics, which take what the archive holds besides.

Where the first guess is mostly none, clusters start the rivals. This is done at each scale of
clustering, and one last fit learns the mean of those answers.
"""

from typing import NamedTuple

import numpy as np

from textmine import Array, Sparse
from textmine.toolkit import k_means, map_ordered, softmax, unit

from .em import Fitted, refine
from .space import SCALES, Embedding, Points
from .start import Guess, Seeds

_ROUNDS, _LATER_ROUNDS = 3, 2
"""Of EM at each scale, before and after concepts are divided."""
_ROUNDS_ALONE = 5
"""Of the fit without rivals."""
_MOSTLY = 0.5
"""The share of none at which a cluster starts a rival."""
_RIVAL_SHARPNESS = 20
_SOFTENING = 2
"""Each fit's logits are divided by this before the mean is taken, as each is too sure."""
_FINAL_SCALE = 1
_LEAST_PART, _TELLING_RATE, _STRANGE = 30, 0.4, 0.3
"""If keywords mark that rate of one part of a concept, a part with under this share of it is not
the concept's. A smaller part proves nothing."""


class Mixture(NamedTuple):
    """The concepts' topics, then any rivals."""

    fitted: Fitted
    shares: Array
    """Documents by those topics."""


def fit_alone(embedding: Embedding, seeds: Seeds, guess: Guess) -> Mixture:
    """The concepts as if they shared the whole archive."""
    start = np.where(seeds.judged[:, None], seeds.given[:, :-1], guess.if_any)
    return _fit(embedding.points, embedding.points, seeds, start, _ROUNDS_ALONE)[0]


def fit_with_rivals(
    embedding: Embedding, seeds: Seeds, guess: Guess, long_texts: bool
) -> Mixture | None:
    """None if the archive holds nothing else."""
    every, concepts = embedding.points, seeds.anchors.shape[1]
    clusterings = (embedding.clusterings[scale, 0] for scale in range(SCALES))
    starts = [_with_rivals(guess.shares, clusters, every, seeds) for clusters in clusterings]
    # In a headline the keyword itself decides the cluster, so parts without it prove nothing.
    divisible = long_texts and seeds.present.any()
    if not divisible and all(start.shape[1] == concepts for start in starts):
        return None

    def answers(scale: int) -> Array:
        sample = embedding.samples[scale]
        (_, shares), _ = _fit(sample, every, seeds, starts[scale], _ROUNDS)
        if divisible:
            shares = _without_strangers(shares, every, seeds, parts=2 + scale)
        _, logits = _fit(sample, every, seeds, shares, _LATER_ROUNDS)
        return softmax(with_none(logits, concepts) / _SOFTENING)

    consensus = np.mean(list(map_ordered(answers, range(SCALES))), axis=0)
    start = _with_rivals(consensus, embedding.clusterings[_FINAL_SCALE, 1], every, seeds)
    return _fit(every, every, seeds, start, 1)[0] if start.shape[1] > concepts else None


def _without_strangers(shares: Array, points: Points, seeds: Seeds, parts: int) -> Array:
    """A concept takes in any neighbouring subject that has no rival. That part becomes one.

    It shows only where keywords mark many of the concept's own documents, and not the part's.
    """
    shares, rivals = shares.copy(), []
    best = shares.argmax(axis=1)
    for concept in range(seeds.present.shape[1]):
        rows = np.flatnonzero(best == concept)
        if len(rows) < parts * _LEAST_PART:
            continue
        members = points.embedded[rows]
        part_of, _ = k_means(members, members[:: len(rows) // parts][:parts])
        sizes = np.bincount(part_of, minlength=parts)
        rates = np.bincount(part_of, seeds.present[rows, concept], parts) / np.maximum(sizes, 1)
        labelled = np.bincount(part_of, seeds.given[rows, concept], parts) > 0
        large = sizes >= _LEAST_PART
        highest = rates[large].max()
        if highest < _TELLING_RATE:
            continue
        for part in np.flatnonzero(large & ~labelled & (rates < _STRANGE * highest)):
            strangers = rows[part_of == part]
            rivals.append(np.zeros(len(shares)))
            rivals[-1][strangers] = shares[strangers, concept]
            shares[strangers, concept] = 0
    return np.column_stack([shares, *rivals])


def with_none(logits: Array, concepts: int) -> Array:
    """The concepts' logits, then one for all the rivals."""
    none = np.logaddexp.reduce(logits[:, concepts:], axis=1, initial=-np.inf)
    return np.c_[logits[:, :concepts], none]


def _with_rivals(guess: Array, clusters: Sparse, points: Points, seeds: Seeds) -> Array:
    """Documents by topics: the share of none goes to the nearest clusters that are mostly none."""
    none = guess[:, -1:]
    shares = (clusters.T @ none)[:, 0] / np.maximum(clusters.sum(axis=0), 1)
    rivals = shares > _MOSTLY
    if seeds.given[:, -1].any():
        rivals[shares.argmax()] = True
    centres = unit((clusters.T @ (points.embedded * none.astype(np.float32)))[rivals])
    return np.c_[guess[:, :-1], none * softmax(_RIVAL_SHARPNESS * points.embedded @ centres.T)]


def _fit(
    sample: Points, every: Points, seeds: Seeds, start: Array, rounds: int
) -> tuple[Mixture, Array]:
    """Also returns every document's logits, with what is known of it."""
    concepts = seeds.anchors.shape[1]
    rivals = start.shape[1] - concepts
    allowed = np.c_[seeds.given[:, :-1], np.tile(seeds.given[:, -1:], rivals)] > 0
    known = np.c_[seeds.anchors, np.zeros((len(start), rivals))]
    known[seeds.judged[:, None] & ~allowed] = -np.inf
    rows = sample.rows
    shares = softmax(np.log(start + 1e-9) + np.where(np.isinf(known), known, 0))
    fitted, own = refine(sample, shares[rows], seeds.weights[rows], known[rows], rounds)
    logits = own if sample is every else fitted.logits(every)
    logits[rows] = own
    return Mixture(fitted, softmax(logits + known)), logits + known
