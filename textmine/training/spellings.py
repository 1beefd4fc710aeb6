"""A readable word for each stem."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.parallel import map_ordered
from ..corpus.corpus import Corpus
from ..corpus.documents import batched
from ..text.tokens import NEGATED

if TYPE_CHECKING:
    from ..text.tokenizer import Tokenizer

_ENOUGH_CHARACTERS = 4_000_000


class Spellings:
    """Each term's commonest form in the first documents, which are read again if it is asked."""

    def __init__(self, corpora: Sequence[Corpus], tokenizer: Tokenizer) -> None:
        self._corpora, self._tokenizer = corpora, tokenizer

    def __call__(self, term: str) -> str:
        word = term.removeprefix(NEGATED)
        return term.removesuffix(word) + self._commonest.get(word, word)

    def __getstate__(self) -> dict[str, Any]:
        return {"_commonest": self._commonest}

    @cached_property
    def _commonest(self) -> dict[str, str]:
        if not self._tokenizer.spaced:
            return {}
        texts = (document.text for document in chain(*self._corpora))
        sample = next(batched(texts, len, _ENOUGH_CHARACTERS, longest=_ENOUGH_CHARACTERS), [])
        seen: dict[int, Any] = {}  # Batches share a lexicon until it is full.
        for tokens in map_ordered(self._tokenizer.tokenize, batched(sample, len)):
            seen.setdefault(id(tokens.lexicon), (tokens.lexicon, []))[1].append(tokens.ids)
        counts: Counter[tuple[str, str]] = Counter()
        for lexicon, ids in seen.values():
            totals = np.bincount(np.concatenate(ids))
            for entry in np.flatnonzero(totals).tolist():
                counts[lexicon.terms[entry], lexicon.forms[entry].lower()] += int(totals[entry])
        # The last form of each term stays: its commonest and, of equals, the first in the alphabet.
        return dict(sorted(sorted(counts, reverse=True), key=counts.__getitem__))
