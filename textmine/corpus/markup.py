"""HTML as the text that a browser shows, and the way back to places in the markup."""

import html
import re
from itertools import accumulate

from ..base.errors import TextmineError
from ..base.limits import HTML_LEVELS

_UNSEEN = "script, style, template, noscript, svg, iframe, nav, select, [hidden]"
_PARAGRAPHS = (
    "p, div, li, dt, dd, tr, hr, pre, h1, h2, h3, h4, h5, h6, title, blockquote, section, "
    "article, header, footer, aside, main, table, ul, ol, figcaption"
)
_LINE_BREAK, _PARAGRAPH_BREAK = "\u2028", "\u2029"
_BREAKS = {_PARAGRAPHS: _PARAGRAPH_BREAK, "br": _LINE_BREAK, "td, th": " "}
_LOOK_AHEAD = 20_000
"""How far past the previous word the next is sought. More skips longer hidden parts, but slowly."""
_TAG = re.compile(r"<[a-zA-Z/!?]")
_NESTING = re.compile(r"<(/?)(?:div|span|section|article|blockquote|[uod]l|table|center)\b", re.I)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_GAP = re.compile(r" ?[\u2028\u2029][\s]*")
_PIECE = re.compile(
    r"(<!--.*?(?:-->|\Z)|<(script|style|nav|svg|noscript|select)\b.*?(?:</\2|\Z)[^>]*>?"
    r"""|<[a-zA-Z/!?](?:="[^"]*+"|='[^']*+'|[^>])*+>?)|&#?\w{1,32};?|.""",
    re.S | re.I,
)


def html_text(markup: str, unwanted: str = "") -> str:
    """Blocks become paragraphs. Scripts, styles, navigation and the `unwanted` are left out."""
    if not _TAG.search(markup):
        return html.unescape(markup)
    if markup.count("<") > HTML_LEVELS:  # Parsing takes time in the square of the depth.
        steps = (-1 if closing else 1 for closing in _NESTING.findall(markup))
        if max(accumulate(steps), default=0) > HTML_LEVELS:
            raise TextmineError(
                f"The HTML that starts {markup[:40]!r} has blocks nested over {HTML_LEVELS:,} "
                "deep. Mend or remove it."
            )
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(markup.encode(errors="replace"))
    for node in reversed(tree.css(f"{_UNSEEN}, {unwanted}" if unwanted else _UNSEEN)):
        node.decompose()
    for selector, gap in _BREAKS.items():
        for node in tree.css(selector):
            node.insert_before(gap)
            if gap != _LINE_BREAK:
                node.insert_after(gap)
    text = _SPACES.sub(" ", tree.root.text() if tree.root else "")
    return _GAP.sub(_line_feeds, text).strip()


def _line_feeds(gap: re.Match[str]) -> str:
    return "\n" if gap[0].strip(" ") == _LINE_BREAK else "\n\n"


def origins(markup: str, text: str) -> list[tuple[int, int]]:
    """The span in the markup of each character of its text. The parser keeps no places."""
    pieces = ((html.unescape(m[0]), m.span()) for m in _PIECE.finditer(markup) if not m[1])
    characters = [(character, span) for piece, span in pieces for character in piece]
    seen = "".join(character for character, _ in characters)
    cursor = 0
    spans = [(0, 0)] * len(text)
    for word in re.finditer(r"\S+", text):
        start = seen.find(word[0], cursor, cursor + len(word[0]) + _LOOK_AHEAD)
        if start >= 0:
            cursor = start + len(word[0])
            spans[word.start() : word.end()] = [span for _, span in characters[start:cursor]]
    return spans
