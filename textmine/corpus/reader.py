"""The contract of a reader, what it is given, and which one a file gets."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from enum import Enum
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ..base.component import Component
from ..base.errors import TextmineError
from ..base.limits import DOCUMENT_CHARACTERS, TOO_LONG
from .account import Account
from .files import open_bytes, shown, suffix
from .layout import Layout, how_to_set
from .lines import Block, Part, read_blocks
from .memory import memory_rows
from .rows import Row, Rows, Unread

HEAD_LINES, _HEAD_BYTES = 200, 1 << 23
"""A look at a text file sees this many lines, or as many as fit in those bytes."""


class Origin(Enum):
    """How a file came to be read, which bears on what its plain text is."""

    NAMED = "by itself"
    FOUND = "among many, as in a folder"
    PIPED = "as a copy of a pipe"
    LIVE = "as a pipe whose lines are answered when they come"


class Input:
    """One file, opened for a reader. It may be gzipped or a pipe, so its text is read once."""

    def __init__(
        self,
        path: Path,
        layout: Layout,
        part: Part | None = None,
        origin: Origin = Origin.NAMED,
        account: Account | None = None,
    ) -> None:
        self.path = path
        self.layout = layout
        self.part = part
        """One of those that the reader's `divide` gave, if only that is to be read."""
        self.origin = origin
        self.account = account or Account()
        """For what the reader leaves out."""
        self.extension = suffix(path)
        self._seen: list[Block] = []
        self._unseen = map(self._noted, read_blocks(path, layout.encoding, layout.language, part))

    def __str__(self) -> str:
        return shown(self.path)

    @property
    def piped(self) -> bool:
        return self.origin in (Origin.PIPED, Origin.LIVE)

    def open(self) -> AbstractContextManager[Any]:
        """Its bytes, unpacked, for a `with` statement."""
        return open_bytes(self.path)

    def lines(self) -> Iterator[str]:
        """Its text, decoded. Each line ends with a line feed, if it had any line ending."""
        return chain.from_iterable(map(Block.lines, self.blocks()))

    def text(self) -> str:
        """All of it, within the limit on a document."""
        text = io.StringIO()
        for block in self.blocks():
            text.writelines(block.lines())
            if text.tell() > DOCUMENT_CHARACTERS:
                raise TextmineError(f"{self}: {TOO_LONG}")
        return text.getvalue()

    def blocks(self) -> Iterator[Block]:
        """Its lines, many at a time."""
        return chain(self._seen, self._unseen)

    @cached_property
    def head(self) -> list[str]:
        """Its first lines, to be looked at before reading."""
        head: list[str] = []
        for block in self._unseen:
            self._seen.append(block)
            head += block.lines(HEAD_LINES - len(head))
            # The first line of a pipe must be answered before any other comes.
            may_wait = self.origin is Origin.LIVE and "".join(head).strip()
            is_full = sum(len(each.data) for each in self._seen) >= _HEAD_BYTES
            if len(head) == HEAD_LINES or may_wait or is_full:
                break
        return head

    @property
    def first_line(self) -> str:
        """The first that is not blank."""
        return next((line for line in self.head if not line.isspace()), "")

    def broken(self, place: str, problem: str) -> Unread:
        """Stop at a record that cannot be read. A live feed goes on, with the row returned."""
        if self.origin is not Origin.LIVE:
            raise TextmineError(f"{self}{place}: {problem}")
        return Unread(f"The record cannot be read{place}: {problem}")

    def _noted(self, block: Block) -> Block:
        if block.encoding:
            self.account.settle("encoding", block.encoding)
        if self.origin is Origin.LIVE:  # A damaged character must not end a feed.
            return block._replace(data=block.data.decode(errors="replace").encode())
        return block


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
    whole_files: ClassVar[bool] = False
    """Whether its rows are documents with a `text`, named by their file, labelled by its folder."""
    slow: ClassVar[bool] = False
    """Whether its files are worth extracting in other processes, and only once."""

    def look(self, file: Input) -> Layout:
        """The file's layout, with what the recipe left open filled in. Reading then follows it."""
        return file.layout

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

    def doubt(self, file: Input) -> None:
        """Raise `Ambiguous` if it won the file by its likeness, but another reading fits too."""

    def types(self, file: Input) -> dict[str, Any]:
        """The Arrow types of its columns, if the format states them."""
        return {}

    def divide(self, file: Input, most_bytes: int) -> Sequence[Part]:
        """Parts that a cluster's workers can read apart, or none if it cannot be divided."""
        return []

    def extent(self, file: Input) -> Extent:
        """Of one of the parts that `divide` gave."""
        documents = sum(len(rows.rows) for rows in self.rows(file))
        return Extent(documents, documents)


def candidates(path: Path, readers: Sequence[type[Reader]]) -> list[type[Reader]]:
    """The readers of a file's extension or, without any, those that can tell by looking."""
    extension = suffix(path)
    owners = [reader for reader in readers if extension in reader.suffixes]
    return owners or [reader for reader in readers if looks(reader)]


def reader_for(file: Input, able: Sequence[type[Reader]]) -> Reader:
    """The one among a file's `candidates`."""
    if not any(file.extension in reader.suffixes or reader.likeness(file) for reader in able):
        raise TextmineError(f"{file}: no reader is installed for it. See `textmine plugins`.")
    if len(able) == 1:
        return able[0]()
    if not all(map(looks, able)):
        names = " and ".join(reader.name for reader in able)
        raise TextmineError(
            f"{file}: the readers {names} each read this extension. Choose one with "
            f"{how_to_set('reader', able[0].name)}."
        )
    reader = max(able, key=lambda reader: reader.likeness(file) or 0)()
    reader.doubt(file)
    return reader


def looks(reader: type[Reader]) -> bool:
    """Whether it can tell its format by looking."""
    return reader.likeness.__qualname__ != Reader.likeness.__qualname__
