"""The recipe's `focus`: reading only the passages that mention a subject."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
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


class Subject(Options):
    """One of several that are followed."""

    keywords: list[str] = option([], "Its names, written as in an ontology; by default, its own.")
    exclude: list[str] = option([], "A document that has one of these is not about it.")

    @classmethod
    def expand(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping) else {"keywords": value}


class Focus(Options):
    """Read only the sentences that mention a subject, and their neighbours."""

    keywords: list[str] = option([], "The subject's names, written as in an ontology.")
    subjects: dict[str, Subject] = option(
        {}, "Or several subjects, each with its keywords, or with `keywords` and `exclude`."
    )
    neighbours: int = option(
        2, "The sentences kept on each side of a mention, within its paragraph.", ge=0
    )
    stems: bool = option(False, "Match every word with a keyword's stem, and read no query.")

    @classmethod
    def expand(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping) else {"keywords": value}

    @classmethod
    def saved(cls, settings: Mapping[str, Any]) -> Focus:
        subjects = {name: Subject(**own) for name, own in settings.get("subjects", {}).items()}
        return cls(**{**settings, "subjects": subjects})

    def check(self) -> None:
        if self.keywords and self.subjects:
            raise ValueError("give `keywords` for one subject or `subjects` for several, not both.")
        keywords, excludes = self.words
        if not keywords or not all(re.search(r"\w", k.text) for k in (*keywords, *excludes)):
            raise ValueError("give the subject's names, as in `focus: [Alitalia, ITA Airways]`.")
        for keyword in (*keywords, *excludes):
            parse(keyword.text, keyword.syntax)

    @property
    def words(self) -> tuple[list[Keyword], list[Keyword]]:
        """The keywords and the exclusions. Each one's concept is its subject's number."""
        syntax: Syntax = "stem" if self.stems else "keyword"
        keywords = [Keyword(text, 0, 0, syntax) for text in self.keywords]
        excludes: list[Keyword] = []
        for k, (name, subject) in enumerate(self.subjects.items()):
            keywords += [Keyword(text, k, k, syntax) for text in subject.keywords or [name]]
            excludes += [Keyword(text, k, k, syntax) for text in subject.exclude]
        return keywords, excludes


Mentions = dict[int, list[Span]]
"""Of one text, by the subject's number."""


class Passages:
    """Finds what a focus keeps of each text."""

    def __init__(self, focus: Focus, tokenizer: Tokenizer) -> None:
        from .matcher import Matcher

        self.focus, self._tokenizer = focus, tokenizer
        self._subject: int | None = None
        keywords, excludes = focus.words
        self._matcher = Matcher(keywords, excludes, len(focus.subjects) or 1, tokenizer)
        self._named: dict[int, set[int]] = defaultdict(set)
        self._excluded: dict[int, set[int]] = defaultdict(set)
        """Both have subjects, by the matcher's pattern."""
        patterns = iter(self._matcher.patterns)
        for words, subjects in ((keywords, self._named), (excludes, self._excluded)):
            for word in words:
                subjects[next(patterns)].add(word.concept)

    def about(self, subject: int) -> Passages:
        """Those of one subject alone, which end where another's begin."""
        own = copy(self)
        own._subject = subject
        return own

    def mentions(self, texts: Sequence[str]) -> dict[int, Mentions]:
        """By the place of each text that has any."""
        tokens = self._tokenizer.tokenize(texts)
        matches = self._matcher.find(tokens)
        spans = zip(*tokens.in_text(matches.rows, matches.starts, matches.ends), strict=True)
        found = list(zip(matches.rows.tolist(), matches.patterns.tolist(), spans, strict=True))
        barred = {(row, k) for row, pattern, _ in found for k in self._excluded.get(pattern, ())}
        mentions: dict[int, Mentions] = {}
        for row, pattern, span in found:
            for subject in self._named.get(pattern, ()):
                if (row, subject) not in barred:
                    mentions.setdefault(row, {}).setdefault(subject, []).append(span)
        return mentions

    def own(self, mentions: Mentions) -> list[Span]:
        """Those of the subject that it is about, or of all."""
        return [s for k, spans in mentions.items() if self._subject in (None, k) for s in spans]

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        """The passages of each text, in order. One that never mentions the subject has none."""
        mentions = self.mentions(texts)
        return [
            self._around(text, mentions[row]) if row in mentions else []
            for row, text in enumerate(texts)
        ]

    def texts(self, texts: Sequence[str]) -> list[str]:
        return list(map(joined, texts, self.spans(texts)))

    def _around(self, text: str, mentions: Mentions) -> list[Span]:
        starts, paragraphs = sentences(text)
        own: list[tuple[int, int]] = []
        others: set[int] = set()
        for subject, spans in mentions.items():
            places = [(bisect_right(starts, a) - 1, bisect_left(starts, b) - 1) for a, b in spans]
            if self._subject in (None, subject):
                own += places
            else:
                others.update(first for first, _ in places)
        others -= {first for first, _ in own}
        kept: list[Span] = []
        for first, last in sorted(own):
            before = max(first - self.focus.neighbours, bisect_left(paragraphs, paragraphs[first]))
            after = min(
                last + self.focus.neighbours + 1, bisect_right(paragraphs, paragraphs[last])
            )
            # What follows another's name is about that one.
            before = before if others.isdisjoint(range(before, first)) else first
            after = min(others.intersection(range(last + 1, after)), default=after)
            start, end = starts[before], starts[after] if after < len(starts) else len(text)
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
