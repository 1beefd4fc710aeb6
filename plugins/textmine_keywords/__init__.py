"""Models that start from an ontology's keywords."""

from textmine import Model, hookimpl

from .keywords import Keywords
from .seeded import Seeded


@hookimpl
def textmine_models() -> list[type[Model]]:
    return [Keywords, Seeded]
