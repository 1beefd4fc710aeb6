"""What a keyword's capitals, quotation marks, wildcards, operators and parentheses mean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..taxonomy.taxonomy import Syntax

_QUOTED = re.compile(r'["“”„«「](.+)["“”»」]')
_QUALIFIER = re.compile(r"\s+\([^()]*\)|\s*[(（][^()（）]*[)）]$")
_IN_QUOTES = r'["“„«「][^"“”»」]*["“”»」]'
_OPERATOR = r"(?:AND|OR|NOT|NEAR(?:/\S*?)?)"
_BETWEEN_TERMS = re.compile(rf"[^\s(]\s*(?<=[\s)]){_OPERATOR}(?=[\s(])\s*\S")
_AGAINST_CHINESE = re.compile(r"(?<=[\u3400-\u9fff])(AND|OR|NOT|NEAR(?:/\d+)?)(?=[\u3400-\u9fff(])")
_WITHIN_PARENTHESES = re.compile(r"(?<=\S)\s*\(\s*(AND|OR|NOT) ")
"""As in `Apple (NOT fruit)`, which would otherwise pass for a remark."""
_PIECE = re.compile(rf"{_IN_QUOTES}|[()]|[^\s()]+")
_WHOLE = r'"[^"]*"|“[^”]*”|\([^();]*\)'
"""No separator divides these."""
_CHINESE_WORDS = re.compile(r"[\u4e00-\u9fff]{2,}(?:[\s/]+[\u4e00-\u9fff]{2,})+")
"""Chinese has no spaces within a phrase."""
_USUAL_DISTANCE = 10
"""In words, for NEAR without a number."""
_LONGEST_ACRONYM = 5
"""A longer word in capitals is a list's habit, and no sign of a name."""
_DEEPEST = 30


class Pattern(NamedTuple):
    """A word or a phrase."""

    text: str
    match: Literal["forms", "stem", "name", "exact"] = "forms"
    """Its inflections; whatever has its stems; itself, with its capitals; or only as written."""

    @property
    def wild(self) -> bool:
        return self.match != "exact" and ("*" in self.text or "?" in self.text)

    @property
    def plain(self) -> bool:
        """Whether its words also say something apart from each other, and in any form."""
        return self.match != "exact" and not self.wild


class Query(NamedTuple):
    operator: Literal["AND", "OR", "NOT", "NEAR"]
    left: Query | Pattern
    right: Query | Pattern
    distance: int = 0
    """For NEAR: the most words between the two."""


def parse(keyword: str, syntax: Syntax = "keyword") -> Query | Pattern:
    """Raises `ValueError`, saying what is wrong, if it is a query that cannot be read."""
    keyword = " ".join(keyword.split()).replace("＊", "*")
    if syntax == "keyword":
        text = keyword.replace("（", "(").replace("）", ")")
        text = _WITHIN_PARENTHESES.sub(r" \1 (", _AGAINST_CHINESE.sub(r" \1 ", text))
        if _BETWEEN_TERMS.search(re.sub(_IN_QUOTES, "term", text)):
            try:
                return _QueryParser(text).whole()
            except ValueError as error:
                raise ValueError(f"the query {keyword!r} cannot be read: {error}.") from None
    if not _QUOTED.fullmatch(keyword):  # As in the thesaurus label "Mercury (planet)".
        keyword = _QUALIFIER.sub("", keyword) or keyword
    return _pattern(keyword, syntax)


def split_keywords(cell: str) -> list[str]:
    """Separated by semicolons or line breaks; in a cell that has none, by commas."""
    if _CHINESE_WORDS.fullmatch(cell):
        return re.split(r"[\s/]+", cell)
    separators = ";；|\n" if re.search("[;；|\n]", cell) else ",，、"
    parts = re.findall(f"(?:{_WHOLE}|[^{separators}])+", cell)
    return list(filter(None, map(str.strip, parts)))


def patterns_of(node: Query | Pattern) -> Iterator[Pattern]:
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, Pattern):
            yield node
        else:
            pending += [node.right, node.left]


def _pattern(text: str, syntax: Syntax) -> Pattern:
    if quoted := _QUOTED.fullmatch(text):
        return Pattern(quoted[1].strip(), "exact")
    if syntax != "keyword":  # Only an asterisk at the end is a wildcard.
        body = re.sub("[*?]", " ", text).strip()
        return Pattern(
            f"{body}*" if text.endswith("*") else body, "stem" if syntax == "stem" else "forms"
        )
    words = re.findall(r"[^\W\d_]+", text)
    shouted = text.isupper() and max(map(len, words)) > _LONGEST_ACRONYM
    return Pattern(text, "forms" if text == text.lower() or shouted else "name")


class _QueryParser:
    """NEAR binds most tightly, then AND and NOT, then OR."""

    def __init__(self, text: str) -> None:
        self._pieces = _PIECE.findall(text)[::-1]
        self._depth = 0

    def whole(self) -> Query | Pattern:
        query = self._either()
        if self._next == ")":
            raise ValueError("a parenthesis closes that was not opened")
        if self._pieces:
            raise ValueError(f"an operator is missing before {self._next!r}")
        return query

    @property
    def _next(self) -> str:
        return self._pieces[-1] if self._pieces else ""

    def _take(self, piece: str) -> bool:
        return self._next == piece and bool(self._pieces.pop())

    def _either(self) -> Query | Pattern:
        options = [self._both()]
        while self._take("OR"):
            options.append(self._both())
        return _any_of(options)

    def _both(self) -> Query | Pattern:
        query = self._near()
        for _ in range(_DEEPEST):
            conjoined = self._take("AND")
            if self._take("NOT"):
                query = Query("NOT", query, self._near())
            elif conjoined:
                query = Query("AND", query, self._near())
            else:
                return query
        raise ValueError(f"it has over {_DEEPEST} conditions in a row")

    def _near(self) -> Query | Pattern:
        query = self._term()
        for _ in range(_DEEPEST):
            if self._next.partition("/")[0] != "NEAR":
                return query
            _, slash, number = self._pieces.pop().partition("/")
            if slash and not number.isdecimal():
                raise ValueError("NEAR takes a number of words, as in NEAR/3")
            query = Query("NEAR", query, self._term(), int(number) if slash else _USUAL_DISTANCE)
        raise ValueError(f"it has over {_DEEPEST} conditions in a row")

    def _term(self) -> Query | Pattern:
        if self._take("("):
            self._depth += 1
            if self._depth > _DEEPEST:
                raise ValueError(f"its parentheses are over {_DEEPEST} deep")
            query = self._either()
            if not self._take(")"):
                raise ValueError("a parenthesis is not closed")
            self._depth -= 1
            return query
        words = []
        while self._next not in ("", "(", ")") and not re.fullmatch(_OPERATOR, self._next):
            words.append(self._pieces.pop())
        if not words:
            raise ValueError(
                f"a word is missing {f'before {self._next}' if self._next else 'at its end'}"
            )
        if len(words) > 1 and any(map(_QUOTED.fullmatch, words)):
            raise ValueError("an operator is missing beside the quotation marks")
        return _pattern(" ".join(words), "keyword")


def _any_of(options: list[Query | Pattern]) -> Query | Pattern:
    """As a balanced tree, since an analyst's list may have hundreds."""
    if len(options) == 1:
        return options[0]
    half = len(options) // 2
    return Query("OR", _any_of(options[:half]), _any_of(options[half:]))
