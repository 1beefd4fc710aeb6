"""From labels as people typed them to the columns of a matrix."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Sparse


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


def indicators(documents: Sequence[Sequence[str]], columns: dict[str, int], width: int) -> Sparse:
    """Documents by labels: 1 where a document has the label."""
    indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(documents)), np.int32)
    indptr = np.cumsum([0, *map(len, documents)], dtype=np.int32)
    matrix = csr_array((np.ones_like(indices), indices, indptr), shape=(len(documents), width))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix
