"""From a file's concepts to a taxonomy: one language, one part, one depth."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import TypeVar
from urllib.parse import unquote

from ..base.errors import choices
from ..base.limits import ONTOLOGY_LEVELS
from ..corpus.labels import label_key
from .concepts import Concept
from .taxonomy import Former, Keyword, Syntax, Taxonomy, levels, primary, top_nodes

Value = TypeVar("Value")


def select(
    concepts: list[Concept], language: str = "", scheme: str = "", root: str = "", depth: int = 0
) -> Taxonomy:
    """Raises `ValueError` if the selection is empty. The order of `concepts` does not matter."""
    every = {concept.id: concept for concept in sorted(concepts, key=lambda c: c.id)}
    live = _live_concepts(every, scheme)
    language = _language(live.values(), language)
    names = {i: _name(concept, language) for i, concept in every.items()}
    parents = _live_parents(every, live)
    level = _levels_below(root, live, names, parents)
    ids = sorted(i for i in level if not depth or level[i] <= depth)
    place = {i: k for k, i in enumerate(ids)}
    taxonomy = Taxonomy(
        ids=ids,
        names=[names[i] for i in ids],
        parents=[[place[p] for p in parents[i] if p in place] for i in ids],
        related=[sorted({place[r] for r in live[i].related if r in place}) for i in ids],
        notations=[live[i].notation for i in ids],
        definitions=[_best(live[i].definitions, language) for i in ids],
        examples={k: _examples(live[i]) for k, i in enumerate(ids) if _examples(live[i])},
        aspects=all(live[i].aspect for i in ids),
        language=language,
    )
    homes = _homes(level, parents, place)
    for number, (i, targets) in enumerate(homes.items()):
        source = place.get(i, len(ids) + number)
        _add_keywords(taxonomy, live[i], targets, source)
    for i in every.keys() - live.keys():
        homes[i] = next((homes[heir] for heir in _heirs(i, every) if heir in level), [])
    taxonomy.aliases = _aliases(every, names, homes)
    gone = {i: [i] for i in every if not any(not every[h].retired for h in _heirs(i, every))}
    taxonomy.retired = set(map(label_key, _aliases(every, names, gone))) - taxonomy.aliases.keys()
    for i in sorted(every.keys() - live.keys()):
        if every[i].retired and (homes[i] or i in gone):
            taxonomy.former[i] = Former(names[i], ids[homes[i][0]] if homes[i] else "")
    taxonomy.translations = {i: live[i].names for i in ids if any(live[i].names)}
    return taxonomy


def _live_concepts(every: dict[str, Concept], scheme: str) -> dict[str, Concept]:
    """Those that are not retired, and are in the scheme if one is given."""
    live = {i: concept for i, concept in every.items() if not concept.retired}
    if not live:
        raise ValueError(
            "it has no concept. Concepts are SKOS concepts, classes, or rows of a sheet."
        )
    if not scheme:
        return live
    schemes = {name for concept in live.values() for name in concept.schemes}
    wanted = {s for s in schemes if scheme.rstrip("/#") in (s.rstrip("/#"), local_name(s))}
    if not wanted:
        raise ValueError(f"it has no scheme {scheme!r}. {choices(scheme, schemes)}")
    return {i: concept for i, concept in live.items() if wanted.intersection(concept.schemes)}


def _live_parents(every: dict[str, Concept], live: dict[str, Concept]) -> dict[str, list[str]]:
    """Each live concept's parents. The children of a retired concept pass to its parents."""

    def parents_if_retired(i: str) -> list[str]:
        return [p for p in every[i].parents if p in every] if every[i].retired else []

    parents = {}
    for i, concept in live.items():
        reached = levels(filter(every.get, concept.parents), parents_if_retired)
        parents[i] = sorted(p for p in reached if p in live and p != i)
    return parents


def _levels_below(
    root: str, live: dict[str, Concept], names: dict[str, str], parents: dict[str, list[str]]
) -> dict[str, int]:
    """The level of each concept under `root` or, without one, in the whole hierarchy."""
    children = defaultdict(list)
    for child in live:
        for parent in parents[child]:
            children[parent].append(child)
    if root:
        aliases = _aliases(live, names, {i: [i] for i in live})
        roots = aliases.get(root) or aliases.get(label_key(root))
        if not roots:
            raise ValueError(
                f"it has no concept {root!r}. {choices(root, map(names.__getitem__, live))}"
            )
        tops = [child for i in roots for child in children[i]] or roots
    else:
        tops = top_nodes(list(live), parents.__getitem__, children.__getitem__)
    level = levels(tops, children.__getitem__)
    if max(level.values()) > ONTOLOGY_LEVELS:
        raise ValueError(f"its hierarchy is over {ONTOLOGY_LEVELS} levels deep. Check the parents.")
    return level


def _homes(
    level: dict[str, int], parents: dict[str, list[str]], place: dict[str, int]
) -> dict[str, list[int]]:
    """Each concept's place or, if it lies too deep, the places that it is rolled up into."""

    def above(i: str) -> list[str]:
        return [] if i in place else [p for p in parents[i] if p in level]

    homes = {}
    for i in sorted(level):
        homes[i] = sorted(place[j] for j in levels([i], above) if j in place)
    return homes


