"""From labels as people typed them to their ids."""

from __future__ import annotations

import ast
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from .rows import single_text

NONE = "(none)"
"""The label of a document that belongs to no concept."""

_SEPARATORS = re.compile(r"[;|；\n]")
_URI = re.compile(r"<?https?://[^<>;|]+>?")
_LONGEST_LIST = 100_000
"""In characters. Python's parser could run out of memory on a longer one."""
_PRINTED = re.compile(
    r"(?:array|tensor)\((\[.*\])[^\]]*\)|(?:c|list|List|WrappedArray|ArraySeq)(\(.*\))"
    r"""|(\[[^\[\]]*\]|\[[\[{"'].*\]|\{.*\}|\(\s*(?:["'].*|[\d\s.]+,[\d\s.,]*)\))""",
    re.S,
)
"""A list as Python, NumPy, R, Java, Spark or PostgreSQL prints it."""
_EMPTY_LISTS = {"set()", "()", "character(0)"}
_QUOTED_ITEM = r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'"""
_ITEM = re.compile(rf"\s*(?:{_QUOTED_ITEM}|([^,;]+))", re.S)
_NUMBERS = re.compile(r"(?:[\d.\s]|True|False)+")
_WRAPPERS = "uri", "choices", "cats", "labels", "label", "name", "value", "text", "id"
"""The fields in which annotation tools put a label, or a list of them."""
_YES = {"1", "true", "t", "yes", "y", "x", "sì", "si", "vero", "是", "✓"}
_NO = {"0", "false", "f", "no", "n", "falso", "否", "", "-1"}
_SCORE = re.compile(r"[01]([.,]\d*)?")
_LEAST_SCORE = 0.5
_TEXT = {str}


def labels_in(cell: Any) -> Sequence[str]:
    """The labels of a cell, as they are written. However `NONE` is typed, it comes out as that."""
    if type(cell) is str and len(cell) < _LONGEST_LIST:
        return _remembered(cell)
    if type(cell) is list and _TEXT.issuperset(map(type, cell)):
        return _remembered(tuple(cell))
    return _checked(_items(cell) if isinstance(cell, list | tuple | dict) else _parts(cell))


@lru_cache(1 << 12)
def _remembered(cell: str | tuple[str, ...]) -> Sequence[str]:
    return _checked(_parts(cell) if isinstance(cell, str) else list(cell))


def _checked(parts: list[str]) -> tuple[str, ...]:
    labels = tuple(filter(None, map(str.strip, parts)))
    if not any(map(_means_none, labels)):
        return labels
    if others := [label for label in labels if not _means_none(label)]:
        raise ValueError(f"{NONE} stands beside the label {others[0]!r}. Keep one of the two.")
    return (NONE,)


def flag(cell: Any) -> bool | None:
    """Whether a cell says yes, or None if it is no flag. A score counts from a half."""
    text = single_text(cell, "flag").strip().casefold()
    if _SCORE.fullmatch(text):
        return float(text.replace(",", ".")) >= _LEAST_SCORE
    return text in _YES if text in _YES or text in _NO else None


def flagged(flags: Mapping[str, Any]) -> list[str]:
    """The names whose cells say yes. If all say no that is `NONE`, and if all are empty nothing."""
    for name, cell in flags.items():
        if flag(cell) is None:
            raise ValueError(f"{name!r} has {cell!r:.40}, where 0 or 1 was expected.")
    if all(
        single_text(cell, "flag").strip() in ("", "-1") for cell in flags.values()
    ):  # Not scored.
        return []
    return [str(name) for name, cell in flags.items() if flag(cell)] or [NONE]


def is_none(labels: Sequence[str]) -> bool:
    return NONE in labels


def _means_none(label: str) -> bool:
    return label[0] in "(（" and label_key(label) == NONE


def _parts(value: Any) -> list[str]:
    cell = single_text(value, "label").strip()
    if cell in _EMPTY_LISTS:
        return []
    if len(cell) < _LONGEST_LIST and (printed := _PRINTED.fullmatch(cell)):
        return _printed_items(printed[printed.lastindex or 0])
    if "://" in cell and all(map(_URI.fullmatch, cell.split())):  # As Annif lists them.
        return [uri.strip("<>") for uri in cell.split()]
    return _SEPARATORS.split(cell)


def _printed_items(printed: str) -> list[str]:
    inner = printed[1:-1]
    if _NUMBERS.fullmatch(inner):  # NumPy puts no commas.
        return inner.split()
    with suppress(json.JSONDecodeError, RecursionError):
        return _items(json.loads(printed))
    if re.search(r"""["']\s*:""", inner):
        with suppress(SyntaxError, TypeError, RecursionError, MemoryError):
            return _items(ast.literal_eval(printed))
    return [re.sub(r"\\(.)", r"\1", "".join(item)) for item in _ITEM.findall(inner)]


def _items(value: Any) -> list[str]:
    if isinstance(value, list | tuple | set):
        return [label for item in value for label in _items(item)]
    if not isinstance(value, dict):
        return [single_text(value, "label")]
    if isinstance(paths := value.get("taxonomy"), list):  # Label Studio's, from root to leaf.
        return _items([path[-1] if isinstance(path, list) and path else path for path in paths])
    wrapper = next((name for name in _WRAPPERS if name in value), None)
    scores = all(isinstance(each, bool | float | None) or each in (0, 1) for each in value.values())
    if scores and wrapper not in ("label", "id"):  # As spaCy's `cats`.
        return flagged(value)
    if wrapper is None:
        raise ValueError("the label is a dict, where text was expected. Name a field with a dot.")
    return _items(value[wrapper])


def label_key(label: str) -> str:
    """What spellings of one label have in common."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def label_ids(counts: Counter[str], later: Counter[str]) -> dict[str, str]:
    """Each spelling's id: that label's commonest spelling in `counts`, or else in `later`."""
    spellings = sorted(counts | later, key=lambda label: (-counts[label], -later[label], label))
    ids: dict[str, str] = {}
    return {label: ids.setdefault(label_key(label), label) for label in spellings}
