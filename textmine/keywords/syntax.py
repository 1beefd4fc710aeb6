"""What a keyword's quotation marks, asterisk and parentheses mean."""

import re
from typing import NamedTuple

_QUOTED = re.compile(r'["“”„«「](.+)["“”»」]')
_QUALIFIER = re.compile(r"\s+\([^()]*\)|\s*[(（][^()（）]*[)）]$")


class Pattern(NamedTuple):
    text: str
    exact: bool = False
    """Only as written, not in its inflected forms."""
    prefix: bool = False
    """Its last word may go on."""


def parse(keyword: str) -> Pattern:
    keyword = " ".join(keyword.split())
    if quoted := _QUOTED.fullmatch(keyword):
        return Pattern(quoted[1].strip(), exact=True)
    keyword = (
        _QUALIFIER.sub("", keyword) or keyword
    )  # As in the thesaurus label "Mercury (planet)".
    return Pattern(keyword.rstrip("*＊ "), prefix=keyword.endswith(("*", "＊")))
