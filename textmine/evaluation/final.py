"""Training the model that a recipe describes, after its search and without a test."""

import os
from collections.abc import Mapping
from typing import Any

from ..base.cluster import connected
from ..pipeline.pipeline import Pipeline
from ..recipe.loading import load_project
from ..recipe.project import Project
from ..training.dataset import DatasetReader, accounts
from ..training.keyword_health import KeywordHealth
from ..training.trainer import Trainer
from .search import search, search_notes


def train(
    recipe: str | os.PathLike[str] | Mapping[str, Any] | Project, scheduler: str | None = None
) -> Pipeline:
    """Train what a recipe describes. Paths in a mapping are relative to the current folder.

    `scheduler` is the address of a Dask cluster, or "local" to start one.
    """
    project = recipe if isinstance(recipe, Project) else load_project(recipe)
    with connected(scheduler) as cluster:
        project, candidates = search(project, cluster)
        pair = project.recipe.pairs[0]
        needs = pair.model.needs
        parts = ["train"]
        if "unlabelled" in needs or project.edits.labels:
            parts.append("unlabelled")
        dataset = DatasetReader(project, needs).read(parts, cluster)
        trainer = Trainer(project, dataset, dataset.labels.train, dataset.labels.unlabelled, needs)
        pipeline = trainer.fit(pair).pipeline
    notes = [
        *search_notes(candidates),
        *dataset.notes,
        *KeywordHealth(dataset).notes,
        *pipeline.decision_.notes,
    ]
    pipeline.notes = list(map(str, notes))
    pipeline.accounts = list(accounts(project, dataset).values())
    return pipeline
