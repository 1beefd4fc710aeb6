"""Parquet, through Arrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import Any

from textmine import Input, Reader, TextmineError
from textmine.toolkit import CELL_BYTES, ROWS, Part, Rows, batched, limits

_BUFFER_BYTES = 1 << 20
_BATCH_BYTES, _SAMPLE_ROWS = 1 << 21, 8


class Parquet(Reader):
    """The rows of a Parquet file."""

    name = "parquet"
    suffixes = (".parquet",)

    def rows(self, file: Input) -> Iterator[Rows]:
        with _opened(file) as table:
            start, stop, number = file.part or Part(0, table.num_row_groups)
            groups = range(start, stop)
            for batch in table.iter_batches(_batch_rows(table, groups), groups, use_threads=False):
                columns = map(_values, batch.columns)
                rows = map(zip, repeat(batch.schema.names), zip(*columns, strict=True))
                yield Rows(range(number, number + len(batch)), list(map(dict, rows)), batch.nbytes)
                number += len(batch)

    def types(self, file: Input) -> dict[str, Any]:
        with _opened(file) as table:
            return {column.name: column.type for column in table.schema_arrow}

    def divide(self, file: Input, most_bytes: int) -> list[Part]:
        if file.path.suffix.lower() not in self.suffixes:  # Gzipped, so it has no ranges.
            return []
        with _opened(file) as table:
            sizes = _group_sizes(table)
        ranges = batched(range(len(sizes)), sizes.__getitem__, most_bytes)
        return [Part(groups[0], groups[-1] + 1) for groups in ranges]


def _batch_rows(table: Any, groups: range) -> int:
    """A value that repeats is stored once, so only reading some rows shows how wide they are."""
    sample = next(table.iter_batches(_SAMPLE_ROWS, groups, use_threads=False), None)
    stored = sum(_group_sizes(table)) / max(table.metadata.num_rows, 1)
    width = max(sample.nbytes / len(sample) if sample else 0, stored, 1)
    width += CELL_BYTES * table.metadata.num_columns
    return max(1, min(ROWS, int(_BATCH_BYTES / width)))


def _values(column: Any) -> list[Any]:
    """Python's values. Bytes that are text become text, and so do times that Python cannot hold."""
    import pyarrow as pa

    kind = column.type
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    try:
        if is_bytes:
            return column.cast(pa.large_string()).to_pylist()
        if pa.types.is_timestamp(kind) and kind.unit == "ns":
            column = column.cast(pa.timestamp("us", kind.tz))
        return column.to_pylist(maps_as_pydicts="lossy" if "map<" in str(kind) else None)
    except (ValueError, OverflowError):
        return (column if is_bytes else column.cast(pa.string())).to_pylist()


@contextmanager
def _opened(file: Input) -> Iterator[Any]:
    from pyarrow import ArrowException, parquet

    try:
        with file.open() as content:
            table = parquet.ParquetFile(content, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            if sum(_group_sizes(table)) > limits.most_unpacked(file.path.stat().st_size):
                raise ValueError(limits.TOO_PACKED)
            yield table
    except (ArrowException, ValueError, OverflowError) as error:
        raise TextmineError(f"{file}: not a Parquet file that can be read: {error}") from None


def _group_sizes(table: Any) -> list[int]:
    return [table.metadata.row_group(i).total_byte_size for i in range(table.num_row_groups)]
