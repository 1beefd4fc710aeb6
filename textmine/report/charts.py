"""Line charts as inline SVG, by pygal."""

from collections.abc import Mapping, Sequence
from typing import Any

import pygal
from markupsafe import Markup
from pygal.style import Style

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


def lines(
    series: Sequence[Sequence[tuple[float, float]]], x_title: str, y_title: str, **more: Any
) -> Markup:
    """The chart holds only numbers and our own words. The page adds the legend."""
    options: Mapping[str, Any] = {
        "width": 520,
        "height": 320,
        "max_scale": 7,
        "dots_size": 3.5,
    } | more
    chart = pygal.XY(
        style=_STYLE, js=[], show_legend=False, disable_xml_declaration=True, explicit_size=False,
        stroke_style={"width": 2}, x_title=x_title, y_title=y_title, truncate_label=-1, **options,
    )  # fmt: skip
    for points in series:
        chart.add("", list(points))
    svg = chart.render_tree()
    for parent in list(svg.iter()):  # Its tooltips' settings, which nothing here reads.
        for child in [child for child in parent if child.tag in ("script", "title")]:
            parent.remove(child)
    return Markup(pygal.etree.etree.tostring(svg, encoding="unicode"))
