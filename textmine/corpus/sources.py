"""Which files a path, a folder or a glob stands for."""

import glob
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import TextmineError
from ..files import suffix
from .tables import READERS

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


class Source(NamedTuple):
    path: Path
    name: str
    """The path within the folder that was named: the id of a file that is one document."""
    label: str = ""

    @property
    def is_document(self) -> bool:
        return suffix(self.path) not in READERS


def find_sources(paths: Iterable[Path]) -> list[Source]:
    """The files, in a fixed order. A text file in a subfolder has that subfolder as its label."""
    sources: dict[Path, Source] = {}
    for path in paths:
        if path.is_dir():
            root, matches = path, [path]
        elif path.exists():
            root, matches = path.parent, [path]
            if suffix(path) not in {*READERS, ".txt"}:
                raise TextmineError(f"{path}: unknown format. Use {', '.join(READERS)} or .txt.")
        else:
            root = next(parent for parent in (*path.parents, Path()) if parent.is_dir())
            pattern = str(path.relative_to(root))
            matches = [root / m for m in sorted(glob.glob(pattern, root_dir=root, recursive=True))]  # noqa: PTH207
            if not matches:
                raise TextmineError(f"{path}: no such file or folder. Check the path.")
        files = [file for match in matches for file in _walk(match, ())]
        if not files:
            raise TextmineError(f"{path}: the folder holds no file.")
        for file in files:
            name = file.relative_to(root)
            label = name.parts[0] if len(name.parts) > 1 else ""
            sources.setdefault(file, Source(file, name.as_posix(), label))
    return list(sources.values())


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in above:  # A link may lead back up.
        for child in sorted(path.iterdir()):
            if not child.name.startswith((".", "~$")) and child.name.lower() not in _CLUTTER:
                yield from _walk(child, (*above, real))
