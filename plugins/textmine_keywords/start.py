"""A first guess at each document's concept, or none, from the seeds in the documents around it.

The constants here and in `rivals` were chosen on the training files of five corpora.
"""

from typing import NamedTuple

import numpy as np

from textmine import Array
from textmine.toolkit import softmax, unit

from .space import Embedding

LABEL_WEIGHT = 3.0
"""What a labelled document counts for, beside one whose label is inferred."""
USUAL_OFF_TOPIC = 0.15

_PRIOR_DOCUMENTS, _PRIOR_MATCHES = 5, 0.5
"""A cluster's rate of keywords is drawn to the usual one, as if by so many more of each."""
_LEAST_LIFT = 1.5
"""Where a concept lies, its keywords are this many times as common as in the whole archive."""
_STRICTNESS = 1.25
"""Of the boundary between a concept and the rest. Higher gives fewer answers, and purer ones."""
_STEEPNESS = 3
"""The odds of a concept against none are this power of how far past the boundary it is."""
_LEAST_DENSITY, _DENSITY_STEEPNESS = 0.35, 6
"""Without keywords, a region is no concept's where labels are this much rarer than elsewhere."""
_BEYOND_CHANCE = 5
"""In standard deviations."""
_CENTROID_SHARPNESS = 10
_TURNS = 4
_TINY = 1e-9


class Seeds(NamedTuple):
    """What is known beforehand."""

    hits: Array
    """Documents by concepts: the weight of the keywords that match."""
    present: Array
    """The same from 0 to 1: whether any does."""
    anchors: Array
    """What those add to the log odds."""
    given: Array
    """Documents by concepts and none. A judged document's row sums to 1."""
    weights: Array
    """Of each document."""

    @property
    def judged(self) -> Array:
        return self.given.sum(axis=1) > 0


class Guess(NamedTuple):
    """Each row sums to 1."""

    shares: Array
    """Documents by concepts and none."""
    if_any: Array
    """Documents by concepts, were none no answer."""


def first_guess(embedding: Embedding, seeds: Seeds, off_topic: float) -> Guess:
    labelled_nearby = embedding.around(seeds.given * seeds.weights[:, None] / LABEL_WEIGHT)
    usual = seeds.present.mean(axis=0) + _TINY
    rates = embedding.smoothed(seeds.present, _PRIOR_DOCUMENTS + _PRIOR_MATCHES / usual) + _TINY
    lifts = rates / usual
    votes = lifts / lifts.sum(axis=1, keepdims=True) + labelled_nearby[:, :-1]
    concepts = softmax(np.log(votes) + seeds.anchors + _closeness(embedding, seeds))

    belonging = _belonging(embedding, seeds, rates) * np.sqrt(
        USUAL_OFF_TOPIC / max(off_topic, _TINY)
    )
    prior = softmax(_STEEPNESS * np.log(np.c_[belonging, np.ones(len(rates))]))
    if seeds.present.any() or seeds.given[:, -1].any():
        # The keywords count as one labelled document nearby.
        odds = np.log(prior + labelled_nearby)
    else:
        odds = np.log(prior)
    odds[:, :-1] += seeds.anchors
    none = softmax(odds)[:, -1:]
    guess = np.c_[concepts * (1 - none), none]
    guess[seeds.judged] = seeds.given[seeds.judged]
    return Guess(guess, concepts)


def _closeness(embedding: Embedding, seeds: Seeds) -> Array:
    """To the centroid of each concept's seeds."""
    members = seeds.hits**2 / np.maximum((seeds.hits**2).sum(axis=1, keepdims=True), 1)
    judged = seeds.judged
    members[judged] = (seeds.given * seeds.weights[:, None])[judged, :-1]
    points = embedding.points.embedded
    return _CENTROID_SHARPNESS * points @ unit(members.T.astype(np.float32) @ points).T


def _belonging(embedding: Embedding, seeds: Seeds, rates: Array) -> Array:
    """Documents by concepts: above 1 where the documents around are likelier its own than not."""
    if seeds.present.any():
        usual = seeds.present.mean(axis=0)
        boundary = np.sqrt(_LEAST_LIFT * usual * _dividing_rate(seeds.present, rates))
        return rates / np.where(usual > 0, _STRICTNESS * boundary, 1)
    labelled = seeds.given[:, :-1].any(axis=1, keepdims=True).astype(float)
    if not seeds.given[:, -1].any() and _spread_evenly(embedding, labelled[:, 0]):
        return np.full(rates.shape, 1 / _TINY)
    expected = embedding.around(np.full_like(labelled, labelled.mean()))
    density = (embedding.around(labelled) + 1) / (expected + 1)
    inside = (density / _LEAST_DENSITY) ** (_DENSITY_STEEPNESS / _STEEPNESS)
    concepts = rates.shape[1]
    return np.tile(inside / concepts ** (1 / _STEEPNESS), concepts)


def _spread_evenly(embedding: Embedding, labelled: Array) -> bool:
    """Whether the labelled documents could be a random sample, by a chi-squared test."""
    clusters = embedding.clusterings[0, 0]
    expected = clusters.sum(axis=0) * labelled.mean()
    chi_squared = ((clusters.T @ labelled - expected) ** 2 / (expected + _TINY)).sum()
    freedom = np.count_nonzero(expected)
    return bool(chi_squared < freedom + _BEYOND_CHANCE * np.sqrt(2 * freedom))


def _dividing_rate(present: Array, rates: Array) -> Array:
    """For each concept, the rate of keywords that is as likely inside it as outside.

    Between two Poisson rates, that is their logarithmic mean. The two are found by turns with it.
    """
    usual = present.mean(axis=0) + _TINY
    dividing = _LEAST_LIFT * usual
    for _ in range(_TURNS):
        inside = rates > dividing
        high, low = (
            ((present * s).sum(axis=0) + usual) / (s.sum(axis=0) + 1) for s in (inside, ~inside)
        )
        high = np.maximum(high, low * (1 + 1e-6))
        dividing = np.maximum((high - low) / np.log(high / low), usual)
    return dividing
