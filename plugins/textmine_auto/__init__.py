"""The default model, which blends others."""

from textmine import Model, hookimpl

from .model import Auto


@hookimpl
def textmine_models() -> list[type[Model]]:
    return [Auto]
