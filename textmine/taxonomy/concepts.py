"""Concepts, and the contract of the loaders that read them."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from ..component import Component


@dataclass
class Concept:
    """One thing that a document can be about. Texts are keyed by language; "" is untagged."""

    id: str
    notation: str = ""
    names: dict[str, str] = field(default_factory=dict)
    keywords: dict[str, list[str]] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    parents: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    successor: str = ""


@dataclass
class Taxonomy:
    concepts: list[Concept]


class OntologyLoader(Component):
    """Reads the concepts of a file."""

    kind = "ontology"
    suffixes: ClassVar[tuple[str, ...]] = ()

    def load(self, path: Path) -> Taxonomy:
        raise NotImplementedError
