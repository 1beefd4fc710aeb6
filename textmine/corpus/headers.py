"""Where a table starts, and whether its first row is a header."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from statistics import median
from typing import NamedTuple

from .layout import Layout
from .roles import Profile, name_columns, role_of, text_merit

Records = Sequence[Sequence[str]]

TITLE_LINES = 30
"""The header is looked for among this many rows."""
_HEADER_FILL = 0.6
"""A header fills over this share of the cells that the usual row does. A title fills fewer."""
_EVEN, _EVEN_IF_SPACED = 0.5, 0.9
"""The share of rows that have a table's width. Prose, too, has a space after each comma."""
_RARE_NOVELTY = 0.1
"""Where under this share of a column's values occur once, a new one on top is its name."""
_LONGEST_NAME, _SHORTEST_TEXT = 40, 6


class Sign(IntEnum):
    """What shows that some records are a table, weakest first."""

    NOTHING = 0
    EVEN_WIDTHS = 1
    USUAL_NAMES = 2
    """A row has names that columns often have."""
    NAMED = 3
    """A row has the name of a wanted column."""


class Merit(NamedTuple):
    """How much some records look like a table. Of two readings, the greater wins."""

    sign: Sign
    broad: bool = False
    """Whether more than one cell, or row, bears the sign out."""
    support: int = 0
    unspaced: bool = False
    """Whether hardly a cell starts with a space."""


class Start(NamedTuple):
    """Of a table."""

    merit: Merit
    place: int
    """How many records are above it."""
    columns: Sequence[str] = ()
    """Names for its columns, if it has no header."""
    keyed: bool = False
    """Whether some column has labels or ids, as prose that is cut into cells has not."""


def find_start(records: Records, layout: Layout) -> Start:
    """The best reading of a table's first records."""
    filled = [sum(bool(cell.strip()) for cell in record) for record in records]
    top = range(min(len(records), TITLE_LINES))
    named = [place for place in top if _names_text(records, filled, place, layout)]
    if named:  # A title may be just a column's name, so a fuller row with the name wins.
        place = next((place for place in named if filled[place] > 1), named[0])
        unspaced = not any(cell.startswith(" ") for cell in records[place])
        return Start(Merit(Sign.NAMED, filled[place] > 1, filled[place] - place, unspaced), place)
    merit, place = _even_part(records, filled)
    if any(_is_fuller_header(below, records[place]) for below in records[place + 1 : place + 2]):
        place += 1
    rows = [row for row in records[place:] if len(row) == len(records[place]) and any(row)]
    if not rows:
        return Start(merit, place)
    profiles = list(map(Profile, zip(*rows, strict=True)))
    keyed = len(profiles) > 1 and any(each.repeats or each.identifies for each in profiles)
    if layout.columns:
        return Start(merit, place, layout.columns, keyed)
    if layout.header == 0 or (not layout.keyword_sheet and _starts_with_data(rows)):
        return Start(merit, place, name_columns(profiles, layout), keyed)
    if _usual_names(rows[0]) > 1:
        merit = merit._replace(sign=Sign.USUAL_NAMES)
    return Start(merit, place, (), keyed)


def _names_text(records: Records, filled: list[int], place: int, layout: Layout) -> bool:
    """Within a table, `text` is a value like any other."""
    if not layout.is_header(records[place]):
        return False
    within = place > 0 and filled[place - 1] >= filled[place] > 1
    return not within or _usual_names(records[place]) > 1


def _is_fuller_header(below: Sequence[str], above: Sequence[str]) -> bool:
    """Whether `above` only names groups of its columns."""
    return sum(map(bool, below)) > sum(map(bool, above)) and _usual_names(below) > 1


def _usual_names(cells: Sequence[str]) -> int:
    """Only a word or two count, since a sentence may hold such a name."""
    return sum(len(cell.split()) <= 2 and role_of(cell) is not None for cell in cells)


def _even_part(records: Records, filled: list[int]) -> tuple[Merit, int]:
    """The first full row of the usual width."""
    first = next((place for place, count in enumerate(filled) if count), 0)
    widths = Counter(len(records[place]) for place, count in enumerate(filled) if count > 1)
    if not widths:
        return Merit(Sign.NOTHING, any(filled)), first
    width, agreeing = widths.most_common(1)[0]
    alike = [place for place, record in enumerate(records) if len(record) == width]
    enough = max(_HEADER_FILL * median(filled[place] for place in alike), 1)
    start = next(place for place in alike if filled[place] > enough)
    spaced = sum(any(cell.startswith(" ") for cell in records[place][1:]) for place in alike)
    unspaced = 2 * spaced < len(alike)
    share = agreeing / sum(map(bool, filled[start:]))
    if share < (_EVEN if unspaced else _EVEN_IF_SPACED) or start > max(agreeing, 2):
        return Merit(Sign.NOTHING, any(filled)), first
    return Merit(Sign.EVEN_WIDTHS, agreeing > 1, agreeing, unspaced), start


def _starts_with_data(rows: Records) -> bool:
    """Whether the first row is like those below it."""
    first = [cell.strip() for cell in rows[0]]
    below = [row for row in rows if row != rows[0]]  # Joined files repeat their header.
    numbered = [str(place) for place in range(len(first))]  # As pandas names columns.
    if not below or first in (numbered, ["", *numbered[:-1]]):
        return False
    columns = list(zip(*below, strict=True))
    profiles = list(map(Profile, columns))
    alike = False
    for cell, profile in zip(first, profiles, strict=True):
        own = Profile([cell])
        if (profile.numeric and not own.numeric) or (profile.dated and not own.dated):
            return False
        alike |= profile.numeric or profile.dated or cell in profile.counts or "://" in cell
    if alike or max(map(len, first)) > _LONGEST_NAME:
        return True
    if _usual_names(first) or any(map(_has_few_novelties, profiles)):
        return False
    text = max(range(len(first)), key=lambda place: text_merit(profiles[place]))
    is_sentence = Profile([first[text]]).words > 2 and len(first[text]) >= _SHORTEST_TEXT
    return is_sentence and 2 * len(first[text]) >= median(map(len, columns[text]))


def _has_few_novelties(profile: Profile) -> bool:
    singles = sum(count == 1 for count in profile.counts.values())
    return profile.repeats and singles + 1 < _RARE_NOVELTY * profile.filled
