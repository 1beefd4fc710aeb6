"""The documents that a page lists behind its figures: which, and what it shows of each."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.errors import excerpt
from ..corpus.documents import Batch, batched
from ..corpus.rows import spellings
from ..keywords.focus import sentences

if TYPE_CHECKING:
    from ..pipeline.scorer import Scorer

EXCERPT = 280
_SCORED_PASSAGES, _LEAST_TRIED, _MOST_TRIED = 20_000, 2, 12
"""In all, and for one document. More find a better passage, and take longer."""
_SCORED_AT_ONCE = 1000
_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f]+", re.I)


class Source(NamedTuple):
    id: str
    text: str
    cells: Mapping[str, Any]

    @property
    def url(self) -> str:
        return web_address(self.cells)


def web_address(cells: Mapping[str, Any]) -> str:
    """That of the column `url`, or else of any. Only one that a browser fetches, never a script."""
    names = spellings("url", cells) or cells
    addresses = (cell.strip() for name in names if isinstance(cell := cells[name], str))
    return next(filter(_WEB_ADDRESS.fullmatch, addresses), "")


class Listed(NamedTuple):
    """A document, as `listing.js` reads it."""

    details: str
    text: str
    url: str
    codes: list[list[int]]
    """Its values in each of the page's facets."""


def fair_share(sizes: Array, budget: int) -> int:
    """The most that each list may keep, so that all together stay within the budget; 1 at least."""
    sizes = np.sort(sizes)
    allowed = (budget - np.cumsum(sizes) + sizes) // np.arange(len(sizes), 0, -1)
    return max(int(allowed[sizes > allowed][0]), 1) if (sizes > allowed).any() else budget


def spread(rows: Array, most: int) -> Array:
    """At most so many, evenly spaced."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows)), dtype=int)]


def from_mention(text: str, name: str) -> str:
    """An excerpt that starts at the sentence which first has a name, if any has."""
    found = re.search(re.escape(name), text, re.I) if name and len(text) > EXCERPT else None
    if not found:
        return excerpt(text, EXCERPT)
    start = max(start for start in sentences(text)[0] if start <= found.start())
    return excerpt(text[max(start, found.end() - EXCERPT * 2 // 3) :], EXCERPT)


def passages(scorer: Scorer, sources: Sequence[Source], labels: Sequence[int | None]) -> list[str]:
    """For each document, the excerpt that speaks most for its label, and names any focus."""
    most = int(np.clip(_SCORED_PASSAGES // max(len(sources), 1), _LEAST_TRIED, _MOST_TRIED))
    most = 1 if all(label is None for label in labels) else most
    tried = _candidates(scorer, [source.text for source in sources], most)
    undecided = {k: label for k, label in enumerate(labels) if label is not None and tried[k][1:]}
    best = [own[0] for own in tried]
    for places in batched(undecided, lambda k: len(tried[k]), _SCORED_AT_ONCE):
        batch = Batch.of_texts([text for k in places for text in tried[k]])
        cells = [_cells(scorer, sources[k]) for k in places for _ in tried[k]]
        scores = scorer.scores(scorer.features(scorer.read(batch._replace(columns=cells), True)))
        start = 0
        for k in places:
            own = scores[start : start + len(tried[k])]
            best[k] = tried[k][_lead(own, undecided[k]).argmax()]
            start += len(own)
    return best


def _candidates(scorer: Scorer, texts: list[str], most: int) -> list[list[str]]:
    """Excerpts that start at a sentence: with a focus, at one that mentions it."""
    focus = scorer.passages
    mentions = focus.mentions(texts) if focus else {}
    read = scorer.focused(texts)
    tried = []
    for place, text in enumerate(texts):
        if len(own := read[place] or text) <= EXCERPT or (most == 1 and not focus):
            tried.append([excerpt(own.strip(), EXCERPT)])
            continue
        starts = np.array(sentences(text)[0])
        if focus and (spans := focus.own(mentions.get(place, {}))):
            places = np.array([start for start, _ in spans])
            starts = starts[starts.searchsorted(places, "right") - 1]
            starts = np.unique(np.maximum(starts, places - EXCERPT // 2))
        else:  # A later start would give only the end of an earlier excerpt.
            starts = starts[starts <= len(text) - EXCERPT // 2]
        tried.append([excerpt(text[start:], EXCERPT) for start in spread(starts, most).tolist()])
    return tried


def _cells(scorer: Scorer, source: Source) -> dict[str, Any]:
    return {name: source.cells.get(name, "") for name in scorer.featurizers_.columns}


def _lead(scores: Array, label: int) -> Array:
    """A label's score over the best of the others."""
    scores = np.nan_to_num(scores.astype(float), posinf=1e9, neginf=-1e9)
    return scores[:, label] - np.delete(scores, label, axis=1).max(axis=1, initial=-1e9)


def link(size: int, values: Sequence[int | None]) -> str:
    """To the documents that have some facets' values, as `listing.js` reads it."""
    return "-".join(["#of", str(size), *("" if value is None else str(value) for value in values)])
