"""Which files a path, a folder or a glob stands for."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from ..base.errors import TextmineError
from . import remote
from .files import HTML, STANDARD_INPUT, shown
from .lines import Part
from .reader import Reader
from .rows import Row

_CLUTTER = re.compile(
    r"(\.|~\$|_committed_|_started_).*|thumbs\.db|desktop\.ini|__macosx"
    r"|_success|_(common_)?metadata|_temporary|_delta_log",
    re.I,
)
"""What systems and data tools put beside the files that people mean."""
_SPLIT = re.compile(
    r"(?:.*[-_ ])?(?:(?P<train>train(?:ing)?)|(?P<test>test(?:ing)?)|dev|val(?:id(?:ation)?)?)"
    r"(?:[-_ ]?(?:set|data))?",
    re.I,
)
_PERIOD = re.compile(r"(19|20)\d\d([-_.]\d\d){1,2}|20[0-3]\d")
_PAGE_FOLDER = re.compile(r"(.+)[_.-](?:files?|Dateien|fichiers|archivos)")
_FEW_PATHS = 3
"""More come from a shell's glob."""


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
    found: bool = False
    """Whether it is one of many, that nobody named."""
    asset: bool = False
    """Whether a browser saved it as a part of a page."""

    @property
    def partition(self) -> Row:
        """The columns that Spark, Dask and Arrow keep in folders named like `year=2026`."""
        pairs = (folder.split("=", 1) for folder in self.name.split("/")[:-1] if "=" in folder)
        return {unquote(name): _partition_value(unquote(value)) for name, value in pairs}


def find_sources(paths: Iterable[Path], label_folder: int | None = None) -> list[Source]:
    """The files, in a fixed order. A document in a subfolder has that subfolder as its label."""
    paths = list(paths)
    sources: dict[Path, Source] = {}
    for path in paths:
        root, matches = _local(path) if isinstance(path, Path) else _remote(path)
        if not matches:
            raise TextmineError(f"{shown(path)}: no such file or folder. Check the path.")
        if matches != [path]:
            matches = [m for m in matches if not any(map(_CLUTTER.fullmatch, _below(root, m)))]
        files = list(dict.fromkeys(file for match in matches for file in _walk(match, ())))
        if not files:
            raise TextmineError(f"{path}: the folder holds no file.")
        found = files != [path] or len(paths) > _FEW_PATHS
        for source in _sources(root, files, label_folder):
            sources.setdefault(source.path, source._replace(found=found))
    return list(sources.values())


def splits(sources: Sequence[Source]) -> dict[str, str]:
    """If the subfolders are a corpus's splits: for each, "train", "test" or ""."""
    return _splits([source.name.split("/") for source in sources])


def _splits(places: Iterable[Sequence[str]]) -> dict[str, str]:
    places = [parts for parts in places if len(parts) > 1]
    matches = {parts[0]: _SPLIT.fullmatch(parts[0]) for parts in places}
    if not all(matches.values()):
        return {}
    return {folder: match.lastgroup or "" for folder, match in matches.items() if match}


def _sources(root: Path, files: list[Path], label_folder: int | None) -> Iterator[Source]:
    places = {file: _below(root, file) for file in files}
    subjects = {
        file.with_suffix(".txt"): file
        for file in files
        if file.suffix in (".key", ".tsv") and file.with_suffix(".txt") in places
    }
    pages = {(*parts[:-1], file.stem) for file, parts in places.items() if file.suffix in HTML}
    if label_folder is None:
        tops = {parts[0] for parts in places.values() if len(parts) > 1}
        label_folder = 2 if _splits(places.values()) or all(map(_PERIOD.fullmatch, tops)) else 1
    lists = set(subjects.values())
    for file, parts in places.items():
        if file not in lists:
            labelled = 0 < label_folder < len(parts) and not subjects
            label = parts[label_folder - 1] if labelled else ""
            asset = bool(pages) and _belongs_to_page(parts, pages)
            yield Source(file, "/".join(parts), label, subjects.get(file), asset=asset)


def _belongs_to_page(parts: tuple[str, ...], pages: set[tuple[str, ...]]) -> bool:
    folders = enumerate(map(_PAGE_FOLDER.fullmatch, parts[:-1]))
    return any(page and (*parts[:depth], page[1]) in pages for depth, page in folders)


def _below(root: Path, path: Path) -> tuple[str, ...]:
    return path.parts[len(root.parts) :]


def _partition_value(text: str) -> str | int | None:
    if text == "__HIVE_DEFAULT_PARTITION__":
        return None
    return int(text) if re.fullmatch(r"0|-?[1-9]\d{0,17}", text, re.A) else text


def _local(path: Path) -> tuple[Path, list[Path]]:
    """What a path or a glob matches, and the folder above the matches."""
    if os.path.isdir(path):
        return path, [path]
    if path == STANDARD_INPUT or os.path.exists(path):
        return path.parent, [path]
    root = next(parent for parent in (*path.parents, Path()) if os.path.isdir(parent))
    pattern = str(path.relative_to(root))
    return root, [root / m for m in sorted(glob.glob(pattern, root_dir=root, recursive=True))]


def _remote(path: Any) -> tuple[Path, list[Path]]:
    """The same for a URL."""
    path.fs.invalidate_cache()  # Or objects that were added since the last look would be missed.
    if path.protocol in remote.WEB and not glob.has_magic(path.path):
        return path.parent, [path] if path.exists() else []
    if path.exists():
        return path if path.is_dir() else path.parent, [path]
    root = next((parent for parent in path.parents if not glob.has_magic(parent.path)), path)
    return root, sorted(root.glob("/".join(path.parts[len(root.parts) :]) or "*"))


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if getattr(path, "protocol", "") in remote.WEB or not path.is_dir():
        yield path
    elif (real := path.resolve()) not in above:  # A link may lead back up.
        for child in sorted(path.iterdir()):
            if not _CLUTTER.fullmatch(child.name):
                yield from _walk(child, (*above, real))
