"""One look at the first lines of a text table, for its separator and its header."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from textmine.toolkit import Layout, Profile, Sign, Start, find_start, likeness

from .records import NO_SEPARATOR, Records, first_records

_USUAL = "\t", ";", ",", "|"
_SIGNS = re.compile(r"""(?:[^\w"'\t;,\n]|_)+""")
_PROSE = re.compile(r"\s*(?:([-–—.…/*&+=_!?，。、：；！？·])\1*)?\s*| [:(] ")
"""Such signs stand between words in any text."""
_CHINESE_PAIR = re.compile(r"(?=.*[\u4e00-\u9fff])\S+ \S+")
_NEARLY_ALL = 0.9
_LEAST_LINES_FOR_EDGES = 6


class Reading(NamedTuple):
    start: Start
    records: Records
    separator: str | None

    def settled(self, layout: Layout) -> Layout:
        """`layout`, with this reading in what it left open."""
        start, lines = self.start, self.records.lines
        header = 0 if start.columns or not lines else lines[start.place]
        return layout._replace(separator=self.separator, header=header, columns=list(start.columns))


def best_reading(head: list[str], extension: str, layout: Layout) -> Reading:
    """The one by which the lines look most like a table. Of equals, the first."""
    own = "\t" if extension == ".tsv" else ","
    if layout.separator:
        return max(_readings(head, layout, layout.separator), key=_merit)
    usual = (
        each for sign in dict.fromkeys([own, *_USUAL]) for each in _readings(head, layout, sign)
    )
    best = max(usual, key=_merit)
    is_plain = best.start.merit[:2] == (Sign.NAMED, True) and best.separator != "|"
    if not is_plain:
        others = (each for sign in _unusual(head) for each in _readings(head, layout, sign))
        # Of equals, `|||` comes before `|`, and a comma before the colons of a time.
        rivals = sorted([best, *filter(_is_proven, others)], key=lambda r: -len(r.separator or ""))
        best = max(rivals, key=_merit)
    if best.start.merit.sign > Sign.NOTHING and len(best.records.cells[best.start.place]) > 1:
        return best
    separator = "\t" if own == "\t" else None
    records = first_records(head, separator or NO_SEPARATOR, layout.quoting)
    return Reading(find_start(records.cells, layout), records, separator)


def _merit(reading: Reading) -> tuple[object, ...]:
    return reading.start.merit


def _readings(head: list[str], layout: Layout, separator: str) -> Iterator[Reading]:
    records = first_records(head, separator, layout.quoting)
    start = find_start(records.cells, layout)
    yield Reading(start, records, separator)
    # Beside a label and under no header, the text may hold the separator without quotation marks.
    rows = [cells for cells in records.cells if any(cells)]
    widths = set(map(len, rows))
    is_cut = len(widths) > 1 or separator == " " or not start.merit.unspaced
    may_be = len(rows) >= _LEAST_LINES_FOR_EDGES and min(widths) > 1 and max(widths) > 2
    if not (is_cut and may_be) or start.merit.sign > Sign.EVEN_WIDTHS:
        return
    label_first = [[cells[0], separator.join(cells[1:])] for cells in rows]
    label_last = [[separator.join(cells[:-1]), cells[-1]] for cells in rows]
    for pairs in (label_first, label_last):
        start = find_start(pairs, layout)
        if start.columns and start.keyed and start.merit.unspaced:
            yield Reading(start, Records(records.lines[: len(pairs)], pairs), separator)


def _is_proven(reading: Reading) -> bool:
    """A sign that is no usual separator may as well be the text's own."""
    start, rows = reading.start, reading.records.cells[reading.start.place :]
    if reading.separator != " ":
        return start.merit.broad and (start.keyed or start.merit.sign > Sign.EVEN_WIDTHS)
    if len(start.columns) != 2:
        return False
    # Many headlines start or end with one of a few words. Chinese has no spaces of its own.
    is_chinese = all(_CHINESE_PAIR.fullmatch(" ".join(row)) for row in rows if any(row))
    first, last = map(Profile, zip(*((row[0], row[-1]) for row in rows if any(row)), strict=True))
    labels = [first, last] if is_chinese else [first] if first.numeric else []
    return any(column.repeats and len(column.counts) > 1 for column in labels)


def _unusual(head: list[str]) -> list[str]:
    """The symmetrical runs of signs that nearly every line has, such as `_!_`, longest first."""
    lines = [line[: likeness.LINE_START] for line in head if line.strip()]
    runs = Counter(run for line in lines for run in set(_SIGNS.findall(line)))
    common = [run for run, count in runs.items() if count >= _NEARLY_ALL * len(lines)]
    text = "".join(lines)

    def separates(run: str) -> bool:
        has_empty_cells = "|" in run and text.count("|") > text.count(run) * run.count("|")
        is_prose = _PROSE.fullmatch(run) and run != " "
        return run == run[::-1] and not is_prose and not has_empty_cells and run.strip() != "|"

    return sorted(filter(separates, common), key=lambda run: (-len(run), run))
