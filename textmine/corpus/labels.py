"""From labels as people typed them to their ids."""

from __future__ import annotations

import unicodedata
from collections import Counter


def label_key(label: str) -> str:
    """What spellings of one label have in common."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def label_ids(counts: Counter[str], later: Counter[str]) -> dict[str, str]:
    """Each spelling's id: that label's commonest spelling in `counts`, or else in `later`."""
    spellings = sorted(counts | later, key=lambda label: (-counts[label], -later[label], label))
    ids: dict[str, str] = {}
    return {label: ids.setdefault(label_key(label), label) for label in spellings}