def _add_keywords(taxonomy: Taxonomy, concept: Concept, targets: list[int], source: int) -> None:
    """Give a concept's names, keywords and exclusions to the places that stand for it."""
    language = taxonomy.language
    names = in_language(concept.names, language) if concept.name_is_keyword else []
    keywords: dict[str, Syntax] = dict.fromkeys(names, "label")
    others: dict[str, Syntax] = dict.fromkeys(_all(concept.keywords, language), "keyword")
    others |= dict.fromkeys(_all(concept.synonyms, language), "label")
    keywords |= {text: others[text] for text in sorted(others) if text not in keywords}
    excludes = dict.fromkeys(_all(concept.excludes, language))
    for target in targets:
        taxonomy.keywords += [Keyword(text, target, source, how) for text, how in keywords.items()]
        taxonomy.excludes += [Keyword(text, target, source) for text in excludes]


def _heirs(start: str, every: dict[str, Concept]) -> Iterable[str]:
    """A concept, then its successor if it is retired, and so on."""

    def successor(i: str) -> list[str]:
        concept = every[i]
        return [concept.successor] if concept.retired and concept.successor in every else []

    return levels([start], successor)


def local_name(iri: str) -> str:
    return unquote(re.split("[/#:]", iri.rstrip("/#"))[-1])


def _aliases(
    concepts: Mapping[str, Concept], names: dict[str, str], homes: Mapping[str, list[Value]]
) -> dict[str, list[Value]]:
    """Ids win over notations, local names and then names. One that is ambiguous names nothing."""
    aliases = {i: homes[i] for i in concepts if homes.get(i)}
    kinds: list[Callable[[Concept], Iterable[str]]] = [
        lambda c: [c.id, f"<{c.id}>"],
        lambda c: [c.notation],
        lambda c: [local_name(c.id)] if ":" in c.id else [],
        lambda c: [names[c.id]],
        lambda c: c.names.values(),
    ]
    for spellings in kinds:
        meanings = defaultdict(set)
        for i, concept in concepts.items():
            if not homes.get(i):
                continue
            for spelling in filter(None, spellings(concept)):
                meanings[label_key(spelling)].add(tuple(homes[i]))
        for key, meaning in meanings.items():
            aliases.setdefault(key, list(meaning.pop()) if len(meaning) == 1 else [])
    return aliases


def _language(concepts: Collection[Concept], wanted: str) -> str:
    present = Counter(
        primary(tag) for c in concepts for tag in {*c.names, *c.keywords, *c.synonyms}
    )
    if not wanted:
        # Names may be untagged, or made from their IRIs, so keywords tell the language best.
        worded = Counter(
            primary(tag) for c in concepts for tag in {*c.keywords, *c.synonyms} if tag
        )
        present = worded or present
        return (
            "en" if "en" in present else max(sorted(present), key=present.__getitem__, default="")
        )
    # A few untagged labels do not make a file with tags usable in every language.
    if present and primary(wanted) not in present and present[""] < max(present.values()):
        languages = ", ".join(sorted(filter(None, present)))
        raise ValueError(
            f"no concept has a label in {wanted!r}. Its languages: {languages}. Choose one with "
            "`language`."
        )
    return wanted


def in_language(texts: Mapping[str, Value], language: str) -> list[Value]:
    """Those with exactly the tag, then its other forms (first in its script), then untagged."""
    tags = [tag for tag in texts if not tag or primary(tag) == primary(language)]

    def remoteness(tag: str) -> tuple[bool, bool, bool, bool, str]:
        is_other, is_regional = tag.lower() != language.lower(), _script(tag) not in tag.title()
        return is_other, not tag, _script(tag) != _script(language), is_regional, tag

    return [texts[tag] for tag in (sorted(tags, key=remoteness) if len(tags) > 1 else tags)]


@cache
def _script(tag: str) -> str:
    """The one that a tag states, or else its likeliest by CLDR."""
    from babel.core import get_global

    language, *others = re.split("[-_]", tag.lower())
    if stated := [part.title() for part in others if len(part) == len("Hans")]:
        return stated[0]
    likely, forms = get_global("likely_subtags"), [f"{language}_{part.upper()}" for part in others]
    return next((likely[form].split("_")[1] for form in (*forms, language) if form in likely), "")


def _all(texts: Mapping[str, list[str]], language: str) -> list[str]:
    return sorted(text for some in in_language(texts, language) for text in some)


def _name(concept: Concept, language: str) -> str:
    return _best(concept.names, language) or concept.id


def _best(texts: Mapping[str, str], language: str) -> str:
    """In the language, or else in English, or else in any."""
    preferred = [*in_language(texts, language), *in_language(texts, "en"), *sorted(texts.values())]
    return preferred[0] if preferred else ""


def _examples(concept: Concept) -> list[str]:
    return sorted({text for some in concept.examples.values() for text in some})
