"""The classes, hierarchy and annotations of OWL/XML, which Protégé saves and rdflib misreads."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin
from xml.etree import ElementTree

from rdflib import Literal, URIRef

from .namespaces import OWL, RDF, RDFS, SKOS

_XML = "{http://www.w3.org/XML/1998/namespace}"


def parse(content: bytes, base: str, add: Callable[[Any], None]) -> None:
    root = ElementTree.fromstring(content)
    base = root.get(f"{_XML}base") or root.get("ontologyIRI") or base
    prefixes = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "skos": SKOS}
    prefixes |= {e.get("name", ""): e.get("IRI", "") for e in root if _tag(e) == "Prefix"}

    def node(element: Any) -> Any:
        """An element's IRI or literal; None for a class expression or an anonymous individual."""
        text = element.text or ""
        tag = _tag(element)
        if tag == "Literal":
            return Literal(text, lang=element.get(f"{_XML}lang") or None)
        short = element.get("abbreviatedIRI") or (text if tag == "AbbreviatedIRI" else "")
        if short:
            prefix, _, name = short.strip().rpartition(":")
            if prefix not in prefixes:
                raise ValueError(f"the prefix of {short} is not declared")
            return URIRef(prefixes[prefix] + name)
        iri = (element.get("IRI") or (text if tag in ("IRI", "Import") else "")).strip()
        if not iri:
            return None
        if iri.startswith("#"):
            return URIRef(base.rstrip("#") + iri)
        return URIRef(iri if ":" in iri else urljoin(base, iri))

    for axiom in root:
        parts = [part for part in axiom if _tag(part) != "Annotation"]
        if (
            _tag(axiom) in ("EquivalentClasses", "SubClassOf")
            and parts
            and (named := node(parts[0]))
        ):
            for parent in filter(None, map(node, _conjuncts(parts[-1]))):
                add((named, f"{RDFS}subClassOf", parent))
        match _tag(axiom), [node(part) for part in parts]:
            case "Declaration", [entity] if _tag(parts[0]) == "Class":
                triple = entity, f"{RDF}type", URIRef(f"{OWL}Class")
            case "SubClassOf", [child, parent]:
                triple = child, f"{RDFS}subClassOf", parent
            case "ClassAssertion", [kind, individual]:
                triple = individual, f"{RDF}type", kind
            case "AnnotationAssertion" | "ObjectPropertyAssertion" | "DataPropertyAssertion", [
                predicate,
                subject,
                value,
            ]:
                triple = subject, predicate, value
            case "Import", []:
                triple = URIRef(base), f"{OWL}imports", node(axiom)
            case _:
                continue
        if None not in triple:
            add(triple)


def _conjuncts(expression: Any) -> list[Any]:
    """The parts of `B and ...`, at any depth."""
    pending, parts = [expression], []
    for each in pending:
        if _tag(each) == "ObjectIntersectionOf":
            pending += each
            parts += each
    return parts


def _tag(element: Any) -> str:
    return element.tag.rpartition("}")[2]
