"""The downloads of press databases, which put many articles in one file."""

import re
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import NamedTuple

from textmine import Input, Reader
from textmine.toolkit import Row, likeness, read_date

from .document import under_title

_NEXIS_START = re.compile(
    r"^[ \t\ufeff]*(?:\d+ of \d+ DOCUMENTS?|Do[ck]umento? \d+ (?:von|de|di|of) \d+)[ \t]*$",
    re.M | re.I,
)
_NEXIS_UNI_END = re.compile(
    r"^[ \t]*(?:End of Document|Fine del documento|Ende des Dokuments)[ \t]*$", re.M
)
_FACTIVA_END = re.compile(
    r"^[ \t]*(?:AN\s+)?Do[ck]umento? [A-Z0-9]{3,}\d{8}[0-9a-z]{5,}[ \t]*$", re.M
)

_HINT = re.compile(r"D(?:o[ck]ument|OCUMENT)|Body\s|\d (?:words|parole|mots|Wörter|palabras|字)")
"""Quick to look for, in a folder of many thousand files."""
_NEXIS_FIELD = re.compile(
    r"(BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|HEADLINE|BODY|AUTOR|RUBRIK|LÄNGE|LUNGHEZZA)(?::\s*|$)(.*)",
    re.S,
)
_NEXIS_TRAILER = re.compile(
    r"(LOAD-DATE|Load-Date|LANGUAGE|PUBLICATION-TYPE|JOURNAL-CODE|DOCUMENT-TYPE|GRAPHIC|SUBJECT"
    r"|UPDATE|SPRACHE):|(Classification|Graphic)$|Copyright \d{4}"
)
_WORD_COUNT = re.compile(r"(?:WC\s+)?[\d,. ]+ (?:words|parole|mots|Wörter|palabras|字)")
_FACTIVA_CODE = re.compile(r"(?:SE|HD|BY|CR|WC|PD|ET|SN|SC|ED|PG|LA|CY|LP|TD)(?:\s+|$)")
_FACTIVA_TRAILER = re.compile(r"(?:NS|RE|IN|CO|IPD|IPC|PUB|RF|ART|CT)(?:\t|\s{2}|$|\s\w+ : )")
_COPYRIGHT = re.compile(r"©|\(c\)|copyright", re.I)
_LANGUAGE = re.compile(
    r"English|Italian[o]?|Inglese|German|Deutsch|French|Spanish|Chinese.*|中文.*"
)
_BYLINE = re.compile(r"(?:By|Di|di|Von|Par|Por) ")
_TIME = re.compile(r"\d\d?[:.]\d\d( ?[AP]M)?( [A-Z]{2,4})?")
_PAGE_NUMBER = re.compile(r"Page \d+ of \d+.*")
_DATE = re.compile(
    r"(?:[^\W\d]+,? )??"  # A weekday.
    r"(\w+\.? \d\d?,? \d{4}|\d\d?\.? (?:de )?\w+\.? (?:de )?\d{4}"
    r"|\d{4} ?[-年] ?\d\d? ?[-月] ?\d\d?|[^\W\d]+,? \d{4}$)"
)
_HEADING_LINES = 15
"""What a database says of an article takes no more."""
_TITLE_PARAGRAPHS = 5


class Article(NamedTuple):
    title: str
    outlet: str
    date: str
    paragraphs: list[str]


class Press(Reader):
    """Nexis's and Factiva's downloads as text: each article, with its date and its outlet."""

    name = "press"
    suffixes = (".txt",)
    streams = True
    whole_files = True

    @classmethod
    def likeness(cls, file: Input) -> float:
        if not _HINT.search(head := "".join(file.head)):
            return likeness.NOT_AT_ALL
        lines = _lines(head)
        marked = any(mark.search(head) for mark in _FORMATS)
        started = "Body" in lines or any(map(_WORD_COUNT.fullmatch, lines))
        may_be = marked or (started and any(map(_date, lines)))
        return likeness.ARTICLES if may_be and not file.piped else likeness.NOT_AT_ALL

    def read(self, file: Input) -> Iterable[Row]:
        text = file.text()
        return articles(text) or [{"text": text}]


def articles(text: str) -> list[Row]:
    """Empty unless the text is such a download."""
    text = text.replace("\xa0", " ").replace("\f", "\n")
    for mark, parse in _FORMATS.items():
        first, *others = mark.split(text)
        if not others:
            continue
        # Before the first opening mark is a cover page. After the last closing one may be the
        # search's summary, or an article that was cut short.
        found = list(map(parse, others if mark is _NEXIS_START else [first, *others[:-1]]))
        if mark is not _NEXIS_START and (last := parse(others[-1])).date and last.paragraphs:
            found.append(last)
        if any(article.date for article in found):
            return [_row(number, article) for number, article in enumerate(found, 1)]
    return []


