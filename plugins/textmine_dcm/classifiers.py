"""The seven rules, for any model of each label's documents and of all the others."""

from typing import ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np

from textmine import Array, Classifier, Features, option


class Rule(NamedTuple):
    label: int
    """The weight of log p(x | alpha^k), which is added."""
    complement: int
    """The weight of log p(x | alpha^-k), which is subtracted."""


NORMAL = Rule(label=1, complement=0)
COMPLEMENT = Rule(label=0, complement=1)
MIXED = Rule(label=1, complement=1)


@runtime_checkable
class Complemented(Protocol):
    """The capability that the rules need."""

    def log_priors(self) -> Array:
        """One for each label."""

    def log_likelihoods(self, features: Features, complement: bool) -> Array:
        """Documents by labels, under each label's distribution or under its complement's."""

    def overlaps(self, features: Features) -> Array:
        """Documents by labels: the distinct words shared with the label's training documents."""


class Rules(Classifier):
    """Rules for rising overlap, and the overlaps up to which each is used.

    The paper takes the overlap with the correct class, which is unknown when predicting. This
    takes the largest over all labels, so that one rule scores the whole document.
    """

    requires = Complemented
    scale = "log"
    rules: ClassVar[list[Rule]]

    def thresholds(self) -> list[int]:
        return []

    def score(self, model: Complemented, features: Features) -> Array:
        thresholds = self.thresholds()
        overlap = model.overlaps(features).max(axis=1) if thresholds else np.zeros(len(features))
        document_rules = np.array(self.rules)[np.searchsorted(thresholds, overlap)]
        label_weights, complement_weights = document_rules.T
        scores = np.tile(model.log_priors(), (len(features), 1))
        if label_weights.any():
            scores += label_weights[:, None] * model.log_likelihoods(features, False)
        if complement_weights.any():
            scores -= complement_weights[:, None] * model.log_likelihoods(features, True)
        return scores


class Normal(Rules):
    """How likely the document is under the label."""

    name = "normal"
    rules = [NORMAL]


class Complement(Rules):
    """How unlikely the document is under all the other labels."""

    name = "complement"
    rules = [COMPLEMENT]


class Mixed(Rules):
    """The sum of `normal` and `complement`."""

    name = "mixed"
    rules = [MIXED]


class Switching(Rules):
    n: int = option(10, "Use the first rule up to this many words in common with a label.", ge=0)

    def thresholds(self) -> list[int]:
        return [self.n]


class Cm(Switching):
    """`complement` for a small overlap, else `mixed`."""

    name = "cm"
    rules = [COMPLEMENT, MIXED]


class Cn(Switching):
    """`complement` for a small overlap, else `normal`."""

    name = "cn"
    rules = [COMPLEMENT, NORMAL]


class Mn(Switching):
    """`mixed` for a small overlap, else `normal`."""

    name = "mn"
    rules = [MIXED, NORMAL]


class Cmn(Switching):
    """`complement` for a small overlap, then `mixed`, then `normal`."""

    name = "cmn"
    rules = [COMPLEMENT, MIXED, NORMAL]

    m: int = option(15, "Use `mixed` up to this many words in common, and `normal` above.", ge=0)

    def check(self) -> None:
        if self.m < self.n:
            raise ValueError(f"m is {self.m}, and must be at least n, which is {self.n}")

    def thresholds(self) -> list[int]:
        return [self.n, self.m]
