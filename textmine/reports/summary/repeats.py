"""Documents that the predictions have more than once, as when two exports overlap."""

import numpy as np

from ...base.arrays import Array
from ...corpus.rows import Rows, cell_text
from ...pipeline.prediction import COLUMNS

_MIXER = np.int64(0x1E3779B97F4A7C15)


class Repeats:
    """A document is known by its id and text.

    Where the ids are only its rows' numbers, it is known by all its cells instead. Then equal rows
    of one file are different documents, as two people may well write the same.
    """

    def __init__(self) -> None:
        self._keys: list[Array] = []
        self._files: list[Array] = []
        self._file, self._number, self._is_numbered = "", -1, False

    def add(self, file: str, rows: Rows, text: list[str]) -> None:
        if file != self._file:
            self._file, self._number = file, self._number + 1
            self._is_numbered = cell_text(rows.column("id")[0]) in ("", "1")
        own = sorted(rows.names.keys() - {*COLUMNS, "explanation"})
        keys = np.zeros(len(rows.rows), np.int64)
        for name in own if self._is_numbered else ["id", *text]:
            keys = keys * _MIXER + _hashes(rows.column(name))
        self._keys.append(keys if own or not self._is_numbered else keys + self._number)
        self._files.append(np.full(len(keys), self._number if self._is_numbered else -1, np.int32))

    def superseded(self) -> Array:
        """Which rows come again later."""
        keys, files = np.concatenate(self._keys), np.concatenate(self._files)
        if np.diff(np.sort(keys)).all():
            return np.zeros(len(keys), bool)
        _, first_from_end, document = np.unique(keys[::-1], return_index=True, return_inverse=True)
        last = (len(keys) - 1 - first_from_end[document])[::-1]
        return np.where(files < 0, last != np.arange(len(keys)), files[last] != files)


def _hashes(cells: list[object]) -> Array:
    texts = cells if {str}.issuperset(map(type, cells)) else map(cell_text, cells)
    return np.fromiter(map(hash, texts), np.int64, len(cells))
