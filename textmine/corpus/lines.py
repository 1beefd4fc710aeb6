"""Text files and pipes, in blocks of whole lines."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.errors import TextmineError
from ..base.limits import DOCUMENT_CHARACTERS, TOO_LONG
from .files import GZIP_MAGIC, open_bytes, shown

BLOCK_BYTES = 1 << 19
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_LEGACY = {
    "zh": ["gb18030", "big5"],
    **dict.fromkeys(
        ["it", "en", "de", "fr", "es", "pt", "nl", "sv", "fi"], ("cp1252", "mac-roman")
    ),
}
"""The encodings that programs save each language in. Knowing them settles short files."""
_LEAST_CONFIDENCE = 0.02
"""Of chardet's guess. Higher refuses more short files; lower reads more damaged ones as text."""
_LONG_SAMPLE_BYTES = 4000
"""A longer sample may be a chunk that ends within a character, which is no damage."""
_CHARACTERS_PER_FAULT = 3
"""With this many characters beyond ASCII for each invalid one, a sample is damaged UTF-8."""
_BIG5_EURO = "€".encode("cp950")
"""To chardet, cp950 is only another name for Big5-HKSCS, which lacks this character."""
_PROOF = 8
"""So many characters beyond ASCII are not all valid UTF-8 by chance."""


class Part(NamedTuple):
    """Some of a file: the lines that start in a range of bytes, or a range of row groups."""

    start: int
    stop: int
    line: int = 1
    """The number of its first line or row."""


class Block(NamedTuple):
    """Whole lines in UTF-8, with line feeds. JSON is parsed from these bytes as they are."""

    path: Path
    numbers: range
    data: bytes
    encoding: str | None = None
    """That of the file, once it has shown any other than UTF-8."""

    def lines(self, most: int | None = None) -> list[str]:
        lines: list[str] = []
        try:
            lines += map(bytes.decode, islice(io.BytesIO(self.data), most))
        except UnicodeError:
            raise _undecodable(self.path, self.numbers[len(lines)], "utf-8") from None
        # Files that were joined have a byte order mark at each seam.
        return list(map(str.removeprefix, lines, repeat("\ufeff")))

    def filled_lines(self) -> dict[int, str]:
        """Those that are not blank, by number."""
        return {n: line for n, line in zip(self.numbers, self.lines(), strict=True) if line.strip()}


def read_lines(path: Path, encoding: str | None = None, language: str = "") -> Iterator[str]:
    """The lines of a text file, each ending with a line feed if it had any line ending."""
    return chain.from_iterable(map(Block.lines, read_blocks(path, encoding, language)))


def read_blocks(
    path: Path, encoding: str | None = None, language: str = "", part: Part | None = None
) -> Iterator[Block]:
    """From a pipe, each block has the lines that have arrived."""
    line = part.line if part else 1
    after_return = False
    unfinished: list[bytes] = []
    characters = 0
    decoder = None
    settled = False
    for chunk in chain(_chunks(path, part), [b""]):
        last = not chunk
        # ASCII says nothing about the rest, so the sample is the first chunk with anything else.
        if not settled and (not chunk.isascii() or 0 in chunk):
            encoding, settled = _encoding(path, chunk, language, encoding), True
        other = encoding if encoding and not _names_utf8(encoding) else None
        if other:
            decoder = decoder or codecs.getincrementaldecoder(other)()
            try:
                chunk = decoder.decode(chunk, last).encode()
            except UnicodeError as error:
                before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise _undecodable(path, line + before.count(b"\n"), other) from None
        if chunk:
            ends_with_return = chunk.endswith(b"\r")
            if after_return:  # The two bytes of one line ending may arrive apart.
                chunk = chunk.removeprefix(b"\n")
            after_return = ends_with_return
        chunk = _with_line_feeds(chunk)
        end = len(chunk) if last else chunk.rfind(b"\n") + 1
        if not end and not last:
            unfinished.append(chunk)
            characters += len(chunk.decode(errors="ignore"))
            if characters > DOCUMENT_CHARACTERS:
                raise TextmineError(f"{shown(path)}, line {line}: {TOO_LONG}")
        elif data := b"".join([*unfinished, memoryview(chunk)[:end]]):
            count = _count_lines(data)
            yield Block(path, range(line, line + count), data, other)
            line += count
            unfinished = [chunk[end:]]
            characters = 0


