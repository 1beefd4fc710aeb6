"""True shares with their errors, from a model's answers and a random sample of checked documents.

It is a regression estimator. The sample shows what the documents with each answer really are, and
that corrects the answers of all the others. In a group the model may err otherwise than overall, so
each group has an effect of its own, which its checks measure and a prior bounds (Fay and Herriot).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ...base.arrays import Array, Sparse, document_counts, row_sizes

Z = 1.96
"""For an interval of 95%."""
LEAST_CHECKS = 10
_RIDGE = 0.5
"""An answer's correction is shrunk as if so many more checks had found it right."""
_UNSEEN_ERRORS = 2
"""A small sample can miss errors altogether, so each kind gets the variance of so many more."""
_GROUP_VARIANCE = 0.03
"""The variance of a group's effect, as a share of one document's. Wider intervals hold the truth
more often and say less. Chosen on it-news by outlet, and on made-up months."""
_TELLING_CHECKS = 5
"""From so many in a group on, they can show that its effect is larger than the prior allows."""
_MOST_DAMPING = 2
"""How much of a group's difference from the rest a weak model may hide, over what it shows."""


class Checks(NamedTuple):
    """The documents whose labels a person gave. All matrices are by labels."""

    rows: Array
    truth: Sparse
    drawn: Array
    """The places, among those, of the ones that were drawn at random."""
    answers: Sparse
    """For the drawn ones: what the model said without knowing their labels."""


class Estimates(NamedTuple):
    """Each is groups by labels."""

    share: Array
    variance: Array

    @property
    def interval(self) -> tuple[Array, Array]:
        margin = Z * np.sqrt(self.variance)
        return np.clip(self.share - margin, 0, 1), np.clip(self.share + margin, 0, 1)


class Estimator:
    def __init__(
        self, answers: Sparse, rows: Array, checks: Checks, tops: Array | None = None
    ) -> None:
        """`answers` has documents by labels, of which `rows` count. `tops` have no parent."""
        tops = np.arange(answers.shape[1]) if tops is None else tops
        self._whole = tops if (row_sizes(checks.truth[:, tops]) == 1).all() else None
        """The labels whose shares add up to 1, if each document has just one of them."""
        self._checks, self._size = checks, len(rows)
        is_unknown = np.zeros(answers.shape[0], bool)
        is_unknown[rows] = True
        is_unknown[checks.rows] = False
        self._unknown = np.flatnonzero(is_unknown)
        self._answers = answers[self._unknown].astype(np.int32)
        self._checked = document_counts(checks.answers)
        self._regressors = np.flatnonzero(self._checked)

        design = hstack([np.ones((len(checks.drawn), 1)), checks.answers[:, self._regressors]])
        design = design.toarray()
        penalty = np.diag([0, *[_RIDGE] * len(self._regressors)])
        self._inverse = np.linalg.inv(design.T @ design + penalty)
        projection = self._inverse @ design.T
        truth = checks.truth[checks.drawn].toarray().astype(float)
        errors = truth - checks.answers.toarray()
        self._correction = projection @ errors
        self._residuals = errors - design @ self._correction
        leverage = np.einsum("ij,ji->i", design, projection)
        squares = self._residuals**2 / np.maximum(1 - leverage, 1 / len(design))[:, None]
        self._spread = projection @ squares
        """Gives the variance of a document's label, as `_correction` gives its mean."""
        self._usual_variance = squares.mean(axis=0)
        explained = np.maximum(truth.var(axis=0) - self._usual_variance, 1e-9)
        self._damping = np.minimum(self._usual_variance / explained, _MOST_DAMPING)

    def of(self, members: Sparse) -> Estimates:
        """`members` has groups by documents."""
        sizes = row_sizes(members)[:, None]
        unknown = members[:, self._unknown]
        left = row_sizes(unknown)[:, None]
        mean, noise, uncertainty = self._modelled(unknown)
        chance = noise / np.maximum(left, 1)

        everyone = csr_array(np.ones((1, len(self._unknown)), np.int32))
        apart = mean - self._modelled(everyone)[0]
        by_chance = np.maximum(mean * (1 - mean) - noise, 0) / np.maximum(left, 1)
        apart = np.sign(apart) * np.sqrt(np.maximum(apart**2 - by_chance, 0))
        effect, doubt = self._effects(members, apart, noise, 1 - sizes / self._size)

        known = (members[:, self._checks.rows] @ self._checks.truth.astype(np.int32)).toarray()
        expected = np.clip(mean + effect, 0, 1)
        if self._whole is not None:
            expected /= np.maximum(expected[:, self._whole].sum(axis=1, keepdims=True), 1e-9)
        share = (known + left * np.minimum(expected, 1)) / sizes
        return Estimates(share, (left / sizes) ** 2 * (uncertainty + chance + doubt))

    @property
    def more_checks(self) -> int:
        """How many more would halve the overall intervals."""
        drawn = len(self._checks.drawn)
        population = drawn + len(self._unknown)
        return round(4 * drawn * population / (population + 3 * drawn)) - drawn

    def _modelled(self, unknown: Sparse) -> tuple[Array, Array, Array]:
        """For groups of unchecked documents: the mean, one document's variance, and the mean's."""
        sizes = np.maximum(row_sizes(unknown), 1)[:, None]
        answered = (unknown @ self._answers).toarray() / sizes
        design = np.hstack([np.ones_like(sizes), answered[:, self._regressors]])
        mean = np.clip(answered + design @ self._correction, 0, 1)
        noise = np.maximum(design @ self._spread, self._usual_variance / 2)
        leverage = np.einsum("gi,gi->g", design @ self._inverse, design)[:, None]
        wrongly_given = answered / (self._checked + 2)
        missed = (1 - answered) / (len(self._checks.drawn) - self._checked + 2)
        unseen = _UNSEEN_ERRORS * (wrongly_given**2 + missed**2)
        return mean, noise, leverage * noise + unseen

    def _effects(
        self, members: Sparse, apart: Array, noise: Array, outside: Array
    ) -> tuple[Array, Array]:
        """Each group's effect and its variance. `outside` is the share of documents not in it.

        A model's errors blur groups together, so one that is `apart` from the rest is probably
        further apart: by all of the damping if only its mix of labels differs, or else by none.
        """
        drawn = members[:, self._checks.rows[self._checks.drawn]]
        count = row_sizes(drawn)[:, None]
        expected = apart * self._damping / 2
        surprise = (drawn @ self._residuals) / np.maximum(count, 1) - expected
        # Where a rare label turns up, documents vary more than the model expected.
        rate = np.minimum(abs(surprise), 1) * count / (count + 2)
        sampling = np.maximum(noise, rate * (1 - rate) + 1e-9) / np.maximum(count, 1)
        excess = np.maximum(surprise**2 - Z**2 * sampling, 0) * (count >= _TELLING_CHECKS)
        prior = outside * (_GROUP_VARIANCE * noise + excess) + 2 * expected**2
        trust = (count > 0) * prior / (prior + sampling)
        return expected + trust * surprise, (1 - trust) * prior
