"""A corpus in shards, for a cluster's workers to read: files, and ranges of large files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple

from ..base.cluster import Cluster, ClusterError
from ..base.errors import TextmineError
from ..base.parallel import map_live, map_ordered
from .account import Account
from .corpus import Corpus
from .documents import Batch, batched
from .opening import is_pipe
from .reader import Extent
from .sources import Source

LEAST_BYTES, MOST_BYTES = 1 << 20, 1 << 25
"""The size of a shard."""
_SHARDS_PER_THREAD = 8
"""Within those sizes. With fewer, one slow shard keeps the others waiting."""
_LARGEST_WHOLE = 1 << 27
"""A file that cannot be divided is a shard only up to this size, or its results would not fit."""
_BATCHES = 8
"""Sent to a worker together, when they have to be read here."""


class _Piece(NamedTuple):
    source: Source
    size: int


def map_batches(
    function: Callable[[Batch], Any], corpus: Corpus, cluster: Cluster | None
) -> Iterator[Any]:
    """The result for each batch, in order: from threads, or from a cluster."""
    if cluster is None:
        return (map_live if corpus.live else map_ordered)(function, corpus.batches())
    shards = map_shards(partial(_each, function), corpus, cluster, cluster.map)
    return chain.from_iterable(results for (results,) in shards)


def map_shards(
    function: Callable[..., Any],
    corpus: Corpus,
    cluster: Cluster,
    run: Callable[..., Iterator[Any]],
    numbered: bool = True,
) -> Iterator[Any]:
    """The list that is made of each shard's batches, in order.

    `run` is the cluster's `map`, or its `keep`, which brings back only each list's first item. What
    workers cannot read in shards is read here, and sent to them. Unless `numbered`, a document may
    have an empty id.
    """
    corpus.account = Account()
    if len(shards := _shards(corpus, cluster.threads)) < 2:
        batches = corpus.batches()
        yield from run(function, iter(lambda: list(islice(batches, _BATCHES)), []))
        return
    shards = [replace(shard, numbered=numbered) for shard in shards]
    for (account, first), *others in _results(partial(_read, function), shards, cluster, run):
        corpus.account.add(account)
        yield [first, *others]


def _results(
    read: Callable[..., Any], shards: list[Corpus], cluster: Cluster, run: Callable[..., Any]
) -> Iterator[Any]:
    done = 0
    try:
        for result in run(read, shards):
            yield result
            done += 1
    except ClusterError:
        raise
    except TextmineError:
        # A shard needs to know how much comes before it only to number documents or to name the
        # line of a mistake, so that is counted only now.
        yield from run(read, _placed(shards, cluster)[done:])


def _each(function: Callable[[Batch], Any], batches: Iterable[Batch]) -> list[list[Any]]:
    return [list(map(function, batches))]


def _read(function: Callable[..., Any], shard: Corpus, *more: Any) -> list[Any]:
    first, *others = function(_reachable(shard).batches(), *more)
    return [(shard.account, first), *others]


def _reachable(shard: Corpus) -> Corpus:
    for source in shard.sources:
        if not source.path.is_file():
            raise TextmineError(
                f"{source.path}: a worker cannot see this file. Put it where they all can, on a "
                "shared disk or at a URL."
            )
    return shard


def _shards(corpus: Corpus, threads: int) -> list[Corpus]:
    if any(source.table is not None or is_pipe(source) for source in corpus.sources):
        return []
    sizes = [source.path.stat().st_size for source in corpus.sources]
    most = min(max(sum(sizes) // (_SHARDS_PER_THREAD * threads), LEAST_BYTES), MOST_BYTES)
    pieces: list[_Piece] = []
    for source, size in zip(corpus.sources, sizes, strict=True):
        subjects = source.subjects and source.subjects.absolute()
        source = source._replace(path=source.path.absolute(), subjects=subjects)
        parts = _divided(source, most, corpus) if size > most else [source]
        if not size or size / len(parts) > _LARGEST_WHOLE:
            return []
        # A range is a shard of its own, and small files go together.
        pieces += [_Piece(part, most if part.part else size) for part in parts]
    groups = batched(pieces, attrgetter("size"), most)
    return [_shard(corpus, [piece.source for piece in group]) for group in groups]


def _divided(source: Source, most: int, corpus: Corpus) -> list[Source]:
    if corpus.opener.omission(source):
        return [source]
    reader, file = corpus.opener.opened(source)
    parts = reader.divide(file, most)
    return [source._replace(part=part, reader=reader) for part in parts] or [source]


def _shard(corpus: Corpus, sources: list[Source]) -> Corpus:
    """With only the readers that it may need, since a worker need not have every plugin."""
    needed = {reader for source in sources for reader in corpus.opener.candidates(source)}
    readers = [reader for reader in corpus.readers if reader in needed]
    return replace(corpus, sources=sources, readers=readers, before=None, whole=False)


def _placed(shards: list[Corpus], cluster: Cluster) -> list[Corpus]:
    """The shards, each with the numbers of its first document and its first lines."""
    placed = []
    before, line = 0, 1
    for shard, extents in zip(shards, cluster.map(_extents, shards), strict=True):
        sources = []
        for source, extent in zip(shard.sources, extents, strict=True):
            if part := source.part:
                line = line if part.start else 1
                source = source._replace(part=part._replace(line=line))
                line += extent.lines
            sources.append(source)
        placed.append(replace(shard, sources=sources, before=before))
        before += sum(extent.documents for extent in extents)
    return placed


def _extents(shard: Corpus) -> list[Extent]:
    return [_extent(shard, source) for source in _reachable(shard).sources]


def _extent(shard: Corpus, source: Source) -> Extent:
    if source.part:
        reader, file = shard.opener.opened(source)
        return reader.extent(file)
    documents = sum(len(read.rows.rows) for read in replace(shard, sources=[source]).rows())
    return Extent(documents, documents)
