"""JSON: an object on each line, an array of objects, or an object that holds the rows."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any

import msgspec

from textmine import Input, Reader, TextmineError
from textmine.toolkit import Block, Extent, Layout, Part, Rows, is_utf8, likeness, memory_rows

_JSON_LINES = ".jsonl", ".ndjson"
_OPENING = re.compile(r'\s*(\{\s*"|\[\s*[{"])')
_HALF_A_PAIR = re.compile(
    rb"\\u[dD][89abAB]..(?!\\u[dD][c-fC-F])|(?<![dD][89abAB]..)\\u[dD][c-fC-F]"
)
_DEEPEST = 500
"""Levels of nesting. Python's own parser gives up not far below."""
_PIECE_BYTES = 1 << 19
_DECODER = msgspec.json.Decoder()


class Json(Reader):
    """An object on each line, an array of objects, or an object that holds one or has columns."""

    name = "json"
    suffixes = (".json", *_JSON_LINES)
    streams = True

    @classmethod
    def likeness(cls, file: Input) -> float:
        opening = "".join(line[: likeness.LINE_START] for line in file.head)
        is_json = _OPENING.match(opening) or file.extension in cls.suffixes
        is_json = is_json and not file.layout.keyword_sheet
        return likeness.JSON if is_json else likeness.NOT_AT_ALL

    def rows(self, file: Input) -> Iterator[Rows]:
        if file.part:
            return _by_line(file)
        first = file.first_line.strip()
        has_pairs = file.extension in _JSON_LINES and first.startswith('["')
        if first.startswith("[") and not has_pairs:
            return _listed(file, _array_items(file))
        has_lines = first.endswith("}") or file.extension in _JSON_LINES
        if not first or has_pairs or (first.startswith("{") and has_lines):
            return _by_line(file)
        value = _parse(file, 1, "".join(file.lines()))
        if not isinstance(value, dict):
            raise _no_object(file, 1)
        return _listed(file, _unwrapped(value, file.layout) or [value])

    def divide(self, file: Input, most_bytes: int) -> list[Part]:
        by_line = file.path.suffix.lower() in _JSON_LINES
        if not (by_line and is_utf8(file.path, file.layout.encoding)):
            return []
        size = file.path.stat().st_size
        return [Part(*span) for span in pairwise([*range(0, size, most_bytes), size])]

    def extent(self, file: Input) -> Extent:
        """A range of lines is counted without parsing, which would stop at the first mistake."""
        documents = lines = 0
        for block in Input(file.path, file.layout._replace(encoding="utf-8"), file.part).blocks():
            documents += _filled_lines(block)
            lines += len(block.numbers)
        return Extent(documents, lines)


def _filled_lines(block: Block) -> int:
    if (b"\n" + block.data).count(b"\n{") == len(block.numbers):
        return len(block.numbers)
    mended = block.data.decode(errors="replace").encode()  # Reading names any damage.
    return len(block._replace(data=mended).filled_lines())


def _by_line(file: Input) -> Iterator[Rows]:
    for block in file.blocks():
        for rows in _block_rows(file, block):
            may_wrap = file.extension == ".json" and len(rows.rows) == 1
            if may_wrap and (inner := _unwrapped(rows.rows[0], file.layout)):
                yield from _listed(file, inner)
            else:
                yield rows


def _block_rows(file: Input, block: Block) -> Iterator[Rows]:
    try:
        values = _DECODER.decode_lines(block.data)
    except (msgspec.DecodeError, ValueError, RecursionError):
        values = []
    if len(values) == len(block.numbers) and set(map(type, values)) == {dict}:
        yield Rows(block.numbers, values, len(block.data))
        return
    # The block has a blank line, a mistake, or what only `json` accepts, such as NaN.
    lines = block.filled_lines()
    yield Rows(list(lines), [_row(file, *line) for line in lines.items()], len(block.data))


