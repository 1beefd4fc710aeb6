"""The contract of a reader, what it is given, and which one a file gets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ..base.component import Component
from ..base.errors import TextmineError
from .files import open_bytes, shown, suffix
from .layout import TITLE_LINES, Layout, Row, Rows
from .lines import Block, Part, read_blocks
from .memory import memory_rows


class Input:
    """One file, opened for a reader. It may be gzipped or a pipe, so its text is read once."""

    def __init__(
        self, path: Path, layout: Layout, part: Part | None = None, piped: bool = False
    ) -> None:
        self.path = path
        self.layout = layout
        self.part = part
        """One of those that the reader's `divide` gave, if only that is to be read."""
        self.piped = piped
        """Whether it came through a pipe, where plain text has a document on each line."""
        self.extension = suffix(path)
        self._seen: list[Block] = []
        self._unseen = read_blocks(path, layout.encoding, layout.language, part)

    def __str__(self) -> str:
        return shown(self.path)

    def open(self) -> AbstractContextManager[Any]:
        """Its bytes, unpacked, for a `with` statement."""
        return open_bytes(self.path)

    def lines(self) -> Iterator[str]:
        """Its text, decoded. Each line ends with a line feed, if it had any line ending."""
        return chain.from_iterable(map(Block.lines, self.blocks()))

    def blocks(self) -> Iterator[Block]:
        """The same, many lines at a time."""
        return chain(self._seen, self._unseen)

    @cached_property
    def head(self) -> list[str]:
        """Its first lines, to be looked at before reading."""
        head: list[str] = []
        for block in self._unseen:
            self._seen.append(block)
            head += block.lines(TITLE_LINES - len(head))
            # The first line of a pipe must be answered before any other comes.
            may_wait = not self.path.is_file() and "".join(head).strip()
            if len(head) == TITLE_LINES or may_wait:
                break
        return head

    @property
    def first_line(self) -> str:
        """The first that is not blank."""
        return next((line for line in self.head if not line.isspace()), "")


class Extent(NamedTuple):
    """How much a file, or a part of one, holds."""

    documents: int
    lines: int


class Reader(Component):
    """Turns a file into rows. A subclass needs only `suffixes` and `read`."""

    kind = "reader"
    suffixes: ClassVar[tuple[str, ...]] = ()
    """The extensions that it reads, in lower case with the period."""
    streams: ClassVar[bool] = False
    """Whether it reads text from start to end, and so needs no copy of a pipe."""

    def read(self, file: Input) -> Iterable[Row]:
        """A dict of columns for each document. `ValueError` says what is wrong with the file."""
        raise NotImplementedError

    def rows(self, file: Input) -> Iterator[Rows]:
        """The fast path: many rows at a time, with their lines."""
        try:
            yield from memory_rows(self.read(file), file.layout)
        except ValueError as error:
            raise TextmineError(f"{file}: the reader {self.name} stopped: {error}") from None

    @classmethod
    def likeness(cls, file: Input) -> float | None:
        """How much `file.head` looks like this format, or None for a reader that cannot tell.

        It is asked where the extension belongs to no reader, or to several. The highest wins.
        """
        return None

    def divide(self, file: Input, most_bytes: int) -> Sequence[Part]:
        """Parts that a cluster's workers can read apart, or none if it cannot be divided."""
        return []

    def extent(self, file: Input) -> Extent:
        documents = sum(len(rows.rows) for rows in self.rows(file))
        return Extent(documents, documents)


def candidates(path: Path, readers: Sequence[type[Reader]]) -> list[type[Reader]]:
    """The readers of a file's extension or, without any, those that can tell by looking."""
    owners = [reader for reader in readers if suffix(path) in reader.suffixes]
    return owners or [reader for reader in readers if _looks(reader)]


def reader_for(file: Input, readers: Sequence[type[Reader]]) -> Reader:
    able = candidates(file.path, readers)
    if len(able) == 1:
        return able[0]()
    if not able:
        raise TextmineError(f"{file}: no reader is installed for it. See `textmine plugins`.")
    if not all(map(_looks, able)):
        names = " and ".join(reader.name for reader in able)
        raise TextmineError(
            f"{file}: the readers {names} each read this extension. Choose one with `reader:` "
            "under `data:` (on the command line, --reader)."
        )
    return max(able, key=lambda reader: reader.likeness(file) or 0)()


def _looks(reader: type[Reader]) -> bool:
    return any("likeness" in vars(base) for base in reader.__mro__ if base is not Reader)
