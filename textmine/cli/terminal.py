"""Tables in the terminal. Users' text stays text: no markup, and no control characters."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..base.errors import excerpt, printable
from ..base.notes import Note
from ..corpus.overview import Overview
from .accounts import print_accounts

_MOST_LABELS, _EXCERPT, _SCANNED = 40, 90, 2000


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[Any]], most: int | None = None
) -> None:
    """Text goes to the left and numbers to the right, fractions with three decimals."""
    rows = list(rows)
    if most and len(rows) > most:
        title, rows = f"{title} (the first {most} of {len(rows):,})", rows[:most]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for i, name in enumerate(header):
        words = any(isinstance(row[i], str) for row in rows)
        table.add_column(
            Text(printable(name)), justify="left" if words else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    console.print(Text(printable(title), "bold"), table, "", sep="\n")


def print_overview(overview: Overview, everything: bool = False) -> None:
    print_accounts(overview.accounts.values())
    print()
    if labels := overview.labels:
        shown = labels if everything else labels[:_MOST_LABELS]
        counts = [f"{excerpt(name, _EXCERPT)} ({size:,})" for name, size in shown]
        if shown != labels:
            counts.append(f"and {len(labels) - len(shown):,} more, which `check --all` lists")
        print(printable(f"Labels ({len(labels):,}): {'; '.join(counts)}."))
        print(f"Documents without a label: {overview.unlabelled:,}.\n")
    if documents := overview.examples:
        rows = (
            [d.id, "; ".join(d.labels), excerpt(" ".join(d.text[:_SCANNED].split()), _EXCERPT)]
            for d in documents
        )
        print_table("Some documents, as they were understood", ["id", "labels", "text"], rows)


def print_notes(notes: Iterable[Note | str]) -> None:
    for note in notes:
        print(f"Note: {printable(str(note))}")


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, int) or abs(value) >= 10_000:
        return f"{value:,.0f}"
    return "<0.001" if 0 < value < 0.0005 else f"{value:,.3f}"
