"""Tables that are no corpus: reading one, and keeping what a person has typed in one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from ..base.errors import TextmineError
from ..corpus.account import Account
from ..corpus.files import suffix
from ..corpus.layout import Layout
from ..corpus.opening import Opener
from ..corpus.rows import Row, cell_text, column_key
from ..corpus.sources import Source
from ..corpus.writers import FORMATS
from .registry import Registry

SUGGESTED = "suggested"
"""The column of a sheet from `suggest`, right after the one to be filled in."""
DRAWN, AT_RANDOM = "drawn", "at random"
"""A random sample has that column. Each cell is those words, and its place in the draw."""


def read_rows(
    path: Path, layout: Layout, account: Account | None = None
) -> Iterator[tuple[int, Row]]:
    """The rows of a table in any installed reader's format, each with its line."""
    opener = Opener(layout, Registry().components("reader"))
    for read in opener.read(Source(path), account or Account()):
        yield from zip(read.rows.lines, read.rows.rows, strict=True)


def refuse_filled(output: Path, labels: str = "") -> None:
    """Stop if `output` is a keyword sheet, or a sheet from `suggest` with any answer in it.

    With `labels`, any table with something in that column counts as filled in.
    """
    if suffix(output) not in FORMATS or not output.is_file():
        return
    layout = Layout([SUGGESTED, "keywords", "labels"], ragged=True, quoting=True)
    filled = False
    with suppress(TextmineError):  # What cannot be read is no sheet of ours.
        rows = (row for _, row in read_rows(output, layout))
        first = next(rows, {})
        if typed := _typed_columns(list(map(column_key, first)), labels):
            cells = (
                cell
                for row in chain([first], rows)
                for name, cell in row.items()
                if column_key(name) in typed
            )
            filled = any(cell != [] and cell_text(cell).strip() for cell in cells)
    if filled:
        raise TextmineError(
            f"{output} has been filled in, and is left as it is. Name another file with -o, or "
            "delete this one."
        )


def _typed_columns(names: list[str], labels: str) -> set[str]:
    if "scores" in names and not labels:  # Predictions, which may carry any column along.
        return set()
    typed = {column_key(labels)} if labels else set()
    if SUGGESTED in names[1:]:
        typed |= {names[names.index(SUGGESTED) - 1], "labels", "label"}
    if {"label", "keywords"} <= set(names):
        typed.add("label")
    return typed.intersection(names)