def _with_line_feeds(chunk: bytes) -> bytes:
    """Every line ending as a line feed."""
    if b"\r" not in chunk:
        return chunk
    first, *rest = chunk.split(b"\r")  # Several times as fast as replacing the pairs.
    return b"\n".join([first, *map(bytes.removeprefix, rest, repeat(b"\n"))])


def _count_lines(data: bytes) -> int:
    line_feeds = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    return line_feeds if data.endswith(b"\n") else line_feeds + 1


def is_utf8(path: Path, encoding: str | None) -> bool:
    """Whether a file is unpacked UTF-8 as far as its start shows, and so can be read in parts."""
    with path.open("rb") as file:
        start = file.read(BLOCK_BYTES)
    if start.startswith(GZIP_MAGIC):
        return False
    return _names_utf8(_encoding(path, start, "", encoding))


def _names_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf-8")


def _chunks(path: Path, part: Part | None) -> Iterator[bytes]:
    with open_bytes(path) as file:
        if part is None:
            yield from iter(lambda: file.read1(BLOCK_BYTES), b"")
            return
        if part.start:  # A line that starts earlier belongs to the part before.
            file.seek(part.start - 1)
            while file.tell() < part.stop and _stops_within_line(file.readline(BLOCK_BYTES)):
                pass
        chunk = b""
        while (left := part.stop - file.tell()) > 0:
            chunk = file.read(min(left, BLOCK_BYTES))
            if not chunk:
                return
            yield chunk
        while _stops_within_line(chunk) and (chunk := file.readline(BLOCK_BYTES)):
            yield chunk


def _stops_within_line(chunk: bytes) -> bool:
    return bool(chunk) and not chunk.endswith(b"\n")


def _utf8_evidence(sample: bytes) -> tuple[int, int]:
    """Read as UTF-8: its characters beyond ASCII, and how many of those are invalid."""
    text = sample.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    faults = text.count("\ufffd") - sample.count("\ufffd".encode())
    if len(sample) > _LONG_SAMPLE_BYTES and text.endswith("\ufffd"):
        faults -= 1
    return beyond_ascii, faults


def _encoding(path: Path, sample: bytes, language: str, named: str | None) -> str:
    beyond_ascii, faults = _utf8_evidence(sample)
    if named:
        # A recipe's encoding is not that of the sheets that textmine wrote for it.
        proven = sample.startswith(codecs.BOM_UTF8) or (beyond_ascii >= _PROOF and faults <= 0)
        return "utf-8" if proven and 0 not in sample else named
    # chardet takes UTF-8 with one damaged byte for a legacy encoding, which would garble it all.
    if 0 not in sample and beyond_ascii >= _CHARACTERS_PER_FAULT * faults:
        return "utf-8"
    import chardet

    legacy = _LEGACY.get(language)
    guess = chardet.detect(
        sample.replace(_BIG5_EURO, b"") if language in ("zh", "") else sample,
        encoding_era=chardet.EncodingEra.ALL if legacy else chardet.EncodingEra.MODERN_WEB,
        include_encodings=[*_UNICODE, *legacy] if legacy else None,
        max_bytes=BLOCK_BYTES,
        prefer_superset=True,
        no_match_encoding=None,
    )
    doubtful = not legacy and guess["confidence"] < _LEAST_CONFIDENCE
    if not guess["encoding"] or doubtful:
        raise TextmineError(
            f"{shown(path)}: damaged, or not text in a recognisable encoding. Save it as UTF-8, "
            "or name its encoding with `encoding:` under `data:` (on the command line, --encoding)."
        )
    is_windows = guess["encoding"] == "Big5" or (
        guess["encoding"] == "big5hkscs" and _BIG5_EURO in sample
    )
    return "cp950" if is_windows else guess["encoding"]


def _undecodable(path: Path, line: int, encoding: str) -> TextmineError:
    return TextmineError(
        f"{shown(path)}, line {line}: not valid {encoding} text. Mend the file, or name its "
        "encoding with `encoding:` under `data:` (on the command line, --encoding)."
    )
