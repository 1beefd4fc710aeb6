"""The rows of a file, whatever its format."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain
from pathlib import Path

from ..base.errors import TextmineError
from ..base.limits import DOCUMENT_CHARACTERS, SHEET_CELLS, TOO_LONG, TOO_PACKED, most_unpacked
from .delimited import read_delimited, sniff
from .files import check_archive, open_bytes, suffix
from .json_rows import JSON_LINES, read_json, read_json_lines
from .layout import ROWS, TITLE_LINES, Layout, Row, Rows, WholeFile, cell_text, named_rows
from .lines import Block, Part, read_blocks

HTML = ".html", ".htm"
_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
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
        return read_json_lines(rest, layout)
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
        return read_json(path, first, blocks, layout)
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
    for lines in map(Block.filled_lines, blocks):
        cells = (parse(line.removesuffix("\n")) for line in lines.values())
        yield Rows(list(lines), [dict(zip(names, pair, strict=True)) for pair in cells])


def _fasttext(line: str) -> tuple[str, list[str]]:
    return _FASTTEXT.sub("", line).strip(), _FASTTEXT.findall(line)


def _annif(line: str) -> tuple[str, list[str]]:
    text, _, subjects = line.rpartition("\t") if "\t" in line else (line, "", "")
    return text, [subject.strip("<>") for subject in subjects.split()]


def _workbook(path: Path, layout: Layout) -> Iterator[Rows]:
    """Every sheet that has a wanted column or, if none has, the first that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        if zipfile.is_zipfile(content):
            check_archive(archive := zipfile.ZipFile(content), len(content.getbuffer()))
            _check_extent(archive)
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
        sheet, starts = sheets[name], range(headers[name][1], len(sheets[name]), ROWS)
        parts = ((s, [list(map(cell_text, r)) for r in sheet[s : s + ROWS]]) for s in starts)
        yield from named_rows(
            f"{path}, sheet {name}", ((range(s + 1, s + 1 + len(some)), some) for s, some in parts)
        )


def _check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet is read as a full rectangle, so one stray cell far away could fill the memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and (
            last := _EXTENT.search(archive.open(name).read(4000))
        ):
            width = reduce(lambda number, letter: 26 * number + letter - 64, last[1], 0)
            if width * int(last[2]) > SHEET_CELLS:
                raise ValueError(
                    f"a sheet reaches cell {last[1].decode()}{int(last[2])}, which makes over "
                    f"{SHEET_CELLS:,} cells. Delete the rows and columns that are not used"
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
            for batch in table.iter_batches(ROWS, range(start, stop), use_threads=False):
                yield Rows(range(number, number + len(batch)), batch.to_pylist())
                number += len(batch)
    except (ArrowException, ValueError) as error:
        raise TextmineError(f"{path}: not a Parquet file that can be read: {error}") from None


BINARY = {**dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], _workbook), ".parquet": _parquet}
EXTENSIONS = [".csv", ".tsv", ".txt", ".json", *JSON_LINES, *BINARY]
