"""Telling a label whose words stand together from one whose words lie all over a long document."""

from __future__ import annotations

from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array, Sparse, indicator, sparse
from ..base.compiled import kernel

if TYPE_CHECKING:
    from ..text.tokenizer import Tokenizer
    from ..text.tokens import Tokens

_REACH = 30
"""In tokens: about one long sentence."""


class Nearness:
    def __init__(self, texts: list[str], tokenizer: Tokenizer) -> None:
        """`texts` has one for each keyword."""
        tokens = tokenizer.tokenize(texts)
        self._numbers: dict[str, int] = {}
        words = [
            {token.term for token in tokens.document(i) if not token.stop} if text else set()
            for i, text in enumerate(texts)
        ]
        phrases = [sorted(terms) if len(terms) > 1 else [] for terms in words]
        rows = [
            [self._numbers.setdefault(t, len(self._numbers)) for t in terms] for terms in phrases
        ]
        self._words = indicator(rows, len(self._numbers))
        self._keywords = self._words.T.tocsr()

    def scattered(self, tokens: Tokens) -> Sparse:
        """As in `Features`."""
        lexicon, width = tokens.lexicon, self._words.shape[0]

        if not self._numbers:
            nothing = np.zeros(len(tokens) + 1, np.int32)
            return sparse(np.empty(0, np.float32), nothing[:0], nothing, width)

        def numbers(new: slice) -> Array:
            known = np.fromiter(map(self._numbers.get, lexicon.terms[new], repeat(-1)), np.int32)
            return np.where(lexicon.stop[new], -1, known).astype(np.int32)

        words, bounds = lexicon.derive(self, numbers)[tokens.ids], tokens.bounds
        by_word = self._keywords.indices, self._keywords.indptr
        by_keyword = self._words.indices, self._words.indptr
        data, indices, indptr = _scattered(words, bounds, by_word, by_keyword)
        return sparse(data, indices, indptr, width)


@kernel()
def _scattered(
    words: Array, bounds: Array, by_word: tuple[Array, Array], by_keyword: tuple[Array, Array]
) -> tuple[Array, Array, Array]:
    """`words` has each token's number among the keywords' words, or -1."""
    keywords_of, word_bounds = by_word
    words_of, keyword_bounds = by_keyword
    last_seen = np.full(len(word_bounds), -1 - _REACH)
    present = np.zeros(len(keyword_bounds), np.int32)
    together = np.zeros(len(keyword_bounds), np.int32)
    touched = np.empty(len(keyword_bounds), np.int32)
    shares, columns = [], []
    indptr = np.zeros(len(bounds), np.int32)
    for row in range(len(bounds) - 1):
        start, count = bounds[row], 0
        end = bounds[row + 1] if bounds[row + 1] - start > _REACH else start
        for token in range(start, end):
            word = words[token]
            if word < 0:
                continue
            is_new = last_seen[word] < start
            last_seen[word] = token
            for keyword in keywords_of[word_bounds[word] : word_bounds[word + 1]]:
                if not present[keyword]:
                    touched[count] = keyword
                    count += 1
                present[keyword] += is_new
                near = 0
                for other in words_of[keyword_bounds[keyword] : keyword_bounds[keyword + 1]]:
                    near += last_seen[other] >= max(token - _REACH, start)
                together[keyword] = max(together[keyword], near)
        for keyword in np.sort(touched[:count]):
            if together[keyword] < present[keyword]:
                shares.append(np.float32(1 - together[keyword] / present[keyword]))
                columns.append(keyword)
            present[keyword] = together[keyword] = 0
        indptr[row + 1] = len(shares)
    return np.array(shares), np.array(columns), indptr
