"""The paper's figures of fit, for one distribution over the whole training corpus."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from scipy.special import chdtrc

from textmine import Array, Table, Training

from .histograms import Histograms, tally_all
from .solvers import MOST_TOTAL, Fit, fit_dcm, starting_beta

_WORDS = 10
_FREQUENT = 1000
"""Burstiness is shown among this many of the commonest words: any rare word has a small alpha."""


def aicc(log_likelihood: float, parameters: int, tokens: float) -> float:
    spare = tokens - parameters - 1
    correction = 2 * parameters * (parameters + 1) / spare if spare > 0 else np.inf
    return float(-2 * log_likelihood + 2 * parameters + correction)


class FittedModel(Protocol):
    """What the figures need of a DCM or an sbDCM."""

    tolerance: float
    max_steps: int
    statuses_: list[list[str]]


class Pooled:
    def __init__(self, model: FittedModel, training: Training, held_out: Training | None) -> None:
        self.model = model
        self.training = training
        self.held_out = held_out
        self.whole = Histograms.of(training.summed(tally_all))
        self.dcm = fit_dcm(self.whole, model.tolerance, model.max_steps)

    def likelihoods(self, fit: Fit | None = None, memberships: Array | None = None) -> Table:
        """Of the DCM and, if one is given, of an sbDCM."""
        totals = self.whole.totals
        rows = [self._row("DCM", len(self.whole.seen), totals / totals.sum(), self.dcm)]
        if fit and memberships is not None:
            start = totals * (memberships @ starting_beta(totals, memberships))
            rows.append(self._row("sbDCM", len(fit.beta), start, fit))
        columns = ["", "parameters", "LL before", "LL after", "AICc before", "AICc after"]
        return Table("Fit to the whole corpus", [*columns, "held-out LL per word", "outcome"], rows)

    def ratio_test(self, fit: Fit) -> Table:
        statistic = 2 * (
            self.whole.log_likelihood(self.dcm.alpha) - self.whole.log_likelihood(fit.alpha)
        )
        freedom = max(len(self.whole.seen) - len(fit.beta), 1)
        row = [statistic, freedom, float(chdtrc(freedom, max(statistic, 0)))]
        return Table(
            "Likelihood-ratio test against DCM", ["statistic", "degrees of freedom", "p"], [row]
        )

    def topics(self, fit: Fit, memberships: Array, names: list[str]) -> Table:
        homes = memberships.argmax(axis=1)
        weights = memberships.max(axis=1) * np.log1p(self.whole.totals)
        rows: list[Any] = []
        for t, name in enumerate(names):
            words = np.flatnonzero(homes == t)
            best = words[np.argsort(-weights[words], kind="stable")[:_WORDS]]
            rows.append(
                [name, f"{fit.beta[t]:.3g}", len(words), "; ".join(map(self.training.word, best))]
            )
        return Table("Topics", ["topic", "beta", "words", "first words"], rows)

    def tables(self, alpha: Array) -> list[Table]:
        """The summary of alpha, the most and least bursty words, and the fits that fell short."""
        seen = alpha[self.whole.seen]
        figures = list(map(float, [seen.sum(), seen.mean(), seen.std(), seen.min(), seen.max()]))
        frequent = np.argsort(-self.whole.totals, kind="stable")[: min(_FREQUENT, len(seen))]
        by_alpha = frequent[np.argsort(alpha[frequent], kind="stable")]
        tables = [
            Table("Alpha", ["sum", "mean", "deviation", "least", "greatest"], [figures]),
            self._words("Most bursty of the common words", by_alpha[:_WORDS], alpha),
            self._words("Least bursty of the common words", by_alpha[::-1][:_WORDS], alpha),
        ]
        outcomes = zip(self.training.label_names, self.model.statuses_, strict=True)
        if rows := [[name, *both] for name, both in outcomes if set(both) != {"converged"}]:
            title = (
                f"Fits that did not converge (bounded: no optimum with S below {MOST_TOTAL:,.0f})"
            )
            tables.append(Table(title, ["label", "own", "complement"], rows))
        return tables

    def _words(self, title: str, words: Array, alpha: Array) -> Table:
        rows: list[Any] = []
        for w in words:
            occurrences = int(self.whole.totals[w])
            documents = int(self.whole.counts[self.whole.bounds[w]])
            rows.append([self.training.word(w), float(alpha[w]), occurrences, documents])
        return Table(title, ["word", "alpha", "occurrences", "documents"], rows)

    def _row(self, name: str, parameters: int, start: Array, fit: Fit) -> list[Any]:
        values = [float(self.whole.log_likelihood(alpha)) for alpha in (start, fit.alpha)]
        criteria = [aicc(value, parameters, self.whole.totals.sum()) for value in values]
        finite = [value if np.isfinite(value) else None for value in criteria]
        return [name, parameters, *values, *finite, self._held_out(fit.alpha), fit.status]

    def _held_out(self, alpha: Array) -> float | None:
        """Over the words that training saw. Unlike AICc, it charges sbDCM for its matrix A."""
        if self.held_out is None:
            return None
        terms = self.held_out.features.terms[:, self.whole.seen]
        if not terms.nnz:
            return None
        histograms = Histograms.of(tally_all(terms))
        return float(histograms.log_likelihood(alpha[self.whole.seen]) / histograms.totals.sum())
