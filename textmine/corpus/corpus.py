"""Batches of documents, from the rows of a corpus's files."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby
from operator import attrgetter
from typing import Any

from ..base.errors import TextmineError
from .account import Account
from .documents import BATCH_CHARACTERS, BATCH_DOCUMENTS, Batch, Columns, Document
from .extraction import read_all
from .fields import Fields
from .files import shown, suffix
from .opening import Opener, Read, is_pipe
from .reader import Reader, looks
from .rows import CELL_BYTES
from .sources import Source

_BYTES_PER_CHARACTER = 6
"""So many bytes of other columns fill a batch as much as a character of text, which costs more."""
_USUAL_ROW_BYTES = 500
"""The limit on a batch's number of documents already allows for so many."""


@dataclass
class Corpus:
    """Documents in files, read afresh each time and never held whole."""

    sources: Sequence[Source]
    columns: Columns
    readers: Sequence[type[Reader]]
    """To choose from, unless `columns` names one."""
    language: str = ""
    labelled: bool = False
    """Read the labels, and insist that each table has their column."""
    once: bool = False
    """It will be read only once, so a pipe is read as it fills."""
    before: int | None = 0
    """For a shard: the documents before it, or None if they have not been counted."""
    numbered: bool = True
    """Whether a document without an id gets its number."""
    whole: bool = True
    """False for a shard, which may be empty."""
    needs_ids: bool = False
    """Insist on the column of ids, if `columns` names one."""
    account: Account = field(default_factory=Account)
    """Of the latest reading."""

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(map(Document, *batch) for batch, _ in self._batches())

    @property
    def live(self) -> bool:
        """Whether reading may have to wait for whoever writes."""
        return self.once and any(map(is_pipe, self.sources))

    @property
    def opener(self) -> Opener:
        layout = self.columns.layout(self.language, self.labelled)
        return Opener(layout, self.readers, self.columns.reader, self.once)

    def batches(self) -> Iterator[Batch]:
        """Bounded in number and in size. What has come from a pipe does not wait for more."""
        held, size = _no_documents(), 0
        live = self.live
        for batch, row_bytes in self._batches():
            least = max(row_bytes - _USUAL_ROW_BYTES, 0) // _BYTES_PER_CHARACTER
            ends = list(accumulate(map(least.__add__, map(len, batch.texts)), initial=0))
            start = 0
            while start < len(batch.ids):
                stop = min(
                    bisect_left(ends, ends[start] + BATCH_CHARACTERS - size),
                    start + BATCH_DOCUMENTS - len(held.ids),
                    len(batch.ids),
                )
                for whole, part in zip(held, batch, strict=True):
                    whole.extend(part[start:stop])  # type: ignore[attr-defined,index]
                size += ends[stop] - ends[start]
                start = stop
                if live or size >= BATCH_CHARACTERS or len(held.ids) == BATCH_DOCUMENTS:
                    yield held
                    held, size = _no_documents(), 0
        if held.ids:
            yield held

    def rows(self) -> Iterator[Read]:
        """Those of every source, as their readers give them."""
        self.account = Account()
        return (
            read for read in read_all(self.opener, self.sources, self.account) if read.rows.rows
        )

    def types(self) -> dict[str, Any]:
        """The Arrow types of the columns, where the files state them and agree."""
        opener = self.opener
        types: dict[str, set[Any]] = {}
        for source in self.sources:
            able = opener.candidates(source)
            if len(able) == 1 and able[0].types is not Reader.types and not is_pipe(source):
                reader, file = opener.opened(source)
                for name, kind in reader.types(file).items():
                    types.setdefault(name, set()).add(kind)
        return {name: kinds.pop() for name, kinds in types.items() if len(kinds) == 1}

    def sole_readers(self) -> dict[str, str]:
        """By the files' extensions: their only reader, unless a look would find it."""
        sources = {suffix(source.path): source for source in self.sources if source.table is None}
        able = {extension: self.opener.candidates(sources[extension]) for extension in sources}
        return {
            extension: readers[0].name
            for extension, readers in sorted(able.items())
            if len(readers) == 1 and not looks(readers[0])
        }

    def _batches(self) -> Iterator[tuple[Batch, int]]:
        """Each with the bytes of its usual row."""
        count = 0
        for _, reads in groupby(self.rows(), attrgetter("source.path")):
            first = next(reads)
            fields = Fields(first.source, self.columns, self.language, self.labelled)
            forgiving = self.once and is_pipe(first.source)
            for read in chain([first], reads):
                batch = fields.forgiving(read, self.account) if forgiving else fields.batch(read)
                if self.numbered and not all(batch.ids):
                    self._number(batch.ids, count, among_ids=fields.has_ids)
                count += len(batch.ids)
                yield batch, read.rows.size // len(batch.ids) + CELL_BYTES * len(batch.columns[0])
            fields.check(self.account, self.needs_ids)
        if not count and self.whole and any(s.table is None for s in self.sources):
            reasons = " ".join(map(str.strip, self.account.lines()[1:])) or "Check the export."
            raise TextmineError(
                f"{shown(self.sources[0].path)}: there is no document in it. {reasons}"
            )

    def _number(self, ids: list[str], count: int, among_ids: bool) -> None:
        """Among ids, a bare number could be another row's."""
        if self.before is None:
            raise TextmineError("The documents of a shard cannot be numbered yet.")
        prefix = "row " if among_ids else ""
        numbered = enumerate(ids, self.before + count + 1)
        ids[:] = [name or f"{prefix}{number}" for number, name in numbered]


def _no_documents() -> Batch:
    return Batch([], [], [], [], [])
