"""Line charts as inline SVG, by pygal."""

import math
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import pygal
from markupsafe import Markup
from pygal.style import Style

from ..base.errors import printable

COLOURS = ("#2457c5", "#d1601c", "#1b8a63", "#8a4fbf", "#b8336a", "#6b7280", "#9a7b00", "#0e8ea3")
_STYLE = Style(
    background="transparent",
    plot_background="transparent",
    foreground="#4b5563",
    foreground_strong="#4b5563",
    foreground_subtle="#d7dbe2",
    guide_stroke_color="#e3e6eb",
    major_guide_stroke_color="#e3e6eb",
    guide_stroke_dasharray="none",
    major_guide_stroke_dasharray="none",
    colors=COLOURS,
    font_family="system-ui, sans-serif",
    label_font_size=14,
    major_label_font_size=14,
    title_font_size=14,
    opacity=1,
)


_OPTIONS = {
    "style": _STYLE,
    "js": [],
    "show_legend": False,
    "explicit_size": False,
    "stroke_style": {"width": 2},
    "truncate_label": -1,
    "width": 520,
    "height": 320,
    "max_scale": 7,
    "dots_size": 3.5,
}
_SMALL = {"width": 400, "height": 220}
_CROWDED_PERIODS = 30
"""From this many on, dots are drawn smaller: harder to click, but apart."""
_MOST_STEPS = 5
"""Between the marks of the vertical axis. More are finer, and more cluttered."""


class Dot(NamedTuple):
    value: float | None
    link: str = ""
    title: str = ""


def lines(
    series: Sequence[Sequence[tuple[float, float]]], x_title: str, y_title: str, **more: Any
) -> Markup:
    """The page adds the legend."""
    chart = pygal.XY(x_title=x_title, y_title=y_title, **_OPTIONS | more)
    for points in series:
        chart.add("", list(points))
    return _inline(chart, {})


def trend(periods: list[str], series: list[list[Dot]], shares: bool, top: float = 0) -> Markup:
    """Shares as lines, or counts as stacked bars. Small charts on one scale give its `top`."""
    columns = [[dot.value or 0 for dot in dots] for dots in zip(*series, strict=True)]
    if shares:
        percents = _marks(100 * max(map(max, columns)))
        y_labels = [{"value": mark / 100, "label": f"{mark}%"} for mark in percents]
    else:
        counts = _marks(max(top, *map(sum, columns)))
        y_labels = [{"value": mark, "label": f"{mark:,}"} for mark in counts]
    options = _OPTIONS | {"dots_size": 4.5 if len(periods) < _CROWDED_PERIODS else 2.5}
    if top:
        options |= _SMALL
    named_periods = 3 if top else 4
    chart_type = pygal.Line if shares else pygal.StackedBar
    chart = chart_type(
        **options,
        x_labels=periods,
        x_labels_major=periods[:: math.ceil(len(periods) / named_periods)],
        show_minor_x_labels=False,
        y_labels=y_labels,
        allow_interruptions=True,
    )
    for dots in series:
        chart.add("", list(map(_pygal_value, dots)))
    return _inline(chart, {dot.link: dot.title for dots in series for dot in dots})


def _marks(highest: float) -> range:
    """Round numbers for an axis, from 0 to `highest` or just past it."""
    round_steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in round_steps if step * _MOST_STEPS >= highest)
    return range(0, math.ceil(highest / step) * step + 1, step)


def _pygal_value(dot: Dot) -> Any:
    if not dot.link:
        return dot.value
    return {"value": dot.value, "xlink": {"href": dot.link, "target": "_self"}}


def _inline(chart: Any, titles: Mapping[Any, Any]) -> Markup:
    """Each link gets a title for the browser to show, in place of pygal's scripted tooltips."""
    svg = chart.render_tree()
    etree = pygal.etree.etree
    for parent in list(svg.iter()):
        for child in [child for child in parent if child.tag in ("script", "title", "desc")]:
            parent.remove(child)
        if parent.tag == "a":
            link = next(
                value for name, value in parent.attrib.items() if str(name).endswith("href")
            )
            parent.attrib.clear()
            parent.set("href", link)
            parent.set("target", "_top")  # An SVG link ignores the page's <base>.
            parent.set("tabindex", "-1")  # The tables have these links too.
            etree.SubElement(parent, "title").text = printable(titles[link])
    return Markup(etree.tostring(svg, encoding="unicode"))
