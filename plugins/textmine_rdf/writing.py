"""A taxonomy as SKOS."""

import re
from pathlib import Path
from urllib.parse import quote

from rdflib import Graph, Literal, URIRef
from rdflib.namespace import DCTERMS, OWL, RDF, SKOS

from textmine import Taxonomy
from textmine.toolkit import packing

from .namespaces import PLAIN_ID, TEXTMINE

_FORMATS = {
    ".ttl": "turtle",
    ".n3": "turtle",
    ".nt": "nt",
    ".json": "json-ld",
    ".jsonld": "json-ld",
}
_IRI = re.compile(r'(https?://|urn:|file:|info:|tag:)[^\s<>"{}|\\^`]+')


def write_skos(taxonomy: Taxonomy, path: Path) -> None:
    graph = Graph()
    graph.bind("textmine", TEXTMINE)
    nodes = list(map(_node, taxonomy.ids))
    keywords = taxonomy.texts(k for k in taxonomy.keywords if k.syntax == "keyword")
    labels = taxonomy.texts(k for k in taxonomy.keywords if k.syntax != "keyword")
    excludes = taxonomy.texts(taxonomy.excludes)
    for k, node in enumerate(nodes):
        graph.add((node, RDF.type, SKOS.Concept))
        texts = [(SKOS.prefLabel, taxonomy.names[k]), (SKOS.definition, taxonomy.definitions[k])]
        texts += [(SKOS.altLabel, text) for text in labels[k] if text != taxonomy.names[k]]
        texts += [(URIRef(f"{TEXTMINE}keyword"), text) for text in keywords[k]]
        texts += [(URIRef(f"{TEXTMINE}exclude"), text) for text in excludes[k]]
        texts += [(SKOS.example, text) for text in taxonomy.examples.get(k, ())]
        if taxonomy.aspects:
            graph.add((node, URIRef(f"{TEXTMINE}aspect"), Literal(True)))
        if k not in taxonomy.found_by_name:
            graph.add((node, URIRef(f"{TEXTMINE}nameIsKeyword"), Literal(False)))
        for predicate, text in texts:
            if text:
                graph.add((node, predicate, Literal(text, lang=taxonomy.language or None)))
        if taxonomy.notations[k]:
            graph.add((node, SKOS.notation, Literal(taxonomy.notations[k])))
        for parent in taxonomy.parents[k]:
            graph.add((node, SKOS.broader, nodes[parent]))
        for other in taxonomy.related[k]:
            graph.add((node, SKOS.related, nodes[other]))
    for i, (name, successor) in taxonomy.former.items():
        graph.add((_node(i), RDF.type, SKOS.Concept))
        graph.add((_node(i), SKOS.prefLabel, Literal(name, lang=taxonomy.language or None)))
        graph.add((_node(i), OWL.deprecated, Literal(True)))
        if successor:
            graph.add((_node(i), DCTERMS.isReplacedBy, _node(successor)))
    extension = Path(path.name.lower().removesuffix(".gz")).suffix
    content = graph.serialize(format=_FORMATS.get(extension, "xml"), encoding="utf-8")
    with packing(path) as file:
        file.write(content)


def _node(concept: str) -> URIRef:
    return URIRef(concept if _IRI.fullmatch(concept) else PLAIN_ID + quote(concept, safe=""))
