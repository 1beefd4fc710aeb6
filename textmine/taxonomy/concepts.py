"""Concepts as a file has them, and the contract of the loaders that read them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from ..base.component import Component
from ..base.errors import TextmineError
from ..corpus.account import Account

if TYPE_CHECKING:
    from .taxonomy import Taxonomy


@dataclass
class Concept:
    """One thing that a document can be about. Texts are keyed by language tag; "" is untagged."""

    id: str
    notation: str = ""
    names: dict[str, str] = field(default_factory=dict)
    keywords: dict[str, list[str]] = field(default_factory=dict)
    excludes: dict[str, list[str]] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    parents: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    schemes: list[str] = field(default_factory=list)
    retired: bool = False
    successor: str = ""
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    """A thesaurus's other labels. Unlike keywords, they are never queries or names."""
    examples: dict[str, list[str]] = field(default_factory=dict)
    """Texts that have it."""
    aspect: bool = False
    """It is no subject but a way of speaking, such as a tone, of which every text has one."""
    name_is_keyword: bool = True


class OntologyLoader(Component):
    """Reads the concepts of a file. The core then selects a language and a part of them."""

    kind = "ontology"
    suffixes: ClassVar[tuple[str, ...]] = ()
    """The extensions that it reads, in lower case with the period."""
    bundled: ClassVar[dict[str, Path]] = {}
    """Ontologies that come with the plugin, by the name that a recipe may use."""

    @cached_property
    def account(self) -> Account:
        """Where `load` may say what it read and left out."""
        return Account()

    def load(self, path: Path, language: str) -> list[Concept]:
        """Every concept, in every language. `language`, if known, hints at the file's encoding."""
        raise NotImplementedError

    def save(self, taxonomy: Taxonomy, path: Path) -> None:
        raise TextmineError(f"{path}: the {self.name} loader cannot write files.")
