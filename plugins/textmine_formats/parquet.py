"""Parquet, through Arrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textmine import Input, Reader, TextmineError
from textmine.toolkit import ROWS, Part, Rows, batched, limits

_BUFFER_BYTES = 1 << 20


class Parquet(Reader):
    """The rows of a Parquet file."""

    name = "parquet"
    suffixes = (".parquet",)

    def rows(self, file: Input) -> Iterator[Rows]:
        with _opened(file) as table:
            start, stop, number = file.part or Part(0, table.num_row_groups)
            for batch in table.iter_batches(ROWS, range(start, stop), use_threads=False):
                yield Rows(range(number, number + len(batch)), batch.to_pylist())
                number += len(batch)

    def divide(self, file: Input, most_bytes: int) -> list[Part]:
        if file.path.suffix.lower() not in self.suffixes:  # Gzipped, so it has no ranges.
            return []
        with _opened(file) as table:
            sizes = _group_sizes(table)
        ranges = batched(range(len(sizes)), sizes.__getitem__, most_bytes)
        return [Part(groups[0], groups[-1] + 1) for groups in ranges]


@contextmanager
def _opened(file: Input) -> Iterator[Any]:
    from pyarrow import ArrowException, parquet

    try:
        with file.open() as content:
            table = parquet.ParquetFile(content, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            if sum(_group_sizes(table)) > limits.most_unpacked(file.path.stat().st_size):
                raise ValueError(limits.TOO_PACKED)
            yield table
    except (ArrowException, ValueError) as error:
        raise TextmineError(f"{file}: not a Parquet file that can be read: {error}") from None


def _group_sizes(table: Any) -> list[int]:
    return [table.metadata.row_group(i).total_byte_size for i in range(table.num_row_groups)]
