"""From a source to its rows: the choice of a reader, its one look, and the account."""

from __future__ import annotations

import codecs
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..base.errors import TextmineError
from .account import Account, Omission, short_name
from .files import STANDARD_INPUT, open_bytes, shown, suffix
from .layout import SETTLING, Layout
from .memory import memory_rows
from .reader import Input, Origin, Reader, candidates, looks, reader_for
from .rows import Rows, Unread
from .sources import Source

_NOT_TEXT = {
    *(".doc", ".odt", ".ppt", ".pptx", ".odp", ".epub", ".msg", ".pages", ".spacy", ".textmine"),
    *(".zip", ".bz2", ".xz", ".7z", ".rar", ".tar", ".tgz", ".pdf", ".docx", ".rtf"),
    *(".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".ico", ".tif", ".tiff", ".mp3", ".mp4"),
    *(".js", ".css", ".woff", ".woff2", ".ttf"),
}
"""Without a reader of their own, these would be taken for text."""
_SNIFFED_BYTES = 1024
_WIDE_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


class Read(NamedTuple):
    """Some rows of a source."""

    source: Source
    rows: Rows
    whole_files: bool = False
    """As its reader has it."""


@dataclass(frozen=True)
class Opener:
    layout: Layout
    readers: Sequence[type[Reader]]
    named: Reader | None = None
    once: bool = False
    """Nothing will be read twice, so a pipe is read as it fills."""

    def read(self, source: Source, account: Account) -> Iterator[Read]:
        if reason := self.omission(source):
            account.leave_out(reason, source.name)
            return
        place, partition = shown(source.path), source.partition
        account.rows[place] += 0
        for read in self._read(source, account):
            account.rows[place] += len(read.rows.rows)
            if Unread in set(map(type, read.rows.rows)):
                _count_unread(read, account)
            if partition and not read.whole_files:
                for row in read.rows.rows:
                    row |= partition | row
            yield read

    def omission(self, source: Source) -> Omission | None:
        """Why a file that nobody named is not read, if it is not."""
        if source.asset:
            return Omission.ASSET
        return Omission.FORMAT if source.found and self._is_unknown(source) else None

    def opened(
        self, source: Source, account: Account | None = None, origin: Origin | None = None
    ) -> tuple[Reader, Input]:
        """A file with its layout settled, and the reader that it gets."""
        origin = origin or (Origin.FOUND if source.found else Origin.NAMED)
        file = Input(source.path, self.layout, source.part, origin, account)
        if origin is Origin.NAMED and self._is_unknown(source):
            known = ", ".join(sorted(self._claimed))
            raise TextmineError(f"{file}: unknown format. Convert it to one of {known}.")
        reader = self.chosen(source) or reader_for(file, self.candidates(source))
        file.account.settle("reader", reader.name)
        file.layout = reader.look(file)
        for key in SETTLING:
            if (value := getattr(file.layout, key)) not in (None, [], ()):
                file.account.settle(key, value)
        return reader, file

    def chosen(self, source: Source) -> Reader | None:
        """The reader that was named. One that can tell its files leaves other formats alone."""
        if source.reader or not (named := self.named):
            return source.reader
        foreign = suffix(source.path) not in named.suffixes and self._is_claimed(source)
        return None if foreign and looks(type(named)) else named

    def candidates(self, source: Source) -> list[type[Reader]]:
        if chosen := self.chosen(source):
            return [type(chosen)]
        able = candidates(source.path, self.readers)
        return [reader for reader in able if reader.whole_files] if source.subjects else able

    @cached_property
    def _claimed(self) -> set[str]:
        return {extension for reader in self.readers for extension in reader.suffixes}

    def _is_claimed(self, source: Source) -> bool:
        return suffix(source.path) in self._claimed

    def _is_unknown(self, source: Source) -> bool:
        if self._is_claimed(source) or is_pipe(source):
            return False
        chosen = self.chosen(source)
        if chosen and (suffix(source.path) in chosen.suffixes or not source.found):
            return False
        if suffix(source.path) in _NOT_TEXT:
            return True
        if chosen or self.layout.encoding:
            return False
        with open_bytes(source.path) as file:
            start = file.read(_SNIFFED_BYTES)
        return 0 in start and not start.startswith(_WIDE_MARKS)

    def _read(self, source: Source, account: Account) -> Iterator[Read]:
        if source.table is not None:
            yield from (Read(source, rows) for rows in memory_rows(source.table, self.layout))
            return
        origin, readable = None, source
        if is_pipe(source):
            streams = self.once and all(reader.streams for reader in self.candidates(source))
            origin = Origin.LIVE if streams else Origin.PIPED
            if not streams:
                readable = source._replace(path=_spooled(source.path)[0])
        try:
            reader, file = self.opened(readable, account, origin)
            yield from (Read(source, rows, reader.whole_files) for rows in reader.rows(file))
        except TextmineError as error:
            if readable is source:
                raise
            message = str(error).replace(str(readable.path), shown(source.path))
            raise type(error)(message) from None


def _count_unread(read: Read, account: Account) -> None:
    for line, row in zip(read.rows.lines, read.rows.rows, strict=True):
        if isinstance(row, Unread):
            name = short_name(shown(read.source.path))
            account.unread.add(1, [name if read.whole_files else f"{name}, line {line}"])


def is_pipe(source: Source) -> bool:
    return source.table is None and (source.path == STANDARD_INPUT or not source.path.is_file())


@cache
def _spooled(pipe: Path) -> tuple[Path, object]:
    """A copy of a pipe, which can be read only once, and what keeps it until exit."""
    folder = TemporaryDirectory()
    copy = Path(folder.name, f"piped{suffix(pipe)}")
    with open_bytes(pipe) as file, copy.open("wb") as written:  # Windows opens no file twice.
        shutil.copyfileobj(file, written)
    return copy, folder
