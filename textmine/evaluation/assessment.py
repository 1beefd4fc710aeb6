"""Saved models on new labelled documents: `textmine evaluate`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from ..base.arrays import Array, indicator
from ..base.errors import TextmineError, excerpt, some
from ..base.parallel import map_ordered
from ..base.progress import track
from ..corpus.corpus import Corpus
from ..corpus.documents import Batch
from ..corpus.labels import label_key
from ..decision.rules import Ranking
from ..models.contracts import Metric
from ..models.outcome import Outcome
from ..pipeline.pipeline import Pipeline
from ..text.kernels import digests
from . import summaries
from .intervals import intervals

_EXCERPT = 300


class _Sitting:
    """One model's answers. Gold labels that it does not know are numbered after its own."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, self.ids = pipeline, list(pipeline.labels_)
        self._numbers: dict[str, list[int]] = {}
        self._strays: dict[str, int] = {}
        self.gold: list[list[int]] = []
        self.rankings: list[Ranking] = []
        self.seen = self.unmentioned = 0

    def rank(self, texts: list[str], depth: int) -> tuple[Ranking, Array, int]:
        read = self.pipeline.focused(texts)
        tokens = self.pipeline.tokenizer_.tokenize(read)
        ranking = self.pipeline.rank(self.pipeline.features(tokens), depth)
        return ranking, digests(tokens.codes, tokens.offsets), read.count("") - texts.count("")

    def add(
        self, labels: list[Sequence[str]], ranking: Ranking, hashes: Array, unmentioned: int
    ) -> None:
        self.gold += [[k for label in own for k in self._number(label)] for own in labels]
        self.rankings.append(ranking)
        known = self.pipeline.labelled_
        if len(known):
            self.seen += int((known.take(known.searchsorted(hashes), mode="clip") == hashes).sum())
        self.unmentioned += unmentioned

    def given(self, ranking: Ranking) -> list[list[str]]:
        return [[self.ids[k] for k in row] for row in ranking.given()]

    def outcome(self) -> Outcome:
        return Outcome(indicator(self.gold, len(self.ids)), *Ranking.joined(self.rankings))

    def notes(self, name: str) -> list[str]:
        strays = self.ids[len(self.pipeline.labels_) :]
        remarks = {
            f"Labels that {name} does not know": some(strays),
            f"Documents that {name} was trained on, which flatter it": self.seen,
            f"Documents that never mention the focus of {name}, counted as wrong": self.unmentioned,
        }
        return [f"{remark}: {found}." for remark, found in remarks.items() if found]

    def _number(self, label: str) -> list[int]:
        if label not in self._numbers:
            found = self.pipeline.find(label)
            if not found and self._strays.setdefault(label_key(label), len(self.ids)) == len(
                self.ids
            ):
                self.ids.append(label)
            self._numbers[label] = found or [self._strays[label_key(label)]]
        return self._numbers[label]


def assess(
    models: Sequence[tuple[str, Pipeline]],
    corpus: Corpus,
    named: Sequence[str],
    also: Sequence[str],
) -> tuple[dict[str, Any], list[Metric]]:
    """The figures of one model or two, each with a name, and the documents on which they differ.

    The metrics are those `named` or else the first model's own, and `also` some more.
    """
    first = models[0][1]
    build = first.metric
    defaults = summaries.default_metrics(first.decision_.multilabel_)
    chosen = map(build, [*(named or first.recipe_["metrics"] or defaults), *also])
    metrics = list({metric.title: metric for metric in chosen}.values())
    sittings, depth = [_Sitting(pipeline) for _, pipeline in models], max(m.depth for m in metrics)
    unlabelled, changed, places = 0, [], []

    def rank(batch: Batch) -> tuple[Batch, int, list[Any]]:
        size = len(batch.ids)
        batch = Batch._make(list(compress(part, batch.labels)) for part in batch)
        return batch, size, [s.rank(batch.texts, depth) for s in sittings if batch.ids]

    for batch, size, found in track(
        map_ordered(rank, corpus.batches()), "Evaluating", lambda r: r[1]
    ):
        unlabelled, start = unlabelled + size - len(batch.ids), len(sittings[0].gold)
        for sitting, result in zip(sittings, found, strict=False):
            sitting.add(batch.labels, *result)
        if len(found) == 2:
            answers = (s.given(result[0]) for s, result in zip(sittings, found, strict=True))
            for row, (ours, theirs) in enumerate(zip(*answers, strict=True)):
                if ours != theirs and set(map(label_key, ours)) != set(map(label_key, theirs)):
                    places.append(start + row)
                    text = excerpt(batch.texts[row], _EXCERPT)
                    changed.append(
                        {
                            "id": batch.ids[row],
                            "gold": batch.labels[row],
                            "labels": ours,
                            "against": theirs,
                            "text": text,
                        }
                    )
    if not sittings[0].gold:
        raise TextmineError(
            f"{corpus.sources[0].path}: no document has a label. Fill in the labels."
        )

    outcomes = [sitting.outcome() for sitting in sittings]
    runs = [
        {
            "name": name,
            "fingerprint": pipeline.fingerprint,
            "metrics": summaries.overall([outcome], metrics)["metrics"],
            "answered": float(outcome.chosen.any(axis=1).mean()),
            "labels": summaries.per_label(
                [outcome], list(map(build, summaries.PER_LABEL)), sitting.ids
            ),
            "confusion": summaries.confusion([outcome], sitting.ids),
        }
        for (name, pipeline), sitting, outcome in zip(models, sittings, outcomes, strict=True)
    ]
    intervals(runs, [[outcome] for outcome in outcomes], metrics, 0, first.recipe_["seed"])
    notes = [note for (name, _), s in zip(models, sittings, strict=True) for note in s.notes(name)]
    results = runs[0] | {
        "documents": len(sittings[0].gold),
        "names": {i: i for s in sittings for i in s.ids}
        | {i: n for _, p in models[::-1] for i, n in zip(p.labels_, p.names_, strict=True)},
        "notes": [f"Documents without a label, left out: {unlabelled:,}."] * bool(unlabelled)
        + notes,
    }
    if len(runs) == 2:
        ours, theirs = (_overlap(outcome)[places] for outcome in outcomes)
        for document, gain in zip(
            changed, np.sign(ours - theirs).astype(int).tolist(), strict=True
        ):
            document["change"] = ("neither", "better", "worse")[gain]
        results |= {"against": runs[1], "changed": changed}
    return results, metrics


def _overlap(outcome: Outcome) -> Array:
    """Each document's F1."""
    right = (outcome.hits & outcome.chosen).sum(axis=1)
    return 2 * right / (outcome.chosen.sum(axis=1) + outcome.gold_sizes)
