"""How well an ontology's keywords fit the documents, before any training."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import document_counts, indicator
from ..base.errors import some
from ..models.contracts import Table

if TYPE_CHECKING:
    from .dataset import Dataset


class KeywordHealth:
    """Findings from the training and unlabelled documents. Empty if keywords were not matched."""

    def __init__(self, dataset: Dataset) -> None:
        self.tables: list[Table] = []
        self.notes: list[str] = []
        """The findings that training should mention."""
        self.unmatched: float | None = None
        """The share of documents in which no keyword occurs."""
        if dataset.keywords is None or not dataset.taxonomy:
            return
        names, keywords = dataset.taxonomy.names, dataset.taxonomy.keywords
        counted = dataset.counted_keywords.tolist()
        alike = defaultdict(list)
        for i in counted:
            alike[dataset.keyword_patterns[i]].append(keywords[i])
        self._add(
            "Keywords shared by concepts",
            ["keyword", "concepts"],
            [
                [same[0].text, "; ".join(names[k.concept] for k in same)]
                for same in alike.values()
                if len(same) > 1
            ],
            note=True,
        )
        found = dataset.keywords[np.concatenate([dataset.train, dataset.unlabelled])].sign()
        if not (documents := found.shape[0]):
            return
        self.unmatched = float(np.mean(np.diff(found.indptr) == 0))
        hits = document_counts(found).tolist()
        self._add(
            "Keywords found nowhere",
            ["keyword", "concept"],
            [[keywords[i].text, names[keywords[i].concept]] for i in counted if not hits[i]],
            note=True,
        )
        self._add(
            "Keywords present in most documents",
            ["keyword", "concept", "share"],
            [
                [keywords[i].text, names[keywords[i].concept], hits[i] / documents]
                for i in counted
                if hits[i] > documents / 2
            ],
        )
        by_concept = found @ indicator([[keyword.concept] for keyword in keywords], len(names))
        sizes = document_counts(by_concept)
        self._add(
            "Concepts that match nothing",
            ["concept"],
            [[names[k]] for k in np.flatnonzero(sizes == 0)],
        )
        self._add(
            "Documents that match each concept",
            ["concept", "documents"],
            [[names[k], int(sizes[k])] for k in np.argsort(-sizes, kind="stable") if sizes[k]],
        )

    def _add(
        self, title: str, columns: list[str], rows: list[list[str | float]], note: bool = False
    ) -> None:
        if rows:
            self.tables.append(Table(title, columns, rows))
            self.notes += [
                f"{title}: {some(str(row[0]) for row in rows)}. `textmine check` lists them."
            ] * note