def _row(number: int, article: Article) -> Row:
    title, outlet, date, paragraphs = article
    text = under_title(title, "\n\n".join(paragraphs)).strip()
    return {"id": number, "title": title, "date": date, "outlet": outlet, "text": text}


def _nexis(text: str) -> Article:
    """The outlet, the date, the title, some fields, the body and more fields."""
    lines = _lines(text)
    dated = _first(_date, lines[:_HEADING_LINES])
    if dated is None:
        return Article("", "", "", lines)
    below = text.partition(lines[dated])[2]
    # The date's paragraph may go on with the edition. A PDF has only lines.
    _, *paragraphs = re.split(r"\n\s*\n" if re.search(r"\n\s*\n\s*\S", below) else "\n", below)
    paragraphs = list(filter(None, (" ".join(paragraph.split()) for paragraph in paragraphs)))
    start = _first(_NEXIS_FIELD.match, paragraphs[:_TITLE_PARAGRAPHS]) or 0
    title = "".join(paragraphs[:start][-1:])
    body: list[str] = []
    for paragraph in takewhile(lambda each: not _NEXIS_TRAILER.match(each), paragraphs[start:]):
        field = _NEXIS_FIELD.match(paragraph)
        if not field:
            body.append(paragraph)
        elif field[1] == "HEADLINE":
            title = field[2]
        elif field[1] in ("HIGHLIGHT", "BODY") and field[2]:
            body.append(field[2])
    outlets = [
        line for line in lines[:dated] if not _COPYRIGHT.match(line) and "Rights" not in line
    ]
    return Article(title, "".join(outlets[-1:]), _date(lines[dated]), body)


def _nexis_uni(text: str) -> Article:
    """The title, the outlet, the date, some fields, the word Body, the body and more fields."""
    lines = _lines(text)
    start = _first(re.compile("Body|Corpo|Textkörper").fullmatch, lines)
    dates = [place for place, line in enumerate(lines[:start]) if _date(line)]
    if not dates or start is None:
        return Article("", "", "", lines)
    dated = dates[-1]
    # Above the first article's title is the list of all of them.
    above = lines[max(dated - 2, 0) if dated > 3 else 0 : max(dated - 1, 0)]
    body = lines[start + 1 :]
    leads = [
        line.partition(": ")[2] for line in lines[dated:start] if line.startswith("Highlight: ")
    ]
    body = leads + body[: _first(_NEXIS_TRAILER.match, body)]
    return Article(" ".join(dict.fromkeys(above)), lines[dated - 1], _date(lines[dated]), body)


def _factiva(text: str) -> Article:
    """The title, the number of words, the date, the outlet, more fields, and then the body."""
    lines = _lines(text)
    counted = _first(_WORD_COUNT.fullmatch, lines)
    if counted is None:
        return Article("", "", "", lines)
    above, below = lines[:counted][-_HEADING_LINES:], lines[counted + 1 :]
    headed = _first(re.compile(r"HD(\s|$)").match, above)
    if headed is not None:  # Each field has its code.
        above, below = (
            _uncoded(above[headed:])[:1],
            _uncoded(below[: _first(_FACTIVA_TRAILER.match, below)]),
        )
    titles = [line for line in above[-3:] if not _BYLINE.match(line)]
    date, outlet, *_ = [*(line for line in below[:3] if not _TIME.fullmatch(line)), "", ""]
    heading = below[:_HEADING_LINES]
    last = _first(_COPYRIGHT.search, heading) or _first(_LANGUAGE.fullmatch, heading) or 1
    return Article(max(titles, key=len, default=""), outlet, _date(date), below[last + 1 :])


def _uncoded(lines: list[str]) -> list[str]:
    codes = map(_FACTIVA_CODE.match, lines)
    return list(
        filter(None, (line[c.end() :] if c else line for line, c in zip(lines, codes, strict=True)))
    )


def _lines(text: str) -> list[str]:
    lines = (line.strip(" \t|\ufeff") for line in text.split("\n"))
    return [line for line in lines if line and not _PAGE_NUMBER.fullmatch(line)]


def _first(test: Callable[[str], object], lines: list[str]) -> int | None:
    return next((place for place, line in enumerate(lines) if test(line)), None)


def _date(line: str) -> str:
    """Of a line that starts with one."""
    found = _DATE.match(line)
    day = read_date(found[1]) if found else None
    return day.isoformat() if day else ""


_FORMATS = {_NEXIS_START: _nexis, _NEXIS_UNI_END: _nexis_uni, _FACTIVA_END: _factiva}
