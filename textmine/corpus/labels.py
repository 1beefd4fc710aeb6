"""From labels as people typed them to their ids."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain


def label_key(label: str) -> str:
    """What spellings of one label have in common."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def label_ids(documents: Sequence[Sequence[str]], preferred: int) -> dict[str, str]:
    """Each spelling's id: the commonest spelling of that label among the first documents."""
    counts = Counter(chain.from_iterable(documents[:preferred]))
    later = Counter(chain.from_iterable(documents[preferred:]))
    spellings = sorted(counts | later, key=lambda label: (-counts[label], -later[label], label))
    ids: dict[str, str] = {}
    return {label: ids.setdefault(label_key(label), label) for label in spellings}
