"""The recipe's `search`: trying a grid of options on the training data alone."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice, product
from operator import attrgetter
from typing import Any

from ..base.cluster import Cluster
from ..base.notes import Note, Remark
from ..base.progress import track
from ..models.outcome import Outcome
from ..recipe.loading import with_values
from ..recipe.project import Project
from ..training.dataset import Dataset
from .results import Candidate
from .rounds import Rounds, read_dataset

_TRAINING_ONLY = {"data.test": None, "compare": None, "evaluate.sizes": None}
_READING_KEYS = "data", "tokenizer", "ontology", "decision", "focus", "features", "vocabulary"


def search(project: Project, cluster: Cluster | None = None) -> tuple[Project, list[Candidate]]:
    """The project with the best values by its first metric, and what each candidate scored.

    Every candidate meets the same random splits of `data.train`. The test data is not read.
    """
    if not (tried := project.recipe.search):
        return project, []
    grid = [dict(zip(tried, values, strict=True)) for values in product(*tried.values())]
    # All are built before any is tried, so that a mistake in the last does not wait for the rest.
    projects = [with_values(project, values | _TRAINING_ONLY) for values in grid]
    scores: list[float] = []
    for _, group in groupby(projects, _what_is_read):
        alike = list(group)
        dataset = read_dataset(alike[0], cluster)
        if len(dataset.labels.train) < 2:
            raise project.error(("search",), "a search needs labelled documents in `data.train`.")
        scores += _scores(alike, dataset, cluster)
    metric = projects[0].recipe.metrics[0]
    candidates = [Candidate(v, metric.title, score) for v, score in zip(grid, scores, strict=True)]
    best = (min if metric.lower_is_better else max)(candidates, key=attrgetter("value"))
    best.chosen = True
    return with_values(project, best.values), candidates


def search_notes(candidates: list[Candidate]) -> list[Note]:
    return [
        Note(
            Remark.SEARCHED,
            candidates=len(candidates),
            names=[f"{key}: {value}" for key, value in best.values.items()],
            metric=best.metric,
            value=best.value,
        )
        for best in candidates
        if best.chosen
    ]


def _scores(projects: list[Project], dataset: Dataset, cluster: Cluster | None) -> Iterator[float]:
    for project in projects[1:]:  # Reading prepared the first.
        project.recipe.tokenizer.prepare()
    players = [Rounds(project, dataset) for project in projects]
    plan = [(i, number) for i, each in enumerate(players) for number in range(each.protocol.rounds)]
    outcomes = (cluster.map if cluster else map)(partial(_outcome, players), plan)
    for rounds in track(players, "Searching"):
        metric = rounds.project.recipe.metrics[0]
        yield metric.combine(list(islice(outcomes, rounds.protocol.rounds)))


def _what_is_read(project: Project) -> Any:
    recipe, settings = project.recipe, project.settings()
    return [*map(settings.get, _READING_KEYS), recipe.evaluate.split_by, recipe.model.needs]


def _outcome(players: list[Rounds], step: tuple[int, int]) -> Outcome:
    place, number = step
    return players[place].play(None, number).trials[0].outcome
