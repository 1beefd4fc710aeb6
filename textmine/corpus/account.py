"""What a reading took from its files, and what it left out and why."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from ..base.errors import printable, some

_PLACES = 5
"""That are named for each reason."""


class Omission(Enum):
    """Why something gave no document, with its wording."""

    TITLE = "Lines above the table"
    EMPTY = "Empty rows"
    HEADER = "Repeats of the header"
    TOTALS = "Rows of totals"
    NOTE = "Headings and notes between the rows"
    MERGED = "Further answers about one text, merged into its first"
    SHEET = "Sheets without the column of text"
    HIDDEN_SHEET = "Hidden sheets"
    OTHER_SHEET = "Sheets that `sheets` does not name"
    FORMAT = "Files in a format that no reader knows"
    ASSET = "Files that belong to a saved web page"
    ATTACHMENT = "Attachments"
    COLUMN = "Columns with a name that means nothing in a keyword sheet"


@dataclass
class Tally:
    count: int = 0
    places: list[str] = field(default_factory=list)
    """The first few."""

    def add(self, count: int, places: list[str]) -> None:
        self.count += count
        self.places += places[: _PLACES - len(self.places)]

    def __str__(self) -> str:
        rest = "; …" if self.count > len(self.places) else ""
        return f"{self.count:,} ({'; '.join(self.places)}{rest})"


@dataclass
class Account:
    """Every record of a file is among the `rows`, or is `left_out`."""

    rows: Counter[str] = field(default_factory=Counter)
    """By file, in the order of reading."""
    left_out: dict[Omission, Tally] = field(default_factory=dict)
    unread: Tally = field(default_factory=Tally)
    """The rows that were kept, though they gave no text."""
    layout: dict[str, list[Any]] = field(default_factory=dict)
    """By its key under `data`, each value that some file was read with."""

    def leave_out(self, reason: Omission, place: str, count: int = 1) -> None:
        if count:
            self.left_out.setdefault(reason, Tally()).add(count, [place])

    def settle(self, key: str, value: Any) -> None:
        if value not in self.layout.setdefault(key, []):
            self.layout[key].append(value)

    def add(self, other: Account) -> None:
        self.rows.update(other.rows)
        self.unread.add(other.unread.count, other.unread.places)
        for reason, tally in other.left_out.items():
            self.left_out.setdefault(reason, Tally()).add(tally.count, tally.places)
        for key, values in other.layout.items():
            for value in values:
                self.settle(key, value)

    def as_json(self) -> dict[str, Any]:
        return {
            "files": len(self.rows),
            "records": self.rows.total(),
            "left_out": {reason.name.lower(): vars(t) for reason, t in self.left_out.items()},
            "without_text": vars(self.unread),
            "layout": self.layout,
        }

    def lines(self) -> list[str]:
        """In English."""
        total, names = self.rows.total(), list(map(short_name, self.rows))
        files = " and ".join(names) if len(names) <= 2 else f"{len(names):,} files"
        keys = [f"{key}: {some(map(_spelt, values), 4)}" for key, values in self.layout.items()]
        how = f" ({'; '.join(keys)})" if keys else ""
        ending = "." if self.left_out else ", and left nothing out."
        lines = [f"Read {total:,} record{'s' if total != 1 else ''} from {files}{how}{ending}"]
        lines += [f"  {reason.value}, left out: {t}." for reason, t in self.left_out.items()]
        if self.unread.count:
            lines.append(f"  Records that gave no text, kept with a note: {self.unread}.")
        return list(map(printable, lines))


def short_name(file: object) -> str:
    """Without its folders, since a report goes to other people, or a URL's query."""
    return str(file).replace("\\", "/").partition("?")[0].rpartition("/")[2]


def _spelt(value: Any) -> str:
    if isinstance(value, list):
        return f"[{some(value)}]"
    return str(value) if str(value).replace("-", "").isalnum() else repr(value)
