"""Classifying by keyword matches alone."""

import numpy as np

from textmine import Array, Features, Model, Sparse, Training
from textmine.toolkit import with_data


class Keywords(Model):
    """Scores each concept by the matches of its keywords. Needs no documents."""

    name = "keywords"
    needs = {"keywords", "ontology"}
    scale = "confidence"
    weighted = True  # It reads no label, so no weight could change it.

    concepts_: Sparse
    """Keywords by labels."""

    def fit(self, training: Training) -> None:
        self.concepts_ = training.keyword_labels

    def score(self, features: Features) -> Array:
        """One match gives 1/2, two different keywords 2/3, and so on."""
        scores = (damped(features.keywords) @ self.concepts_).astype(np.float32)
        scores.data /= scores.data + 1
        return scores.toarray()


def damped(matches: Sparse) -> Sparse:
    """A keyword's repeats count for less than its first match."""
    data = np.where(matches.data > 1, 1 + np.log(matches.data) / 2, matches.data)
    return with_data(matches, data)
