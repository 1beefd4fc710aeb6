"""The semantic-based DCM: alpha = A D beta.

A is diagonal and holds the words' observed counts, D is words by topics with rows that sum to 1,
and beta holds one weight for each topic:

    beta_t ← beta_t Σ_w a_w d_wt Σ_d [psi(x_dw + alpha_w) - psi(alpha_w)]
                    / (Σ_w a_w d_wt Σ_d [psi(n_d + S) - psi(S)])

D and the number of topics come from the pooled corpus; A and beta from each label and complement.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from textmine import Array, Table, TextmineError, Training, option
from textmine.toolkit import indicator, map_ordered

from .classifiers import Mixed
from .dcm import Dcm

if TYPE_CHECKING:
    from .histograms import Histograms
    from .solvers import Fit
    from .words import WordClusters

_CANDIDATES = (1, 2, 5, 11, 17, 23, 46)
"""The numbers of topics that AICc chooses among. Each costs a clustering and a fit."""
_MOST_TOPICS = 200
"""A step of a fit takes time in the square of their number."""
_SELF_TRAINING_ROUNDS = 5
"""More let guessed labels spread further from the keywords' matches. Each costs a whole fit."""
_GUESSED_SMOOTHING = 0.5
"""The least for a label whose documents are guessed. Higher forgives wrong guesses, and blurs."""


class SbDcm(Dcm):
    """A DCM whose parameters are tied by clusters of words, the topics."""

    name = "sbdcm"

    topics: Literal["correlation", "kruskal", "ontology"] = option(
        "correlation",
        "What clusters the words: their correlation, their Kruskal-Wallis statistic, or keywords.",
    )
    count: int | None = option(
        None, "The number of topics; by default the one of least AICc.", ge=1, le=_MOST_TOPICS
    )

    @property
    def needs(self) -> set[str]:  # type: ignore[override]
        needs = {"terms", "keywords", "unlabelled"}
        return needs | {"ontology"} if self.topics == "ontology" else needs

    def check(self) -> None:
        if self.topics == "ontology" and self.count:
            raise ValueError("the ontology sets the number of topics. Remove `count`.")

    def fit(self, training: Training) -> None:
        from .histograms import Histograms, tally_all
        from .words import WordClusters

        whole = Histograms.of(training.summed(tally_all))
        clusters = WordClusters(training, self.topics)
        self._aiccs: dict[int, float] = {}
        if self.topics == "ontology":
            if len(training.label_ids) > _MOST_TOPICS:
                raise TextmineError(
                    f"sbdcm takes up to {_MOST_TOPICS} concepts as topics. Set `depth` or `root` "
                    "under `ontology`."
                )
            self._memberships, self._names = clusters.around_keywords()
        else:
            if not self.count:
                self._aiccs = self._aicc_by_count(whole, clusters)
            count = self.count or min(self._aiccs, key=self._aiccs.__getitem__)
            self._memberships = clusters.memberships(count)
            self._names = [str(t + 1) for t in range(self._memberships.shape[1])]
        self._fit_from_matches(training)
        self.warn(training)

    def diagnostics(self, training: Training, held_out: Training | None) -> list[Table]:
        from .diagnostics import Pooled

        pooled = Pooled(self, training, held_out)
        fit = self._solve(pooled.whole, self._memberships)
        tables = [
            pooled.likelihoods(fit, self._memberships),
            pooled.ratio_test(fit),
            pooled.topics(fit, self._memberships, self._names),
        ]
        if self._aiccs:
            rows = [[t, aicc if np.isfinite(aicc) else None] for t, aicc in self._aiccs.items()]
            tables.append(Table("AICc by number of topics", ["topics", "AICc"], rows))
        return [*tables, *pooled.tables(fit.alpha)]

    def _aicc_by_count(self, whole: Histograms, clusters: WordClusters) -> dict[int, float]:
        from .diagnostics import aicc

        def criterion(count: int) -> float:
            fit = self._solve(whole, clusters.memberships(count))
            return aicc(whole.log_likelihood(fit.alpha), count, whole.totals.sum())

        most = max(len(whole.seen) // 2, 1)
        counts = [count for count in _CANDIDATES if count <= most]
        return dict(zip(counts, map_ordered(criterion, counts), strict=True))

    def _solve(self, histograms: Histograms, memberships: Array) -> Fit:
        from .solvers import fit_sbdcm

        return fit_sbdcm(histograms, histograms.totals, memberships, self.tolerance, self.max_steps)

    def _fit_from_matches(self, training: Training) -> None:
        """Fit the labels. A concept with no labelled document starts from its keywords' matches."""
        untaught = training.labels.sum(axis=0) == 0
        if untaught.any():
            hits = (training.features.keywords.sqrt() @ training.keyword_labels).toarray()
            hits[:, ~untaught] = 0
        else:
            hits = np.zeros((len(training.features), 1))
        matched = hits.any(axis=1) & ~training.labelled
        smoothing = np.where(untaught, max(self.smoothing, _GUESSED_SMOOTHING), self.smoothing)
        guesses = hits.argmax(axis=1)
        self._fit_with_guesses(training, guesses, matched, smoothing)
        if not matched.any():
            return
        guessable = ~training.labelled & ~training.features.empty
        for _ in range(_SELF_TRAINING_ROUNDS):
            priors = np.nan_to_num(self.log_priors(), neginf=0)
            scores = Mixed().score(self, training.features) - priors
            guesses = np.where(matched, guesses, scores.argmax(axis=1))
            self._fit_with_guesses(training, guesses, guessable, smoothing)

    def _fit_with_guesses(
        self, training: Training, guesses: Array, guessed: Array, smoothing: Array
    ) -> None:
        """Fit as if each document that is `guessed` had its guess as a label."""
        pairs = zip(guesses.tolist(), guessed.tolist(), strict=True)
        rows = [[guess] if is_guessed else [] for guess, is_guessed in pairs]
        labels = training.labels + indicator(rows, training.labels.shape[1])
        self.fit_labels(
            replace(training, labels=labels),
            smoothing,
            lambda histograms: self._solve(histograms, self._memberships),
        )
