"""The user's other columns, such as a ticket's queue or a price, as a block."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

import numpy as np

from ..base.arrays import Array, Sparse, indicator
from ..base.component import Component
from ..base.options import option
from ..corpus.labels import label_key
from ..corpus.numbers import MISSING, cell_number, grouping_mark
from .featurizer import Documents, Featurizer

_MOST_VALUES = 100_000
"""Of one column. The rarest are left out first."""
_MOST_CODES = 50
"""Numbers with no more distinct values than this may be codes, so each is also a category."""
_NUMERIC_SHARE = 0.5
"""A column is numeric if this share of its filled cells are numbers. The rest are categories."""
_RANGES = 10
"""A numeric column is cut into this many equally full ranges."""


class Scheme(Component):
    """How one column is encoded: an indicator for each category, then one for each range.

    A number counts for the two nearest knots between ranges, so that a linear model can fit any
    curve through them, whatever the unit and however far the outliers lie.
    """

    name = "column scheme"

    categories_: list[str]
    knots_: Array
    """Empty unless the column is numeric."""
    grouping_: str
    """The mark between thousands."""

    def fit(self, cells: list[str]) -> Scheme:
        self.grouping_ = grouping_mark(cells)
        numbers = np.array([n for n in map(self._number, cells) if n is not None])
        filled = sum(cell.lower() not in MISSING for cell in cells)
        numeric = len(numbers) > 0 and len(numbers) >= _NUMERIC_SHARE * filled
        self.knots_ = np.empty(0)
        if numeric:
            self.knots_ = np.unique(np.quantile(numbers, np.linspace(0, 1, _RANGES + 1)))
        if numeric and len(np.unique(numbers)) > _MOST_CODES:
            cells = [cell for cell in cells if self._number(cell) is None]
        counts = Counter(category for cell in cells for category in self._categories(cell))
        self.categories_ = sorted(category for category, _ in counts.most_common(_MOST_VALUES))
        return self

    def transform(self, cells: list[str]) -> list[Sparse]:
        places = self._places
        known = [[places[c] for c in self._categories(cell) if c in places] for cell in cells]
        blocks = [indicator(known, len(places))]
        if len(self.knots_) > 1:
            blocks.append(self._between_knots(cells))
        return blocks

    def _between_knots(self, cells: list[str]) -> Sparse:
        from scipy.sparse import csr_array

        numbers = np.array(list(map(self._number, cells)), float)
        knots = np.arange(len(self.knots_))
        positions = np.interp(numbers, self.knots_, knots)
        nearness = 1 - abs(positions[:, None] - knots)
        return csr_array(np.where(nearness > 0, nearness, 0))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {category: place for place, category in enumerate(self.categories_)}

    def _number(self, cell: str) -> float | None:
        return cell_number(cell, self.grouping_)

    def _categories(self, cell: str) -> list[str]:
        """Several are separated by semicolons. 7, 7.0 and 07 are one. An empty cell has none."""
        if (number := self._number(cell)) is not None:
            return [repr(number)]
        return [key for part in cell.split(";") if (key := label_key(part))]


class OtherColumns(Featurizer):
    """Categorical and numeric columns. `data.features` is short for it."""

    name = "columns"

    columns: list[str] = option(description="The columns to learn from.")

    schemes_: list[Scheme]

    def check(self) -> None:
        if not self.columns:
            raise ValueError("`columns` names no column")

    def extract(self, documents: Documents) -> list[tuple[str, ...]]:
        return list(zip(*(documents.columns[name] for name in self.columns), strict=True))

    def fit(self, extracted: list[tuple[str, ...]]) -> None:
        self.schemes_ = [Scheme().fit(cells) for cells in self._by_column(extracted)]

    def transform(self, extracted: list[tuple[str, ...]]) -> Sparse:
        from scipy.sparse import hstack

        columns = zip(self.schemes_, self._by_column(extracted), strict=True)
        blocks = [block for scheme, cells in columns for block in scheme.transform(cells)]
        return hstack(blocks, format="csr")

    def _by_column(self, extracted: list[tuple[str, ...]]) -> list[list[str]]:
        return [[row[place] for row in extracted] for place in range(len(self.columns))]
