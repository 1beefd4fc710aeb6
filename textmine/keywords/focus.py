"""The recipe's `focus`: reading only the passages that mention one subject."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..base.options import Options, option
from ..taxonomy.taxonomy import Keyword, Syntax
from .syntax import parse

if TYPE_CHECKING:
    from ..text.tokenizer import Tokenizer

Span = tuple[int, int]

_CLOSERS = "\"'’”»)\\]」』）"
_END = re.compile(
    rf"((?<![.!?…])[.!?…]++[{_CLOSERS}]*+(?=\s)|[。！？]++[{_CLOSERS}]*+|(?<![!?])[!?]++(?=[\u4e00-\u9fff])|(?=\n))(\s*)"
)
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[^\W\d]|(?:\w+\.)+\w|mrs?|ms|dr|st|jr|prof|dott|sig|avv|ing|gen|sen|rep|gov"
    r"|inc|corp|co|ltd|vs|art|(?-i:On))$",
    re.I,
)
_LONGEST_ABBREVIATION = 12


class Focus(Options):
    """Read only the sentences that mention one subject, and their neighbours."""

    keywords: list[str] = option(description="The subject's names, written as in an ontology.")
    neighbours: int = option(
        2, "The sentences kept on each side of a mention, within its paragraph.", ge=0
    )
    stems: bool = option(False, "Match every word with a keyword's stem, and read no query.")

    @classmethod
    def expand(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping) else {"keywords": value}

    def check(self) -> None:
        if not self.keywords or not all(re.search(r"\w", keyword) for keyword in self.keywords):
            raise ValueError("give the subject's names, as in `focus: [Alitalia, ITA Airways]`.")
        for keyword in self.keywords:
            parse(keyword, self.syntax)

    @property
    def syntax(self) -> Syntax:
        return "stem" if self.stems else "keyword"


class Passages:
    """Finds what a focus keeps of each text."""

    def __init__(self, focus: Focus, tokenizer: Tokenizer) -> None:
        from .matcher import Matcher

        self._neighbours, self._tokenizer = focus.neighbours, tokenizer
        keywords = [Keyword(text, 0, 0, focus.syntax) for text in focus.keywords]
        self._matcher = Matcher(keywords, [], 1, tokenizer)

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        """The passages of each text, in order. One that never mentions the subject has none."""
        tokens = self._tokenizer.tokenize(texts)
        matches = self._matcher.find(tokens)
        starts, ends = tokens.in_text(matches.rows, matches.starts, matches.ends)
        mentions = defaultdict(list)
        for row, start, end in zip(matches.rows.tolist(), starts, ends, strict=True):
            mentions[row].append((start, end))
        return [
            self._around(text, mentions[row]) if row in mentions else []
            for row, text in enumerate(texts)
        ]

    def texts(self, texts: Sequence[str]) -> list[str]:
        return list(map(joined, texts, self.spans(texts)))

    def _around(self, text: str, mentions: list[Span]) -> list[Span]:
        starts, paragraphs = sentences(text)
        kept: list[Span] = []
        for start, end in mentions:
            first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
            first = max(first - self._neighbours, bisect_left(paragraphs, paragraphs[first]))
            last = min(last + self._neighbours + 1, bisect_right(paragraphs, paragraphs[last]))
            start, end = starts[first], starts[last] if last < len(starts) else len(text)
            if kept and start <= kept[-1][1]:
                start, end = kept[-1][0], max(end, kept.pop()[1])
            kept.append((start, end))
        return kept


def joined(text: str, spans: Sequence[Span]) -> str:
    """Each passage ends as its sentence did, so nothing need come between them."""
    return "".join(text[start:end] for start, end in spans)


def sentences(text: str) -> tuple[list[int], list[int]]:
    """Where each sentence starts, and the number of its paragraph.

    A blank line ends a paragraph. So does a line break, unless it only wraps a sentence.
    """
    starts, paragraphs = [0], [0]
    for end in _END.finditer(text):
        sign, gap = end.groups()
        following = text[end.end() : end.end() + 1]
        word_start = max(end.start() - _LONGEST_ABBREVIATION, 0)
        abbreviated = sign == "." and _ABBREVIATION.search(text, word_start, end.start())
        if "\n" not in gap:
            ends = not (abbreviated or (following.islower() and sign[0] in ".!?…"))
        else:
            ends = gap.count("\n") > 1 or bool(sign) or not _wraps(text, end.start(), end.end())
        if ends and following:
            starts.append(end.end())
            paragraphs.append(paragraphs[-1] + ("\n" in gap))
    return starts, paragraphs


def _wraps(text: str, end: int, start: int) -> bool:
    """Whether the line that has no final stop at `end` goes on at `start`, unlike a headline."""
    last_word = text[max(end - 4, 0) : end].rpartition(" ")
    return (
        text[start : start + 1].islower()
        or text[end - 1 : end] in (",", "，", "、")
        or bool(last_word[1] and last_word[2].islower())  # Such as "of", "the" or "di".
    )
