"""How far a metric, or a difference between two runs, could move with other test documents."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import stdtrit

from ..base.arrays import Array
from ..models.contracts import Metric
from ..models.outcome import Outcome
from .results import Difference, Figures

_RESAMPLES = 100
_MOST_DOCUMENTS = 4000
_LEAST_ROUNDS = 4
_FEW_DOCUMENTS = 30
_NORMAL_975 = 1.96


def wilson(share: float, count: int) -> tuple[float, float]:
    """The 95% interval of a share of so many documents."""
    spread = _NORMAL_975**2 / count
    centre = (share + spread / 2) / (1 + spread)
    margin = (spread * (share * (1 - share) + spread / 4)) ** 0.5 / (1 + spread)
    return max(centre - margin, 0), min(centre + margin, 1)


def add_intervals(
    runs: Sequence[Figures],
    outcomes: Sequence[Sequence[Outcome]],
    metrics: Sequence[Metric],
    train_size: int,
    seed: int,
) -> None:
    """Give each run its metrics' 95% intervals and, after the first, its differences from that."""
    noises = [Noise(rounds, metrics, train_size, seed) for rounds in outcomes]
    for run, noise in zip(runs, noises, strict=True):
        are_shares = ((noise.replicates >= 0) & (noise.replicates <= 1)).all()
        low, high = (0, 1) if are_shares else (-np.inf, np.inf)
        margins = zip(metrics, noise.margins(), noise.margins(noises[0]), strict=True)
        for metric, margin, paired in margins:
            value, reference = run.metrics[metric.title], runs[0].metrics[metric.title]
            if value is None or reference is None or not np.isfinite(margin + paired):
                continue
            bounds = [value - margin, value + margin]
            # Resampling shows no noise where every answer is right, or wrong, or there are few.
            if are_shares and (not margin or noise.documents < _FEW_DOCUMENTS):
                bounds += wilson(value, noise.documents)
            run.intervals[metric.title] = np.clip([min(bounds), max(bounds)], low, high).tolist()
            if run is not runs[0]:
                gap = value - reference
                run.differences[metric.title] = Difference(
                    gap, float(paired), bool(abs(gap) <= paired)
                )


class Noise:
    """Replicates of one run's metrics. Runs on the same documents have matching replicates.

    With few rounds they are bootstrap samples of the first round's documents. With more they are
    the rounds, whose variance is corrected for their overlap (Nadeau and Bengio, 2003).
    """

    def __init__(
        self, rounds: Sequence[Outcome], metrics: Sequence[Metric], train_size: int, seed: int
    ) -> None:
        self.documents = documents = len(rounds[0].ranked)
        if len(rounds) >= _LEAST_ROUNDS:
            samples: Iterable[Outcome] = rounds
            self._factor = stdtrit(len(rounds) - 1, 0.975) * np.sqrt(
                1 / len(rounds) + documents / max(train_size, 1)
            )
        else:
            size = min(documents, _MOST_DOCUMENTS)
            random = np.random.default_rng(seed)
            samples = (rounds[0][random.integers(documents, size=size)] for _ in range(_RESAMPLES))
            self._factor = _NORMAL_975 * np.sqrt(size / documents)
        self.replicates = np.array([[metric.measure(s) for metric in metrics] for s in samples])

    def margins(self, other: "Noise | None" = None) -> Array:
        """Half the width of each metric's 95% interval, or of its difference from `other`."""
        values = self.replicates - other.replicates if other else self.replicates
        return self._factor * values.std(axis=0, ddof=1)
