"""The hooks that a plugin implements. Each returns a list of component classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import pluggy

if TYPE_CHECKING:
    from ..corpus.reader import Reader
    from ..features.featurizer import Featurizer
    from ..models.contracts import Classifier, Metric, Model
    from ..taxonomy.concepts import OntologyLoader
    from ..text.tokenizer import Tokenizer

hookspec = pluggy.HookspecMarker("textmine")
hookimpl = pluggy.HookimplMarker("textmine")

API = 1
"""The version of the plugin API. A plugin may state the one that it needs as `TEXTMINE_API`."""

HOOKS = {
    "reader": "textmine_readers",
    "tokenizer": "textmine_tokenizers",
    "featurizer": "textmine_featurizers",
    "model": "textmine_models",
    "classifier": "textmine_classifiers",
    "metric": "textmine_metrics",
    "ontology": "textmine_ontology_loaders",
}


class Hooks(Protocol):
    @hookspec
    def textmine_readers(self) -> Sequence[type[Reader]]:
        """Readers turn a file into rows."""

    @hookspec
    def textmine_tokenizers(self) -> Sequence[type[Tokenizer]]:
        """Tokenizers turn text into terms."""

    @hookspec
    def textmine_featurizers(self) -> Sequence[type[Featurizer]]:
        """Featurizers turn documents into a block of numbers."""

    @hookspec
    def textmine_models(self) -> Sequence[type[Model]]:
        """Models learn from features."""

    @hookspec
    def textmine_classifiers(self) -> Sequence[type[Classifier]]:
        """Classifiers score labels with a fitted model."""

    @hookspec
    def textmine_metrics(self) -> Sequence[type[Metric]]:
        """Metrics measure answers against gold labels."""

    @hookspec
    def textmine_ontology_loaders(self) -> Sequence[type[OntologyLoader]]:
        """Ontology loaders turn a file into a taxonomy."""
