"""The rows of a file, whatever its format."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from ..errors import TextmineError
from ..files import check_archive, open_bytes, shown, suffix
from ..limits import DOCUMENT_CHARACTERS, TOO_LONG, TOO_PACKED, most_unpacked
from ..lines import Block, Part, read_blocks
from .delimited import read_delimited, sniff
from .layout import TITLE_LINES, Layout, Row, Rows, WholeFile, cell_text, named_rows

JSON_LINES, HTML = (".jsonl", ".ndjson"), (".html", ".htm")
_ROWS = 1024
_DECODER = msgspec.json.Decoder()
_GAP, _RAW_DECODE = re.compile(r"\s*([\[,])\s*"), json.JSONDecoder().raw_decode
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{"])')
_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)\s?")
_ANNIF = re.compile(r".*\t\s*(<[^<>\s]+:[^<>\s]+>\s*)+")


def read_rows(path: Path, layout: Layout) -> Iterator[tuple[int, Row]]:
    """The rows of a table, each with its line, keyed by the columns' names as they are written."""
    return chain.from_iterable(zip(r.lines, r.rows, strict=True) for r in read_table(path, layout))


def read_table(path: Path, layout: Layout, line_by_line: bool = False) -> Iterator[Rows]:
    """Text that is no table is one document or, with `line_by_line`, one on each line."""
    extension = suffix(path)
    if extension in BINARY:
        return BINARY[extension](path, layout)
    rest = read_blocks(path, layout.encoding, layout.language, layout.part)
    if layout.part:
        return _json_lines(rest, layout)
    seen, head = [], list[str]()
    for block in rest:
        seen.append(block)
        head += block.lines(TITLE_LINES - len(head))
        # The first line of a pipe must be answered before any other comes.
        if len(head) == TITLE_LINES or (not path.is_file() and "".join(head).strip()):
            break
    blocks, start = chain(seen, rest), "".join(line[:1000] for line in head)
    first = next((line for line in head if not line.isspace()), "")
    tabular = extension in (".csv", ".tsv") or not layout.whole_files
    if extension in (".json", *JSON_LINES) or (
        not tabular and extension != ".txt" and _JSON.match(start)
    ):
        if first.lstrip().startswith("["):
            return _json_array(path, blocks, layout)
        return (_json_lines if _is_json_lines(path, first) else _json)(blocks, layout)
    if layout.whole_files and extension != ".csv":
        if _FASTTEXT.search(first[:1000]):
            return _by_line(blocks, layout, _fasttext)
        if any(_ANNIF.fullmatch(line[-2000:]) for line in head[:3]) and not layout.is_header(
            first.split("\t")
        ):
            return _by_line(blocks, layout, _annif)
    # Excel saves a table as "Unicode text". Prose seldom has a column's name between tabs.
    if tabular or (
        ("\t" in start or extension not in (".txt", *HTML))
        and sniff(head, layout)[0][:2] >= (2, not line_by_line)
    ):
        return read_delimited(path, head, blocks, layout)
    if line_by_line:
        name = layout.columns[0]
        return (
            Rows(block.numbers, [{name: line.removesuffix("\n")} for line in block.lines()])
            for block in blocks
        )
    return iter([Rows([1], [WholeFile({layout.columns[0]: _joined(blocks)})])])


def _is_json_lines(path: Path, first: str) -> bool:
    """Whether JSON with that first line has an object on each line."""
    return not first or (
        first.lstrip().startswith("{")
        and (first.rstrip().endswith("}") or suffix(path) in JSON_LINES)
    )


def memory_rows(table: Any, layout: Layout) -> Iterator[Rows]:
    """The rows of a pandas, Polars or Arrow table, or a list of dicts, texts or pairs."""
    if hasattr(table, "notna") and hasattr(table, "columns"):
        table = table.astype(object).where(table.notna(), None).to_dict("records")
    elif hasattr(table, "to_dicts") or hasattr(table, "to_pylist"):
        table = table.to_dicts() if hasattr(table, "to_dicts") else table.to_pylist()
    elif hasattr(table, "notna"):
        table = table.astype(object).where(table.notna(), None)

    def row(item: Any) -> Row:
        if isinstance(item, dict):
            return {str(k): v.tolist() if hasattr(v, "tolist") else v for k, v in item.items()}
        if isinstance(item, tuple | list) and len(item) == 2:
            return {layout.columns[0]: item[0], layout.labels: item[1]}
        return {layout.columns[0]: item}

    number, rows = 1, map(row, table)
    while some := list(islice(rows, _ROWS)):
        yield Rows(range(number, number + len(some)), some)
        number += len(some)


