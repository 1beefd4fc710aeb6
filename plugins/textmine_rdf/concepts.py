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
_KEYWORDS = [
    *(f"{space}{kind}Label" for space in (SKOS, SKOS_XL) for kind in ("alt", "hidden")),
    f"{OBO_IN_OWL}hasExactSynonym",
    f"{TEXTMINE}keyword",
]
_DEFINITIONS = [f"{SKOS}definition", f"{OBO}IAO_0000115", f"{RDFS}comment", f"{SKOS}scopeNote"]
_NOTES = [f"{SKOS}changeNote", f"{SKOS}historyNote", f"{SKOS}note"]
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|[_-]+")


def concepts(triples: Triples) -> list[Concept]:
    """The SKOS concepts or, in a file with none, the named classes."""
    objects = triples.objects

    def values(node: Any, *predicates: str) -> list[Any]:
        return [value for predicate in predicates for value in objects[predicate].get(node, ())]

    def texts(node: Any, *predicates: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for predicate in predicates:
            literals = (
                [
                    v
                    for o in values(node, predicate)
                    for v in values(o, f"{SKOS_XL}literalForm") or [o]
                ]
                if predicate.startswith(SKOS_XL)
                else values(node, predicate)
            )
            for language, text in sorted(
                (v.language or "", " ".join(v.split())) for v in literals if isinstance(v, Literal)
            ):
                found[language] += [text] if text else []
        return {language: some for language, some in found.items() if some}

    def links(forward: list[str], backward: list[str]) -> dict[Any, list[str]]:
        found = defaultdict(set)
        for predicate in (*forward, *backward):
            for subject, targets in objects[predicate].items():
                for target in targets:
                    if predicate in forward:
                        found[subject].add(_id(target))
                    if predicate in backward:
                        found[target].add(_id(subject))
        return defaultdict(list, {node: sorted(ids) for node, ids in found.items()})

    def typed(*kinds: str) -> set[Any]:
        return {
            n for n, types in objects[f"{RDF}type"].items() if any(str(t) in kinds for t in types)
        }

    kinds = [
        str(n)
        for n, above in objects[f"{RDFS}subClassOf"].items()
        if URIRef(f"{SKOS}Concept") in above
    ]
    nodes = typed(f"{SKOS}Concept", *kinds)
    parents = links([f"{SKOS}broader"], [f"{SKOS}narrower"])
    if not nodes:
        nodes = typed(f"{OWL}Class", f"{RDFS}Class") | objects[f"{RDFS}subClassOf"].keys()
        parents = links([f"{RDFS}subClassOf"], [])
    if not nodes:  # SKOS without its types.
        nodes = objects[f"{SKOS}prefLabel"].keys() - objects[f"{RDF}type"].keys()
        parents = links([f"{SKOS}broader"], [f"{SKOS}narrower"])
    nodes = {
        n for n in nodes if isinstance(n, URIRef) and not str(n).startswith((OWL, RDF, RDFS, SKOS))
    }
    related = links([f"{SKOS}related"], [f"{SKOS}related"])
    schemes = links([f"{SKOS}inScheme", f"{SKOS}topConceptOf"], [f"{SKOS}hasTopConcept"])

    found = []
    for node in nodes:
        names, keywords = texts(node, *_NAMES), texts(node, *_KEYWORDS)
        for language, (_, *others) in names.items():
            keywords[language] = others + keywords.get(language, [])
        successors = sorted(map(_id, values(node, f"{DCT}isReplacedBy", f"{OBO}IAO_0100001")))
        deprecated = any(str(v).lower() in ("true", "1") for v in values(node, f"{OWL}deprecated"))
        concept = Concept(
            _id(node),
            min(map(str, values(node, f"{SKOS}notation")), default=""),
            {language: some[0] for language, some in names.items()},
            keywords,
            texts(node, f"{TEXTMINE}exclude"),
            {language: some[0] for language, some in texts(node, *_DEFINITIONS).items()},
            parents[node],
            related[node],
            schemes[node],
            retired=bool(deprecated or successors or values(node, f"{IPTC}retired")),
        )
        if concept.retired:
            concept.successor = next(iter(successors), "") or _named_in(
                values(node, *_NOTES), node, nodes
            )
        found.append(concept)
    _name_by_iri(found)
    return found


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


def _name_by_iri(found: list[Concept]) -> None:
    """`CheeseTopping` is "cheese topping": in English, and for a concept with no label, in all."""
    languages = {language for concept in found for language in concept.names}
    for concept in found:
        words = " ".join(_WORD_BREAK.sub(" ", unquote(_split(concept.id)[1])).split()).lower()
        english = any(tag.lower().split("-")[0] in ("", "en") for tag in concept.names)
        if not concept.names:
            concept.names = dict.fromkeys(
                {*languages, "en"} if languages else [""], words or concept.id
            )
        elif (
            not english
            and not concept.schemes
            and re.fullmatch(r"[A-Z][a-z]\D*", _split(concept.id)[1])
        ):
            concept.names["en"] = words
