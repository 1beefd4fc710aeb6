"""What the workbench's screens show, as JSON values."""

from __future__ import annotations

import random
import re
from collections import Counter
from typing import Any

import numpy as np

from ...base.arrays import document_counts
from ...base.errors import TextmineError, excerpt
from ...corpus.layout import Rows
from ...keywords.focus import UNMENTIONED
from ...pipeline.explanation import explain, highlighted
from ...recipe.edits import Edit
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
_DATE_NAME = re.compile(r"dat[aeu]|day|giorno|publi|pubbl|time|日期|时间|時間", re.I)


def concepts(bench: Workbench) -> tuple[Taxonomy, dict[str, str]]:
    """The taxonomy with every edit so far, and the names of its concepts and of other labels."""
    taxonomy = bench.edits.applied(bench.recipe.unedited) or Taxonomy([], [], [], [], [], [])
    dataset = bench.trained.dataset
    names = dict(zip(taxonomy.ids, taxonomy.names, strict=True))
    return taxonomy, names | {
        label: label
        for label in dataset.label_ids[len(dataset.taxonomy or ()) :]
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
    checks = [e["agreed"] for e in edits.standing.values() if "agreed" in e]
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
    dataset, hits = trained.dataset, {}
    if dataset.keywords is not None:
        found = document_counts(dataset.keywords[: len(trained.answers)])
        patterns = dataset.keyword_patterns
        hits = {
            keyword.text: int(found[patterns[i]])
            for i, keyword in enumerate(dataset.matching["keywords"])
        }
    return {
        "definition": "" if k is None else taxonomy.definitions[k],
        "keywords": [{"text": text, "documents": hits.get(text)} for text in keywords],
        "excludes": excludes,
        "suggested": [
            w for w in trained.suggestions.get(concept_id, []) if w not in (*keywords, *excludes)
        ],
        "reads_keywords": dataset.keywords is not None,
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
    dataset = trained.dataset
    rows = [row for row in dataset.unlabelled.tolist() if dataset.text_digests[row] not in done]
    # Once all have a label, the labels that the model doubts are worth a second look.
    rows = rows or [row for row in dataset.train.tolist() if dataset.text_digests[row] not in done]
    rows = [
        row for row in rows if dataset.documents[row].text.strip() and not dataset.unmentioned[row]
    ]
    pool = random.Random(len(done)).sample(rows, min(len(rows), _POOL))
    if not set(dataset.unlabelled.tolist()).intersection(pool[:1]):
        own = [{dataset.label_ids[k] for k in dataset.labels[[row]].indices} for row in pool]
        doubted = [
            row for row, labels in zip(pool, own, strict=True) if trained.answers[row] not in labels
        ]
        return [_card(trained, row, trained.answers[row]) for row in doubted[:PAGE]]
    checks, rest = pool[:_SPOT_CHECKS], pool[_SPOT_CHECKS:]
    try:
        chosen = (
            [
                rest[i]
                for i in choose(
                    trained.pipeline, [dataset.documents[r].text[:3000] for r in rest], _INFORMATIVE
                )
            ]
            if rest
            else []
        )
    except TextmineError:
        chosen = []
    order = [*chosen[:3], *checks[:1], *chosen[3:], *checks[1:]]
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
            "note": UNMENTIONED if outside else "",
        }
        for document, outside, given in zip(
            dataset.documents,
            dataset.unmentioned,
            ranking.given(),
            strict=False,
        )
    ]
    table = [("The documents", Rows(range(1, len(rows) + 1), rows))]
    return Summary(lambda: table, by, date_format or None, once)


def explained(trained: Trained, text: str, label: str | None = None) -> dict[str, Any]:
    found = trained.pipeline.explain(text, label)
    return found | {"pieces": highlighted(text, found)}


def _card(trained: Trained, row: int, label: str) -> dict[str, Any]:
    dataset, pipeline = trained.dataset, trained.pipeline
    document, ranking = dataset.documents[row], trained.ranking
    text = excerpt(pipeline.focused([document.text])[0] or document.text, _EXCERPT)
    best = pipeline.answer([""], [document.text], top=9)[0]
    reasons = explain(
        pipeline, text, next(map(pipeline.number, filter(None, [label, *best["labels"]])), None), 10
    )
    return {
        "digest": dataset.text_digests[row],
        "id": document.id,
        "text": document.text if document.text != text else None,
        "pieces": highlighted(text, reasons),
        "given": [pipeline.labels_[k] for k in ranking.labels[row][ranking.chosen[row]]],
        "best": list(zip(best["labels"], best["scores"], strict=True)),
        "labels": [dataset.label_ids[k] for k in dataset.labels[[row]].indices],
    }


def _wilson(right: int, count: int) -> dict[str, float] | None:
    """A share with its 95% interval."""
    if not count:
        return None
    centre = (right + 1.92) / (count + 3.84)
    margin = 1.96 * (right * (count - right) / count + 0.96) ** 0.5 / (count + 3.84)
    return {
        "share": right / count,
        "low": max(centre - margin, 0),
        "high": min(centre + margin, 1),
        "checks": count,
    }


def _in_words(edit: Edit, names: dict[str, str]) -> str:
    if edit["do"] == "label":
        labels = ", ".join(names.get(label, label) for label in edit["labels"])
        return f"Labelled document {edit.get('id', '')}: {labels or 'no label'}"
    if edit["do"] == "add-concept":
        return f"Added the concept {edit['name']}"
    verb, what = edit["do"].split("-")
    done = "Added" if verb == "add" else "Removed"
    return f"{done} the {what} {edit['text']} for {names.get(edit['concept'], edit['concept'])}"
