"""From triples to concepts."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

from rdflib import Literal, URIRef

from textmine import Concept

from .namespaces import (
    DCT,
    IPTC,
    OBO,
    OBO_IN_OWL,
    OWL,
    PLAIN_ID,
    RDF,
    RDFS,
    SKOS,
    SKOS_XL,
    TEXTMINE,
)
from .parsing import Triples

_NAMES = [f"{SKOS}prefLabel", f"{SKOS_XL}prefLabel", f"{RDFS}label"]
_SYNONYMS = [
    *(f"{space}{kind}Label" for space in (SKOS, SKOS_XL) for kind in ("alt", "hidden")),
    f"{OBO_IN_OWL}hasExactSynonym",
]
_DEFINITIONS = [f"{SKOS}definition", f"{OBO}IAO_0000115", f"{RDFS}comment", f"{SKOS}scopeNote"]
_SUCCESSORS = [f"{DCT}isReplacedBy", f"{OBO}IAO_0100001"]
_NOTES = [f"{SKOS}changeNote", f"{SKOS}historyNote", f"{SKOS}note"]
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|[_-]+")


def concepts(triples: Triples) -> list[Concept]:
    """The SKOS concepts or, in a file with none, the named classes."""
    nodes, parents = _hierarchy(triples)
    related = _links(triples, [f"{SKOS}related"], [f"{SKOS}related"])
    schemes = _links(triples, [f"{SKOS}inScheme", f"{SKOS}topConceptOf"], [f"{SKOS}hasTopConcept"])
    result = []
    for node in nodes:
        names = _texts(triples, node, *_NAMES)
        synonyms = _texts(triples, node, *_SYNONYMS)
        for language, (_, *other_names) in names.items():
            synonyms[language] = other_names + synonyms.get(language, [])
        concept = Concept(
            id=_id(node),
            notation=min(map(str, _values(triples, node, f"{SKOS}notation")), default=""),
            names=_firsts(names),
            synonyms=synonyms,
            keywords=_texts(triples, node, f"{TEXTMINE}keyword"),
            excludes=_texts(triples, node, f"{TEXTMINE}exclude"),
            definitions=_firsts(_texts(triples, node, *_DEFINITIONS)),
            examples=_texts(triples, node, f"{SKOS}example"),
            aspect="true" in map(str, _values(triples, node, f"{TEXTMINE}aspect")),
            name_is_keyword="false"
            not in map(str, _values(triples, node, f"{TEXTMINE}nameIsKeyword")),
            parents=parents[node],
            related=related[node],
            schemes=schemes[node],
            retired=_is_retired(triples, node),
        )
        if concept.retired:
            concept.successor = _successor(triples, node, nodes)
        result.append(concept)
    _name_by_iri(result)
    return result


def _hierarchy(triples: Triples) -> tuple[set[Any], dict[Any, list[str]]]:
    """The nodes that are concepts, and the ids of each node's parents."""
    objects = triples.objects
    superclasses = objects[f"{RDFS}subClassOf"]
    skos_concept = URIRef(f"{SKOS}Concept")
    kinds = [str(kind) for kind, above in superclasses.items() if skos_concept in above]
    nodes = _typed(triples, f"{SKOS}Concept", *kinds)
    parents = _links(triples, [f"{SKOS}broader"], [f"{SKOS}narrower"])
    if not nodes:
        nodes = _typed(triples, f"{OWL}Class", f"{RDFS}Class") | superclasses.keys()
        if nodes:
            parents = _links(triples, [f"{RDFS}subClassOf"], [])
        else:  # SKOS without its types.
            nodes = objects[f"{SKOS}prefLabel"].keys() - objects[f"{RDF}type"].keys()
    named = (node for node in nodes if isinstance(node, URIRef))
    return {node for node in named if not str(node).startswith((OWL, RDF, RDFS, SKOS))}, parents


