"""The recipe's `search`: trying a grid of options on the training data alone."""

from __future__ import annotations

from itertools import product
from typing import Any

from ..progress import track
from ..recipe.schema import Recipe


def search(recipe: Recipe) -> tuple[Recipe, list[dict[str, Any]]]:
    """The recipe with the best values by its first metric, and what each candidate scored.

    Every candidate meets the same random splits of `data.train`. The test data is not read.
    """
    from .experiment import Experiment

    if not recipe.search:
        return recipe, []
    grid = [
        dict(zip(recipe.search, values, strict=True)) for values in product(*recipe.search.values())
    ]
    # All are built before any is tried, so that a mistake in the last does not wait for the rest.
    candidates = [
        recipe.with_values(values | {"data.test": None, "compare": None, "evaluate.sizes": None})
        for values in grid
    ]
    trials: list[dict[str, Any]] = []
    datasets: dict[str, Any] = {}
    for values, candidate in track(list(zip(grid, candidates, strict=True)), "Searching"):
        settings = candidate.settings()
        read = repr(
            [
                *map(settings.get, ("data", "tokenizer", "ontology", "decision", "focus")),
                sorted(candidate.model.needs),
            ]
        )
        experiment = Experiment(candidate, datasets.get(read))
        datasets = {read: experiment.dataset}
        if len(experiment.dataset.train) < 2:
            raise recipe.error(("search",), "a search needs labelled documents in `data.train`.")
        metric = candidate.metrics[0]
        trials.append(
            {"values": values, "metric": metric.title, "value": experiment.estimate(metric)}
        )
    best = max(trials, key=lambda trial: trial["value"] * (-1 if metric.lower_is_better else 1))
    return recipe.with_values(best["values"]), [
        trial | {"chosen": trial is best} for trial in trials
    ]


def search_notes(trials: list[dict[str, Any]]) -> list[str]:
    return [
        f"Of {len(trials)} candidates the search chose "
        f"{', '.join(f'{k}: {v}' for k, v in t['values'].items())}, "
        f"with {t['metric']} {t['value']:.3f} on splits of the training data."
        for t in trials
        if t["chosen"]
    ]
