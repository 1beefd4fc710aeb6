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
            return {str(k): v.tolist() if hasattr(v, "tolist") else v for k, v in item.items()}
        if isinstance(item, tuple | list) and len(item) == 2:
            return {layout.columns[0]: item[0], layout.labels: item[1]}
        return {layout.columns[0]: item}

    number, rows = 1, map(row, table)
    while some := list(islice(rows, ROWS)):
        yield Rows(range(number, number + len(some)), some)
        number += len(some)
