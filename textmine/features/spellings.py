"""A readable word for each stem."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array

if TYPE_CHECKING:
    from ..text.tokens import Lexicon, Tokens

_ENOUGH_TOKENS = 2_000_000


class Spellings:
    """Each term's commonest form in the first documents of a corpus, which come in order."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[Lexicon, list[Array]]] = {}
        self._tokens = 0

    def add(self, tokens: Tokens) -> None:
        if self._tokens < _ENOUGH_TOKENS:
            self._tokens += len(tokens.ids)
            self._seen.setdefault(id(tokens.lexicon), (tokens.lexicon, []))[1].append(tokens.ids)

    def __call__(self, term: str) -> str:
        return self._commonest.get(term, term)

    @cached_property
    def _commonest(self) -> dict[str, str]:
        counts: Counter[tuple[str, str]] = Counter()
        for lexicon, ids in self._seen.values():
            totals = np.bincount(np.concatenate(ids))
            for entry in np.flatnonzero(totals).tolist():
                counts[lexicon.terms[entry], lexicon.forms[entry].lower()] += int(totals[entry])
        return dict(sorted(sorted(counts, reverse=True), key=counts.__getitem__))
