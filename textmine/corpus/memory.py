"""Rows that a Python program holds."""

from collections.abc import Iterator
from typing import Any

from .layout import Layout
from .rows import CELL_BYTES, ROWS, Row, Rows, Unread, cell_size

_MOST_BYTES = 1 << 22


def memory_rows(table: Any, layout: Layout) -> Iterator[Rows]:
    """The rows of a pandas, Polars or Arrow table, or a list of dicts, texts or pairs."""
    if hasattr(table, "notna") and hasattr(table, "columns"):
        table = table.astype(object).where(table.notna(), None).to_dict("records")
    elif hasattr(table, "to_dicts") or hasattr(table, "to_pylist"):
        table = table.to_dicts() if hasattr(table, "to_dicts") else table.to_pylist()
    elif hasattr(table, "notna"):
        table = table.astype(object).where(table.notna(), None)

    def row(item: Any) -> Row:
        if isinstance(item, Unread):
            return item
        if isinstance(item, dict):
            return {str(name): _plain(cell) for name, cell in item.items()}
        if isinstance(item, tuple | list) and len(item) == 2:
            return {layout.text[0]: item[0], layout.labels: item[1]}
        return {layout.text[0]: item}

    some: list[Row] = []
    first, size = 1, 0
    for each in map(row, table):
        some.append(each)
        size += cell_size(each) + CELL_BYTES * len(each)
        if len(some) == ROWS or size >= _MOST_BYTES:
            yield Rows(range(first, first + len(some)), some, size)
            first, some, size = first + len(some), [], 0
    if some:
        yield Rows(range(first, first + len(some)), some, size)


def _plain(cell: Any) -> Any:
    """NumPy's values as Python's, and pandas's mark of an empty cell as None."""
    if hasattr(cell, "tolist"):
        return cell.tolist()
    return None if type(cell).__name__ == "NAType" else cell