def _row(file: Input, number: int, line: str) -> dict[str, Any]:
    try:
        return _as_row(file, number, _parse(file, number, line), bare=False)
    except TextmineError as error:
        place, _, problem = str(error).removeprefix(str(file)).partition(": ")
        return file.broken(place, problem)


def _as_row(file: Input, line: int, item: Any, bare: bool = True) -> Any:
    """With `bare`, it may be a text alone."""
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str):  # As spaCy's were.
        annotations = item[1] if isinstance(item[1], dict) else {file.layout.labels: item[1]}
        return {file.layout.text[0]: item[0], **annotations}
    if isinstance(item, dict) or (bare and isinstance(item, str)):
        return item
    raise _no_object(file, line)


def _array_items(file: Input) -> Iterator[Any]:
    """One by one, so that an array in strict JSON is never held whole."""
    import ijson

    if file.path.is_file():
        again = Input(file.path, file.layout)
        given = 0
        try:
            for item in _streamed(file):
                yield item
                given += 1
            return
        except (ijson.JSONError, ValueError):
            pass  # `json` names the line of a mistake, and accepts NaN and very long numbers.
    else:
        again, given = file, 0
    yield from islice(_parse(file, 1, "".join(again.lines())), given, None)


def _streamed(file: Input) -> Iterator[Any]:
    """`ijson.items` would take memory in the square of the depth, so this follows the events."""
    import ijson

    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, use_float=True)
    builder, depth = ijson.ObjectBuilder(), 0
    for piece in _pieces(file):
        parser.send(piece)
        for event, value in events:
            builder.event(event, value)
            if event in ("start_map", "start_array"):
                depth += 1
            elif event in ("end_map", "end_array"):
                depth -= 1
            if depth > _DEEPEST:
                raise ValueError("nested too deeply")
            if depth == 1 and builder.value:
                yield builder.value.pop()
        events.clear()
    parser.close()


def _pieces(file: Input) -> Iterator[bytes]:
    """An array is often a single line, whose events would not fit in memory."""
    for block in file.blocks():
        if _HALF_A_PAIR.search(block.data):
            raise ValueError("ijson would turn half of a surrogate pair into a question mark")
        data = block.data.removeprefix("\ufeff".encode())
        yield from (data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))


def _listed(file: Input, items: Iterable[Any]) -> Iterator[Rows]:
    return memory_rows((_as_row(file, 1, item) for item in items), file.layout)


def _parse(file: Input, line: int, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = line + min(error.lineno - 1, text.rstrip().count("\n"))
        raise TextmineError(
            f"{file}, line {place}: not valid JSON ({error.msg}, column {error.colno}). "
            "Mend or remove the line."
        ) from None
    except (ValueError, RecursionError):
        raise TextmineError(
            f"{file}, line {line}: the JSON is nested too deeply, or has too long a number."
        ) from None


def _no_object(file: Input, line: int) -> TextmineError:
    return TextmineError(f'{file}, line {line}: expected an object, such as {{"text": "..."}}.')


def _unwrapped(value: dict[str, Any], layout: Layout) -> list[Any] | None:
    """The rows of `{"data": [...]}`, or of an object of columns, as pandas writes by default."""
    columns = list(value.values())
    if layout.is_header(value) or (len(columns) > 1 and _are_columns(columns)):
        nested = any("." in name for name in layout.text)
        if nested or not all(isinstance(column, dict | list) for column in columns):
            return None
        columns = [c if isinstance(c, dict) else dict(enumerate(c)) for c in columns]
        keys = dict.fromkeys(chain.from_iterable(columns))
        return [{name: c.get(key) for name, c in zip(value, columns, strict=True)} for key in keys]
    lists = [c for c in columns if isinstance(c, list) and c and isinstance(c[0], dict)]
    return lists[0] if len(lists) == 1 else None


def _are_columns(values: list[Any]) -> bool:
    return all(isinstance(v, dict) and "0" in v and v.keys() == values[0].keys() for v in values)
