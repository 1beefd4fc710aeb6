"""Rows to Parquet. A column keeps its type, or is text if its values have several."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from .cells import cell, encodable
from .column_batches import ColumnBatch, by_column, spooled
from .rows import Row

_OWN_COLUMNS = "id", "labels", "names", "scores", "note", "explanation", "calibrated"


def encode(types: dict[str, Any], rows: list[Row]) -> ColumnBatch:
    """`types` are those of the columns in the user's own file."""
    size, columns = by_column(list, rows)
    for name, values in columns.items():
        stated = types.get(name) or types.get(name.removeprefix("input_"))
        columns[name] = _array(values, None if name in _OWN_COLUMNS else stated)
    return ColumnBatch(size, columns)


def write(parts: Iterable[ColumnBatch], file: Any) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    with spooled(parts) as (names, again):
        pa.default_memory_pool().release_unused()  # What reading needed.
        schema, mixed = _schema(names, again())
        with parquet.ParquetWriter(file, schema) as writer:
            for part in again():
                columns = []
                for name in names:
                    values = part.columns.get(name, [None] * part.size)
                    columns.append(_fitted(values, schema.field(name).type, name in mixed))
                writer.write_table(pa.table(columns, schema=schema))


def _array(values: list[Any], stated: Any) -> Any:
    """An Arrow array, or the values as they are if they have several types."""
    import pyarrow as pa

    refusals = pa.ArrowException, OverflowError, UnicodeError
    if stated is not None:
        with suppress(*refusals):
            return pa.array(values, stated)
        with suppress(*refusals):  # A time that Python cannot hold was read as text.
            return pa.array(values).cast(stated)
    try:
        array = pa.array(values)
    except refusals:
        return values
    return values if "struct<>" in str(array.type) else array


def _schema(names: list[str], parts: Iterable[ColumnBatch]) -> tuple[Any, set[str]]:
    """A schema that all the parts fit, and the columns that are text for having several types."""
    import pyarrow as pa

    types = dict.fromkeys(names, pa.null())
    mixed, too_long = set(), set()
    for part in parts:
        for name, values in part.columns.items():
            try:
                schemas = [pa.schema([(name, kind)]) for kind in (types[name], values.type)]
                types[name] = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            except (pa.ArrowException, AttributeError):
                mixed.add(name)
                continue
            if pa.types.is_integer(values.type) and not _fit_floats(values):
                too_long.add(name)
    mixed |= {name for name in too_long if not pa.types.is_integer(types[name])}
    item_types = {"labels": pa.string(), "names": pa.string(), "scores": pa.float64()}
    for name, kind in item_types.items():
        if types.get(name) == pa.list_(pa.null()):  # Every list was empty.
            types[name] = pa.list_(kind)
    types |= dict.fromkeys(mixed, pa.string())
    return pa.schema(list(types.items())), mixed


def _fit_floats(integers: Any) -> bool:
    with suppress(ValueError):
        integers.cast("float64")
        return True
    return False


def _fitted(values: Any, kind: Any, as_text: bool) -> Any:
    """One part of a column, in a form that Arrow takes for the column's type."""
    import pyarrow as pa

    if isinstance(values, pa.Array):
        if values.type == kind:
            return values
        values = values.to_pylist()
    if as_text:
        return [None if value is None else encodable(cell(value)) for value in values]
    return values
