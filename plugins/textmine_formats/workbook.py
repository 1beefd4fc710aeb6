"""Excel's and LibreOffice's workbooks, through calamine."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from textmine import Input, Reader, TextmineError
from textmine.toolkit import (
    ROWS,
    TITLE_LINES,
    Rows,
    Sign,
    cell_text,
    check_archive,
    limits,
    named_rows,
)

_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
_EXTENT_BYTES = 4000
"""A sheet states its extent within this much of its start."""

Sheet = list[list[Any]]


class Workbook(Reader):
    """Every visible sheet that names the text column or, if none does, the first table."""

    name = "workbook"
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")

    def rows(self, file: Input) -> Iterator[Rows]:
        sheets = _visible_sheets(file)
        headers = {
            name: file.layout.find_header(_texts(sheet[:TITLE_LINES]))
            for name, sheet in sheets.items()
        }
        # A column's name alone on a sheet of notes is no table, if another sheet has a real one.
        ranks = {name: (h.merit.sign, h.merit.broad) for name, h in headers.items()}
        chosen = [name for name in ranks if ranks[name] == max(ranks.values())]
        for name in chosen:
            records = _records(sheets[name], headers[name].place)
            yield from named_rows(f"{file}, sheet {name}", records)
            if headers[name].merit.sign != Sign.NAMED:
                break


def _visible_sheets(file: Input) -> dict[str, Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with file.open() as opened:
        content = io.BytesIO(opened.read())
    try:
        if zipfile.is_zipfile(content):
            archive = zipfile.ZipFile(content)
            check_archive(archive, len(content.getbuffer()))
            _check_extent(archive)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        return {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}
    except (CalamineError, ValueError, zipfile.BadZipFile) as error:
        raise TextmineError(
            f"{file}: not a workbook that can be read: {error}. Save it again, or as CSV."
        ) from None


def _records(sheet: Sheet, first: int) -> Iterator[tuple[range, list[list[str]]]]:
    for start in range(first, len(sheet), ROWS):
        records = _texts(sheet[start : start + ROWS])
        yield range(start + 1, start + 1 + len(records)), records


def _texts(rows: Sheet) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in rows]


def _check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet is read as a full rectangle, so one stray cell far away could fill the memory."""
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/"):
            continue
        if not (last := _EXTENT.search(archive.open(name).read(_EXTENT_BYTES))):
            continue
        letters, height = last[1].decode(), int(last[2])
        width = 0
        for letter in letters:
            width = 26 * width + ord(letter) - ord("A") + 1
        if width * height > limits.SHEET_CELLS:
            raise ValueError(
                f"a sheet reaches cell {letters}{height}, which makes over "
                f"{limits.SHEET_CELLS:,} cells. Delete the rows and columns that are not used"
            )
