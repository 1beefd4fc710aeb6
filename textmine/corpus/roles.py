"""What a column holds, going by its name or by its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from itertools import islice

from .dates import read_date
from .layout import Layout


class Role(Enum):
    """Each with the names that such columns have, in English, Italian and Chinese."""

    ID = r"(.* )?(u?u?id|key|no|nr|codice|index|hash)|id .*|unnamed.*|.*(编号|編號|序号)"
    CIRCUMSTANCE = (
        r"(.* )?(outlets?|sources?|publi(cation|sher|shed)|newspaper|media|site|domain|url|link"
        r"|authors?|byline|users?|username|annotators?|date|time|timestamp|year|month|day|when"
        r"|created|updated|lang|language|country|weight|split|fold|set|file|filename|path|session"
        r"|sheet|project|answer|suggested|scores?|verified|retweet"
        r"|testata|fonte|giornale|quotidiano|editore|sito"
        r"|autore|utente|ora|anno|mese|lingua|paese|peso)( .*)?"
        r"|.*(来源|來源|媒体|媒體|作者|日期|时间|時間|网址|链接|用户).*"
    )
    LABELS = (
        r"(.* )?(labels?|categor\w*|cats|class[ei]?s?|classifica\w+|topics?|tags?|subjects?"
        r"|sections?|annotations?|intent|sentiment|target"
        r"|etichett[ae]|argoment[oi]|sezion[ei]|tem[ai])( .*)?"
        r"|.*(类|類|標籤|标签|栏目|主题|主題).*"
    )
    TEXT = (
        r"(.* )?(text|body|content|title|headline|message|sentence|review|comment|tweet|article"
        r"|abstract|description|testo|titolo|contenuto|articolo|descrizione|messaggio)( \w+)?"
        r"|.{0,3}(正文|内容|內容|文本|标题|標題)"
    )


_LONGEST_NAME = 30
_NAME_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|\S+")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}.*")
_YEAR_AMONG_WORDS = re.compile(r"(?=.* ).{0,30}\b\d{4}\b.{0,20}")
_DATES = 20
"""So many cells that are dates show a column of them."""
_COUNTED_CHARACTERS = 2000
_LABEL_WORDS = 6
"""A column with more in its usual cell holds sentences."""
_VARIED = 0.6
"""The share of distinct cells above which a column may be the text."""
_ENOUGH_FOR_IDS = 10
"""Fewer cells may all differ and still be labels."""


def role_of(name: str) -> Role | None:
    if len(name) > _LONGEST_NAME:
        return None
    plain = _NAME_BREAK.sub(" ", name).strip().casefold()
    return next((role for role in Role if re.fullmatch(role.value, plain)), None)


def _is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell) or (_YEAR_AMONG_WORDS.fullmatch(cell) and read_date(cell)))


class Profile:
    """What some cells of a column show."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.counts = Counter(cell for cell in map(str.strip, cells) if cell)
        self.filled = self.counts.total()
        lengths = [len(_WORD.findall(cell[:_COUNTED_CHARACTERS])) for cell in cells]
        self.words = sum(lengths) / max(len(lengths), 1)
        self.numeric = bool(self.counts) and all(map(_NUMBER.fullmatch, self.counts))
        self.dated = bool(self.counts) and all(map(_is_date, islice(self.counts, _DATES)))

    @property
    def varied(self) -> bool:
        return len(self.counts) > _VARIED * self.filled

    @property
    def unique(self) -> bool:
        return len(self.counts) == self.filled > 0

    @property
    def repeats(self) -> bool:
        """Whether it could hold labels."""
        few = 0 < 2 * len(self.counts) <= self.filled
        return few and self.words <= _LABEL_WORDS and not self.dated

    @property
    def identifies(self) -> bool:
        """Whether it could hold ids."""
        coded = all(cell.isascii() and not cell.isalpha() for cell in self.counts)
        enough = self.filled >= _ENOUGH_FOR_IDS or self.numeric
        return self.unique and coded and enough and self.words <= 1 and not self.dated


def name_columns(profiles: Sequence[Profile], layout: Layout) -> list[str]:
    """Names for a table that has none. Where several could hold the labels, none is given them."""
    places = range(len(profiles))
    names = [f"column {place + 1}" for place in places]
    wordiest = sorted(places, key=lambda place: text_merit(profiles[place]), reverse=True)
    texts = sorted(wordiest[: len(layout.text)])
    for place, name in zip(texts, layout.text, strict=False):
        names[place] = name
    others = [place for place in places if place not in texts and profiles[place].filled]
    ids = [place for place in others if profiles[place].identifies][:1]
    others = [place for place in others if place not in ids and not profiles[place].dated]
    if len(others) > 1 or any(profiles[place].words > _LABEL_WORDS for place in others):
        others = [place for place in others if profiles[place].repeats]
    for found, name in ((ids, layout.id), (others, layout.labels)):
        if len(found) == 1 and name not in names:
            names[found[0]] = name
    return names


def text_merit(profile: Profile) -> tuple[bool, float, bool]:
    """The column of text is the greatest by this."""
    return not (profile.numeric or profile.dated), profile.words, profile.varied
