"""Where a chart's marks go, in percent of its area. The macro `chart` draws them as SVG.

Nothing is scaled, so the text has the page's size at any width, on a phone as on paper.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count, cycle, pairwise
from typing import NamedTuple

COLOURS = ("#2457c5", "#d1601c", "#1b8a63", "#8a4fbf", "#b8336a", "#6b7280", "#9a7b00", "#0e8ea3")
_MOST_STEPS = 4
"""Between the marks of an axis. More are finer, and more cluttered."""
_BAR_WIDTH = 0.8
"""Of the room that each has."""


class Value(NamedTuple):
    y: float | None
    title: str = ""
    link: str = ""
    interval: tuple[float, float] | None = None


class Mark(NamedTuple):
    x: float
    y: float
    """From the top."""
    value: Value
    colour: str = COLOURS[0]


@dataclass
class Chart:
    title: str
    x_axis: list[tuple[float, str]]
    y_axis: list[tuple[float, str]]
    bars: list[Mark] = field(default_factory=list)
    bar_width: float = 0
    whiskers: list[tuple[float, float, float]] = field(default_factory=list)
    dots: list[Mark] = field(default_factory=list)
    segments: list[tuple[Mark, Mark]] = field(default_factory=list)


def bars(title: str, periods: Sequence[str], values: Sequence[Value], shares: bool) -> Chart:
    """The axis names the first and the last period."""
    highest = max(value.interval[1] if value.interval else value.y or 0 for value in values)
    y_axis, height = _vertical(highest, shares)
    room = 100 / len(periods)
    chart = Chart(title, _ends(periods), y_axis, bar_width=_BAR_WIDTH * room)
    for place, value in enumerate(values):
        x = (place + 0.5) * room
        if value.y is not None:
            chart.bars.append(Mark(x, height(value.y), value))
        if value.interval:
            chart.whiskers.append((x, height(value.interval[0]), height(value.interval[1])))
    return chart


def trends(title: str, periods: Sequence[str], series: Sequence[Sequence[Value]]) -> Chart:
    """Shares over time, as lines."""
    places = [100 * k / max(len(periods) - 1, 1) for k in range(len(periods))]
    return _lines(
        title, _ends(periods), [list(zip(places, own, strict=True)) for own in series], True
    )


def lines(
    title: str, series: Sequence[Sequence[tuple[float, Value]]], x_shares: bool, y_shares: bool
) -> Chart:
    """Each point has its x."""
    x_axis, from_end = _vertical(max(x for own in series for x, _ in own), x_shares)
    placed = [[(100 - from_end(x), value) for x, value in own] for own in series]
    return _lines(title, [(100 - place, text) for place, text in x_axis], placed, y_shares)


def _lines(
    title: str,
    x_axis: list[tuple[float, str]],
    series: Sequence[Sequence[tuple[float, Value]]],
    shares: bool,
) -> Chart:
    y_axis, height = _vertical(max(value.y or 0 for own in series for _, value in own), shares)
    chart = Chart(title, x_axis, y_axis)
    for own, colour in zip(series, cycle(COLOURS)):
        dots = [Mark(x, height(value.y), value, colour) for x, value in own if value.y is not None]
        chart.dots += dots
        chart.segments += pairwise(dots)
    return chart


def _ends(periods: Sequence[str]) -> list[tuple[float, str]]:
    return [(0, periods[0]), (100, periods[-1])] if len(periods) > 1 else [(50, periods[0])]


def _vertical(
    highest: float, shares: bool
) -> tuple[list[tuple[float, str]], Callable[[float], float]]:
    """Round marks from 0 to `highest` or just past it, and any value's place among them."""
    first_power = -2 if shares or 0 < highest < 1 else 0
    round_steps = (digit * 10.0**power for power in count(first_power) for digit in (1, 2, 2.5, 5))
    unit = 10.0**first_power
    whole = (step for step in round_steps if math.isclose(step / unit, round(step / unit)))
    step = next(step for step in whole if step * _MOST_STEPS >= highest)
    steps = max(math.ceil(round(highest / step, 6)), 1)

    def height(value: float) -> float:
        return 100 - 100 * max(value, 0) / (step * steps)

    marks = (step * k for k in range(steps + 1))
    return [(height(mark), f"{mark:.0%}" if shares else f"{mark:.10g}") for mark in marks], height
