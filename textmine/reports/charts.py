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
    highest = 100 * max(map(max, columns)) if shares else max(top, *map(sum, columns))
    step = next(s for e in count() for m in (1, 2, 5) if (s := m * 10**e) * 5 >= highest)
    marks = range(0, math.ceil(highest / step) * step + 1, step)
    chart = (pygal.Line if shares else pygal.StackedBar)(
        **_OPTIONS
        | ({"width": 400, "height": 220} if top else {})
        | {"dots_size": 4.5 if len(periods) < 30 else 2.5},
        x_labels=periods,
        x_labels_major=periods[:: math.ceil(len(periods) / (3 if top else 4))],
        show_minor_x_labels=False,
        y_labels=[
            {"value": m / 100, "label": f"{m}%"} if shares else {"value": m, "label": f"{m:,}"}
            for m in marks
        ],
        allow_interruptions=True,
    )
    for dots in series:
        chart.add(
            "",
            [
                {"value": d.value, "xlink": {"href": d.link, "target": "_self"}}
                if d.link
                else d.value
                for d in dots
            ],
        )
    return _inline(chart, {dot.link: dot.title for dots in series for dot in dots})


def _inline(chart: Any, titles: Mapping[Any, Any]) -> Markup:
    """Each link gets a title for the browser to show, in place of pygal's scripted tooltips."""
    svg, etree = chart.render_tree(), pygal.etree.etree
    for parent in list(svg.iter()):
        for child in [child for child in parent if child.tag in ("script", "title", "desc")]:
            parent.remove(child)
        if parent.tag == "a":
            link = next(
                value for name, value in parent.attrib.items() if str(name).endswith("href")
            )
            parent.attrib.clear()
            parent.set("href", link)
            etree.SubElement(parent, "title").text = printable(titles[link])
    return Markup(etree.tostring(svg, encoding="unicode"))
