"""The Dirichlet compound multinomial. With S the sum of alpha, and n the document's length:

    log p(x | alpha) = lgamma(S) - lgamma(S + n) + Σ_w [lgamma(x_w + alpha_w) - lgamma(alpha_w)]
    alpha_w ← alpha_w Σ_d [psi(x_dw + alpha_w) - psi(alpha_w)] / Σ_d [psi(n_d + S) - psi(S)]

alpha^k is fitted on label k's documents, and alpha^-k on all the others. Before scoring, each is
mixed with the DCM of the whole corpus, the more so the fewer documents it has, and its S is capped
at the corpus's: a few alike documents should not make a label certain of its words.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from textmine import Array, Features, Model, Sparse, Table, TextmineError, Training, option
from textmine.toolkit import map_ordered

if TYPE_CHECKING:
    from .histograms import Histograms
    from .solvers import Fit

_MOST_CELLS = 200_000_000
"""Terms times labels. Each takes 8 bytes of alpha."""
_PRIOR_DOCUMENTS = 3
"""The corpus counts as this many documents of each label. More steadies a small one, and blurs it.
"""


class Dcm(Model):
    """The Dirichlet compound multinomial, in which a word that has occurred tends to recur."""

    name = "dcm"
    classifier = "mixed"

    smoothing: float = option(
        0.1, "The share of the whole corpus mixed into each distribution.", gt=0, lt=1
    )
    tolerance: float = option(
        1e-10, "A fit has converged when a step changes less than this.", gt=0
    )
    max_steps: int = option(200, "The most steps of a fit.", ge=1)

    alpha_: Array
    """Smoothed: for the labels and for their complements, terms by labels."""
    documents_: Array
    seen_: Sparse
    """Terms by labels: 1 where the label's documents have the term."""
    statuses_: list[list[str]]
    """For each label, how its own fit and its complement's ended."""

    def fit(self, training: Training) -> None:
        from .solvers import fit_dcm

        self.fit_labels(
            training,
            self.smoothing,
            lambda histograms: fit_dcm(histograms, self.tolerance, self.max_steps),
        )
        self.warn(training)

    def fit_labels(
        self, training: Training, smoothing: Array | float, solve: Callable[[Histograms], Fit]
    ) -> None:
        from .histograms import Histograms, seen_words, tally
        from .solvers import fit_dcm

        terms, labels = len(training.vocabulary), training.labels.shape[1]
        if terms * labels > _MOST_CELLS:
            raise TextmineError(
                f"{self.name} keeps a number for each term and label, and at most {_MOST_CELLS:,}. "
                f"Set `vocabulary.max_terms` to {_MOST_CELLS // labels:,} or less."
            )
        tallies = training.summed(tally)
        whole = Histograms.of(tallies)
        pooled = fit_dcm(whole, self.tolerance, self.max_steps).alpha
        total = pooled.sum() or 1
        # A keyword's term may occur in no document, and still needs a probability.
        shares = np.maximum(pooled, pooled[whole.seen].min(initial=total) / 2)
        shares /= shares.sum()
        self.documents_ = training.labels.sum(axis=0)
        sizes = np.array([self.documents_, training.labelled.sum() - self.documents_])
        corpus_shares = (smoothing * sizes + _PRIOR_DOCUMENTS) / (sizes + _PRIOR_DOCUMENTS)
        self.alpha_ = np.empty((2, terms, labels), np.float32)

        def fit_label(k: int) -> list[str]:
            in_label = Histograms.of(tallies, k, whole)
            fits = solve(in_label), solve(whole - in_label)
            for side, fit in enumerate(fits):
                share = corpus_shares[side, k]
                fit_total = fit.alpha.sum() or total
                mean = (1 - share) * fit.alpha / fit_total + share * shares
                self.alpha_[side, :, k] = mean * min(fit_total, total)
            return [fit.status for fit in fits]

        self.statuses_ = list(map_ordered(fit_label, range(labels)))
        self.seen_ = seen_words(tallies[0])
        vars(self).pop("_totals", None)

    def warn(self, training: Training) -> None:
        outcomes = zip(training.label_ids, self.statuses_, strict=True)
        late = [label for label, statuses in outcomes if "unfinished" in statuses]
        if late:
            logging.getLogger("textmine").warning(
                f"{self.name} did not converge in {self.max_steps} steps for {len(late)} labels, "
                f"such as {late[0]}. Raise `max_steps`."
            )

    def log_priors(self) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.documents_ / max(self.documents_.sum(), 1))

    def log_likelihoods(self, features: Features, complement: bool) -> Array:
        from .kernels import log_likelihoods

        x = features.terms
        side = 1 if complement else 0
        if x.shape[1] != self.alpha_.shape[1]:
            raise ValueError("alpha and the vocabulary differ in size")
        return log_likelihoods(x.data, x.indices, x.indptr, self.alpha_[side], self._totals[side])

    def overlaps(self, features: Features) -> Array:
        return (features.terms.sign() @ self.seen_).toarray()

    def diagnostics(self, training: Training, held_out: Training | None) -> list[Table]:
        from .diagnostics import Pooled

        pooled = Pooled(self, training, held_out)
        return [pooled.likelihoods(), *pooled.tables(pooled.dcm.alpha)]

    @cached_property
    def _totals(self) -> Array:
        return self.alpha_.sum(axis=1, dtype=np.float64)
