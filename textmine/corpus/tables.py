"""The rows of a file, whatever its format."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import TextmineError
from ..files import check_archive, open_bytes, read_lines, suffix
from ..limits import DOCUMENT_CHARACTERS, TOO_LONG, TOO_PACKED, most_unpacked
from .delimited import read_delimited, sniff
from .layout import TITLE_LINES, Layout, Rows, WholeFile, cell_text, named_rows

_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{"])')
_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)\s?")
_ANNIF = re.compile(r".*\t\s*(<[^<>\s]+:[^<>\s]+>\s*)+")


def read_rows(path: Path, layout: Layout, line_by_line: bool = False) -> Rows:
    """The rows of a table, keyed by the columns' names as they are written.

    Text that is no table is one document or, with `line_by_line`, one on each line.
    """
    extension = suffix(path)
    if extension in _BINARY:
        return _BINARY[extension](path, layout)
    rest = read_lines(path, layout.encoding, layout.language)
    head = list(islice(rest, TITLE_LINES))
    lines, start = chain(head, rest), "".join(line[:1000] for line in head)
    first = next((line for line in head if not line.isspace()), "")
    tabular = extension in (".csv", ".tsv") or not layout.whole_files
    if extension in (".json", ".jsonl", ".ndjson") or (
        not tabular and extension != ".txt" and _JSON.match(start)
    ):
        return _json(path, first, lines, layout)
    if layout.whole_files and extension != ".csv":
        if _FASTTEXT.search(first[:1000]):
            return _by_line(lines, layout, _fasttext)
        if any(_ANNIF.fullmatch(line[-2000:]) for line in head[:3]) and not layout.is_header(
            first.split("\t")
        ):
            return _by_line(lines, layout, _annif)
    # Excel saves a table as "Unicode text". Prose seldom has a column's name between tabs.
    if tabular or (
        ("\t" in start or extension != ".txt")
        and sniff(head, layout)[0][:2] >= (2, not line_by_line)
    ):
        return read_delimited(path, head, rest, layout)
    if line_by_line:
        return (
            (n, {layout.columns[0]: line.removesuffix("\n")}) for n, line in enumerate(lines, 1)
        )
    return iter([(1, WholeFile({layout.columns[0]: _joined(path, lines, DOCUMENT_CHARACTERS)}))])


def memory_rows(table: Any, layout: Layout) -> Rows:
    """The rows of a pandas, Polars or Arrow table, or a list of dicts, texts or pairs."""
    if hasattr(table, "notna") and hasattr(table, "columns"):
        table = table.astype(object).where(table.notna(), None).to_dict("records")
    elif hasattr(table, "to_dicts") or hasattr(table, "to_pylist"):
        table = table.to_dicts() if hasattr(table, "to_dicts") else table.to_pylist()
    elif hasattr(table, "notna"):
        table = table.astype(object).where(table.notna(), None)
    for number, item in enumerate(table, 1):
        if isinstance(item, dict):
            yield (
                number,
                {str(k): v.tolist() if hasattr(v, "tolist") else v for k, v in item.items()},
            )
        elif isinstance(item, tuple | list) and len(item) == 2:
            yield number, {layout.columns[0]: item[0], layout.labels: item[1]}
        else:
            yield number, {layout.columns[0]: item}


def _joined(path: Path, lines: Iterable[str], most: int) -> str:
    text = io.StringIO()
    while part := "".join(islice(lines, 64)):
        if text.write(part) and text.tell() > most:
            raise TextmineError(f"{path}: {TOO_LONG}")
    return text.getvalue()


def _by_line(
    lines: Iterable[str], layout: Layout, parse: Callable[[str], tuple[str, list[str]]]
) -> Rows:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            text, labels = parse(line.removesuffix("\n"))
            yield number, {layout.columns[0]: text, layout.labels: labels}


def _fasttext(line: str) -> tuple[str, list[str]]:
    return _FASTTEXT.sub("", line).strip(), _FASTTEXT.findall(line)


def _annif(line: str) -> tuple[str, list[str]]:
    text, _, subjects = line.rpartition("\t") if "\t" in line else (line, "", "")
    return text, [subject.strip("<>") for subject in subjects.split()]


def _json(path: Path, first: str, lines: Iterator[str], layout: Layout) -> Rows:
    """An object on each line, or one value that holds all the rows."""

    def parse(text: str, line: int) -> Any:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            place = line + min(error.lineno - 1, text.rstrip().count("\n"))
            raise TextmineError(
                f"{path}, line {place}: not valid JSON ({error.msg}, column {error.colno}). Mend "
                "or remove the line."
            ) from None
        except (ValueError, RecursionError):
            raise TextmineError(
                f"{path}, line {line}: the JSON is nested too deeply, or has too long a number."
            ) from None

    by_line = first.lstrip().startswith("{") and (
        first.rstrip().endswith("}") or suffix(path) in (".jsonl", ".ndjson")
    )
    if by_line or not first:
        values: Iterable[tuple[int, Any]] = (
            (n, parse(line, n)) for n, line in enumerate(lines, 1) if not line.isspace()
        )
    else:
        values = [(1, parse("".join(lines), 1))]
    for number, value in values:
        if (
            by_line
            and isinstance(value, dict)
            and (suffix(path) != ".json" or not _unwrapped(value, layout))
        ):
            yield number, value
            continue
        rows = _unwrapped(value, layout) or [value] if isinstance(value, dict) else value
        if (
            (by_line and not isinstance(value, dict))
            or not isinstance(rows, list)
            or not all(isinstance(row, dict | str) for row in rows)
        ):
            raise TextmineError(
                f'{path}, line {number}: expected an object, such as {{"text": "..."}}.'
            )
        yield from memory_rows(rows, layout)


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


def _workbook(path: Path, layout: Layout) -> Rows:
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
        start = headers[name][1]
        records = (list(map(cell_text, cells)) for cells in sheets[name][start:])
        yield from named_rows(Path(f"{path}, sheet {name}"), enumerate(records, start + 1))


def _parquet(path: Path, layout: Layout) -> Rows:
    from pyarrow import ArrowException, parquet

    try:
        with open_bytes(path) as file:
            table = parquet.ParquetFile(file)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            if sum(group.total_byte_size for group in groups) > most_unpacked(path.stat().st_size):
                raise ValueError(TOO_PACKED)
            yield from enumerate(
                chain.from_iterable(
                    b.to_pylist() for b in table.iter_batches(1024, use_threads=False)
                ),
                1,
            )
    except (ArrowException, ValueError) as error:
        raise TextmineError(f"{path}: not a Parquet file that can be read: {error}") from None


_BINARY = {**dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], _workbook), ".parquet": _parquet}
EXTENSIONS = [".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", *_BINARY]
