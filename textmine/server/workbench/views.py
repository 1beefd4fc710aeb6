"""What the workbench's screens show, as JSON values."""

from __future__ import annotations

import random
import re
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from ...base.arrays import Array, document_counts
from ...base.errors import TextmineError, excerpt
from ...corpus.documents import Batch
from ...corpus.labels import NONE
from ...corpus.rows import Rows
from ...pipeline.explanation import explain, highlighted
from ...pipeline.prediction import Silence, predictions
from ...recipe.edits import (
    AddConcept,
    AddExclusion,
    AddKeyword,
    Edit,
    Label,
    RemoveKeyword,
    WordEdit,
)
from ...reports.summary.tally import Summary
from ...taxonomy.taxonomy import Taxonomy
from ...training.suggestion import choose
from .session import Trained, Workbench

PAGE = 8
_EXCERPT = 600
_POOL = 2000
_INFORMATIVE, _SPOT_CHECKS = 6, 2
"""Of each eight documents to review. Those picked at random give a fair estimate of accuracy."""
_HISTORY = 200
_CHOICES, _REASONS = 9, 10
_OPENING = 3000
"""The characters by which documents are chosen for review."""
_Z = 1.96
"""For an interval of 95%."""
_DATE_NAME = re.compile(r"dat[aeu]|day|giorno|publi|pubbl|time|日期|时间|時間", re.I)


def concepts(bench: Workbench) -> tuple[Taxonomy, dict[str, str]]:
    """The taxonomy with every edit so far, and the names of its concepts and of other labels."""
    taxonomy = bench.edits.applied(bench.project.unedited) or Taxonomy([], [], [], [], [], [])
    dataset = bench.trained.dataset
    names = dict(zip(taxonomy.ids, taxonomy.names, strict=True))
    return taxonomy, names | {
        label: label
        for label in dataset.labels.ids[len(dataset.taxonomy or ()) :]
        if label not in names
    }


def state(bench: Workbench) -> dict[str, Any]:
    busy, trained, edits = bench.busy, bench.trained, bench.edits
    taxonomy, names = concepts(bench)
    given = Counter(trained.ranking.labels[trained.ranking.chosen].tolist())
    sizes = {trained.pipeline.labels_[k]: size for k, size in given.items()}
    tops = set(taxonomy.tops)
    parents = {
        i: [] if k in tops else [taxonomy.ids[p] for p in taxonomy.parents[k]]
        for k, i in enumerate(taxonomy.ids)
    }
    checks = [edit.agreed for edit in edits.label_edits if edit.agreed is not None]
    return {
        "recipe": bench.name,
        "version": [edits.lines, trained.edits.lines],
        "columns": bench.columns,
        "dates": [name for name in bench.columns if _DATE_NAME.search(name)],
        "busy": busy,
        "problem": bench.problem,
        "calibrated": bool(trained.pipeline.decision_.calibration_),
        "multilabel": trained.pipeline.decision_.multilabel_,
        "documents": len(trained.answers),
        "unanswered": int((trained.answers == "").sum()),
        "labelled": len(set(edits.labels)),
        "moved": int((trained.answers != trained.before).sum()),
        "tested": trained.tested,
        "estimate": _wilson(sum(checks), len(checks)),
        "concepts": [
            {"id": i, "name": name, "parents": parents.get(i, []), "documents": sizes.get(i, 0)}
            for i, name in names.items()
        ],
        "history": [
            {"line": line, "text": _in_words(edit, names)}
            for line, edit in list(edits.standing.items())[: -_HISTORY - 1 : -1]
        ],
    }


def concept(bench: Workbench, concept_id: str) -> dict[str, Any]:
    trained, (taxonomy, names) = bench.trained, concepts(bench)
    if concept_id not in names:
        raise TextmineError("That concept is no longer there.")
    k = taxonomy.ids.index(concept_id) if concept_id in taxonomy.ids else None
    keywords, excludes = (
        [] if k is None else taxonomy.texts(each)[k]
        for each in (taxonomy.keywords, taxonomy.excludes)
    )
    hits = {}
    if matched := trained.dataset.keywords:
        sizes = document_counts(matched.matches[: len(trained.answers)])
        patterns = zip(matched.featurizer.keywords_, matched.patterns, strict=False)
        hits = {keyword.text: int(sizes[pattern]) for keyword, pattern in patterns}
    return {
        "definition": "" if k is None else taxonomy.definitions[k],
        "keywords": [{"text": text, "documents": hits.get(text)} for text in keywords],
        "excludes": excludes,
        "suggested": [
            w for w in trained.suggestions.get(concept_id, []) if w not in (*keywords, *excludes)
        ],
        "reads_keywords": bool(trained.dataset.keywords),
    }


def documents(trained: Trained, which: str, concept_id: str, page: int) -> dict[str, Any]:
    """A page of a concept's documents, surest first; or of those with no label, or that moved."""
    ranking, pipeline = trained.ranking, trained.pipeline
    if which == "concept":
        number = pipeline.labels_.index(concept_id) if concept_id in pipeline.labels_ else -2
        rows, places = np.nonzero((ranking.labels == number) & ranking.chosen)
        rows = rows[np.argsort(-ranking.confidence[rows, places], kind="stable")]
    else:
        rows = np.flatnonzero(
            trained.answers != trained.before if which == "moved" else trained.answers == ""
        )
    shown = rows[page * PAGE : (page + 1) * PAGE].tolist()
    return {
        "total": len(rows),
        "size": PAGE,
        "documents": [
            _card(trained, row, concept_id or trained.answers[row])
            | {"before": trained.before[row]}
            for row in shown
        ],
    }


