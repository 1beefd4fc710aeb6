"""The linear support vector machine."""

from textmine import Model, hookimpl

from .model import Svm


@hookimpl
def textmine_models() -> list[type[Model]]:
    return [Svm]
