"""JSON: an object on each line, an array of objects, or an object that holds the rows."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from ..base.errors import TextmineError
from ..base.limits import DOCUMENT_CHARACTERS, TOO_LONG
from .files import shown, suffix
from .layout import Layout, Rows
from .lines import Block
from .memory import memory_rows

JSON_LINES = ".jsonl", ".ndjson"
_DECODER = msgspec.json.Decoder()
_GAP, _RAW_DECODE = re.compile(r"\s*([\[,])\s*"), json.JSONDecoder().raw_decode


def read_json(path: Path, first: str, blocks: Iterable[Block], layout: Layout) -> Iterator[Rows]:
    """`first` is the first line that is not blank."""
    first = first.strip()
    if first.startswith("["):
        return _json_array(path, blocks, layout)
    by_line = first.startswith("{") and (first.endswith("}") or suffix(path) in JSON_LINES)
    return (read_json_lines if by_line or not first else _json)(blocks, layout)


def read_json_lines(blocks: Iterable[Block], layout: Layout) -> Iterator[Rows]:
    for block in blocks:
        try:
            values = _DECODER.decode_lines(block.data)
        except (msgspec.DecodeError, ValueError, RecursionError):
            values = []
        whole = len(values) == len(block.numbers) and set(map(type, values)) == {dict}
        for rows in [Rows(block.numbers, values)] if whole else _line_by_line(block):
            wrapper = suffix(block.path) == ".json" and len(rows.rows) == 1
            inner = wrapper and _unwrapped(rows.rows[0], layout)
            yield from _listed(block.path, inner, layout) if inner else [rows]


def _line_by_line(block: Block) -> Iterator[Rows]:
    """For a block with a blank line, a mistake, or what only `json` accepts, such as NaN."""
    lines, rows = block.filled_lines(), []
    try:
        for number, line in lines.items():
            if type(row := _parse(block.path, number, line)) is not dict:
                raise _no_object(block.path, number)
            rows.append(row)
    except TextmineError:
        yield Rows(list(lines)[: len(rows)], rows)  # A feed answers the lines before a mistake.
        raise
    yield Rows(list(lines), rows)


def _json(blocks: Iterable[Block], layout: Layout) -> Iterator[Rows]:
    """One value that holds all the rows."""
    blocks = list(blocks)
    path = blocks[0].path
    value = _parse(path, 1, "".join(chain.from_iterable(map(Block.lines, blocks))))
    return _listed(
        path, _unwrapped(value, layout) or [value] if isinstance(value, dict) else value, layout
    )


def _json_array(path: Path, blocks: Iterable[Block], layout: Layout) -> Iterator[Rows]:
    """Item by item, so that the array is never held whole."""
    text, line, number, sign = "", 1, 1, "["
    for block in blocks:
        text, place, items = text + "".join(block.lines()), 0, []
        with suppress(ValueError, RecursionError):  # The item may go on in the next block.
            while (gap := _GAP.match(text, place)) and gap[1] == sign:
                item, place = _RAW_DECODE(text, gap.end())
                items.append(item)
                sign = ","
        for rows in _listed(path, items, layout):
            yield Rows(range(number, number := number + len(rows.rows)), rows.rows)
        text, line = text[place:], line + text.count("\n", 0, place)
        if len(text) > DOCUMENT_CHARACTERS:
            break
    # All that may be left is the closing bracket. Anything else is named by the parser.
    if len(_parse(path, line, text if sign == "[" else f"[[]{text}")) > (sign == ","):
        raise TextmineError(f"{shown(path)}, line {line}: {TOO_LONG}")


def _listed(path: Path, rows: Any, layout: Layout) -> Iterator[Rows]:
    if not isinstance(rows, list) or not all(isinstance(row, dict | str) for row in rows):
        raise _no_object(path, 1)
    return memory_rows(rows, layout)


def _parse(path: Path, line: int, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = line + min(error.lineno - 1, text.rstrip().count("\n"))
        raise TextmineError(
            f"{shown(path)}, line {place}: not valid JSON ({error.msg}, column {error.colno}). "
            "Mend or remove the line."
        ) from None
    except (ValueError, RecursionError):
        raise TextmineError(
            f"{shown(path)}, line {line}: the JSON is nested too deeply, or has too long a number."
        ) from None


def _no_object(path: Path, line: int) -> TextmineError:
    return TextmineError(
        f'{shown(path)}, line {line}: expected an object, such as {{"text": "..."}}.'
    )


def _unwrapped(value: dict[str, Any], layout: Layout) -> list[Any] | None:
    """The rows of `{"data": [...]}`, or of an object of columns, as pandas writes by default."""
    columns = list(value.values())
    if layout.is_header(value):
        if not all(isinstance(column, dict | list) for column in columns):
            return None
        columns = [c if isinstance(c, dict) else dict(enumerate(c)) for c in columns]
        keys = dict.fromkeys(chain.from_iterable(columns))
        return [{name: c.get(key) for name, c in zip(value, columns, strict=True)} for key in keys]
    lists = [c for c in columns if isinstance(c, list) and c and isinstance(c[0], dict)]
    return lists[0] if len(lists) == 1 else None
