"""Labeled LDA and its classifiers: Bai and Wang, "News Classifications with Labeled LDA" (2015)."""

from textmine import Classifier, Model, hookimpl

from .classifiers import LldaC, SlldaC
from .model import LabeledLda


@hookimpl
def textmine_models() -> list[type[Model]]:
    return [LabeledLda]


@hookimpl
def textmine_classifiers() -> list[type[Classifier]]:
    return [LldaC, SlldaC]
