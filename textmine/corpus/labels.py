"""From labels as people typed them to their ids."""

from __future__ import annotations

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .layout import single_text

NONE = "(none)"
"""The label of a document that belongs to no concept."""

_SEPARATORS = re.compile(r"[;|；\n]")
_URI = re.compile(r"<?https?://[^<>;|]+>?")
_LONGEST_LIST = 100_000
"""In characters. Python's parser could run out of memory on a longer one."""


def labels_in(cell: Any) -> list[str]:
    """The labels of a cell. However `NONE` is typed, it comes out as that."""
    parts = cell if isinstance(cell, list | tuple) else _parts(single_text(cell, "label").strip())
    labels = [label for part in parts if (label := single_text(part, "label").strip())]
    if not any(map(_means_none, labels)):
        return labels
    if others := [label for label in labels if not _means_none(label)]:
        raise ValueError(f"{NONE} stands beside the label {others[0]!r}. Keep one of the two.")
    return [NONE]


def is_none(labels: Sequence[str]) -> bool:
    return NONE in labels


def _means_none(label: str) -> bool:
    return label[0] in "(（" and label_key(label) == NONE


def _parts(cell: str) -> list[Any]:
    if cell.startswith(("['", '["', "[]")) and len(cell) < _LONGEST_LIST:  # As pandas saves a list.
        with suppress(ValueError, SyntaxError, TypeError):
            return list(ast.literal_eval(cell))
    elif "://" in cell and all(map(_URI.fullmatch, cell.split())):  # As Annif lists them.
        return [uri.strip("<>") for uri in cell.split()]
    return _SEPARATORS.split(cell)


def label_key(label: str) -> str:
    """What spellings of one label have in common."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def label_ids(counts: Counter[str], later: Counter[str]) -> dict[str, str]:
    """Each spelling's id: that label's commonest spelling in `counts`, or else in `later`."""
    spellings = sorted(counts | later, key=lambda label: (-counts[label], -later[label], label))
    ids: dict[str, str] = {}
    return {label: ids.setdefault(label_key(label), label) for label in spellings}
