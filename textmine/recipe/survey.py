"""Which of a file's columns hold the text, the labels and the ids, from a sample of all of it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..corpus.documents import drawn
from ..corpus.label_style import look_like_ids
from ..corpus.labels import flag, labels_in
from ..corpus.roles import Profile, Role, role_of, text_merit
from ..corpus.rows import Row, cell_text, column_key, stem_of

_ROWS = 2000
_KEPT_CHARACTERS = 2000
_SENTENCE_WORDS = 4
_DEEPEST = 4
_BOOKKEEPING = "annotator", "weight", "split", "fold", "project", "verified", "retweet"
_SURELY_FLAGS = 3
"""Fewer columns of 0 and 1 may be facts about a document, beside its labels."""


@dataclass
class Choice:
    text: list[str]
    labels: list[str] = field(default_factory=list)
    """The columns that could hold them, likeliest first."""
    flags: list[str] = field(default_factory=list)
    id: str | None = None


class Survey:
    def __init__(self, rows: Iterable[Row]) -> None:
        """A file may be sorted by anything, so all of it is sampled."""
        numbered = drawn(enumerate(map(_flat, rows)), _ROWS, seed=0)
        sample = [row for _, row in sorted(numbered, key=lambda each: each[0])]
        names = dict.fromkeys(name for row in sample for name in row)
        self.cells = {name: [row.get(name, "") for row in sample] for name in names}
        self._profiles = {name: Profile(cells) for name, cells in self.cells.items()}
        self._roles = {name: role_of(name.rpartition(".")[2]) or role_of(name) for name in names}

    def choice(self) -> Choice:
        text = self._text_columns()
        others = [name for name in self.cells if name not in text]
        labels = sorted(filter(self._may_be_labels, others), key=self._doubt)
        ids = (name for name in others if self._roles[name] is Role.ID and name not in labels)
        whole = (n for n in ids if self._profiles[n].unique and all(self.cells[n]))
        flags = self._flag_columns(others, labels)
        own = [name for name in labels if name not in flags]
        if own and (stem := self._shared_stem(own[0])):
            own = [stem, *(name for name in own if stem_of(name) != stem)]
        return Choice(
            text, own, flags, min(whole, key=lambda n: column_key(n) != "id", default=None)
        )

    def _text_columns(self) -> list[str]:
        """The wordiest column, and others with their own sentence in most rows, as titles have."""
        profiles, roles = self._profiles, self._roles
        free = [name for name in profiles if roles[name] in (Role.TEXT, None)]
        varied = [name for name in free if profiles[name].varied and not profiles[name].dated]
        worded = [name for name in free if roles[name] is Role.TEXT and profiles[name].filled]
        named = [name for name in profiles if column_key(name) == "text"]
        wordiest = max([*varied, *worded] or profiles, key=lambda name: text_merit(profiles[name]))
        main = named[0] if named else wordiest
        sentences = [name for name in varied if profiles[name].words >= _SENTENCE_WORDS]
        return [name for name in profiles if name == main or name in sentences]

    def _shared_stem(self, name: str) -> str:
        """If it is one of several numbered columns that draw on the same labels."""
        stem, values = stem_of(name), self._profiles[name].counts.keys()
        others = (other for other in self.cells if other != name and stem_of(other) == stem)
        shared = any(values & self._profiles[other].counts.keys() for other in others)
        return stem if shared and role_of(stem) is Role.LABELS and stem not in self.cells else ""

    def _may_be_labels(self, name: str) -> bool:
        profile, role = self._profiles[name], self._roles[name]
        distinct = len(profile.counts)
        if role is Role.LABELS and distinct and all("://" in cell for cell in profile.counts):
            return True  # A thesaurus has so many concepts that few need repeat.
        if look_like_ids(distinct, profile.filled):
            return (
                len({item for cell in profile.counts for item in cell.split("; ")}) < distinct / 2
            )
        if role is Role.LABELS:
            return distinct > 1 or (distinct == 1 and column_key(name) in ("label", "labels"))
        if role is Role.ID:  # As `label_id` is.
            return role_of(name[:-2]) is Role.LABELS and profile.repeats and distinct > 1
        return role is None and distinct > 1 and profile.repeats

    def _doubt(self, name: str) -> tuple[bool, bool, bool, bool, int]:
        """By name, then by being words, then by having few values."""
        profile = self._profiles[name]
        is_usual = column_key(name) in ("labels", "label", "cats")
        distinct = len(profile.counts)
        return (
            not is_usual,
            self._roles[name] is not Role.LABELS,
            profile.numeric,
            distinct < 3,
            distinct,
        )

    def _flag_columns(self, others: list[str], labels: list[str]) -> list[str]:
        """If there is one for each label."""
        flags = [name for name in others if self._holds_flags(name)]
        named = [name for name in flags if self._roles[name] is Role.LABELS]
        rivals = [name for name in labels if name not in flags]
        if any(self._roles[name] is Role.LABELS for name in rivals):
            return []
        if any(column_key(name) in ("label", "labels", "target") for name in named):
            return []
        unprefixed = [name for name in flags if not re.match("(is|has)[_ A-Z]", name)]
        flags = next((some for some in (named, unprefixed) if len(some) > 1), flags)
        has_words = any(not self._profiles[name].numeric for name in rivals)
        return flags if len(flags) >= (_SURELY_FLAGS if has_words and len(named) < 2 else 2) else []

    def _holds_flags(self, name: str) -> bool:
        values = self._profiles[name].counts
        answers = {flag(value) for value in values}
        is_whole = len(values.keys() - {"-1"}) <= 2 or not self._profiles[name].numeric
        is_free = self._roles[name] is not Role.ID and column_key(name) not in _BOOKKEEPING
        return True in answers and None not in answers and is_whole and is_free


def _flat(row: Row) -> dict[str, str]:
    return {name: text[:_KEPT_CHARACTERS] for name, text in _fields(row, "")}


def _fields(value: dict[str, Any], above: str) -> Iterator[tuple[str, str]]:
    """Nested fields are named with dots, unless together they are labels."""
    for key, cell in value.items():
        name = f"{above}{key}"
        inner = cell[0] if isinstance(cell, list) and cell else cell
        is_choice = isinstance(inner, dict) and not inner.keys().isdisjoint(("choices", "taxonomy"))
        is_labels = is_choice or role_of(str(key)) is Role.LABELS
        if isinstance(cell, list) or (is_labels and isinstance(cell, dict)):
            with suppress(ValueError):
                if is_labels or not any(isinstance(item, dict | list) for item in cell):
                    yield name, "; ".join(labels_in(cell))
                    continue
        if isinstance(cell, dict) and above.count(".") < _DEEPEST:
            yield from _fields(cell, f"{name}.")
        elif not isinstance(cell, dict | list):
            yield name, cell_text(cell).strip()
