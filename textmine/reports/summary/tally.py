"""Counting documents by their labels and by any other columns."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...base.arrays import Array, Sparse, document_counts
from ...base.catalogue import Refusal
from ...base.notes import Note, Remark, listed
from ...corpus.rows import Row
from ...corpus.writers import free_name
from .estimation import Checks, Estimates, Estimator
from .facets import Facet
from .labels import Labels

_ROWS_AT_ONCE = 10_000
_DIGITS = 4
_MOST_ESTIMATES = 5_000_000
"""Groups times labels, since each takes some dense arrays."""
_EXPECTED_CHECKS = 12
"""A random sample hardly ever misses a period that should have so many."""


class Tally(NamedTuple):
    """The groups that some facets' values make, in the order of those values."""

    values: Array
    """Groups by facets: the place of each value."""
    members: Sparse
    """Groups by documents. One with several values of a facet is in a group for each."""
    sizes: Array
    counts: Sparse
    """Groups by labels."""
    estimates: Estimates | None


@dataclass
class Summary:
    """It holds numbers for each document, and no text."""

    labels: Labels
    matrix: Sparse
    """Documents by labels."""
    rows: Array
    """The documents that count."""
    facets: list[Facet]
    """Those that the user asked for."""
    confidence: Array
    """In each document's first label."""
    subject: Facet | None = None
    tone: Facet | None = None
    checks: Checks | None = None
    remarks: list[Note] = field(default_factory=list)

    @property
    def dated(self) -> Facet | None:
        return next((facet for facet in self.facets if facet.dated), None)

    @property
    def subjects(self) -> list[Facet]:
        """What every figure is grouped by first."""
        return [self.subject] if self.subject else []

    @property
    def groupings(self) -> list[Facet]:
        """Each facet that the page shows, once."""
        return list(dict.fromkeys(filter(None, [self.subject, *self.facets, self.tone])))

    @cached_property
    def estimator(self) -> Estimator | None:
        tops = np.flatnonzero([not parents for parents in self.labels.parents])
        return Estimator(self.matrix, self.rows, self.checks, tops) if self.checks else None

    @property
    def notes(self) -> list[Note]:
        if not (dated := self.dated):
            return self.remarks
        unsampled = []
        if checks := self.checks:
            drawn = dated.matrix[checks.rows[checks.drawn]]
            expected = document_counts(dated.matrix[self.rows]) * drawn.shape[0] / len(self.rows)
            missed = np.flatnonzero(
                (expected >= _EXPECTED_CHECKS) & ~document_counts(drawn).astype(bool)
            )
            unsampled = [dated.values[k] for k in missed]
        found = {Remark.STRAY_PERIODS: dated.strays, Remark.UNSAMPLED: unsampled}
        return [*self.remarks, *listed(found)]

    def without_repeated_stories(self, stories: Array) -> Array:
        """Of `rows`, the first of each story in its earliest period, for each subject."""
        rows = self.rows
        if self.subject:
            stories = stories * len(self.subject.values) + _first_values(self.subject)
        if dated := self.dated:
            rows = rows[np.argsort(_first_values(dated)[rows], kind="stable")]
        return np.sort(rows[np.unique(stories[rows], return_index=True)[1]])

    def tally(self, facets: Sequence[Facet]) -> Tally:
        shape = [len(facet.values) for facet in facets]
        if math.prod(shape) >= 2**63:
            raise _too_many()
        rows, keys = self.rows, np.zeros(len(self.rows), np.int64)
        for facet, width in zip(facets, shape, strict=True):
            own = facet.matrix[rows]
            rows, keys = (np.repeat(a, np.diff(own.indptr)) for a in (rows, keys))
            keys = keys * width + own.indices
        order = np.argsort(keys.astype(np.min_scalar_type(math.prod(shape))), kind="stable")
        keys = keys[order]
        bounds = np.append(np.flatnonzero(np.diff(keys, prepend=-1)), len(keys))
        values = np.array(np.unravel_index(keys[bounds[:-1]], shape or [1]))[: len(shape)].T
        size = len(values), self.matrix.shape[0]
        members = csr_array((np.ones(len(rows), np.int32), rows[order], bounds), shape=size)
        if self.estimator and len(values) * len(self.labels) > _MOST_ESTIMATES:
            raise _too_many()
        estimates = self.estimator.of(members) if self.estimator else None
        return Tally(values, members, np.diff(bounds), members @ self.matrix, estimates)

    def figures(self, tally: Tally) -> tuple[Array, Array, Array]:
        """The groups, labels and counts that there is something to say of, the largest first.

        A label that the checks found has an estimate in every group, even with no answer there.
        """
        if not self.checks:
            cells = tally.counts.tocoo()
            groups, labels, counts = cells.row, cells.col, cells.data
        else:
            dense = tally.counts.toarray()
            groups, labels = np.nonzero(dense + document_counts(self.checks.truth))
            counts = dense[groups, labels]
        order = np.lexsort((labels, -counts, groups))
        return groups[order], labels[order], counts[order]

    def sheet(self) -> Iterator[list[Row]]:
        """A row for each label of each group. Its share is of the group's documents."""
        facets = [*self.subjects, *self.facets]
        tally = self.tally(facets)
        groups, labels, counts = self.figures(tally)
        own: dict[str, Any] = {
            "label": np.array(self.labels.ids, object)[labels],
            "name": np.array(self.labels.names, object)[labels],
        }
        if self.labels.is_tree:
            parents = ["; ".join(self.labels.ids[k] for k in each) for each in self.labels.parents]
            own["parent"] = np.array(parents, object)[labels]
        own |= {"documents": counts, "share": (counts / tally.sizes[groups]).round(_DIGITS)}
        if tally.estimates:
            found = tally.estimates.share, *tally.estimates.interval
            for name, table in zip(("estimate", "low", "high"), found, strict=True):
                own[name] = table[groups, labels].round(_DIGITS)
        titles = {facet.title for facet in facets}
        columns = {}
        for facet, places in zip(facets, tally.values.T, strict=True):
            name = free_name(facet.title, titles) if facet.title.lower() in own else facet.title
            columns[name] = np.array(facet.values, object)[places[groups]]
        columns |= own
        for start in range(0, len(groups), _ROWS_AT_ONCE):
            part = (column[start : start + _ROWS_AT_ONCE].tolist() for column in columns.values())
            yield [dict(zip(columns, row, strict=True)) for row in zip(*part, strict=True)]


def _first_values(facet: Facet) -> Array:
    return facet.matrix.indices[facet.matrix.indptr[:-1]]


def _too_many() -> Refusal:
    return Refusal("The columns have too many combinations. Group by fewer.")
