"""A model's figures, from the outcomes of some rounds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from ..corpus.labels import NONE
from ..models.contracts import Metric
from ..models.outcome import NO_LABEL, Outcome
from .results import Complexity, Confusion, Figures, LabelFigures, Shares

PER_LABEL = ["precision", "recall", "macro-f1"]


def default_metrics(multilabel: bool) -> list[str]:
    if multilabel:
        return ["micro-f1", "macro-f1", "precision@1", "f1@5"]
    return ["accuracy", "precision", "recall", "macro-f1"]


def figures(
    rounds: Sequence[Outcome],
    metrics: Sequence[Metric],
    label_metrics: Sequence[Metric],
    ids: Sequence[str],
) -> Figures:
    commonest = [outcome.by_commonest() for outcome in rounds]
    return Figures(
        baseline={metric.title: _number(metric.combine(commonest)) for metric in metrics},
        metrics={metric.title: _number(metric.combine(rounds)) for metric in metrics},
        rounds={metric.title: [_number(metric.measure(r)) for r in rounds] for metric in metrics},
        answered=float(np.mean([outcome.mean(outcome.answered) for outcome in rounds])),
        labels=_per_label(rounds, label_metrics, ids),
        confusion=_confusion(rounds, ids),
    )


def cell_names(gold: int, given: int, ids: Sequence[str]) -> tuple[str, str | None]:
    """No answer is None, except for a document labelled (none), whose right answer it is."""
    if gold == NO_LABEL:
        return NONE, NONE if given == NO_LABEL else ids[given]
    return ids[gold], None if given == NO_LABEL else ids[given]


def complexity(
    rounds: Sequence[Outcome], several_topics: Sequence[Array], ids: Sequence[str]
) -> Complexity:
    """`several_topics` says, for each round, which documents have several significant topics."""
    overall, by_label = np.zeros(4, np.int64), np.zeros((len(ids), 4), np.int64)
    for outcome, several in zip(rounds, several_topics, strict=True):
        right = outcome.right
        cells = np.column_stack(
            [right & ~several, right & several, ~right & ~several, ~right & several]
        ).astype(np.int64)
        overall += cells.sum(axis=0)
        by_label += outcome.gold.T @ cells
    labels = [_shares(i, counts) for i, counts in zip(ids, by_label, strict=True) if counts.any()]
    return Complexity(_shares(None, overall), labels)


def _per_label(
    rounds: Sequence[Outcome], metrics: Sequence[Metric], ids: Sequence[str]
) -> list[LabelFigures]:
    """For each label that was gold or given."""
    unweighted = (r if r.weights is None else replace(r, weights=None) for r in rounds)
    right, given, gold = np.sum([outcome.counts for outcome in unweighted], axis=0).tolist()
    values = {metric.title: metric.combine_per_label(rounds) for metric in metrics}
    defined = {title: value for title, value in values.items() if value is not None}
    return [
        LabelFigures(
            label, gold[k], given[k], right[k], {t: _number(v[k]) for t, v in defined.items()}
        )
        for k, label in enumerate(ids)
        if gold[k] or given[k]
    ]


def _confusion(rounds: Sequence[Outcome], ids: Sequence[str]) -> list[Confusion]:
    """The cells that are not zero."""
    cells: Counter[tuple[int, int]] = Counter()
    for outcome in rounds:
        _, gold, given = outcome.confusions
        cells.update(zip(gold.tolist(), given.tolist(), strict=True))
    return [Confusion(*cell_names(*cell, ids), count) for cell, count in sorted(cells.items())]


def _shares(label: str | None, counts: Array) -> Shares:
    right_scc, right_hcc, wrong_scc, wrong_hcc = counts.tolist()

    def share(scc: int, hcc: int) -> float | None:
        return scc / (scc + hcc) if scc + hcc else None

    return Shares(
        label,
        right_scc,
        right_hcc,
        wrong_scc,
        wrong_hcc,
        scc_share=share(right_scc + wrong_scc, right_hcc + wrong_hcc),
        scc_share_right=share(right_scc, right_hcc),
        scc_share_wrong=share(wrong_scc, wrong_hcc),
    )


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
