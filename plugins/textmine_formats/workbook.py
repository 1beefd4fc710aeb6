"""Excel's and LibreOffice's workbooks, through calamine."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from textmine import Input, Reader, TextmineError
from textmine.toolkit import (
    HEAD_LINES,
    ROWS,
    Layout,
    Omission,
    Role,
    Rows,
    Sign,
    Start,
    Table,
    cell_text,
    check_archive,
    choices,
    column_key,
    find_start,
    role_of,
    short_name,
)

from .extents import Merge, check_xlsx, has_merges, ods_merges

_EXACT = 2**53
"""A smaller whole number is one in a cell too, though cells hold floats."""


class Sheet(NamedTuple):
    cells: list[list[Any]]
    """From A1."""
    merges: list[Merge]
    hidden: bool


class Workbook(Reader):
    """Every visible sheet that names the text column or, if none does, the fullest table."""

    name = "workbook"
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")

    _sheets: dict[str, Sheet]
    """From the look until the reading, since a workbook is loaded whole."""

    def look(self, file: Input) -> Layout:
        self._sheets = sheets = _load(file)
        layout = file.layout
        names = {column_key(name): name for name in sheets}
        stated = [names[key] for key in map(column_key, layout.sheets) if key in names]
        starts = {n: _start(sheet, layout) for n, sheet in sheets.items() if not sheet.hidden}
        named = [name for name, start in starts.items() if _has_text(sheets[name], start)]
        # The names may be meant for another workbook than a sheet that textmine wrote.
        if len(stated) < len(layout.sheets) and not (len(sheets) == len(named) == 1):
            lacking = next(name for name in layout.sheets if column_key(name) not in names)
            raise TextmineError(
                f"{file}: no sheet is named {lacking!r}. {choices(lacking, sheets)}"
            )
        by_merit = sorted(starts, key=lambda name: _fullness(starts[name]), reverse=True)
        chosen = stated or named or by_merit[:1]
        if len(chosen) == 1 and (start := starts.get(chosen[0])):
            layout = layout._replace(columns=list(start.columns))
        return layout._replace(sheets=chosen if len(sheets) > 1 else [])

    def rows(self, file: Input) -> Iterator[Rows]:
        layout = file.layout
        sheets = vars(self).pop("_sheets")
        if layout.labelled:
            _refuse_other_labels(file, {name: sheets[name] for name in layout.sheets})
        for name, sheet in sheets.items():
            if name in layout.sheets or len(sheets) == 1:
                for rows in _sheet_rows(file, name, sheet):
                    for row in rows.rows if len(layout.sheets) > 1 else ():
                        row.setdefault("sheet", name)
                    yield rows
            elif any(map(any, sheet.cells)):
                has_text = _has_text(sheet, _start(sheet, layout))
                reason = Omission.OTHER_SHEET if has_text else Omission.SHEET
                reason = Omission.HIDDEN_SHEET if sheet.hidden else reason
                file.account.leave_out(reason, f"{short_name(file)}, sheet {name}")


def _start(sheet: Sheet, layout: Layout) -> Start:
    start = find_start(_texts(sheet.cells[:HEAD_LINES]), layout)
    if layout.header and layout.header <= len(sheet.cells):
        names_text = layout.is_header(map(cell_text, sheet.cells[layout.header - 1]))
        if names_text or start.merit.sign != Sign.NAMED:
            return start._replace(place=layout.header - 1, columns=())
    return start


def _has_text(sheet: Sheet, start: Start) -> bool:
    """A column's name among the notes on a sheet is no table."""
    on_top = not any(map(any, sheet.cells[: start.place]))
    has_rows = len(sheet.cells) > start.place + 1
    return start.merit.sign == Sign.NAMED and (start.merit.broad or on_top or has_rows)


def _fullness(start: Start) -> tuple[bool, int]:
    return start.merit.sign > Sign.EVEN_WIDTHS, start.merit.support


