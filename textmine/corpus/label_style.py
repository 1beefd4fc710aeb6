"""What only a whole column shows about its labels: flags, other separators, one number's forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from .documents import Columns
from .labels import NONE, label_key

Labels = tuple[str, ...]

_MISSING = {"#n/a", "#n/d", "#nv", "n/a", "nan", "<na>", "null", "\\n", "#ref!", "#value!"}
"""What programs write in a cell that has no value. `NA` and `none` are often real labels."""
_DASHES = {"-", "–", "—", "?"}
"""What people type there, unless `+` is a label too."""
_MAY_SEPARATE = ",", "#", "，", "、"
_FLAG = re.compile(r"[01](\.0*)?|true|false", re.I)
_WHOLE_NUMBER = re.compile(r"(-?)0*(\d{1,15})(?:\.0*)?", re.A)
_MANY_LABELS, _NEARLY_ALL = 200, 0.9
"""So many labels, with that share of them used once, are ids."""


class LabelStyle:
    """Call it with a cell's labels as they were written, for those that they mean."""

    flags: Sequence[str]
    """The names of the places, if cells are lists of flags."""
    separator: str | None
    """The one beside ; and |, if the column has any."""

    def __init__(
        self,
        cells: Counter[Labels],
        columns: Columns,
        concepts: Container[str] = (),
        learned: Sequence[str] = (),
    ) -> None:
        """`concepts` has the keys of an ontology's labels, which are never divided or merged.

        `learned` are a model's labels, whose spelling counts most.
        Raises `ValueError` if the cells cannot be labels.
        """
        self._concepts, self._learned = concepts, set(learned)
        self.flags = _flag_names([cell for cell in cells if cell], columns.flags)
        written: Counter[str] = Counter()
        for cell, count in cells.items():
            for label in self._unflagged(cell):
                written[label] += count
        self._marks = _MISSING if "+" in written else _MISSING | _DASHES
        self.missing = sorted(filter(self._is_missing, written))
        """The marks of an empty cell that occur."""
        self._alone = set(map(label_key, [*written, *learned]))
        self._divides_all = columns.label_separator is not None
        self.separator = columns.label_separator or self._proven_separator(written)
        divided: Counter[str] = Counter()
        for label, count in written.items():
            for part in self._divided(label):
                divided[part] += count
        self.always_separates = not any(
            self.separator in part for part in divided if self.separator
        )
        """False if some label has the separator as its own."""
        self._refuse_ids(divided, columns.labels)
        self._usual = self._usual_forms(divided, learned)

    def __call__(self, cell: Sequence[str]) -> Labels:
        parts = (part for label in self._unflagged(cell) for part in self._divided(label))
        return tuple(dict.fromkeys(self._usual.get(part, part) for part in parts))

    def _is_concept(self, label: str) -> bool:
        return label in self._concepts or label_key(label) in self._concepts

    def _is_known(self, label: str) -> bool:
        return label in self._learned or self._is_concept(label)

    def _is_missing(self, label: str) -> bool:
        return label.casefold() in self._marks and not self._is_concept(label)

    def _unflagged(self, cell: Sequence[str]) -> Sequence[str]:
        if not (self.flags and (flags := _flags(cell))):
            return cell
        return [name for name, is_set in zip(self.flags, flags, strict=True) if is_set] or [NONE]

    def _occurs_alone(self, part: str) -> bool:
        return label_key(part) in self._alone or self._is_concept(part)

    def _proven_separator(self, labels: Iterable[str]) -> str | None:
        for label in sorted(labels):
            for mark in _MAY_SEPARATE:
                parts = _split(label, mark) if mark in label else []
                proven = len(parts) > 1 and all(map(self._occurs_alone, parts))
                # 1,5 is a number, though 1 and 5 occur too. So is 1,0.
                is_decimal = re.fullmatch(r"\d+,[05]", label) and not self._lists_numbers(labels)
                if proven and not is_decimal and not self._is_known(label):
                    return mark
        return None

    def _lists_numbers(self, labels: Iterable[str]) -> bool:
        return any(re.fullmatch(r"\d+,(?![05]$)[\d,]+", label) for label in labels)

    def _divided(self, label: str) -> list[str]:
        if self._is_missing(label):
            return []
        if not self.separator or self.separator not in label or self._is_known(label):
            return [label]
        parts = _split(label, self.separator)
        is_list = len(parts) > 1 and any(map(self._occurs_alone, parts))
        return parts if is_list or self._divides_all else [label]

    def _usual_forms(self, counts: Counter[str], learned: Sequence[str]) -> dict[str, str]:
        """For 1, 1.0 and 01: the commonest that has no point."""
        forms = defaultdict(list)
        written = sorted(counts, key=lambda label: ("." in label, -counts[label], label))
        for label in [*learned, *written]:
            if (number := _WHOLE_NUMBER.fullmatch(label)) and not self._is_concept(label):
                forms[number[1] + number[2]].append(label)
        usual = {label: same[0] for same in forms.values() for label in same}
        usual = {label: form for label, form in usual.items() if label not in self._learned}
        # A table with an empty cell has made floats of an ontology's numbers.
        return usual | {
            label: whole
            for label in usual
            if "." in label and self._is_concept(whole := label.partition(".")[0])
        }

    def _refuse_ids(self, counts: Counter[str], column: str) -> None:
        strays = [label for label in counts if not self._is_known(label)]
        if look_like_ids(len(strays), counts.total()):
            raise ValueError(
                f"the column {column!r} has {len(strays):,} different values in "
                f"{counts.total():,}, such as {strays[0][:40]!r}, so it holds ids and not labels. "
                "Name the column of labels with `labels:` under `data:`."
            )


def look_like_ids(distinct: int, total: int) -> bool:
    """Whether so many different values, among so many in all, are too many to be labels."""
    return distinct >= _MANY_LABELS and distinct > _NEARLY_ALL * total


def _split(label: str, separator: str) -> list[str]:
    return list(filter(None, map(str.strip, label.split(separator))))


def _flags(cell: Sequence[str]) -> list[bool]:
    """Empty unless the cell is a list of several."""
    items = " ".join(cell).replace(",", " ").split()
    if len(items) < 2 or not all(map(_FLAG.fullmatch, items)):
        return []
    return [item[0] in "1tT" for item in items]


def _flag_names(cells: list[Labels], named: Sequence[str]) -> Sequence[str]:
    lists = [flags for flags in map(_flags, cells) if flags]
    numbered = any(not _flags(cell) and cell[0].isdecimal() for cell in cells)
    # Beside other numbers, [0, 1] is two labels. No list of labels has one twice.
    if not lists or (numbered and not named and all(len(set(f)) == len(f) for f in lists)):
        return []
    widths = {len(flags) for flags in lists} | ({len(named)} if named else set())
    if len(widths) > 1 or numbered:
        raise ValueError(
            "the labels are lists of flags, but not all of one length"
            + (f", and `flags` has {len(named)} names." if named else ". Mend the file.")
        )
    return named or [f"label {place}" for place in range(1, widths.pop() + 1)]
