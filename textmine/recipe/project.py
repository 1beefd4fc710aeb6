"""A recipe together with what it names: its documents, its concepts and the workbench's edits."""

from __future__ import annotations

from collections.abc import Set
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..base.notes import Note
from ..base.options import settings
from ..corpus.account import Account
from ..corpus.corpus import Corpus
from ..corpus.sources import Source, find_sources
from ..features.featurizer import Featurizer
from ..features.featurizers import Featurizers
from ..features.matches import LISTED_WORDS, KeywordMatches
from ..features.terms import Terms
from ..models.contracts import NEEDS
from ..taxonomy.taxonomy import Taxonomy
from .builder import Builder
from .edits import Edits
from .registry import Registry
from .schema import Recipe
from .written import Key, Written

PARTS = "train", "unlabelled", "test"
"""Of a recipe's data, in the order in which they are read."""


@dataclass
class Project:
    """`load_project` makes one."""

    recipe: Recipe
    builder: Builder
    written: Written
    """As the user gave it, from which a search makes its candidates."""
    tables: dict[str, Any]
    """The parts of the data that a Python program holds."""
    edits: Edits
    notes: list[Note] = field(default_factory=list)
    ontology_account: Account = field(default_factory=Account)
    """Of a keyword sheet, once it has been read."""

    @property
    def registry(self) -> Registry:
        return self.builder.registry

    @property
    def inputs(self) -> list[Path]:
        """The files that must not be written over."""
        files = [Path(self.written.name)]
        if ontology := self.recipe.ontology:
            files.append(ontology.path)
        if self.edits.path:
            files.append(self.edits.path)
        return files + [source.path for part in PARTS for source in self.sources(part)]

    def settings(self, portable: bool = False) -> dict[str, Any]:
        """The recipe with its defaults filled in; if `portable`, without the files' folders."""
        return settings(self.recipe, None if portable else self.written.folder)

    def error(self, key: Key, message: str) -> Exception:
        return self.written.error(key, message)

    def build(self, kind: str, value: Any) -> Any:
        """A component that the recipe leaves to a default."""
        return self.builder.component(kind, value, (kind,))

    def taxonomy(self) -> Taxonomy | None:
        """The ontology's concepts, with the workbench's edits."""
        return self.edits.applied(self.unedited)

    @cached_property
    def unedited(self) -> Taxonomy | None:
        if not (ontology := self.recipe.ontology):
            return None
        loaders, language = self.registry.components("ontology"), self.recipe.tokenizer.language
        return ontology.load(loaders, language, self.ontology_account)

    def sources(self, part: str) -> list[Source]:
        if part in self.tables:
            return [Source(Path(f"data.{part}"), table=self.tables[part])]
        return find_sources(getattr(self.recipe.data, part), self.recipe.data.label_folder)

    def corpus(self, part: str) -> Corpus:
        """The documents of one of `PARTS`."""
        data, tokenizer = self.recipe.data, self.recipe.tokenizer
        readers = self.registry.components("reader")
        language = tokenizer.language if tokenizer else ""
        labelled, needs_ids = part != "unlabelled", part == "train"
        return Corpus(self.sources(part), data, readers, language, labelled, needs_ids=needs_ids)

    def featurizers(self, needs: Set[str]) -> Featurizers:
        """New ones, that have learned nothing, for models with these needs."""
        listed = self.recipe.featurizers
        members: dict[str, Featurizer] = {"terms": Terms.of(deepcopy(self.recipe.vocabulary))}
        for name in sorted({*needs, "opening"} - {"terms", LISTED_WORDS, *NEEDS}):
            members[name] = self.build("featurizer", name)
        members |= {featurizer.name: deepcopy(featurizer) for featurizer in listed}
        if "keywords" in members:
            members["keywords"] = KeywordMatches.of(needs)
        return Featurizers.of(members.values(), [each.name for each in listed]).only(needs)
