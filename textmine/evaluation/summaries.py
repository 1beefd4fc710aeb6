"""The figures of `results.json`, from the outcomes of some rounds."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..models.contracts import Metric
from ..models.outcome import Outcome

PER_LABEL = ["precision", "recall", "macro-f1"]
_CELLS = ("right_scc", "right_hcc", "wrong_scc", "wrong_hcc")


def default_metrics(multilabel: bool) -> list[str]:
    if multilabel:
        return ["micro-f1", "macro-f1", "precision@1", "f1@5"]
    return ["accuracy", "precision", "recall", "macro-f1"]


def overall(rounds: Sequence[Outcome], metrics: Sequence[Metric]) -> dict[str, Any]:
    return {
        "metrics": {metric.title: _number(metric.combine(rounds)) for metric in metrics},
        "rounds": {
            metric.title: [_number(metric.measure(r)) for r in rounds] for metric in metrics
        },
    }


def per_label(
    rounds: Sequence[Outcome], metrics: Sequence[Metric], ids: Sequence[str]
) -> list[dict[str, Any]]:
    """A row for each label that was gold or given. Counts are sums over the rounds."""
    right, given, gold = np.sum([outcome.counts for outcome in rounds], axis=0).tolist()
    values = {metric.title: metric.combine_per_label(rounds) for metric in metrics}
    return [
        {
            "id": label,
            "documents": gold[k],
            "given": given[k],
            "right": right[k],
            "metrics": {name: _number(v[k]) for name, v in values.items() if v is not None},
        }
        for k, label in enumerate(ids)
        if gold[k] or given[k]
    ]


def confusion(rounds: Sequence[Outcome], ids: Sequence[str]) -> list[dict[str, Any]]:
    """The cells that are not zero: a gold label, what was given for it, and how often."""
    cells: Counter[tuple[int, int]] = Counter()
    for outcome in rounds:
        _, gold, given = outcome.confusions
        cells.update(zip(gold.tolist(), given.tolist(), strict=True))
    return [
        {"gold": ids[gold], "given": ids[given] if given >= 0 else None, "documents": count}
        for (gold, given), count in sorted(cells.items())
    ]


def complexity(
    rounds: Sequence[Outcome], several_topics: Sequence[Array], ids: Sequence[str]
) -> dict[str, Any]:
    """Documents of straightforward (SCC) and high (HCC) content complexity, by gold label.

    `several_topics` says, for each round, which documents have more than one significant topic.
    """
    cells = [
        np.eye(4, dtype=np.int64)[2 * ~outcome.right + several]
        for outcome, several in zip(rounds, several_topics, strict=True)
    ]
    by_label = np.sum([o.gold.T @ c for o, c in zip(rounds, cells, strict=True)], axis=0)
    return {
        "all": _shares(np.concatenate(cells).sum(axis=0)),
        "labels": [{"id": i, **_shares(c)} for i, c in zip(ids, by_label, strict=True) if c.any()],
    }


def _shares(counts: Array) -> dict[str, Any]:
    right_scc, right_hcc, wrong_scc, wrong_hcc = counts.tolist()

    def share(scc: int, hcc: int) -> float | None:
        return scc / (scc + hcc) if scc + hcc else None

    return dict(zip(_CELLS, counts.tolist(), strict=True)) | {
        "scc_share": share(right_scc + wrong_scc, right_hcc + wrong_hcc),
        "scc_share_right": share(right_scc, right_hcc),
        "scc_share_wrong": share(wrong_scc, wrong_hcc),
    }


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
