"""Text without a header: a whole document, or one on each line with its labels."""

import io
import re
from collections.abc import Iterator

from textmine import Input, Reader, TextmineError
from textmine.toolkit import Block, Rows, WholeFile, limits

from . import likeness

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)\s?")
_ANNIF = re.compile(r".*\t\s*(<[^<>\s]+:[^<>\s]+>\s*)+")
_ANNIF_LINES, _ANNIF_ENDING = 3, 2000
"""Annif's subjects are looked for in the last characters of the first lines."""


class Text(Reader):
    """Plain text or HTML: a file is one document, and so is each line from a pipe."""

    name = "text"
    suffixes = (".txt", ".html", ".htm")
    streams = True

    @classmethod
    def likeness(cls, file: Input) -> float:
        return likeness.ANY_TEXT

    def rows(self, file: Input) -> Iterator[Rows]:
        column = file.layout.columns[0]
        if not file.piped:
            yield Rows([1], [WholeFile({column: _whole(file)})])
            return
        for block in file.blocks():
            yield Rows(block.numbers, [{column: line.removesuffix("\n")} for line in block.lines()])


def _whole(file: Input) -> str:
    text = io.StringIO()
    for block in file.blocks():
        text.writelines(block.lines())
        if text.tell() > limits.DOCUMENT_CHARACTERS:
            raise TextmineError(f"{file}: {limits.TOO_LONG}")
    return text.getvalue()


class _LabelledLines(Reader):
    suffixes = (".tsv", ".txt")
    streams = True

    def parse(self, line: str) -> tuple[str, list[str]]:
        """A line's text and labels."""
        raise NotImplementedError

    def rows(self, file: Input) -> Iterator[Rows]:
        names = file.layout.columns[0], file.layout.labels
        for lines in map(Block.filled_lines, file.blocks()):
            parsed = (self.parse(line.removesuffix("\n")) for line in lines.values())
            yield Rows(list(lines), [dict(zip(names, pair, strict=True)) for pair in parsed])


class FastText(_LabelledLines):
    """fastText's files: a document on each line, with `__label__` words."""

    name = "fasttext"

    @classmethod
    def likeness(cls, file: Input) -> float:
        marked = _FASTTEXT.search(file.first_line[: likeness.LINE_START])
        return likeness.FASTTEXT if marked and file.layout.whole_files else likeness.NOT_AT_ALL

    def parse(self, line: str) -> tuple[str, list[str]]:
        return _FASTTEXT.sub("", line).strip(), _FASTTEXT.findall(line)


class Annif(_LabelledLines):
    """Annif's TSV, which has no header: text, a tab, and `<URI>`s."""

    name = "annif"

    @classmethod
    def likeness(cls, file: Input) -> float:
        if not file.layout.whole_files or file.layout.is_header(file.first_line.split("\t")):
            return likeness.NOT_AT_ALL
        marked = any(_ANNIF.fullmatch(line[-_ANNIF_ENDING:]) for line in file.head[:_ANNIF_LINES])
        return likeness.ANNIF if marked else likeness.NOT_AT_ALL

    def parse(self, line: str) -> tuple[str, list[str]]:
        if "\t" not in line:
            return line, []
        text, _, subjects = line.rpartition("\t")
        return text, [subject.strip("<>") for subject in subjects.split()]
