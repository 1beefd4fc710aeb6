"""How a new model takes text like its own, which later text is compared with."""

import numpy as np

from ..base.arrays import Array, Sparse, with_data
from ..features.blocks import Features
from ..models.training import Training
from ..pipeline.reference import Behaviour, Reference, presence
from ..pipeline.scorer import Scorer

_DOCUMENTS = 2000
"""That are answered, unless some were held out. More would sharpen a comparison little."""
_UNITS = 1 << 16
"""Sums are taken in whole numbers of such parts, so that their order changes nothing."""


def reference(
    scorer: Scorer, training: Training, held_out: tuple[Array, Features] | None, in_focus: Array
) -> Reference | None:
    """`held_out` has the scores and features of the folds' rows. None if there is no text."""
    if not len(training.vocabulary):
        return None
    if not in_focus.any():
        in_focus = ~in_focus
    found = Reference()
    shuffled = np.random.default_rng(training.seed).permutation(np.flatnonzero(in_focus))
    sample = np.sort(shuffled[:_DOCUMENTS])
    own = np.flatnonzero(in_focus[training.folds.rows])
    # A few labelled documents are no fair sample of an archive.
    found.held_out_ = bool(held_out and len(own) and training.unlabelled.mean() <= 1 / 2)
    if held_out and found.held_out_:
        scores, features = held_out[0][own], held_out[1][own]
        ranking = scorer.decision_.rank(scores, scorer.pair_, features)
    else:
        features = training.as_new(sample)
        ranking = scorer.rank(features)
    found.behaviour_ = list(Behaviour.of(ranking, features, len(scorer.labels_)))
    counted = training if in_focus.all() else training.rows(np.flatnonzero(in_focus))
    found.documents_ = len(counted.features)
    found.complete_ = not training.features[sample].unknown.any()
    sums, squares = counted.summed(_presence_sums)
    found.sums_ = (sums / _UNITS).astype(np.float32)
    found.squares_ = (squares / _UNITS**2).astype(np.float32)
    return found


def _presence_sums(terms: Sparse, labels: Sparse) -> tuple[Array, Array]:
    whole = np.rint(presence(terms).data * _UNITS).astype(np.int64)
    ones = np.ones(terms.shape[0], np.int64)
    return ones @ with_data(terms, whole), ones @ with_data(terms, whole**2)