def _refuse_other_labels(file: Input, sheets: dict[str, Sheet]) -> None:
    """A sheet that names the labels otherwise than the rest would pass for unlabelled."""
    wanted = column_key(file.layout.labels)
    headers = {
        name: list(map(cell_text, sheet.cells[_start(sheet, file.layout).place]))
        for name, sheet in sheets.items()
        if sheet.cells
    }
    having = [header for header in headers.values() if wanted in map(column_key, header)]
    for name, header in headers.items():
        own = [cell for cell in header if having and header not in having and cell not in having[0]]
        if other := next((cell for cell in own if role_of(cell) is Role.LABELS), None):
            raise TextmineError(
                f"{file}, sheet {name}: no column is named {file.layout.labels!r}, as in other "
                f"sheets, but one is named {other!r}. Rename it, or choose with `sheets:`."
            )


def _sheet_rows(file: Input, name: str, sheet: Sheet) -> Iterator[Rows]:
    start, cells = _start(sheet, file.layout), sheet.cells
    if not cells:
        return
    if start.columns:
        table, first = Table(file, start.columns, 0, name), 0
    else:
        first = start.place + 1
        table = Table(file, _texts(cells[start.place : first])[0], first, name)
        for number, row in enumerate(cells[: start.place], 1):
            if any(row):
                table.leave_out(Omission.TITLE, number)
    headings = _apply_merges(sheet, first)
    for place in sorted(headings):
        table.leave_out(Omission.NOTE, place + 1)
    for top in range(first, len(cells), ROWS):
        places = [at for at in range(top, min(top + ROWS, len(cells))) if at not in headings]
        some = [list(map(_value, cells[place])) for place in places]
        texts = _texts(some)
        size = sum(sum(map(len, row)) for row in texts)
        yield table.typed_rows([place + 1 for place in places], texts, some, size)


def _apply_merges(sheet: Sheet, first: int) -> set[int]:
    """A merged cell counts for each of its rows. Returns the rows that are one cell across."""
    cells, headings = sheet.cells, set()
    columns = [place for place, cell in enumerate(cells[max(first - 1, 0)]) if cell is not None]
    for (top, left), (bottom, right) in sheet.merges:
        if not first <= top < len(cells) or left >= len(cells[top]):
            continue
        if len(columns) > 1 and left <= columns[0] and right >= columns[-1]:
            headings.add(top)
            continue
        for row in cells[top + 1 : bottom + 1]:
            row[left] = cells[top][left]
    return headings


def _load(file: Input) -> dict[str, Sheet]:
    from python_calamine import CalamineError

    with file.open() as opened:
        content = opened.read()
    try:
        if not zipfile.is_zipfile(io.BytesIO(content)):
            return _sheets(content, merged=True)
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_archive(archive, len(content))
        if "content.xml" in archive.namelist():
            merges = ods_merges(archive)
            return {n: s._replace(merges=merges.get(n, [])) for n, s in _sheets(content).items()}
        check_xlsx(archive)
        # Asking calamine for merged cells doubles its time, and most workbooks have none.
        with ThreadPoolExecutor(1) as pool:
            merged, sheets = pool.submit(has_merges, archive), _sheets(content)
        return _sheets(content, merged=True) if merged.result() else sheets
    except (CalamineError, ValueError, zipfile.BadZipFile, ParseError, zlib.error) as error:
        raise TextmineError(
            f"{file}: not a workbook that can be read: {error}. Save it again, or as CSV."
        ) from None


def _sheets(content: bytes, merged: bool = False) -> dict[str, Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), {}
    for about in book.sheets_metadata:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=merged)
        sheets[about.name] = Sheet(
            sheet.to_python(skip_empty_area=False, empty_as_none=True),
            sheet.merged_cell_ranges if merged else [],
            about.visible != SheetVisibleEnum.Visible,
        )
    return sheets


def _value(cell: Any) -> Any:
    is_whole = type(cell) is float and cell.is_integer() and abs(cell) < _EXACT
    return int(cell) if is_whole else cell


def _texts(rows: list[list[Any]]) -> list[list[str]]:
    return [[cell if type(cell) is str else cell_text(cell) for cell in row] for row in rows]
