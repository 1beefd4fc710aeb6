"""The recipe's `search`: trying a grid of options on the training data alone."""

from __future__ import annotations

from functools import partial
from itertools import groupby, islice, product
from typing import Any

from ..base.cluster import Cluster
from ..base.progress import track
from ..recipe.schema import Recipe


def search(recipe: Recipe, cluster: Cluster | None = None) -> tuple[Recipe, list[dict[str, Any]]]:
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
    for _, group in groupby(candidates, _what_is_read):
        alike = list(group)
        first = Experiment(alike[0], cluster=cluster)
        if len(first.dataset.train) < 2:
            raise recipe.error(("search",), "a search needs labelled documents in `data.train`.")
        experiments = [first, *(Experiment(candidate, first.dataset) for candidate in alike[1:])]
        plan = [(i, number) for i, each in enumerate(experiments) for number in range(each.rounds)]
        outcomes = (cluster.map if cluster else map)(partial(_trial, experiments), plan)
        for experiment in track(experiments, "Searching"):
            metric = experiment.recipe.metrics[0]
            value = metric.combine(list(islice(outcomes, experiment.rounds)))
            trials.append({"values": grid[len(trials)], "metric": metric.title, "value": value})
    best = max(trials, key=lambda trial: trial["value"] * (-1 if metric.lower_is_better else 1))
    return recipe.with_values(best["values"]), [
        trial | {"chosen": trial is best} for trial in trials
    ]


def _what_is_read(candidate: Recipe) -> Any:
    settings = candidate.settings()
    keys = "data", "tokenizer", "ontology", "decision", "focus"
    return [*map(settings.get, keys), candidate.evaluate.split_by, candidate.model.needs]


def _trial(experiments: list[Any], step: tuple[int, int]) -> Any:
    return experiments[step[0]].trial(step[1])


def search_notes(trials: list[dict[str, Any]]) -> list[str]:
    return [
        f"Of {len(trials)} candidates the search chose "
        f"{', '.join(f'{k}: {v}' for k, v in t['values'].items())}, "
        f"with {t['metric']} {t['value']:.3f} on splits of the training data."
        for t in trials
        if t["chosen"]
    ]
