"""Labeled LDA: a topic for each label, and each word assigned to one of its document's labels.

With token i taken out of the counts, and k among the labels of its document d:

    p(z_i = k) ∝ (n_dk + alpha) (n_kw + beta) / (n_k + V beta)
    phi_kw = (n_kw + beta) / (n_k + V beta)
"""

from functools import cached_property

import numpy as np

from textmine import Array, Features, Model, Sparse, TermTable, Training, option

from .classifiers import LldaC

_TOTAL_PRIOR = 50
"""The default sum of alpha over the labels. Higher evens out a document's mixture."""


class LabeledLda(Model):
    """Labeled LDA: a distribution over terms for each label, by collapsed Gibbs sampling."""

    name = "llda"
    classifier = "llda-c"

    alpha: float | None = option(
        None, "The prior of each label in a document; by default 50/K.", gt=0
    )
    beta: float = option(0.1, "The prior of each term in a label.", gt=0)
    sweeps: int = option(100, "Gibbs sweeps over the documents that have several labels.", ge=1)

    counts_: Sparse
    """n_kw, as terms by labels."""

    def fit(self, training: Training) -> None:
        labels = training.labels
        (self.counts_,) = training.summed(_sure_counts)
        several = np.flatnonzero(np.diff(labels.indptr) > 1)
        if len(several):
            from .sampling import share_out

            alpha = self.alpha or _TOTAL_PRIOR / labels.shape[1]
            self.counts_ = share_out(
                training.features[several].terms,
                labels[several],
                self.counts_,
                alpha,
                self.beta,
                self.sweeps,
                training.seed,
            )

    def topic_words(self) -> TermTable:
        return self._phi

    def topic_prior(self) -> float:
        return self.alpha or _TOTAL_PRIOR / self.counts_.shape[1]

    def mixtures(self, features: Features) -> Array:
        return LldaC().score(self, features)

    @cached_property
    def _phi(self) -> TermTable:
        totals = self.counts_.sum(axis=0) + self.counts_.shape[0] * self.beta
        excess = self.counts_.copy()
        excess.data = excess.data / totals[excess.indices]
        return TermTable(excess, self.beta / totals)


def _sure_counts(terms: Sparse, labels: Sparse) -> tuple[Sparse]:
    """n_kw over the documents with one label, which have nothing to sample."""
    shares = labels.astype(np.float64)
    sizes = np.diff(labels.indptr)
    shares.data[np.repeat(sizes > 1, sizes)] = 0
    return ((shares.T.tocsr() @ terms).T.tocsr(),)
