"""The topics of a model from release 0.1, which had one background topic and no rivals."""

import numpy as np

from textmine import Array, Component
from textmine.toolkit import softmax

_MARGIN = 6.0


class VetoingTopics(Component):
    """After its concepts, such a model may hold a second fit of them, and then the background."""

    name = "seeded vetoing"

    def score(
        self, scores: Array, logits: Array, anchors: Array, learned: Array, unlike_all: Array
    ) -> Array:
        unmatched = anchors == 0
        if logits.shape[1] > len(learned):
            second = logits[:, len(learned) : -1] + anchors[:, learned]
            vetoed = logits[:, -1] > second.max(axis=1) + _MARGIN
            subject_to_it = unmatched.copy()
            subject_to_it[:, learned] = True
            scores[vetoed[:, None] & subject_to_it] = -np.inf
        scores[unlike_all[:, None] & unmatched] = -np.inf
        return softmax(scores)