def _joined(blocks: Iterable[Block]) -> str:
    text = io.StringIO()
    for block in blocks:
        text.writelines(block.lines())
        if text.tell() > DOCUMENT_CHARACTERS:
            raise TextmineError(f"{block.path}: {TOO_LONG}")
    return text.getvalue()


def _by_line(
    blocks: Iterable[Block], layout: Layout, parse: Callable[[str], tuple[str, list[str]]]
) -> Iterator[Rows]:
    names = layout.columns[0], layout.labels
    for lines in map(filled_lines, blocks):
        cells = (parse(line.removesuffix("\n")) for line in lines.values())
        yield Rows(list(lines), [dict(zip(names, pair, strict=True)) for pair in cells])


def filled_lines(block: Block) -> dict[int, str]:
    return {n: line for n, line in zip(block.numbers, block.lines(), strict=True) if line.strip()}


def _fasttext(line: str) -> tuple[str, list[str]]:
    return _FASTTEXT.sub("", line).strip(), _FASTTEXT.findall(line)


def _annif(line: str) -> tuple[str, list[str]]:
    text, _, subjects = line.rpartition("\t") if "\t" in line else (line, "", "")
    return text, [subject.strip("<>") for subject in subjects.split()]


def _json_lines(blocks: Iterable[Block], layout: Layout) -> Iterator[Rows]:
    for block in blocks:
        numbers: Sequence[int] = block.numbers
        try:
            values = _DECODER.decode_lines(block.data)
        except (ValueError, RecursionError):
            values = []
        if len(values) != len(numbers):  # A blank line, a mistake, or what only `json` accepts.
            lines = filled_lines(block)
            numbers, values = list(lines), [_parse(block.path, *each) for each in lines.items()]
        if set(map(type, values)) - {dict}:
            wrong = next(n for n, v in zip(numbers, values, strict=True) if type(v) is not dict)
            raise _no_object(block.path, wrong)
        if (
            suffix(block.path) == ".json"
            and len(values) == 1
            and (rows := _unwrapped(values[0], layout))
        ):
            yield from _listed(block.path, rows, layout)
        else:
            yield Rows(numbers, values)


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


def _workbook(path: Path, layout: Layout) -> Iterator[Rows]:
    """Every sheet that has a wanted column or, if none has, the first that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        if zipfile.is_zipfile(content):
            check_archive(zipfile.ZipFile(content), len(content.getbuffer()))
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in names
        }
    except (CalamineError, ValueError, zipfile.BadZipFile) as error:
        raise TextmineError(
            f"{path}: not a workbook that can be read: {error}. Save it again, or as CSV."
        ) from None
    headers = {
        name: layout.find_header([list(map(cell_text, r)) for r in sheet[:TITLE_LINES]])
        for name, sheet in sheets.items()
    }
    # A column's name alone on a sheet of notes is no table, if another sheet has a real one.
    best = max((merit[:2] for merit, _ in headers.values()), default=(0, 0))
    chosen = [name for name, (merit, _) in headers.items() if merit[:2] == best]
    for name in chosen if best[0] == 2 else chosen[:1]:
        sheet, starts = sheets[name], range(headers[name][1], len(sheets[name]), _ROWS)
        parts = ((s, [list(map(cell_text, r)) for r in sheet[s : s + _ROWS]]) for s in starts)
        yield from named_rows(
            f"{path}, sheet {name}", ((range(s + 1, s + 1 + len(some)), some) for s, some in parts)
        )


def _parquet(path: Path, layout: Layout) -> Iterator[Rows]:
    from pyarrow import ArrowException, parquet

    try:
        with open_bytes(path) as file:
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            if sum(group.total_byte_size for group in groups) > most_unpacked(path.stat().st_size):
                raise ValueError(TOO_PACKED)
            start, stop, number = layout.part or Part(0, table.num_row_groups)
            for batch in table.iter_batches(_ROWS, range(start, stop), use_threads=False):
                yield Rows(range(number, number + len(batch)), batch.to_pylist())
                number += len(batch)
    except (ArrowException, ValueError) as error:
        raise TextmineError(f"{path}: not a Parquet file that can be read: {error}") from None


BINARY = {**dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], _workbook), ".parquet": _parquet}
EXTENSIONS = [".csv", ".tsv", ".txt", ".json", *JSON_LINES, *BINARY]
