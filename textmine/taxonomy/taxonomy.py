"""The concepts that documents are classified into, in one language."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from ..corpus.labels import label_key

Node = TypeVar("Node")


Syntax = Literal["keyword", "label", "stem"]
"""How a keyword's text is read.

keyword: it may be a query, and a capital makes it a name. label: a concept's own name or a
thesaurus's label, which is plain text in any case. stem: the same, matching all words of its stem.
"""


class Keyword(NamedTuple):
    text: str
    concept: int
    source: int
    """Tells apart the concepts rolled up into one. An exclusion silences its own source."""
    syntax: Syntax = "keyword"


class Former(NamedTuple):
    """A concept that was retired, merged or deleted, or an old name. Labels may still use it."""

    name: str
    successor: str
    """An id, or "" if it was deleted."""


@dataclass
class Taxonomy:
    """Lists with an entry for each concept. A concept's place in them is its label's column."""

    ids: list[str]
    names: list[str]
    parents: list[list[int]]
    related: list[list[int]]
    notations: list[str]
    definitions: list[str]
    language: str = ""
    keywords: list[Keyword] = field(default_factory=list)
    """Every concept's keywords, its name among them. These are the columns of `Features.keywords`.
    """
    excludes: list[Keyword] = field(default_factory=list)
    aliases: dict[str, list[int]] = field(default_factory=dict)
    """The concepts that a corpus label stands for, by its exact text and by its key."""
    retired: set[str] = field(default_factory=set)
    """The keys of the labels that stand for a retired concept with no successor."""
    translations: dict[str, dict[str, str]] = field(default_factory=dict)
    """By id, the names of each concept that has any with a language tag."""
    examples: dict[int, list[str]] = field(default_factory=dict)
    """By concept, in every language, since an encoder may read them all."""
    aspects: bool = False
    """Whether all its concepts are such as `Concept.aspect` describes."""
    former: dict[str, Former] = field(default_factory=dict)
    """By id. A file keeps them as retired concepts."""

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, label: str) -> list[int]:
        """The concepts that a label names: several if it is rolled up into several."""
        return self.aliases.get(label) or self.aliases.get(label_key(label), [])

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.ids]
        for child, parents in enumerate(self.parents):
            for parent in parents:
                children[parent].append(child)
        return children

    @cached_property
    def tops(self) -> list[int]:
        return top_nodes(range(len(self)), self.parents.__getitem__, self.children.__getitem__)

    @cached_property
    def found_by_name(self) -> set[int]:
        """The concepts whose name is one of their keywords, as it is unless somebody removed it."""
        return {k.concept for k in self.keywords if k.text == self.names[k.concept]}

    def legend(self, kept: Sequence[int]) -> dict[str, Any]:
        """What a model with some of the concepts keeps, to read labels and to name them."""
        places = {k: place for place, k in enumerate(kept) if k < len(self)}
        ids = [self.ids[k] for k in places]
        names = {i: self.translations[i] for i in ids if i in self.translations}
        languages = {primary(tag) for tag in set().union(*names.values())}
        aliases = self.aliases
        if len(places) < len(self):
            aliases = {
                alias: [places[k] for k in concepts if k in places]
                for alias, concepts in aliases.items()
            }
        return {
            "language": self.language,
            "languages": sorted(languages - {""}),
            "names": names,
            "notations": {self.ids[k]: self.notations[k] for k in places if self.notations[k]},
            "aliases": aliases,
            "broader": self.broader,
        }

    @property
    def broader(self) -> dict[str, list[list[str]]]:
        """By id, for each concept that has parents: their ids and names."""
        return {
            concept: [[self.ids[k], self.names[k]] for k in parents]
            for concept, parents in zip(self.ids, self.parents, strict=True)
            if parents
        }

    def texts(self, keywords: Iterable[Keyword]) -> list[list[str]]:
        """The texts of `self.keywords` or `self.excludes`, by concept."""
        texts: list[dict[str, None]] = [{} for _ in self.ids]
        for keyword in keywords:
            texts[keyword.concept][keyword.text] = None
        return list(map(list, texts))


def primary(tag: str) -> str:
    """A language tag without its region or script."""
    return re.split("[-_]", tag.lower())[0]


def levels(starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]) -> dict[Node, int]:
    """Every node that can be reached, with its least distance. The starts have 1. Cycles end."""
    distances = dict.fromkeys(starts, 1)
    queue = list(distances)
    for node in queue:
        for other in following(node):
            if other not in distances:
                distances[other] = distances[node] + 1
                queue.append(other)
    return distances


def top_nodes(
    nodes: Sequence[Node],
    parents: Callable[[Node], Sequence[Node]],
    children: Callable[[Node], Sequence[Node]],
) -> list[Node]:
    """The nodes without a parent, and one node of each cycle that none of them leads to."""
    tops = [node for node in nodes if not parents(node)]
    reached = set(levels(tops, children))
    for node in nodes:
        if node not in reached:
            climbed = set()
            while node not in climbed:
                climbed.add(node)
                node = parents(node)[0]
            tops.append(node)
            reached.update(levels([node], children))
    return tops
