"""Reading text files, and writing files so that a failure loses nothing."""

from __future__ import annotations

import io
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from isal import igzip, isal_zlib

from .errors import TextmineError
from .limits import DOCUMENT_CHARACTERS, TOO_LONG, TOO_PACKED, most_unpacked

_BLOCK = 1 << 18
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_LEGACY = {
    "zh": ["gb18030", "big5"],
    **dict.fromkeys(
        ["it", "en", "de", "fr", "es", "pt", "nl", "sv", "fi"], ("cp1252", "mac-roman")
    ),
}
"""The encodings that programs save each language in. Knowing them settles short files."""
_LEAST_CONFIDENCE = 0.02


def suffix(path: Path) -> str:
    """The extension that gives the format, in lower case and whether or not `.gz` follows."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


class _Unpacker(igzip.IGzipFile):  # type: ignore[misc]
    """Stops at the limit, however the file is read."""

    def read1(self, size: int = -1) -> bytes:
        return self.read(size if size >= 0 else _BLOCK)

    def read(self, size: int | None = -1) -> bytes:
        most = most_unpacked(os.fstat(self.fileno()).st_size) - self.tell()
        content = super().read(most + 1 if size is None or size < 0 else size)
        if len(content) > most:
            raise OSError(0, f"{TOO_PACKED}. If that is right, unpack it first")
        return content


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Open a file, unpacking it if it is gzipped. Faults name the file."""
    try:
        with path.open("rb") as file:
            yield _Unpacker(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except FileNotFoundError:
        raise TextmineError(f"{path}: no such file. Check the path.") from None
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        cause = getattr(error, "strerror", None) or f"it is damaged or incomplete ({error})"
        raise TextmineError(f"{path}: cannot be read: {cause}.") from None


def read_lines(path: Path, encoding: str | None = None, language: str = "") -> Iterator[str]:
    """The lines of a text file, each ending with a line feed if it had any line ending."""
    encoding = encoding or _encoding(path, language)
    number = 0
    with open_bytes(path) as file:
        lines = io.TextIOWrapper(file, encoding)
        lines._CHUNK_SIZE = _BLOCK  # type: ignore[attr-defined]  # Each read waits for the GIL.
        try:
            for number, line in enumerate(
                iter(partial(lines.readline, DOCUMENT_CHARACTERS + 2), ""), 1
            ):
                if len(line) > DOCUMENT_CHARACTERS + 1:
                    raise TextmineError(f"{path}, line {number}: {TOO_LONG}")
                # Files that were joined have a byte order mark at each seam.
                yield line[1:] if line[0] == "\ufeff" else line
        except UnicodeError as error:
            before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
            number += before.count(b"\n") + 1
            raise TextmineError(
                f"{path}, line {number}: not valid {encoding} text. Mend the file, or name its "
                "encoding with `encoding:` under `data:` (on the command line, --encoding)."
            ) from None


def _encoding(path: Path, language: str) -> str:
    with open_bytes(path) as file:
        # ASCII says nothing about the rest, so the sample is the first block with anything else.
        blocks = iter(lambda: file.read(_BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii() or 0 in block), b"")
    # chardet takes UTF-8 with one damaged byte for a legacy encoding, which would garble it all.
    text = sample.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if 0 not in sample and beyond_ascii >= 3 * text.count("\ufffd"):
        return "utf-8"
    import chardet

    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.ALL
        if language in _LEGACY
        else chardet.EncodingEra.MODERN_WEB,
        include_encodings=[*_UNICODE, *_LEGACY[language]] if language in _LEGACY else None,
        max_bytes=_BLOCK,
        prefer_superset=True,
        no_match_encoding=None,
    )
    if not found["encoding"] or (
        language not in _LEGACY and found["confidence"] < _LEAST_CONFIDENCE
    ):
        raise TextmineError(
            f"{path}: damaged, or not text in a recognisable encoding. Save it as UTF-8, "
            "or name its encoding with `encoding:` under `data:` (on the command line, --encoding)."
        )
    return found["encoding"]


def check_archive(archive: zipfile.ZipFile, size: int) -> None:
    """Raise `ValueError` if a zip of `size` bytes unpacks past the limit."""
    if sum(member.file_size for member in archive.infolist()) > most_unpacked(size):
        raise ValueError(TOO_PACKED)


def refuse_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Stop before any work if `output` cannot be a file, or is one of the inputs."""
    if output.is_dir():
        raise TextmineError(f"{output} is a folder. Give the name of a file to write.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise TextmineError(f"{output} is also an input. Write to another file.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write under a temporary name, and rename only once everything is on disk."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            with path.open("wb") as file:
                yield file
            return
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
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TextmineError(f"{path}: cannot be written: {error.strerror or error}.") from None
