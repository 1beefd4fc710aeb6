"""CSV and TSV, as spreadsheets save them and as people type them."""

from collections.abc import Iterator
from itertools import chain, repeat

from textmine import Input, Reader
from textmine.toolkit import (
    Layout,
    Omission,
    Origin,
    Profile,
    Rows,
    Sign,
    Table,
    likeness,
    restored,
)

from .records import NO_SEPARATOR, Cutter, first_records
from .separators import Reading, best_reading

_LEAST_ROWS, _LEAST_ROWS_IN_FOLDER = 5, 20
"""Of a text file that is taken for a table, though no row names the text."""
_LINES_PER_ROW = 4
"""A quoted cell may have several."""
_ENOUGH_QUOTED = 2
_EVEN = 0.95
_SENTENCE_WORDS = 3
_SNIFFED_BYTES = 1 << 20


class Delimited(Reader):
    """A table in a text file, with any separator, and with a header or without."""

    name = "csv"
    suffixes = (".csv", ".tsv", ".txt")
    streams = True

    @classmethod
    def likeness(cls, file: Input) -> float:
        layout, found = file.layout, file.origin is Origin.FOUND
        stated = layout.separator or layout.columns or layout.header is not None
        if file.extension == ".tsv" or layout.keyword_sheet:
            return likeness.TABLE
        if found and not _is_tabbed(file.head):
            return likeness.NOT_AT_ALL
        reading = best_reading(file.head, file.extension, layout)
        merit = reading.start.merit
        if merit.sign == Sign.NAMED:
            is_table = file.piped or (merit.broad and merit.unspaced)
        elif stated and not found:
            is_table = merit.sign > Sign.NOTHING or file.piped
        else:
            # What a feed is must not depend on how many of its lines have come.
            is_table = file.origin is not Origin.LIVE and _is_evident(reading, found)
        return likeness.TABLE if is_table else likeness.NOT_AT_ALL

    def look(self, file: Input) -> Layout:
        given = file.layout
        layout = _as_stated(file)
        if not layout or not _names_text(file, layout):
            # A file that names its own columns needs no keys, which may be meant for another.
            free = given._replace(separator=None, header=None, columns=())
            reading = best_reading(file.head, file.extension, free)
            if reading.start.merit.sign != Sign.NAMED or (given.columns and reading.start.place):
                reading = (
                    best_reading(file.head, file.extension, given) if free != given else reading
                )
            if not layout or reading.start.merit.sign == Sign.NAMED:
                layout = reading.settled(given)
        if layout.quoting is None and _is_written_by_program(file, layout):
            layout = layout._replace(quoting=True)
        return layout

    def rows(self, file: Input) -> Iterator[Rows]:
        layout, cutter = file.layout, Cutter(file)
        table = None if layout.header else Table(file, layout.columns, 0)
        for lines, records, size in cutter:
            if any(map(str.startswith, chain.from_iterable(records), repeat("'"))):
                records = [list(map(restored, cells)) for cells in records]
            if not table and records:
                table = Table(file, layout.columns or records[0], lines[0])
                lines, records = lines[1:], records[1:]
                for number, line in enumerate(cutter.above, 1):
                    if line.strip():
                        table.leave_out(Omission.TITLE, number)
            if not layout.header and len(layout.columns) == 2:
                records = [_as_pair(cells, layout) for cells in records]
            if table:
                yield table.rows(lines, records, size)


def _is_tabbed(head: list[str]) -> bool:
    """As Excel saves "Unicode text". A tab that only indents a line does not count."""
    lines = list(filter(None, map(str.strip, head)))
    return 2 * sum("\t" in line for line in lines) > len(lines) / _LINES_PER_ROW


def _is_evident(reading: Reading, found: bool) -> bool:
    """Whether a text file is a table, though no row names the text."""
    start, rows = reading.start, sum(map(any, reading.records.cells))
    is_tabbed = reading.separator == "\t" and not found and start.merit.support == rows
    has_names = start.merit.sign == Sign.USUAL_NAMES
    if not (start.merit.unspaced and (start.keyed or has_names or is_tabbed)):
        return False
    if not found:
        return start.merit.support >= max(_EVEN * rows, _LEAST_ROWS)
    # Among many documents, some hold a table of figures and little else.
    columns = map(Profile, zip(*filter(any, reading.records.cells), strict=False))
    has_sentences = any(column.words >= _SENTENCE_WORDS for column in columns)
    is_whole = start.merit.support == rows >= _LEAST_ROWS_IN_FOLDER
    return is_whole and has_sentences and (has_names or bool(start.columns))


def _as_stated(file: Input) -> Layout | None:
    """The layout, if the recipe gives the header's line."""
    layout = file.layout
    if not layout.header:
        return None
    reading = best_reading(file.head[layout.header - 1 :], file.extension, layout)
    return layout._replace(separator=reading.separator)


def _names_text(file: Input, layout: Layout) -> bool:
    lines = file.head[(layout.header or 1) - 1 :]
    records = first_records(lines, layout.separator or NO_SEPARATOR, layout.quoting)
    return any(map(layout.is_header, records.cells[:1]))


def _is_written_by_program(file: Input, layout: Layout) -> bool:
    """Whether its quotation marks are surely a CSV writer's, however its cells look."""
    if not layout.separator and sum(line.startswith('"') for line in file.head) > 2:
        return True
    records = first_records(file.head, layout.separator or NO_SEPARATOR, None).cells
    if sum(_needs_quoting(cells, layout) for cells in records) >= _ENOUGH_QUOTED:
        return True
    if file.origin is Origin.LIVE:
        return False
    with file.open() as content:
        start = content.read(_SNIFFED_BYTES)
    # Excel and Python end a row with both characters, and a line within a cell with one.
    row_ends = start.count(b"\r\n")
    return 0 < row_ends < start.count(b"\n")


def _needs_quoting(cells: list[str], layout: Layout) -> bool:
    """Whether a record has several lines, that could not be rows."""
    separator = layout.separator or NO_SEPARATOR
    lines = separator.join(cells).split("\n")
    return len(lines) > 1 and any(line.count(separator) != len(cells) - 1 for line in lines)


def _as_pair(cells: list[str], layout: Layout) -> list[str]:
    """Any further separators are the text's."""
    if len(cells) <= 2 or not layout.separator:
        return cells
    if layout.columns[0] in layout.text:
        return [layout.separator.join(cells[:-1]), cells[-1]]
    return [cells[0], layout.separator.join(cells[1:])]
