"""Which files a path, a folder or a glob stands for."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..base.errors import TextmineError
from .files import STANDARD_INPUT
from .lines import Part
from .reader import Reader

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "_success"}


class Source(NamedTuple):
    path: Path
    name: str = ""
    """The path within the folder that was named: the id of a file that is one document."""
    label: str = ""
    subjects: Path | None = None
    """As in Annif's corpora, a file beside a text that lists its labels."""
    table: Any = None
    """Rows in memory, in place of a file."""
    part: Part | None = None
    reader: Reader | None = None
    """If it has been chosen for this file already."""


def find_sources(paths: Iterable[Path]) -> list[Source]:
    """The files, in a fixed order. A text file in a subfolder has that subfolder as its label."""
    sources: dict[Path, Source] = {}
    for path in paths:
        if not isinstance(path, Path):
            root, matches = _remote(path)
        elif os.path.isdir(path):
            root, matches = path, [path]
        elif path == STANDARD_INPUT or os.path.exists(path):
            root, matches = path.parent, [path]
        else:
            root = next(parent for parent in (*path.parents, Path()) if os.path.isdir(parent))
            pattern = str(path.relative_to(root))
            matches = [root / m for m in sorted(glob.glob(pattern, root_dir=root, recursive=True))]
        if not matches:
            raise TextmineError(f"{path}: no such file or folder. Check the path.")
        files = dict.fromkeys(file for match in matches for file in _walk(match, ()))
        if not files:
            raise TextmineError(f"{path}: the folder holds no file.")
        subjects = {
            f.with_suffix(".txt"): f
            for f in files
            if f.suffix in (".key", ".tsv") and f.with_suffix(".txt") in files
        }
        for file in files:
            if file.suffix == ".txt" or subjects.get(file.with_suffix(".txt")) is None:
                parts = file.parts[len(root.parts) :]
                label = parts[0] if len(parts) > 1 and not subjects else ""
                sources.setdefault(file, Source(file, "/".join(parts), label, subjects.get(file)))
    return list(sources.values())


def _remote(path: Any) -> tuple[Path, list[Path]]:
    """What a URL or a glob of them matches, and the folder above the matches."""
    if path.exists():
        return path if path.is_dir() else path.parent, [path]
    root = next((parent for parent in path.parents if not glob.has_magic(parent.path)), path)
    return root, sorted(root.glob("/".join(path.parts[len(root.parts) :]) or "*"))


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in above:  # A link may lead back up.
        for child in sorted(path.iterdir()):
            if not child.name.startswith((".", "~$")) and child.name.lower() not in _CLUTTER:
                yield from _walk(child, (*above, real))
