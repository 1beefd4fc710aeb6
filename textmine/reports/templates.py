"""What the pages that work offline share."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from ..base.catalogue import Catalogue, catalogue
from .charts import COLOURS

STYLE = Path(__file__).with_name("base.css")
"""The workbench has the same look."""


def render_template(name: str, words: Catalogue | None = None, /, **values: Any) -> str:
    """`name` is a path within this folder."""
    environment = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    words = words or catalogue("en")
    environment.globals |= {
        "colours": COLOURS,
        "language": words.language,
        "_": words.gettext,
        "ngettext": words.ngettext,
    }
    environment.filters |= {
        "cell": _cell,
        "number": words.number,
        "headline": lambda v: f"{v:.0%}" if v is not None and 0 <= v <= 1 else _cell(v),
        "percent": lambda v: "–" if v is None else f"{v:.0%}",
    }
    return environment.get_template(name).render(values)


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return "–" if value is None else value
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 10_000 else f"{value:,.3f}"
