"""Draw `docs/accuracy.svg` from the table of accuracy in `docs/performance.md`.

python tests/benchmarks/chart.py
"""

import re
from pathlib import Path
from statistics import mean

import pygal
from pygal.style import CleanStyle

from textmine.reports.charts import COLOURS

DOCS = Path(__file__).parent.parent.parent / "docs"

rows = re.findall(
    r"^\| \S+ ((?:\| 0\.\d+ / 0\.\d+ ){4})\|", (DOCS / "performance.md").read_text("utf-8"), re.M
)
figures = [list(map(float, re.findall(r"0\.\d+", row))) for row in rows]
means = [round(mean(column), 3) for column in zip(*figures, strict=True)]
style = CleanStyle(
    background="#fff",
    plot_background="#fff",
    colors=COLOURS,
    font_family="sans-serif",
    label_font_size=13,
    major_label_font_size=13,
    title_font_size=14,
)
chart = pygal.Line(
    style=style,
    js=[],
    width=640,
    height=360,
    legend_at_bottom=True,
    max_scale=6,
    explicit_size=True,
    no_prefix=True,
    stroke_style={"width": 2},
)
chart.x_labels = ["none (keywords)", "80", "400", "all"]
chart.x_title, chart.y_title = "labelled documents", f"mean accuracy, {len(rows)} corpora"
chart.add("textmine", means[0::2])
chart.add("the best peer", means[1::2])
(DOCS / "accuracy.svg").write_text(
    re.sub("<script.*?</script>|<!--.*?-->", "", chart.render(is_unicode=True), flags=re.S), "utf-8"
)
