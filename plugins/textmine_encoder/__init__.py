"""A pretrained sentence encoder as a featurizer. Its libraries are imported on first use."""

from textmine import Featurizer, Model, hookimpl

from .featurizer import Encoder
from .meaning import Meaning


@hookimpl
def textmine_featurizers() -> list[type[Featurizer]]:
    return [Encoder]


@hookimpl
def textmine_models() -> list[type[Model]]:
    return [Meaning]
