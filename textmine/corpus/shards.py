"""A corpus in shards, for a cluster's workers to read: files, and ranges of large files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, islice, pairwise
from typing import TYPE_CHECKING, Any

from ..base.errors import TextmineError
from ..base.parallel import map_live, map_ordered
from .corpus import Corpus, is_pipe
from .documents import Batch, batched
from .files import open_bytes, suffix
from .json_rows import JSON_LINES
from .lines import Part, is_utf8, read_blocks
from .sources import Source

if TYPE_CHECKING:
    from ..base.cluster import Cluster

LEAST_BYTES, MOST_BYTES = 1 << 20, 1 << 25
"""The size of a shard. Between the two, each thread of the cluster gets about eight."""
_LARGEST_WHOLE = 1 << 27
"""A file that cannot be divided is a shard only up to this size, or its results would not fit."""
_BATCHES = 8


def map_batches(
    function: Callable[[Batch], Any], corpus: Corpus, cluster: Cluster | None
) -> Iterator[Any]:
    """The result for each batch, in order: from threads, or from a cluster."""
    if cluster is None:
        return (map_live if corpus.live else map_ordered)(function, corpus.batches())
    return chain.from_iterable(map_shards(partial(_each, function), corpus, cluster, cluster.map))


def map_shards(
    function: Callable[..., Any],
    corpus: Corpus,
    cluster: Cluster,
    run: Callable[..., Iterator[Any]],
    numbered: bool = True,
) -> Iterator[Any]:
    """The result for each shard's batches, in order. `run` is the cluster's `map` or `keep`.

    What workers cannot read in shards is read here, and sent to them. Unless `numbered`, documents
    without an id get wrong numbers.
    """
    if len(shards := _shards(corpus, cluster.threads)) < 2:
        batches = corpus.batches()
        yield from run(function, iter(lambda: list(islice(batches, _BATCHES)), []))
        return
    done, read = 0, partial(_read, function)
    try:
        for result in run(read, shards if numbered else [replace(s, before=0) for s in shards]):
            yield result
            done += 1
    except TextmineError:
        # A shard needs to know how much comes before it only to number documents or to name the
        # line of a mistake, so that is counted only now.
        yield from run(read, _placed(shards, cluster)[done:])


def _each(function: Callable[[Batch], Any], batches: Iterable[Batch]) -> list[Any]:
    return list(map(function, batches))


def _read(function: Callable[..., Any], shard: Corpus, *more: Any) -> Any:
    return function(_reachable(shard).batches(), *more)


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
    most = min(max(sum(sizes) // (8 * threads), LEAST_BYTES), MOST_BYTES)
    pieces: list[tuple[Source, int]] = []
    for source, size in zip(corpus.sources, sizes, strict=True):
        parts = _parts(source, size, most, corpus) if size > most else [None]
        if not size or size / len(parts) > _LARGEST_WHOLE:
            return []
        path, subjects = source.path.absolute(), source.subjects and source.subjects.absolute()
        pieces += [
            (source._replace(path=path, subjects=subjects, part=part), size // len(parts))
            for part in parts
        ]
    # A range is a shard of its own, and small files go together.
    groups = batched(pieces, lambda piece: most if piece[0].part else piece[1], most)
    return [
        replace(corpus, sources=[source for source, _ in group], before=None, whole=False)
        for group in groups
    ]


def _parts(source: Source, size: int, most: int, corpus: Corpus) -> list[Any]:
    extension = source.path.suffix.lower()
    if extension in JSON_LINES and is_utf8(source.path, corpus.columns.encoding):
        return [Part(*span) for span in pairwise([*range(0, size, most), size])]
    if extension == ".parquet":
        next(corpus.rows(source), None)  # Says what is wrong with it, if anything.
        from pyarrow import parquet

        with open_bytes(source.path) as file:
            metadata = parquet.read_metadata(file)
        groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
        lines = list(accumulate((group.num_rows for group in groups), initial=1))
        ranges = batched(range(len(groups)), lambda i: groups[i].total_byte_size, most)
        return [Part(own[0], own[-1] + 1, lines[own[0]]) for own in ranges] or [None]
    return [None]


def _placed(shards: list[Corpus], cluster: Cluster) -> list[Corpus]:
    """The shards, each with the numbers of its first document and its first lines."""
    placed, before, line = [], 0, 1
    for shard, counts in zip(shards, cluster.map(_count, shards), strict=True):
        sources = []
        for source, (_, lines) in zip(shard.sources, counts, strict=True):
            if (part := source.part) and suffix(source.path) in JSON_LINES:
                line = line if part.start else 1
                source, line = source._replace(part=part._replace(line=line)), line + lines
            sources.append(source)
        placed.append(replace(shard, sources=sources, before=before))
        before += sum(documents for documents, _ in counts)
    return placed


def _count(shard: Corpus) -> list[tuple[int, int]]:
    """The documents of each source and, for a range of JSON Lines, its lines."""

    def count(source: Source) -> tuple[int, int]:
        if not source.part or suffix(source.path) not in JSON_LINES:
            return sum(len(rows.rows) for rows in shard.rows(source)), 0
        documents = lines = 0
        for block in read_blocks(source.path, "utf-8", part=source.part):
            size = len(block.numbers)
            if block.data.count(b"\n{") + block.data.startswith(b"{") < size:
                mended = block.data.decode(errors="replace").encode()  # Reading names any damage.
                size = len(block._replace(data=mended).filled_lines())
            documents, lines = documents + size, lines + len(block.numbers)
        return documents, lines

    return list(map(count, _reachable(shard).sources))
