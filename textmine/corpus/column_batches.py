"""Rows by column, kept on disk until all the columns are known."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from .rows import Row


class ColumnBatch(NamedTuple):
    """A number of rows, and their values by column."""

    size: int
    columns: dict[str, Any]


def by_column(convert: Callable[[list[Any]], Any], rows: list[Row]) -> ColumnBatch:
    names = dict.fromkeys(chain.from_iterable(rows))
    columns = {name: convert(list(map(dict.get, rows, repeat(name)))) for name in names}
    return ColumnBatch(len(rows), columns)


@contextmanager
def spooled(
    parts: Iterable[ColumnBatch],
) -> Iterator[tuple[list[str], Callable[[], Iterator[ColumnBatch]]]]:
    """All the columns' names, and the parts again. A late row may bring a new column."""
    names: dict[str, None] = {}
    with TemporaryFile() as waiting:
        count = 0
        for part in parts:
            names |= dict.fromkeys(part.columns)
            pickle.dump(part, waiting, 5)
            count += 1

        def again() -> Iterator[ColumnBatch]:
            waiting.seek(0)
            return (pickle.load(waiting) for _ in range(count))

        yield list(names), again
