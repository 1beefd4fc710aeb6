"""The training labels that are most likely to be wrong: `textmine audit`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, softmax
from ..corpus.account import Account
from ..corpus.labels import NONE
from ..corpus.rows import Row
from ..models.pair import Pair
from ..models.scales import confidence
from ..pipeline.explanation import explain
from ..pipeline.pipeline import Pipeline
from ..recipe.loading import load_project
from ..recipe.project import Project
from ..recipe.sheets import SUGGESTED
from ..training.dataset import DatasetReader, accounts
from ..training.suggestion import sheet_row
from ..training.trainer import Trainer

_SHARPNESS = 4
"""For margins. Judged apart, many unlikely labels would outweigh one likely rival."""
_WORDS = 5
_LEAST_DOCUMENTS = 10
"""Of each of two labels, before they are said to be alike."""
_CHANCE_LEVEL = 0.3
"""Two labels are alike if each loses this share of its documents to the other."""
_SMALLEST = 1e-6


@dataclass
class Audit:
    rows: list[Row]
    """The sheet, worst first."""
    checked: int
    contradicted: int
    """The documents with the same text as one that has other labels."""
    alike: list[tuple[str, str, float]]
    """Pairs of labels that are hard to tell apart, with the share that is taken for the other."""
    accounts: list[Account]


class Doubts(NamedTuple):
    """Every labelled document, as judged by a fit that had not seen its labels."""

    pipeline: Pipeline
    rows: Array
    """Of the dataset."""
    scores: Array
    gold: Array
    """Both are those rows by the pipeline's labels and none."""
    doubt: Array
    """The log odds that a row's labels are wrong."""
    likelier: Array
    """The labels that it would then have."""


def audit(recipe: str | os.PathLike[str] | Mapping[str, Any] | Project, count: int = 50) -> Audit:
    """Judge each label of `data.train` by a fit that has not seen it, and list `count` of them."""
    project = recipe if isinstance(recipe, Project) else load_project(recipe)
    if not project.recipe.data.train:
        raise project.error(("data",), "there are no labels to check. Name them with `train`.")
    needs = project.recipe.model.needs
    dataset = DatasetReader(project, needs).read(["train"])
    labels = dataset.labels
    trainer = Trainer(project, dataset, labels.train, labels.unlabelled, needs)
    pipeline, rows, scores, gold, doubt, likelier = doubts(project, trainer)
    worst = np.argsort(-doubt, kind="stable")[:count].tolist()
    place_of = {int(rows[place]): place for place in worst}

    corpus, names, sheet = project.corpus("train"), [*pipeline.names_, NONE], {}
    for row, document in enumerate(islice(corpus, max(place_of) + 1)):
        if (place := place_of.get(row)) is None:
            continue
        others = np.flatnonzero(likelier[place]).tolist()
        new = [k for k in others if not gold[place, k] and names[k] != NONE]
        reasons = explain(pipeline, document.text, document.columns, next(iter(new), None), _WORDS)
        own = sheet_row(document, [names[k] for k in others], pipeline.recipe_["data"], corpus)
        findings = {
            "current": labels.names_of(row),
            "doubt": round(float(1 / (1 + np.exp(-doubt[place]))), 3),
            "words": [reason["word"] for reason in reasons["for"]],
            "same text labelled otherwise": "yes" if labels.contradicted[row] else "",
        }
        start = dict(islice(own.items(), list(own).index(SUGGESTED) + 1))
        sheet[place] = start | findings | {k: v for k, v in own.items() if k not in findings}
    return Audit(
        rows=[sheet[place] for place in worst],
        checked=len(rows),
        contradicted=int(labels.contradicted.sum()),
        alike=_alike(scores, gold, names),
        accounts=list(accounts(project, dataset).values()),
    )


def doubts(project: Project, trainer: Trainer, trained: Pipeline | None = None) -> Doubts:
    """`trained` is the trainer's fit of the recipe's model, if there is one already."""
    training, pair = trainer.training, project.recipe.pairs[0]
    if not len(training.folds.rows):
        raise project.error(("data", "train"), "too few different texts have a label to check any.")
    if len(training.folds.rows) < (~training.unlabelled).sum():
        if "model" not in project.recipe.given:
            # Five fits of the default would take several times as long as training.
            pair = project.builder.options(Pair, "svm")
        training = training.wholly_folded()
        trainer, trained = trainer.with_training(training), None
    pipeline = trained or trainer.fit(pair, calibrated=False).pipeline
    fitted = pipeline.pair_
    scores = fitted.with_none(fitted.held_out_scores(training), fitted.width_)
    if fitted.scale == "margin" and not training.multilabel:
        scores = softmax(_SHARPNESS * scores)
    else:
        scores = confidence(scores, fitted.scale)
    rows = trainer.rows[training.folds.rows]
    gold = training.with_none_as_label().labels[training.folds.rows].toarray() > 0
    doubt, likelier = _doubts(scores, gold, training.multilabel)
    doubt[trainer.dataset.corpus.blank[rows]] = -np.inf
    return Doubts(pipeline, rows, scores, gold, doubt, likelier)


def _doubts(scores: Array, gold: Array, multilabel: bool) -> tuple[Array, Array]:
    """For each document: the log odds that its labels are wrong, and the likelier ones."""
    scores = scores.clip(_SMALLEST, 1 - _SMALLEST)
    rows = np.arange(len(scores))
    if not multilabel:
        rival = np.where(gold, 0, scores).argmax(axis=1)
        odds = np.log((scores * ~gold).sum(axis=1) / (scores * gold).max(axis=1))
        return odds, np.arange(gold.shape[1]) == rival[:, None]
    against = np.log(scores / (1 - scores)) * np.where(gold, -1, 1)
    against[:, -1] = np.where(gold[:, -1], against[:, -1], -np.inf)
    likelier = gold ^ (against > 0)
    likelier[rows, scores.argmax(axis=1)] |= ~likelier.any(axis=1)
    likelier[:, -1] &= ~likelier[:, :-1].any(axis=1)
    return against.max(axis=1), likelier


def _alike(scores: Array, gold: Array, names: list[str]) -> list[tuple[str, str, float]]:
    single = gold.sum(axis=1) == 1
    own, scores = gold[single].argmax(axis=1), scores[single]
    common = np.flatnonzero(np.bincount(own) >= _LEAST_DOCUMENTS)
    if len(common) < 2:
        return []
    # How often each label's documents score another label higher than their own.
    lost = np.array(
        [(scores[own == k][:, common] > scores[own == k, k, None]).mean(0) for k in common]
    )
    pairs = zip(*np.nonzero(np.triu(np.minimum(lost, lost.T) >= _CHANCE_LEVEL)), strict=True)
    alike = [
        (names[common[a]], names[common[b]], float(lost[a, b] + lost[b, a]) / 2) for a, b in pairs
    ]
    return sorted(alike, key=lambda pair: -pair[2])
