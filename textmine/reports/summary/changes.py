"""Which shares differ from those of the period before by more than the noise."""

import numpy as np
from scipy.special import ndtri

from ...base.arrays import Array
from .estimation import Z

_FALSE_ALARMS = 0.05
"""The chance that any label's share is said to change in a period by chance alone."""


def changes(shares: Array, sizes: Array, variances: Array | None = None) -> Array:
    """For each period but the first, by label: the change over the noise, which is real past ±1.

    The noise is the chance of what gets written, and any `variances` of the shares' estimates.
    """
    counts, sizes = shares * sizes[:, None], sizes[:, None]
    both = sizes[1:] + sizes[:-1]
    pooled = np.clip((counts[1:] + counts[:-1]) / both, 0, 1)
    chance = pooled * (1 - pooled) * (1 / sizes[1:] + 1 / sizes[:-1])
    noise = ndtri(1 - _FALSE_ALARMS / 2 / shares.shape[1]) ** 2 * chance
    if variances is not None:
        noise += Z**2 * (variances[1:] + variances[:-1])
    size = np.diff(shares, axis=0)
    # Counts are whole numbers, which matters when they are small.
    beyond_rounding = np.maximum(abs(size) - (1 / sizes[1:] + 1 / sizes[:-1]) / 2, 0)
    return np.sign(size) * beyond_rounding / np.sqrt(np.maximum(noise, 1e-12))
