"""Cerchiello and Giudici, "Dirichlet Compound Multinomials Statistical Models" (2012)."""

from textmine import Classifier, Metric, Model, hookimpl

from .classifiers import Cm, Cmn, Cn, Complement, Mixed, Mn, Normal
from .dcm import Dcm
from .metrics import Ind1, Ind2, Ind3
from .sbdcm import SbDcm


@hookimpl
def textmine_models() -> list[type[Model]]:
    return [Dcm, SbDcm]


@hookimpl
def textmine_classifiers() -> list[type[Classifier]]:
    return [Normal, Complement, Mixed, Cm, Cn, Mn, Cmn]


@hookimpl
def textmine_metrics() -> list[type[Metric]]:
    return [Ind1, Ind2, Ind3]
