"""From triples to concepts."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

from rdflib import BNode, Literal, URIRef

from textmine import Concept
from textmine.toolkit import levels

from .namespaces import (
    DCT,
    EU_VOC,
    GETTY,
    IPTC,
    ISO_THES,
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
_CLASSES = f"{OWL}Class", f"{RDFS}Class", f"{OWL}DeprecatedClass"
_BROADER, _NARROWER = (
    [
        f"{SKOS}{way}",
        *(f"{GETTY}{way}{kind}" for kind in ("", "Preferred")),
        *(f"{ISO_THES}{way}{kind}" for kind in ("Generic", "Partitive", "Instantial")),
    ]
    for way in ("broader", "narrower")
)
"""Files use these without declaring them."""
_WITHDRAWN = f"{OWL}DeprecatedClass", f"{OBO_IN_OWL}ObsoleteClass", "/concept-status/DEPRECATED"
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
    kinds = _with_narrower_kinds(triples, f"{RDFS}subClassOf", f"{SKOS}Concept")
    broader, narrower = (
        _with_narrower_kinds(triples, f"{RDFS}subPropertyOf", *known)
        for known in (_BROADER, _NARROWER)
    )
    parents = _links(triples, broader, narrower)
    untyped = objects[f"{SKOS}prefLabel"].keys() - objects[f"{RDF}type"].keys()
    placed = {node for predicate in (*broader, *narrower) for node in objects[predicate]}
    linked = {i for own in parents.values() for i in own}
    implied = placed - objects[f"{RDF}type"].keys() | {n for n in untyped if _id(n) in linked}
    subjects = _named(_typed(triples, *kinds) | implied)
    classes = _named(_typed(triples, *_CLASSES) | superclasses.keys()) - set(map(URIRef, kinds))
    # A thesaurus may declare some classes, and an ontology have a stray concept or two.
    if subjects and (any(parents.values()) or len(subjects) >= len(classes)):
        return subjects, parents
    if not classes:
        return _named(untyped), parents
    above = {node: sorted(set(map(_id, _superclasses(triples, node)))) for node in classes}
    return classes, defaultdict(list, above)


def _named(nodes: set[Any]) -> set[Any]:
    named = (node for node in nodes if isinstance(node, URIRef))
    return {node for node in named if not str(node).startswith((OWL, RDF, RDFS, SKOS, OBO_IN_OWL))}


def _with_narrower_kinds(triples: Triples, predicate: str, *known: str) -> list[str]:
    """Some classes or properties, and all that the file declares below them."""
    declared = triples.objects[predicate]

    def below(iri: str) -> list[str]:
        return [str(kind) for kind, above in declared.items() if URIRef(iri) in above]

    return list(levels(known, below))


def _superclasses(triples: Triples, node: Any) -> list[Any]:
    """A class that is `B and ...`, or lies below that, is below B."""

    def parts(expression: Any) -> list[Any]:
        if not isinstance(expression, BNode):
            return []
        return _values(triples, expression, f"{OWL}intersectionOf", f"{RDF}first", f"{RDF}rest")

    definitions = _values(triples, node, f"{OWL}equivalentClass")
    stated = _values(triples, node, f"{RDFS}subClassOf", f"{OWL}intersectionOf")
    reached = levels([*stated, *(each for each in definitions if isinstance(each, BNode))], parts)
    return list(_named(set(reached)))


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
    kinds = _values(triples, node, f"{RDF}type", f"{RDFS}subClassOf", f"{EU_VOC}status")
    deprecated |= any(str(kind).endswith(_WITHDRAWN) for kind in kinds)
    return deprecated or bool(_values(triples, node, *_SUCCESSORS, f"{IPTC}retired"))


def _successor(triples: Triples, node: Any, nodes: set[Any]) -> str:
    stated = min(map(_id, _values(triples, node, *_SUCCESSORS)), default="")
    if curie := re.fullmatch(r"(\w+):(\w+)", stated):  # As OBO writes GO:0008150 for …/GO_0008150.
        space = _split(str(node))[0]
        meant = {URIRef(space + local) for local in ("_".join(curie.groups()), curie[2])} & nodes
        stated = min(map(_id, meant), default=stated)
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
