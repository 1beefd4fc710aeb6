"""Finding and opening files, and writing them so that a failure loses nothing."""

from __future__ import annotations

import io
import os
import re
import shutil
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from isal import igzip, isal_zlib

from ..base.errors import TextmineError
from ..base.limits import TOO_PACKED, most_unpacked
from . import remote

STANDARD_INPUT = Path("-")
HTML = ".html", ".htm"
GZIP_MAGIC = b"\x1f\x8b"
_GZIP_LEVEL = 2
"""Of ISA-L's 0 to 3. Higher is smaller and slower."""
_BLOCK = 1 << 18
_URL = re.compile(r"[a-z][a-z0-9+]+://")


def locate(name: str | os.PathLike[str]) -> Path:
    """A local path or, for a URL such as `s3://bucket/news.jsonl`, one that goes through fsspec."""
    if not isinstance(name, str) or not _URL.match(name):
        return name if hasattr(name, "protocol") else Path(name)  # type: ignore[return-value]
    path = remote.reach(name)
    return Path(path.path) if path.protocol in ("file", "local") else path


def shown(path: Path) -> str:
    if path == STANDARD_INPUT:
        return "standard input"
    return str(path) if isinstance(path, Path) else remote.without_secrets(path)


def suffix(path: Path) -> str:
    """The extension that gives the format, in lower case and whether or not `.gz` follows."""
    extension = os.path.splitext(path.name.lower().removesuffix(".gz"))[1]  # noqa: PTH122  (faster)
    return extension.rstrip(".")


class _Unpacker(igzip.IGzipFile):  # type: ignore[misc]
    """Stops at the limit, however the file is read."""

    left: int

    def read1(self, size: int = -1) -> bytes:
        return self.read(size if size >= 0 else _BLOCK)

    def read(self, size: int | None = -1) -> bytes:
        content = super().read(self.left + 1 if size is None or size < 0 else size)
        self.left -= len(content)
        if self.left < 0:
            raise OSError(0, f"{TOO_PACKED}. If that is right, unpack it first")
        return content


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Open a file, unpacking it if it is gzipped. Faults name the file."""
    try:
        with _open(path) as file:
            if file.peek(2)[:2] == GZIP_MAGIC:
                file = _Unpacker(fileobj=file)
                file.left = most_unpacked(path.stat().st_size) if path.is_file() else 2**60
            yield file
    except FileNotFoundError:
        raise TextmineError(f"{path}: no such file. Check the path.") from None
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        cause = getattr(error, "strerror", None) or f"it is damaged or incomplete ({error})"
        raise TextmineError(f"{shown(path)}: cannot be read: {cause}.") from None


def _open(path: Path) -> Any:
    if path == STANDARD_INPUT:
        # A reader of our own: Python cannot exit while a thread waits on the one in `sys.stdin`.
        return open(sys.stdin.fileno(), "rb", closefd=False)
    file: Any = path.open("rb") if isinstance(path, Path) else remote.opened(path)
    return file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)


def check_archive(archive: zipfile.ZipFile, size: int) -> None:
    """Raise `ValueError` if a zip of `size` bytes unpacks past the limit."""
    if sum(member.file_size for member in archive.infolist()) > most_unpacked(size):
        raise ValueError(TOO_PACKED)


def refuse_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Stop before any work if `output` cannot be a file, or is one of the inputs."""
    if output.is_dir():
        raise TextmineError(f"{output} is a folder. Give the name of a file to write.")
    local = isinstance(output, Path)

    def is_output(path: Path) -> bool:
        return path == output or (local and os.path.exists(str(path)) and output.samefile(path))

    if output.exists() and any(map(is_output, inputs)):
        raise TextmineError(f"{output} is also an input. Write to another file.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What was there stays until everything has been written."""
    try:
        with _replacing(path) if isinstance(path, Path) else remote.uploading(path) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TextmineError(
            f"{shown(path)}: cannot be written: {error.strerror or error}."
        ) from None


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    temporary = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def packing(path: Path) -> Iterator[BinaryIO]:
    """Like `replacing`, through gzip if the name ends with `.gz`."""
    with replacing(path) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with igzip.IGzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as packed:
            yield packed