def _typed(triples: Triples, *kinds: str) -> set[Any]:
    types = triples.objects[f"{RDF}type"]
    return {node for node in types if any(str(kind) in kinds for kind in types[node])}


def _links(triples: Triples, forward: list[str], backward: list[str]) -> dict[Any, list[str]]:
    """For each node, the ids that it points to by `forward`, or that point to it by `backward`."""
    linked = defaultdict(set)
    for predicate in (*forward, *backward):
        for subject, targets in triples.objects[predicate].items():
            for target in targets:
                if predicate in forward:
                    linked[subject].add(_id(target))
                if predicate in backward:
                    linked[target].add(_id(subject))
    return defaultdict(list, {node: sorted(ids) for node, ids in linked.items()})


def _values(triples: Triples, node: Any, *predicates: str) -> list[Any]:
    return [value for predicate in predicates for value in triples.objects[predicate].get(node, ())]


def _texts(triples: Triples, node: Any, *predicates: str) -> dict[str, list[str]]:
    """By language, in the order of the predicates and then of the alphabet."""
    by_language = defaultdict(list)
    for predicate in predicates:
        values = _values(triples, node, predicate)
        if predicate.startswith(SKOS_XL):
            values = [form for label in values for form in _literal_forms(triples, label)]
        literals = (value for value in values if isinstance(value, Literal))
        tagged = ((literal.language or "", " ".join(literal.split())) for literal in literals)
        for language, text in sorted(tagged):
            by_language[language].append(text)
    return {tag: list(filter(None, texts)) for tag, texts in by_language.items() if any(texts)}


def _literal_forms(triples: Triples, label: Any) -> list[Any]:
    """Of a SKOS-XL label, or the label itself if it has none."""
    return _values(triples, label, f"{SKOS_XL}literalForm") or [label]


def _firsts(texts: dict[str, list[str]]) -> dict[str, str]:
    return {language: some[0] for language, some in texts.items()}


def _is_retired(triples: Triples, node: Any) -> bool:
    flags = _values(triples, node, f"{OWL}deprecated")
    deprecated = any(str(flag).lower() in ("true", "1") for flag in flags)
    return deprecated or bool(_values(triples, node, *_SUCCESSORS, f"{IPTC}retired"))


def _successor(triples: Triples, node: Any, nodes: set[Any]) -> str:
    stated = min(map(_id, _values(triples, node, *_SUCCESSORS)), default="")
    return stated or _named_in(_values(triples, node, *_NOTES), node, nodes)


def _id(node: Any) -> str:
    iri = str(node)
    return unquote(iri.removeprefix(PLAIN_ID)) if iri.startswith(PLAIN_ID) else iri


def _split(iri: str) -> tuple[str, str]:
    local = re.split("[/#:]", iri)[-1]
    return iri.removesuffix(local), local


def _named_in(notes: list[Any], node: Any, nodes: set[Any]) -> str:
    """The one other concept that a retired one's notes cite, as IPTC's "Use medtop:20000664"."""
    space = _split(str(node))[0]
    cited = {URIRef(space + local) for note in notes for local in re.findall(r"\w[:/#](\w+)", note)}
    others = cited & nodes - {node}
    return _id(others.pop()) if len(others) == 1 else ""


def _name_by_iri(concepts: list[Concept]) -> None:
    """`CheeseTopping` is "cheese topping": in English, and for a concept with no label, in all."""
    languages = {language for concept in concepts for language in concept.names}
    for concept in concepts:
        _, local = _split(concept.id)
        words = " ".join(_WORD_BREAK.sub(" ", unquote(local)).split()).lower()
        english = any(tag.lower().split("-")[0] in ("", "en") for tag in concept.names)
        if not concept.names:
            tags = {*languages, "en"} if languages else {""}
            concept.names = dict.fromkeys(tags, words or concept.id)
        elif not english and not concept.schemes and re.fullmatch(r"[A-Z][a-z]\D*", local):
            concept.names["en"] = words
