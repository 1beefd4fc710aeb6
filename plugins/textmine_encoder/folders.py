"""Where converted weights and vectors are kept between commands."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def cache_folder() -> Path:
    """Private, since a vector tells something of its text. Temporary if nothing can be written."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("TEXTMINE_CACHE") or user_cache_path("textmine"))
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError:
        return Path(_temporary().name)
    return folder if os.access(folder, os.W_OK) else Path(_temporary().name)


@cache
def _temporary() -> Any:
    return TemporaryDirectory(prefix="textmine-")
