"""How well an ontology's keywords fit the documents, before any training."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from ..base.arrays import Sparse, document_counts, indicator, row_sizes
from ..base.notes import Note, Remark, listed
from ..models.contracts import Table
from ..taxonomy.taxonomy import Taxonomy
from .dataset import Dataset, Keywords


class KeywordHealth:
    """Findings from the training and unlabelled documents. Empty if keywords were not matched."""

    def __init__(self, dataset: Dataset) -> None:
        self.tables: list[Table] = []
        self.notes: list[Note] = []
        """The findings that training should mention."""
        self.unmatched: float | None = None
        """The share of documents in which no keyword occurs."""
        if not (dataset.keywords and dataset.taxonomy):
            return
        self._find_shared(dataset.keywords, dataset.taxonomy)
        present = dataset.keywords.matches[np.flatnonzero(~dataset.corpus.in_test)].sign()
        if present.shape[0]:
            self.unmatched = float(np.mean(row_sizes(present) == 0))
            self._judge_keywords(present, dataset.keywords, dataset.taxonomy)
            self._judge_concepts(present, dataset.taxonomy)

    def _find_shared(self, keywords: Keywords, taxonomy: Taxonomy) -> None:
        alike = defaultdict(list)
        for i in keywords.counted:
            alike[keywords.patterns[i]].append(taxonomy.keywords[i])
        shared = [
            [same[0].text, "; ".join(taxonomy.names[keyword.concept] for keyword in same)]
            for same in alike.values()
            if len(same) > 1
        ]
        self._add(Table("Keywords shared by concepts", ["keyword", "concepts"], shared))
        self.notes += listed({Remark.SHARED_KEYWORDS: [text for text, _ in shared]})

    def _judge_keywords(self, present: Sparse, keywords: Keywords, taxonomy: Taxonomy) -> None:
        shares = (document_counts(present) / present.shape[0]).tolist()
        absent, common = [], []
        for i in keywords.counted:
            text, concept, _ = taxonomy.keywords[i]
            if not shares[i]:
                absent.append([text, taxonomy.names[concept]])
            elif shares[i] > 1 / 2:
                common.append([text, taxonomy.names[concept], shares[i]])
        self._add(Table("Keywords found nowhere", ["keyword", "concept"], absent))
        self._add(
            Table("Keywords present in most documents", ["keyword", "concept", "share"], common)
        )
        self.notes += listed({Remark.ABSENT_KEYWORDS: [text for text, _ in absent]})

    def _judge_concepts(self, present: Sparse, taxonomy: Taxonomy) -> None:
        names = taxonomy.names
        concepts = indicator([[keyword.concept] for keyword in taxonomy.keywords], len(names))
        sizes = document_counts(present @ concepts)
        unmatched = [[names[k]] for k in np.flatnonzero(sizes == 0)]
        matched = [(names[k], int(sizes[k])) for k in np.argsort(-sizes, kind="stable") if sizes[k]]
        self._add(Table("Concepts that match nothing", ["concept"], unmatched))
        self._add(Table("Documents that match each concept", ["concept", "documents"], matched))

    def _add(self, table: Table) -> None:
        if table.rows:
            self.tables.append(table)
