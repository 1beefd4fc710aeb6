"""The concepts: as a tree, one by one, and by search."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import numpy as np

from ...base.arrays import document_counts
from ...keywords.syntax import split_keywords
from ...taxonomy.taxonomy import Syntax
from .board import Board
from .collection import check_syntax, plain
from .session import Trained
from .shapes import ConceptDetail, ConceptRow, Hit, Hits, Matched, Tree

Weakness = Literal["", "empty", "unsure", "wrong"]

_FEW_CONCEPTS = 100
"""With more it is a thesaurus, in which a concept with no document is nothing to remark."""
_LEAST_ANSWERS = 5
_UNSURE = 0.8
"""A concept is weak if its documents' mean confidence is below this share of the usual one."""
_INFLECTED = 5
"""A word of so many letters is also found with another last letter."""


def tree(trained: Trained, board: Board, unfolded: set[str], most: int) -> Tree:
    """The first rows, where each level goes by name or, in a thesaurus, by size."""
    weaknesses, is_large = _weaknesses(trained, board), len(board.ids) > _FEW_CONCEPTS

    def rows(concepts: list[int], above: tuple[int, ...]) -> Iterator[tuple[int, int]]:
        by_name = sorted(concepts, key=lambda k: board.names[k].casefold())
        for k in sorted(by_name, key=lambda k: -board.sizes[k]) if is_large else by_name:
            yield k, len(above)
            # A small tree starts unfolded, and a large one folded.
            if (board.ids[k] in unfolded) == is_large and k not in above:
                yield from rows(board.children(k), (*above, k))

    every = list(rows([*board.taxonomy.tops, *range(len(board.taxonomy), len(board.ids))], ()))
    shown = [
        ConceptRow(
            id=board.ids[k],
            name=board.names[k],
            depth=depth,
            documents=board.sizes[k],
            children=len(board.children(k)),
            weakness=weaknesses.get(k, ""),
        )
        for k, depth in every[:most]
    ]
    return Tree(rows=shown, total=len(every))


def detail(trained: Trained, board: Board, concept: str) -> ConceptDetail:
    k, taxonomy = board.place(concept), board.taxonomy
    keywords, exclusions = (
        list(dict.fromkeys(word.text for word in words if word.concept == k))
        for words in (taxonomy.keywords, taxonomy.excludes)
    )
    taken = {word.casefold() for word in (*keywords, *exclusions)}
    return ConceptDetail(
        id=concept,
        name=board.names[k],
        path=board.named(board.path(k)),
        documents=board.sizes[k],
        definition=taxonomy.definitions[k] if k < len(taxonomy) else "",
        examples=taxonomy.examples.get(k, []),
        keywords=keywords,
        exclusions=exclusions,
        suggested=[w for w in trained.suggestions.get(concept, []) if w.casefold() not in taken],
    )


def syntax_of(board: Board, text: str) -> Syntax:
    """A concept's name is no proper name, so it matches in any case."""
    return next((k.syntax for k in board.taxonomy.keywords if k.text == text), "keyword")


def matched(board: Board, keywords: list[str], typed: str) -> list[Matched]:
    """What some keywords match, and then those that are being typed."""
    new = split_keywords(typed)
    for keyword in new:
        check_syntax(keyword)
    known = [(text, syntax_of(board, text)) for text in keywords]
    return board.collection.matched([*known, *((text, "keyword") for text in new)])


class ConceptSearch:
    """By names, keywords, synonyms, translations and notations."""

    def __init__(self, board: Board) -> None:
        self.taxonomy, self.ids = board.edited, board.ids
        self._fold = board.collection.recipe.tokenizer.plain
        taxonomy = board.taxonomy
        others = [(keyword.concept, keyword.text) for keyword in taxonomy.keywords]
        others += enumerate(taxonomy.notations)
        for concept, names in taxonomy.translations.items():
            others += [(board.places[concept], name) for name in names.values()]
        entries = [(k, name, "") for k, name in enumerate(board.names)]
        entries += [(k, text, text) for k, text in others if text and text != board.names[k]]
        folded = self._fold("\0".join(text for _, text, _ in entries)).split("\0")
        self._entries = [
            (k, f" {plain(text)} ", synonym)
            for (k, _, synonym), text in zip(entries, folded, strict=False)
        ]

    def search(self, board: Board, query: str, most: int) -> Hits:
        """With no query, the largest concepts."""
        words = plain(self._fold(query)).split()
        stems = [word[:-1] if len(word) >= _INFLECTED else word for word in words]
        candidates = defaultdict(list)
        for k, text, synonym in self._entries:
            if all(stem in text for stem in stems):
                length = len(text) if words else 0
                candidates[k].append((_remoteness(words, text), bool(synonym), length, synonym))
        best = {k: min(own) for k, own in candidates.items()}
        ranked = sorted(best, key=lambda k: (*best[k][:3], -board.sizes[k], board.names[k]))
        hits = [
            Hit(
                id=board.ids[k],
                name=board.names[k],
                path=[board.names[above] for above in board.path(k)],
                synonym=best[k][-1],
                documents=board.sizes[k],
            )
            for k in ranked[:most]
        ]
        return Hits(hits=hits, total=len(ranked))


def _remoteness(words: list[str], text: str) -> int:
    """`text` has a space at each end."""
    tests = [
        text.split() == words,
        all(f" {word} " in text for word in words),
        all(f" {word}" in text for word in words),
        all(f" {word[:-1]}" in text for word in words if len(word) >= _INFLECTED)
        and all(f" {word}" in text for word in words if len(word) < _INFLECTED),
        True,
    ]
    return tests.index(True)


def _weaknesses(trained: Trained, board: Board) -> dict[int, Weakness]:
    weak: dict[int, Weakness] = {}
    if len(board.ids) <= _FEW_CONCEPTS:
        weak |= {k: "empty" for k, size in enumerate(board.sizes) if not size}
    guessed = board.labels[np.flatnonzero(~board.judged)]
    sizes, sums = document_counts(guessed), board.confidence[~board.judged] @ guessed
    usual = sums.sum() / max(sizes.sum(), 1)
    is_unsure = (sizes >= _LEAST_ANSWERS) & (sums < _UNSURE * usual * sizes)
    weak |= dict.fromkeys(np.flatnonzero(is_unsure).tolist(), "unsure")
    if held_out := trained.pipeline.decision_.held_out_:
        labels, _, hits = (array[:, 0] for array in held_out)
        answers = np.bincount(labels[labels >= 0])
        right = np.bincount(labels[labels >= 0], hits[labels >= 0])
        for label in np.flatnonzero((answers >= _LEAST_ANSWERS) & (2 * right < answers)):
            weak |= dict.fromkeys(board.heirs(trained.pipeline.labels_[label]), "wrong")
    return weak
