"""The checks of a metric."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import indicator
from ..models.outcome import Outcome
from .assertions import attempt, require


def check_metric(metric: Any) -> None:
    random = np.random.default_rng(0)
    depth = max(metric.depth, 2)
    gold = indicator([[i % 3] for i in range(20)], depth + 3)
    ranked = np.array([random.permutation(depth + 2)[:depth] for _ in range(20)])
    scores = -np.sort(-random.random(ranked.shape), axis=1)
    outcome = Outcome(gold, ranked, scores, np.tile(np.arange(depth) == 0, (20, 1)))
    silent = Outcome(gold, np.full_like(ranked, -1), 0 * scores, np.zeros(ranked.shape, bool))
    value = attempt(lambda: metric.measure(outcome), "shapes")
    require(
        np.ndim(value) == 0 and np.isfinite(value), "shapes: measure must return one finite number"
    )
    per_label = metric.per_label(outcome)
    require(
        per_label is None or np.shape(per_label) == gold.shape[1:],
        "shapes: per_label needs a value for each label",
    )
    require(
        metric.measure(deepcopy(outcome)) == value,
        "determinism: the same answers gave another value",
    )
    require(
        np.isclose(metric.measure(outcome[np.arange(20)[::-1]]), value),
        "batch independence: the value depends on the documents' order",
    )
    require(
        np.isfinite(attempt(lambda: metric.measure(silent), "empty documents")),
        "empty documents: with no answer at all, the value is not finite",
    )
    with_none = replace(
        outcome, gold=indicator([[i % 3] if i % 4 else [] for i in range(20)], depth + 3)
    )
    require(
        np.isfinite(attempt(lambda: metric.measure(with_none), "(none)")),
        "(none): where a document has no gold label, the value is not finite",
    )
    if metric.weighted:
        weights = 1 + np.arange(20) % 3
        repeated = outcome[np.arange(20).repeat(weights)]
        require(
            np.isclose(metric.measure(replace(outcome, weights=weights)), metric.measure(repeated)),
            "weights: a document of weight 2 does not count as two",
        )
