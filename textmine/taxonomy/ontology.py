"""The recipe's `ontology`: a file, and the part of it to use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..base.errors import TextmineError, choices
from ..base.options import Options, option
from ..corpus.account import Account
from ..corpus.files import suffix
from .concepts import OntologyLoader
from .selection import select
from .taxonomy import Taxonomy

Loaders = Sequence[type[OntologyLoader]]


class Ontology(Options):
    """The concepts to classify into."""

    path: Path = option(description="A file, or the name of a bundled ontology.")
    language: str | None = option(None, "The language of the labels; by default the tokenizer's.")
    scheme: str | None = option(None, "Only the concepts of this SKOS scheme.")
    root: str | None = option(None, "Only the concepts below this one.")
    depth: int | None = option(
        None, "Only this many levels, with those below rolled up into them.", ge=1
    )
    loader: OntologyLoader = option(None, "The loader; by default, by the file's extension.")

    @classmethod
    def expand(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping) else {"path": value}

    def file(self, loaders: Loaders) -> Path:
        if self.path.is_file():
            return self.path
        bundled = {name: path for cls in loaders for name, path in cls.bundled.items()}
        if self.path.name in bundled:
            return bundled[self.path.name]
        hint = (
            "Check the path."
            if self.path.suffix
            else f"Nor is it a bundled ontology. {choices(self.path.name, bundled)}"
        )
        raise TextmineError(f"{self.path}: no such file. {hint}")

    def load(
        self, loaders: Loaders, language: str = "", account: Account | None = None
    ) -> Taxonomy:
        path, language = self.file(loaders), self.language or language
        loader = self.loader or loader_for(path, loaders)
        loader.account = account or Account()
        concepts = loader.load(path, language.split("-")[0])
        try:
            return select(concepts, language, self.scheme or "", self.root or "", self.depth or 0)
        except ValueError as error:
            raise TextmineError(f"{path}: {error}") from None


def loader_for(path: Path, loaders: Loaders) -> OntologyLoader:
    able = [cls for cls in loaders if suffix(path) in cls.suffixes]
    if not able:
        known = ", ".join(sorted({s for cls in loaders for s in cls.suffixes}))
        raise TextmineError(f"{path}: no ontology loader knows this extension. Use {known}.")
    if len(able) > 1:
        names = " and ".join(cls.name for cls in able)
        raise TextmineError(
            f"{path}: both {names} read this extension. Choose with `loader:` under `ontology:`."
        )
    return able[0]()
