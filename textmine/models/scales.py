"""The scales that a model may declare for its scores."""

from typing import Literal

import numpy as np

from ..base.arrays import Array, softmax

Scale = Literal["margin", "share", "log", "confidence"]
"""What scores are, which tells the decision how to turn them into confidence.

margin: any real number, above 0 if the label applies. share: not negative, dividing a whole
among the labels. log: the logarithms of shares, up to a constant. confidence: 0 to 1 per label.
"""


def lowest(scale: Scale) -> float:
    """The score of a label that cannot be given."""
    return 0.0 if scale in ("share", "confidence") else -np.inf


def confidence(scores: Array, scale: Scale) -> Array:
    """Documents by labels, put between 0 and 1 without calibration."""
    with np.errstate(all="ignore"):
        if scale == "margin":
            return 1 / (1 + np.exp(-2 * scores))
        if scale == "share":
            return np.nan_to_num(scores / scores.sum(axis=1, keepdims=True))
    return softmax(scores) if scale == "log" else np.minimum(scores, 1)
