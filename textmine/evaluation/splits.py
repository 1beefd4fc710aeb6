"""Parts of a dataset, which never separate copies of a text."""

import numpy as np

from ..base.arrays import Array


def split(rows: Array, digests: Array, test_share: float) -> tuple[Array, Array]:
    """Cut shuffled rows into a training and a test part, as near the share as copies allow.

    Raises `ValueError` if they are all copies of one text.
    """
    cuts = np.flatnonzero(digests[rows][1:] != digests[rows][:-1]) + 1
    cut = cuts[np.abs(cuts - len(rows) * (1 - test_share)).argmin()]
    return np.sort(rows[:cut]), np.sort(rows[cut:])


def split_by_date(
    rows: Array, days: Array, digests: Array, test_share: float
) -> tuple[Array, Array]:
    """The earlier and the later rows, cut between two days. Day 0 is no date, and is in neither.

    Later copies of an earlier text are left out. Raises `ValueError` if nothing can be tested.
    """
    rows = rows[days[rows] > 0]
    rows = rows[np.argsort(days[rows], kind="stable")]
    if len(np.unique(days[rows])) < 2:
        raise ValueError("the labelled documents need at least two different dates in that column.")
    past, future = split(rows, days, test_share)
    if not len(future := future[~np.isin(digests[future], digests[past])]):
        raise ValueError("the latest documents are all copies of earlier ones.")
    return past, future
