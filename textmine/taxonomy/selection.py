"""From a file's concepts to a taxonomy: one language, one part, one depth."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar
from urllib.parse import unquote

from ..base.errors import choices
from ..base.limits import ONTOLOGY_LEVELS
from ..corpus.labels import label_key
from .concepts import Concept
from .taxonomy import Keyword, Taxonomy, levels, primary, top_nodes

Value = TypeVar("Value")


def select(
    concepts: list[Concept], language: str = "", scheme: str = "", root: str = "", depth: int = 0
) -> Taxonomy:
    """Raises `ValueError` if the selection is empty. The order of `concepts` does not matter."""
    every = {concept.id: concept for concept in sorted(concepts, key=lambda c: c.id)}
    live = {i: c for i, c in every.items() if not c.retired}
    if not live:
        raise ValueError(
            "it has no concept. Concepts are SKOS concepts, classes, or rows of a sheet."
        )
    if scheme:
        schemes = {name for concept in live.values() for name in concept.schemes}
        wanted = {s for s in schemes if scheme.rstrip("/#") in (s.rstrip("/#"), local_name(s))}
        if not wanted:
            raise ValueError(f"it has no scheme {scheme!r}. {choices(scheme, schemes)}")
        live = {i: c for i, c in live.items() if wanted.intersection(c.schemes)}
    language = _language(live.values(), language)
    names = {i: _name(concept, language) for i, concept in every.items()}

    # The children of a retired concept pass to its parents.
    def retired_parents(i: str) -> list[str]:
        return [p for p in every[i].parents if p in every] if every[i].retired else []

    parents = {
        i: sorted(
            p for p in levels(filter(every.get, c.parents), retired_parents) if p in live and p != i
        )
        for i, c in live.items()
    }
    children = defaultdict(list)
    for child in live:
        for parent in parents[child]:
            children[parent].append(child)
    if root:
        aliases = _aliases(live, names, {i: [i] for i in live})
        if not (roots := aliases.get(root) or aliases.get(label_key(root))):
            raise ValueError(
                f"it has no concept {root!r}. {choices(root, map(names.__getitem__, live))}"
            )
        tops = [child for i in roots for child in children[i]] or roots
    else:
        tops = top_nodes(list(live), parents.__getitem__, children.__getitem__)
    level = levels(tops, children.__getitem__)
    if max(level.values()) > ONTOLOGY_LEVELS:
        raise ValueError(f"its hierarchy is over {ONTOLOGY_LEVELS} levels deep. Check the parents.")
    ids = sorted(i for i in level if not depth or level[i] <= depth)
    place = {i: k for k, i in enumerate(ids)}

    def above(i: str) -> list[str]:
        return [] if i in place else [p for p in parents[i] if p in level]

    homes = {i: sorted(place[j] for j in levels([i], above) if j in place) for i in sorted(level)}
    taxonomy = Taxonomy(
        ids,
        [names[i] for i in ids],
        [[place[p] for p in parents[i] if p in place] for i in ids],
        [sorted({place[r] for r in live[i].related if r in place}) for i in ids],
        [live[i].notation for i in ids],
        [next(iter(in_language(live[i].definitions, language)), "") for i in ids],
        language,
    )
    for number, (i, targets) in enumerate(homes.items()):
        source = place.get(i, len(ids) + number)
        own = in_language(live[i].names, language)
        for found, texts in (
            (taxonomy.keywords, [*own, *_all(live[i].keywords, language)]),
            (taxonomy.excludes, _all(live[i].excludes, language)),
        ):
            found += [Keyword(text, k, source) for k in targets for text in dict.fromkeys(texts)]
    for i in every.keys() - live.keys():
        heirs = levels(
            [i],
            lambda j: (
                [every[j].successor] if every[j].successor in every and every[j].retired else []
            ),
        )
        homes[i] = next((homes[j] for j in heirs if j in level), [])
    taxonomy.aliases = _aliases(every, names, homes)
    taxonomy.translations = {i: live[i].names for i in ids if any(live[i].names)}
    return taxonomy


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
            for spelling in filter(None, spellings(concept)) if homes.get(i) else ():
                meanings[label_key(spelling)].add(tuple(homes[i]))
        for key, meaning in meanings.items():
            aliases.setdefault(key, list(meaning.pop()) if len(meaning) == 1 else [])
    return aliases


def _language(concepts: Iterable[Concept], wanted: str) -> str:
    present = Counter(primary(tag) for c in concepts for tag in {*c.names, *c.keywords})
    if not wanted:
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
    """Those with exactly the tag, then those of its regional forms, then the untagged."""
    tags = [tag for tag in texts if not tag or primary(tag) == primary(language)]
    return [texts[t] for t in sorted(tags, key=lambda t: (t.lower() != language.lower(), not t, t))]


def _all(texts: Mapping[str, list[str]], language: str) -> list[str]:
    return sorted(text for some in in_language(texts, language) for text in some)


def _name(concept: Concept, language: str) -> str:
    names = concept.names
    return next(
        iter([*in_language(names, language), *in_language(names, "en"), *sorted(names.values())]),
        concept.id,
    )
