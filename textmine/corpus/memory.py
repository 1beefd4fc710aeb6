"""Rows that a Python program holds."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from .layout import ROWS, Layout, Row, Rows


def memory_rows(table: Any, layout: Layout) -> Iterator[Rows]:
    """The rows of a pandas, Polars or Arrow table, or a list of dicts, texts or pairs."""
    if hasattr(table, "notna") and hasattr(table, "columns"):
        table = table.astype(object).where(table.notna(), None).to_dict("records")
    elif hasattr(table, "to_dicts") or hasattr(table, "to_pylist"):
        table = table.to_dicts() if hasattr(table, "to_dicts") else table.to_pylist()
    elif hasattr(table, "notna"):
        table = table.astype(object).where(table.notna(), None)

    def row(item: Any) -> Row:
        if isinstance(item, dict):
            return {str(name): _plain(cell) for name, cell in item.items()}
        if isinstance(item, tuple | list) and len(item) == 2:
            return {layout.columns[0]: item[0], layout.labels: item[1]}
        return {layout.columns[0]: item}

    number, rows = 1, map(row, table)
    while some := list(islice(rows, ROWS)):
        yield Rows(range(number, number + len(some)), some)
        number += len(some)


def _plain(cell: Any) -> Any:
    """NumPy's values as Python's, and pandas's mark of an empty cell as None."""
    if hasattr(cell, "tolist"):
        return cell.tolist()
    return None if type(cell).__name__ == "NAType" else cell
