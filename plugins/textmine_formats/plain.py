"""Text without a header: a whole document, or one on each line with its labels."""

import re
from collections.abc import Iterator

from textmine import Input, Reader
from textmine.toolkit import (
    Block,
    Omission,
    Origin,
    Rows,
    UnclearLines,
    how_to_set,
    likeness,
    short_name,
)

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)\s?(?:, )?")
_URI = re.compile(r"<[^<>]+:[^<>]+>|(?:https?://|urn:)[^<>]+")
_MARKED_LINES = 3
"""fastText's marks are looked for in so many of the first lines."""
_DISTINCT_SUBJECTS = 0.95
_SOME_LINES, _MANY_LINES = 10, 50
"""So many headlines may be a document each, and so many surely are."""
_SENTENCE_END = re.compile(r"""[.。:;：；]["'”’»)」]?\s*$""")
_SENTENCE_BREAK = re.compile(r"[.!?] +\S|。\S")
_INDENTED, _LOWER_CASE = re.compile(r"^[\s>]"), re.compile(r"^[a-z]")
_WRAPPING_WIDTHS, _TYPEWRITER_WIDTHS = range(55, 125), range(55, 85)
"""In bytes, since a Chinese character is wide."""
_NEARLY_FULL, _FULL_LINES = 0.8, 0.45
_FEW, _HARDLY_ANY = 0.15, 0.05
"""Of the lines. These were set on news and Usenet posts, as single files and as lists."""


class Text(Reader):
    """Plain text: a file is one document."""

    name = "text"
    suffixes = (".txt",)
    streams = True
    whole_files = True

    @classmethod
    def likeness(cls, file: Input) -> float:
        return likeness.ANY_TEXT

    def rows(self, file: Input) -> Iterator[Rows]:
        yield Rows([1], [{"text": file.text()}])


class Lines(Reader):
    """Plain text with a document on each line, as a list of headlines or a pipe has."""

    name = "lines"
    suffixes = (".txt",)
    streams = True

    @classmethod
    def likeness(cls, file: Input) -> float:
        may_be = file.piped or (file.origin is Origin.NAMED and _list_likeness(file.head))
        return likeness.LINES if may_be else likeness.NOT_AT_ALL

    def doubt(self, file: Input) -> None:
        if not file.piped and _list_likeness(file.head) < 1:
            raise UnclearLines(
                f"{file}: it may be one document, or have one on each line. Say which with "
                f"{how_to_set('reader', 'lines')}, or with `text` in place of `lines`."
            )

    def rows(self, file: Input) -> Iterator[Rows]:
        column = file.layout.text[0]
        for block in file.blocks():
            # Whoever writes to a pipe expects an answer for every line.
            every = dict(zip(block.numbers, block.lines(), strict=True))
            lines = every if file.piped else block.filled_lines()
            for number in sorted(every.keys() - lines.keys()):
                file.account.leave_out(Omission.EMPTY, f"{short_name(file)}, line {number}")
            yield Rows(list(lines), [{column: line.removesuffix("\n")} for line in lines.values()])


def _list_likeness(head: list[str]) -> float:
    """1 for what is surely a list of texts, 0 for surely one text, and a half if it is unclear."""
    lines = [line for line in head if line.strip()]
    if len(lines) < _SOME_LINES or _share(_INDENTED, lines) > _FEW or _is_wrapped(lines):
        return 0
    # An article has blank lines here and there. A list has none, or one after each line.
    blanks = "".join(" " if line.isspace() else "x" for line in head).strip().count(" ")
    is_dense, is_double = blanks <= _HARDLY_ANY * len(lines), blanks == len(lines) - 1
    sentences = _share(_SENTENCE_END, lines)
    if len(lines) < _MANY_LINES:
        return 0.5 if (is_dense or is_double) and sentences <= _HARDLY_ANY else 0
    if (is_dense or is_double) and sentences <= _FEW:
        return 1
    return 0.5 if blanks <= _FEW * len(lines) else 0


def _is_wrapped(lines: list[str]) -> bool:
    """Whether they are prose that was broken at some width."""
    widths = sorted(len(line.encode()) for line in lines)
    width = widths[len(widths) * 9 // 10]
    full = sum(each >= _NEARLY_FULL * width for each in widths)
    mixes_case = _FEW < _share(_LOWER_CASE, lines) < 1 and width in _TYPEWRITER_WIDTHS
    flows_on = mixes_case or _share(_SENTENCE_BREAK, lines) >= _FEW
    return width in _WRAPPING_WIDTHS and full >= _FULL_LINES * len(lines) and flows_on


def _share(pattern: re.Pattern[str], lines: list[str]) -> float:
    return sum(map(bool, map(pattern.search, lines))) / len(lines)


class _LabelledLines(Reader):
    suffixes = (".tsv", ".txt")
    streams = True

    def parse(self, line: str) -> tuple[str, list[str]]:
        """A line's text and labels."""
        raise NotImplementedError

    def rows(self, file: Input) -> Iterator[Rows]:
        names = file.layout.text[0], file.layout.labels
        for lines in map(Block.filled_lines, file.blocks()):
            parsed = (self.parse(line.removesuffix("\n")) for line in lines.values())
            yield Rows(list(lines), [dict(zip(names, pair, strict=True)) for pair in parsed])


class FastText(_LabelledLines):
    """fastText's files: a document on each line, with `__label__` words."""

    name = "fasttext"

    @classmethod
    def likeness(cls, file: Input) -> float:
        if file.layout.keyword_sheet or file.layout.is_header(re.split("[\t,]", file.first_line)):
            return likeness.NOT_AT_ALL
        marked = any(map(_FASTTEXT.search, [file.first_line, *file.head[:_MARKED_LINES]]))
        return likeness.FASTTEXT if marked else likeness.NOT_AT_ALL

    def parse(self, line: str) -> tuple[str, list[str]]:
        return _FASTTEXT.sub("", line).strip(), _FASTTEXT.findall(line)


class Annif(_LabelledLines):
    """Annif's TSV, which has no header: text, a tab, and `<URI>`s."""

    name = "annif"

    @classmethod
    def likeness(cls, file: Input) -> float:
        if file.layout.keyword_sheet or file.layout.is_header(file.first_line.split("\t")):
            return likeness.NOT_AT_ALL
        lines = list(map(_split_subjects, file.head))
        subjects = [uri for _, own in lines for uri in own]
        # Without their brackets, addresses that never repeat are more likely the texts' own.
        repeat = len(set(subjects)) < _DISTINCT_SUBJECTS * len(subjects)
        are_bare = repeat and not any("\t" in text for text, _ in lines)
        marked = are_bare or any(uri.startswith("<") for uri in subjects)
        return likeness.ANNIF if marked else likeness.NOT_AT_ALL

    def parse(self, line: str) -> tuple[str, list[str]]:
        text, subjects = _split_subjects(line)
        return text, [subject.strip("<>") for subject in subjects]


def _split_subjects(line: str) -> tuple[str, list[str]]:
    """The URIs are in the last cells, with spaces or tabs between them."""
    cells = line.split("\t")
    end = len(cells)
    while end > 1 and all(map(_URI.fullmatch, cells[end - 1].split())):
        end -= 1
    return "\t".join(cells[:end]), " ".join(cells[end:]).split()
