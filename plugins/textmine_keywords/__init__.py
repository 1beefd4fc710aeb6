"""Models that start from an ontology's keywords."""

from textmine import Model, hookimpl

from .keywords import Keywords


@hookimpl
def textmine_models() -> list[type[Model]]:
    return [Keywords]
