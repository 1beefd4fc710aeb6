"""Ontologies in RDF: SKOS, SKOS-XL, OWL and RDFS."""

from pathlib import Path

import textmine_ontologies
from textmine import Concept, OntologyLoader, Taxonomy, hookimpl


class Rdf(OntologyLoader):
    """SKOS concepts or OWL and RDFS classes, in Turtle, RDF/XML, N-Triples, JSON-LD or OWL/XML."""

    name = "rdf"
    suffixes = (
        ".ttl",
        ".rdf",
        ".owl",
        ".owx",
        ".xml",
        ".nt",
        ".n3",
        ".jsonld",
        ".json",
        ".skos",
        ".rdfs",
    )
    bundled = {path.stem: path for path in Path(textmine_ontologies.__file__).parent.glob("*.ttl")}

    def load(self, path: Path, language: str) -> list[Concept]:
        from .concepts import concepts
        from .parsing import parse

        return concepts(parse(path, language))

    def save(self, taxonomy: Taxonomy, path: Path) -> None:
        from .writing import write_skos

        write_skos(taxonomy, path)


@hookimpl
def textmine_ontology_loaders() -> list[type[OntologyLoader]]:
    return [Rdf]