def queue(bench: Workbench, skipped: list[str]) -> list[dict[str, Any]]:
    """The next documents to review."""
    trained, done = bench.trained, {*bench.edits.labels, *skipped}
    corpus, labels = trained.dataset.corpus, trained.dataset.labels

    def pool_of(rows: Array) -> list[int]:
        waiting = [row for row in rows.tolist() if corpus.text_digests[row] not in done]
        readable = [row for row in waiting if not (corpus.blank[row] or corpus.unmentioned[row])]
        return random.Random(len(done)).sample(readable, min(len(readable), _POOL))

    if not (pool := pool_of(labels.unlabelled)):
        # Once all have a label, the labels that the model doubts are worth a second look.
        answers = {row: trained.answers[row] or NONE for row in pool_of(labels.train)}
        doubted = [row for row, answer in answers.items() if answer not in labels.of(row)]
        return [_card(trained, row, trained.answers[row]) for row in doubted[:PAGE]]
    checks, rest = pool[:_SPOT_CHECKS], pool[_SPOT_CHECKS:]
    documents = [corpus.documents[row] for row in rest]
    openings = [document._replace(text=document.text[:_OPENING]) for document in documents]
    chosen = []
    if rest:
        with suppress(TextmineError):  # All are copies of labelled texts.
            chosen = [rest[i] for i in choose(trained.pipeline, openings, _INFORMATIVE)]
    half = _INFORMATIVE // 2
    order = [*chosen[:half], *checks[:1], *chosen[half:], *checks[1:]]
    return [
        _card(trained, row, trained.answers[row]) | {"spot_check": row in checks} for row in order
    ]


def summary(bench: Workbench, by: list[str], date_format: str, once: bool) -> Summary:
    """Of the model's answers, as if `predict` had written them."""
    trained = bench.trained
    pipeline, ranking, dataset = trained.pipeline, trained.ranking, trained.dataset
    rows = [
        {name: document.columns[name] for name in bench.columns if name in document.columns}
        | {
            "id": document.id,
            "text": document.text,
            "labels": [pipeline.labels_[k] for k in given],
            "names": [pipeline.names_[k] for k in given],
            "note": Silence.UNMENTIONED.value if outside else "",
        }
        for document, outside, given in zip(
            dataset.corpus.documents,
            dataset.corpus.unmentioned,
            ranking.given(),
            strict=False,
        )
    ]
    table = [("The documents", Rows(range(1, len(rows) + 1), rows))]
    return Summary(lambda: table, by, date_format or None, once, format_option="“written”:")


def explained(trained: Trained, text: str, label: str | None = None) -> dict[str, Any]:
    """A text that was typed in has none of the other columns."""
    pipeline = trained.pipeline
    document = pipeline.document(text, dict.fromkeys(pipeline.featurizers_.columns, ""))
    explanation = pipeline.explain(document, label)
    return explanation | {"pieces": highlighted(text, explanation)}


def _card(trained: Trained, row: int, label: str) -> dict[str, Any]:
    dataset, pipeline, ranking = trained.dataset, trained.pipeline, trained.ranking
    document = dataset.corpus.documents[row]
    text = excerpt(pipeline.focused([document.text])[0] or document.text, _EXCERPT)
    (best,) = predictions(pipeline, Batch.of([document]), top=_CHOICES)
    label = label or next(iter(best["labels"]), "")
    number = pipeline.number(label) if label else None
    return {
        "digest": dataset.corpus.text_digests[row],
        "id": document.id,
        "text": document.text if document.text != text else None,
        "pieces": highlighted(text, explain(pipeline, text, document.columns, number, _REASONS)),
        "given": [pipeline.labels_[k] for k in ranking.labels[row][ranking.chosen[row]]],
        "best": list(zip(best["labels"], best["scores"], strict=True)),
        "labels": dataset.labels.of(row),
    }


def _wilson(right: int, count: int) -> dict[str, float] | None:
    """A share with its 95% interval."""
    if not count:
        return None
    centre = (right + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * (right * (count - right) / count + _Z**2 / 4) ** 0.5 / (count + _Z**2)
    return {
        "share": right / count,
        "low": max(centre - margin, 0),
        "high": min(centre + margin, 1),
        "checks": count,
    }


def _in_words(edit: Edit, names: dict[str, str]) -> str:
    if isinstance(edit, Label):
        labels = ", ".join(names.get(label, label) for label in edit.labels)
        return f"Labelled document {edit.id}: {labels or 'no label'}"
    if isinstance(edit, AddConcept):
        return f"Added the concept {edit.name}"
    assert isinstance(edit, WordEdit)  # An undo does not stand.
    done = "Added" if isinstance(edit, AddKeyword | AddExclusion) else "Removed"
    what = "keyword" if isinstance(edit, AddKeyword | RemoveKeyword) else "exclusion"
    return f"{done} the {what} {edit.text} for {names.get(edit.concept, edit.concept)}"
