"""The strict reading of a table: each record becomes a row, is accounted for, or stops it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import repeat, zip_longest
from operator import itemgetter
from typing import Any

from ..base.errors import TextmineError
from .account import Omission, short_name
from .layout import how_to_set
from .numbers import cell_number
from .reader import Input
from .rows import Row, Rows, cell_text, column_key

_TOTAL = (
    r"(?:grand |sub-?)?(?:total[ei]?s?|tot\.|sum|somma)(?: complessivo| generale)?|[合总總小][计計]"
)
_IS_TOTAL = re.compile(rf"(?:{_TOTAL})[:：]?", re.I).fullmatch
_NAMES_TOTAL = re.compile(
    rf"(?:{_TOTAL})(?![a-z]).{{0,30}}|.{{0,30}}(?<![a-z])(?:{_TOTAL})", re.I
).fullmatch
_COUNT = re.compile(
    r"[\d.,' ]+\s?[^\W\d]{0,12}|(?:total[ei]?|[合总總][计計])[:：] ?[\d.,]+ ?\w*", re.I
).fullmatch
"""Such as `20 articles` or `Total: 20`."""
_LEAST_WIDTH_FOR_NOTES = 3


class Table:
    """One table of a file, which takes its records a part at a time."""

    def __init__(self, file: Input, header: Sequence[str], line: int, sheet: str = "") -> None:
        """`line` is the header's, or 0 if the names come from elsewhere."""
        self._file, self._sheet = file, f", sheet {sheet}" if sheet else ""
        self._header = list(map(column_key, header)) if line else None
        self.names = [cell.strip() or f"column {i}" for i, cell in enumerate(header, 1)]
        self._unnamed = [n for n, cell in zip(self.names, header, strict=True) if not cell.strip()]
        twice = [key for key, count in Counter(map(column_key, self.names)).items() if count > 1]
        if twice and file.layout.keyword_sheet:
            self.names = [
                f"{name} {i}" if column_key(name) in map(column_key, self.names[: i - 1]) else name
                for i, name in enumerate(self.names, 1)
            ]
        elif twice:
            place = f"{file}{self._sheet}, line {line or 1}"
            raise TextmineError(f"{place}: two columns are named {twice[0]!r}. Rename one.")
        self._begun = bool(line) or len(header) == 1
        """Without a header, the table begins at the first row with a text."""
        self._texts = [i for i, name in enumerate(self.names) if file.layout.is_header([name])]
        first = re.escape("".join(header).strip()[:2])
        self._may_be_odd = re.compile(rf"[\s\d.,]*+(?:$|{_TOTAL})|\s*{first}", re.I).match
        """Quick to ask of a record's joined cells. It passes any with a text that is left out."""

    def rows(self, lines: Sequence[int], records: list[list[str]], size: int = 0) -> Rows:
        """From cells of text. No cells at all mark a row that was written as empty on purpose."""
        even = set(map(len, records)) == {len(self.names)} and not self._unnamed
        has_texts = even and all(all(map(itemgetter(place), records)) for place in self._texts[:1])
        if has_texts and self._begun and not any(map(self._may_be_odd, map("".join, records))):
            return Rows(lines, list(map(dict, map(zip, repeat(self.names), records))), size)
        return self.typed_rows(lines, records, records, size)

    def typed_rows(
        self, lines: Sequence[int], texts: list[list[str]], records: list[list[Any]], size: int
    ) -> Rows:
        """From cells of any type, beside the `texts` that they show."""
        numbers, rows = [], []
        for line, shown, cells in zip(lines, texts, records, strict=True):
            if shown and (reason := self._omission(shown)):
                self.leave_out(reason, line)
            else:
                numbers.append(line)
                rows.append(self._row(line, cells or [""]))
        return Rows(numbers, rows, size)

    def leave_out(self, reason: Omission, line: int) -> None:
        place = f"{short_name(self._file)}{self._sheet}, line {line}"
        self._file.account.leave_out(reason, place)

    def _omission(self, cells: list[str]) -> Omission | None:
        has_text = any(cells[place].strip() for place in self._texts if place < len(cells))
        if not self._begun and any(cells):
            is_whole = len(cells) > 1 or self._file.layout.ragged
            self._begun = not self._texts or (has_text and is_whole)
            if not self._begun:
                return Omission.TITLE
        if has_text and not self._may_be_odd("".join(cells)):
            return None
        filled = [cell for cell in map(str.strip, cells) if cell]
        if not filled:
            return Omission.EMPTY
        if len(cells) > 1 and list(map(column_key, cells)) == self._header:
            return Omission.HEADER
        if self._file.layout.keyword_sheet or len(self.names) == 1:
            return None
        if self._is_total(cells, filled):
            return Omission.TOTALS
        is_wide = len(cells) >= len(self.names) >= _LEAST_WIDTH_FOR_NOTES
        is_alone = filled == [cells[0].strip()] and not has_text
        is_id = column_key(self.names[0]) == column_key(self._file.layout.id)
        is_note = is_alone and " " in filled[0] and not is_id
        return Omission.NOTE if is_wide and is_note else None

    def _is_total(self, cells: list[str], filled: list[str]) -> bool:
        words = [cell for cell in filled if cell_number(cell) is None and not _COUNT(cell)]
        if not words:
            return any(map(_NAMES_TOTAL, filled))
        if len(words) > 1:
            return False
        # A headline may start with the word, and have a number as its label.
        in_text = any(
            cells[place].strip() == words[0] for place in self._texts if place < len(cells)
        )
        if in_text and cells[0].strip():
            return len(filled) > 1 and bool(_IS_TOTAL(words[0]))
        return (len(filled) > 1 or not in_text) and bool(_NAMES_TOTAL(words[0]))

    def _row(self, line: int, cells: list[Any]) -> Row:
        names, layout = self.names, self._file.layout
        surplus = {
            f"column {i}": cell
            for i, cell in enumerate(cells[len(names) :], len(names) + 1)
            if cell_text(cell).strip()
        }
        if surplus and not layout.keyword_sheet:
            remedy = "Put quotation marks around any cell that holds the separator."
        elif len(cells) < len(names) and not layout.ragged and self._lacks_named(len(cells)):
            remedy = (
                "A line break may have split the row, or the file may have been cut short. If "
                f"its last cells are only empty, say {how_to_set('ragged', 'true')}."
            )
        else:
            row = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
            for name in self._unnamed:
                if not cell_text(row[name]).strip():
                    del row[name]
            return row | surplus
        count = f"{len(cells)} cell{'s' if len(cells) > 1 else ''}"
        return self._file.broken(
            f"{self._sheet}, line {line}", f"{count} under {len(names)} column names. {remedy}"
        )

    def _lacks_named(self, width: int) -> bool:
        return any(name not in self._unnamed for name in self.names[width:])
