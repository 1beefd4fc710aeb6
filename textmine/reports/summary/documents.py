"""The documents that the summary's page quotes, and those that it lists behind its figures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.arrays import Array, Sparse
from ...base.catalogue import Catalogue
from ...base.errors import excerpt
from .. import listing
from ..listing import Listed, Source
from .findings import Finding
from .tables import Where
from .tally import Summary, Tally

if TYPE_CHECKING:
    from ...pipeline.scorer import Scorer

_LISTED = 6000
"""In all. More make the page heavier."""
_QUOTED = 2
_DETAIL_CHARACTERS = 60


class Documents:
    def __init__(
        self,
        summary: Summary,
        sources: Callable[[Array], Iterable[Source]],
        model: Scorer | None,
        words: Catalogue,
    ) -> None:
        self._summary, self._sources, self._model, self._words = summary, sources, model, words
        self._facets = summary.groupings
        labels = zip(summary.labels.ids, summary.labels.names, strict=True)
        self.label_names = [
            name if label else words.gettext("(no label)") for label, name in labels
        ]

    def link(self, where: Where, label: int | None, size: int) -> str:
        return listing.link(size, [*map(where.get, self._facets), label])

    def driving(self, finding: Finding, quoted: list[int]) -> list[int]:
        """A few of a finding's documents: none `quoted` already, or that a check showed wrong."""
        summary = self._summary
        rows = summary.rows[~np.isin(summary.rows, quoted)]
        if not finding.where and finding.label is None:
            return []
        for facet, value in finding.where.items():
            rows = rows[_has(facet.matrix[rows], value)]
        if finding.label is None:
            return listing.spread(rows, _QUOTED).tolist()
        confirmed = rows[:0]
        if checks := summary.checks:
            confirmed = np.intersect1d(rows, checks.rows[_has(checks.truth, finding.label)])
            rows = np.setdiff1d(rows, checks.rows)
        rows = rows[_has(summary.matrix[rows], finding.label)]
        surest = rows[np.argsort(-summary.confidence[rows], kind="stable")]
        return np.append(confirmed, surest)[:_QUOTED].tolist()

    def read(self, tally: Tally | None, quoted: list[list[int]]) -> dict[int, Listed]:
        """By row: the quoted ones, and some of each label in each of a tally's groups."""
        chosen = [np.array(rows, int) for rows in quoted]
        rows = np.unique(np.concatenate([*chosen, self._fair_sample(tally) if tally else []]))
        if not len(rows := rows.astype(int)):
            return {}
        sources = list(self._sources(rows))
        matrices = [*(facet.matrix for facet in self._facets), self._summary.matrix]
        codes = list(map(list, zip(*(_by_row(matrix[rows]) for matrix in matrices), strict=True)))
        texts = self._excerpts(sources, codes)
        return {
            row: Listed(self._details(source, own), text, source.url, own)
            for row, source, text, own in zip(rows.tolist(), sources, texts, codes, strict=True)
        }

    def as_json(self, listed: dict[int, Listed]) -> dict[str, Any]:
        """For `listing.js`."""
        gettext = self._words.gettext
        values = [[value or gettext("(empty)") for value in f.values] for f in self._facets]
        return {
            "names": [*values, self.label_names],
            "documents": list(listed.values()),
            "shown": gettext("This page has {n} of them.", n="{n}"),
            "rest": gettext("For all, filter the file of predictions by these values."),
        }

    def _fair_sample(self, tally: Tally) -> Array:
        summary = self._summary
        if len(summary.rows) <= _LISTED:
            return summary.rows
        rows, labels = summary.matrix[tally.members.indices].nonzero()
        groups = np.repeat(np.arange(len(tally.sizes)), tally.sizes)[rows]
        cells = labels.astype(np.int64) * len(tally.sizes) + groups
        order = np.argsort(cells, kind="stable")
        _, starts, sizes = np.unique(cells[order], return_index=True, return_counts=True)
        most, documents = listing.fair_share(sizes, _LISTED), tally.members.indices[rows[order]]
        shown = listing.spread(np.arange(len(sizes)), _LISTED)
        return np.concatenate(
            [listing.spread(documents[starts[k] :][: sizes[k]], most) for k in shown]
        )

    def _excerpts(self, sources: list[Source], codes: list[list[list[int]]]) -> list[str]:
        subject, model = self._summary.subject, self._model
        subjects = [subject.values[own[0][0]] if subject else "" for own in codes]
        if not model:
            return list(map(listing.from_mention, (source.text for source in sources), subjects))
        known = {label: k for k, label in enumerate(model.labels_)}
        ids, places = self._summary.labels.ids, defaultdict(list)
        for place, name in enumerate(subjects):
            places[name].append(place)
        texts: dict[int, str] = {}
        for name, own in places.items():
            labels = [known.get(ids[self._narrowest(codes[place][-1])]) for place in own]
            found = listing.passages(
                model.subjects.get(name, model), [sources[p] for p in own], labels
            )
            texts |= dict(zip(own, found, strict=True))
        return [texts[place] for place in range(len(sources))]

    def _narrowest(self, labels: list[int]) -> int:
        return max(labels, key=lambda k: len(self._summary.labels.above(k)))

    def _details(self, source: Source, codes: list[list[int]]) -> str:
        """A document's id and its facets' values, on one line."""
        by_facet = zip(self._facets, codes, strict=False)
        values = [", ".join(facet.values[k] for k in own) for facet, own in by_facet]
        return " · ".join(
            excerpt(text, _DETAIL_CHARACTERS) for text in (*values, source.id) if text
        )


def _has(matrix: Sparse, column: int) -> Array:
    return matrix[:, [column]].toarray().ravel().astype(bool)


def _by_row(matrix: Sparse) -> list[list[int]]:
    return [own.tolist() for own in np.split(matrix.indices, matrix.indptr[1:-1])]
