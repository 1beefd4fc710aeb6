"""What the pages that work offline share."""

from base64 import b64encode
from datetime import date
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from ..base.catalogue import Catalogue, catalogue
from .charts import COLOURS

STYLE = Path(__file__).with_name("base.css")
"""The workbench has the same look."""
_SCRIPT = Path(__file__).with_name("listing.js")


def render_template(name: str, words: Catalogue | None = None, /, **values: Any) -> str:
    """`name` is a path within this folder."""
    environment = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    words, script = words or catalogue("en"), _SCRIPT.read_text("utf-8")
    environment.globals |= {
        "colours": COLOURS,
        "language": words.language,
        "today": date.today().isoformat(),
        "script": Markup(script),
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        "_": words.gettext,
        "ngettext": words.ngettext,
    }
    environment.filters |= {
        "cell": _cell,
        "number": lru_cache(None)(words.number),
        "headline": lambda v: f"{v:.0%}" if v is not None and 0 <= v <= 1 else _cell(v),
        "percent": words.percent,
        "place": lambda v: f"{v:.4g}%",
    }
    return environment.get_template(name).render(values)


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return "–" if value is None else value
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 10_000 else f"{value:,.3f}"
