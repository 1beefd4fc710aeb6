"""Changing a taxonomy's concepts, with their keywords and labels following."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..corpus.labels import label_key
from .taxonomy import Former, Keyword, Syntax, Taxonomy, levels


@dataclass
class _Concept:
    name: str
    parents: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    notation: str = ""
    definition: str = ""
    examples: list[str] = field(default_factory=list)


class _Word(NamedTuple):
    """A `Keyword` that names its concept by id."""

    text: str
    concept: str
    source: Hashable
    syntax: Syntax = "keyword"


class Revision:
    """Concepts are named by id. The caller checks that they are there."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._start, ids = taxonomy, taxonomy.ids
        self._concepts = {
            i: _Concept(
                taxonomy.names[k],
                [ids[parent] for parent in taxonomy.parents[k]],
                [ids[other] for other in taxonomy.related[k]],
                taxonomy.notations[k],
                taxonomy.definitions[k],
                taxonomy.examples.get(k, []),
            )
            for k, i in enumerate(ids)
        }

        def word(keyword: Keyword) -> _Word:
            source = ids[keyword.source] if keyword.source < len(ids) else keyword.source
            return _Word(keyword.text, ids[keyword.concept], source, keyword.syntax)

        self._keywords = list(map(word, taxonomy.keywords))
        self._excludes = list(map(word, taxonomy.excludes))
        self._aliases = {alias: [ids[k] for k in own] for alias, own in taxonomy.aliases.items()}
        self._retired, self._former = set(taxonomy.retired), dict(taxonomy.former)
        self._translations = dict(taxonomy.translations)

    def __contains__(self, concept: str) -> bool:
        return concept in self._concepts

    def add(self, concept: str, name: str, parent: str, name_is_keyword: bool = True) -> None:
        self._concepts[concept] = _Concept(name, [parent] if parent in self else [])
        if name_is_keyword:
            self._keywords.append(_Word(name, concept, concept, "label"))
        self._aliases |= {concept: [concept], label_key(concept): [concept]}
        self._retired.discard(label_key(concept))
        self._former.pop(concept, None)

    def set_word(self, concept: str, text: str, exclusion: bool, present: bool) -> None:
        words = self._excludes if exclusion else self._keywords
        words[:] = [word for word in words if word.text != text or word.concept != concept]
        if present:
            words.append(_Word(text, concept, concept))

    def rename(self, concept: str, name: str) -> None:
        """Labels may go on using the old name. As a keyword, the new one takes its place."""
        old, self._concepts[concept].name = self._concepts[concept].name, name
        self._keywords = [
            _Word(name, concept, concept, "label") if word[:2] == (old, concept) else word
            for word in self._keywords
        ]
        if self._aliases.get(label_key(old)) == [concept] and label_key(old) != label_key(concept):
            self._former[old] = Former(old, concept)
        self._aliases.setdefault(label_key(name), [concept])
        self._translations.pop(concept, None)

    def move(self, concept: str, parent: str) -> None:
        """To the top, with no parent. Nothing goes below itself."""
        if not parent or (parent in self and concept not in self._above(parent)):
            self._concepts[concept].parents = [parent] if parent else []

    def describe(self, concept: str, definition: str, examples: list[str]) -> None:
        self._concepts[concept].definition = definition
        self._concepts[concept].examples = examples

    def merge(self, concept: str, into: str) -> None:
        source, target = self._concepts[concept], self._concepts[into]
        target.definition = target.definition or source.definition
        target.examples = list(dict.fromkeys([*target.examples, *source.examples]))
        for words in (self._keywords, self._excludes):
            words += [_Word(w.text, into, into, w.syntax) for w in words if w.concept == concept]
        self._remove(concept, into)

    def delete(self, concept: str) -> None:
        """Its labels are left out, and the concepts below it move up."""
        self._remove(concept, "")

    def taxonomy(self) -> Taxonomy:
        concepts = self._concepts.values()
        places = {concept: k for k, concept in enumerate(self._concepts)}
        sources: dict[Hashable, int] = dict(places.items())

        def keywords(words: list[_Word]) -> list[Keyword]:
            return [
                Keyword(text, places[concept], sources.setdefault(source, len(sources)), syntax)
                for text, concept, source, syntax in dict.fromkeys(words)
            ]

        return Taxonomy(
            ids=list(places),
            names=[concept.name for concept in concepts],
            parents=[[places[i] for i in concept.parents] for concept in concepts],
            related=[[places[i] for i in c.related if i in places] for c in concepts],
            notations=[concept.notation for concept in concepts],
            definitions=[concept.definition for concept in concepts],
            language=self._start.language,
            keywords=keywords(self._keywords),
            excludes=keywords(self._excludes),
            aliases={alias: [places[i] for i in own] for alias, own in self._aliases.items()},
            retired=self._retired,
            former=self._former,
            translations={i: names for i, names in self._translations.items() if i in places},
            examples={k: c.examples for k, c in enumerate(concepts) if c.examples},
            aspects=self._start.aspects,
        )

    def _above(self, concept: str) -> dict[str, int]:
        """With itself."""
        return levels([concept], lambda i: self._concepts[i].parents)

    def _remove(self, concept: str, heir: str) -> None:
        above_heir = self._above(heir) if heir else {}
        gone = self._concepts.pop(concept)
        for i, other in self._concepts.items():
            if concept in other.parents:
                new = [heir] if heir and i not in above_heir else gone.parents
                parents = dict.fromkeys([*other.parents, *new])
                other.parents = [parent for parent in parents if parent not in (concept, i)]
        for words in (self._keywords, self._excludes):
            words[:] = [word for word in words if word.concept != concept]
        for alias, own in self._aliases.items():
            if concept in own:
                heirs = (heir if i == concept else i for i in own)
                self._aliases[alias] = list(filter(None, dict.fromkeys(heirs)))
                if not self._aliases[alias]:
                    self._retired.add(label_key(alias))
        for i, former in self._former.items():
            if former.successor == concept:
                self._former[i] = former._replace(successor=heir)
        self._former[concept] = Former(gone.name, heir)
