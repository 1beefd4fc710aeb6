"""How well an ontology's keywords fit the documents, before any training."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from ..base.arrays import Sparse, document_counts, indicator, row_sizes
from ..base.errors import some
from ..base.notes import Note, Remark, listed
from ..keywords.syntax import Pattern, parse
from ..models.contracts import Table
from ..taxonomy.taxonomy import Keyword, Taxonomy
from .dataset import Dataset, Keywords

_LISTED_WORDS = 50


class KeywordHealth:
    """Findings from the training and unlabelled documents. Empty if keywords were not matched."""

    def __init__(self, dataset: Dataset) -> None:
        self.tables: list[Table] = []
        self.notes: list[Note] = []
        """The findings that training should mention."""
        self.unmatched: float | None = None
        """The share of documents in which no keyword occurs."""
        self.matched: dict[str, int] = {}
        """For each concept, the documents that hold one of its keywords."""
        if not (dataset.keywords and dataset.taxonomy):
            return
        self._find_described(dataset.taxonomy, "encoder" in dataset.featurizers.members_)
        self._find_unreadable(dataset.keywords, dataset.taxonomy)
        self._find_shared(dataset.keywords, dataset.taxonomy)
        present = dataset.keywords.matches[np.flatnonzero(~dataset.corpus.in_test)].sign()
        if present.shape[0]:
            self.unmatched = float(np.mean(row_sizes(present) == 0))
            self._judge_keywords(present, dataset.keywords, dataset.taxonomy)
            self._judge_concepts(present, dataset.taxonomy)
            self._list_words(dataset.keywords, dataset.taxonomy)

    def _find_described(self, taxonomy: Taxonomy, encoded: bool) -> None:
        """A concept with a description, and only its name as a keyword, need not match."""
        has_keywords = {k.concept for k in taxonomy.keywords if k.text != taxonomy.names[k.concept]}
        described = {k for k, text in enumerate(taxonomy.definitions) if text} | set(
            taxonomy.examples
        )
        self._by_meaning = described - has_keywords if encoded else set()
        if not encoded and (taxonomy.examples or (described and not has_keywords)):
            self.notes.append(Note(Remark.DESCRIPTIONS_UNUSED))

    def _find_unreadable(self, keywords: Keywords, taxonomy: Taxonomy) -> None:
        wordless = [taxonomy.keywords[i] for i in keywords.unreadable]
        rows = [[keyword.text, taxonomy.names[keyword.concept]] for keyword in wordless]
        self._add(Table("Keywords that cannot be read", ["keyword", "concept"], rows))
        self.notes += listed({Remark.UNREADABLE_KEYWORDS: [text for text, _ in rows]})

    def _list_words(self, keywords: Keywords, taxonomy: Taxonomy) -> None:
        """Those with the most spellings first, since a wrong one is likeliest there."""
        spellings = defaultdict(list)
        for (pattern, word), count in sorted(keywords.pile.words.items(), key=_commonest_first):
            spellings[pattern].append(f"{word} ({count:,})")
        matching = [i for i in keywords.counted if keywords.patterns[i] in spellings]
        rows = []
        for i in sorted(matching, key=lambda i: -len(spellings[keywords.patterns[i]])):
            keyword, words = taxonomy.keywords[i], spellings[keywords.patterns[i]]
            rows.append([keyword.text, taxonomy.names[keyword.concept], some(words, _LISTED_WORDS)])
        self._add(Table("What each keyword matched", ["keyword", "concept", "words"], rows))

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
        names = {k.text for k in taxonomy.keywords if _is_name(k)}
        absent, common = [], []
        for i in keywords.counted:
            text, concept = taxonomy.keywords[i].text, taxonomy.keywords[i].concept
            if not shares[i] and concept not in self._by_meaning:
                absent.append([text, taxonomy.names[concept]])
            elif shares[i] > 1 / 2:
                common.append([text, taxonomy.names[concept], shares[i]])
        self._add(Table("Keywords found nowhere", ["keyword", "concept"], absent))
        capitalised = [text for text, _ in absent if text in names]
        self._add(
            Table("Keywords present in most documents", ["keyword", "concept", "share"], common)
        )
        typed = [text for text, concept in absent if text != concept]  # A name need not occur.
        self.notes += listed({Remark.ABSENT_KEYWORDS: typed, Remark.ABSENT_NAMES: capitalised})

    def _judge_concepts(self, present: Sparse, taxonomy: Taxonomy) -> None:
        names = taxonomy.names
        concepts = indicator([[keyword.concept] for keyword in taxonomy.keywords], len(names))
        sizes = document_counts(present @ concepts)
        self.matched = dict(zip(taxonomy.ids, sizes.tolist(), strict=True))
        unmatched = [[names[k]] for k in np.flatnonzero(sizes == 0) if k not in self._by_meaning]
        matched = [(names[k], int(sizes[k])) for k in np.argsort(-sizes, kind="stable") if sizes[k]]
        self._add(Table("Concepts that match nothing", ["concept"], unmatched))
        self._add(Table("Documents that match each concept", ["concept", "documents"], matched))

    def _add(self, table: Table) -> None:
        if table.rows:
            self.tables.append(table)


def _is_name(keyword: Keyword) -> bool:
    parsed = parse(keyword.text, keyword.syntax)
    return isinstance(parsed, Pattern) and parsed.match == "name"


def _commonest_first(entry: tuple[tuple[int, str], int]) -> tuple[int, str]:
    (_, word), count = entry
    return -count, word
