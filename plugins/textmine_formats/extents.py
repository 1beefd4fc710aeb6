"""What calamine does not tell of a workbook before reading it: its reach and its merged cells.

It holds a sheet as a full rectangle, so one value far away could fill the memory.
"""

import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

from textmine.toolkit import limits

Corner = tuple[int, int]
"""A row and a column, from 0."""
Merge = tuple[Corner, Corner]

_STATED = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
_FILLED = re.compile(
    rb'<(?:\w+:)?c\b[^>]*? r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>\s*<(?:\w+:)?(?:v|is)\b'
)
_STATED_BYTES = 4000
"""A sheet states its extent within this much of its start."""
_TRUSTED_BYTES = 1 << 23
"""A smaller sheet is searched whatever it states, which is quick."""
_MERGE, _CHUNK_BYTES = b"mergeCell", 1 << 22
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def check_xlsx(archive: zipfile.ZipFile) -> None:
    """Raise `ValueError` if a sheet's values reach past the limit."""
    for member in archive.infolist():
        if not member.filename.startswith("xl/worksheets/"):
            continue
        stated = _STATED.search(archive.open(member).read(_STATED_BYTES))
        if stated and member.file_size > _TRUSTED_BYTES:
            cells = _column_number(stated[1]) * int(stated[2])
            if cells <= limits.most_cells(member.file_size):
                continue
        places = _FILLED.findall(archive.read(member))
        width = max(map(_column_number, {letters for letters, _ in places}), default=0)
        _check(max((int(row) for _, row in places), default=0), width, member.file_size)


def has_merges(archive: zipfile.ZipFile) -> bool:
    """Whether an XLSX may have merged cells."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            sheet, before = archive.open(name), b""
            while chunk := sheet.read(_CHUNK_BYTES):
                if _MERGE in chunk or _MERGE in before + chunk[: len(_MERGE)]:
                    return True
                before = chunk[-len(_MERGE) :]
    return False


def ods_merges(archive: zipfile.ZipFile) -> dict[str, list[Merge]]:
    """Each sheet's merged cells, which calamine cannot give. Raises as `check_xlsx` does."""
    merges: dict[str, list[Merge]] = {}
    own: list[Merge] = []
    size = archive.getinfo("content.xml").file_size
    row = width = 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table-row":
            height = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            for column, cell in _filled_cells(element):
                width = max(width, column + 1)
                _check(row + height, width, size)
                down, across = (
                    int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns")
                )
                if down > 1 or across > 1:
                    own.append(((row, column), (row + down - 1, column + across - 1)))
            row += height
            element.clear()
        elif element.tag == f"{_TABLE}table":
            merges[element.get(f"{_TABLE}name", "")] = own
            own, row, width = [], 0, 0
    return merges


def _filled_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """Each with the last column that it is repeated in."""
    column = -1
    for cell in row:
        column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if len(cell):
            yield column, cell


def _check(height: int, width: int, size: int) -> None:
    if height * width > limits.most_cells(size):
        raise ValueError(
            f"a sheet has values as far as row {height:,} and column {width:,}, with little "
            "between. Delete the stray ones"
        )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
