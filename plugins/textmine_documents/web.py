"""A saved web page, of which only the article counts."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from textmine import Input, Reader
from textmine.toolkit import Row, html_text

from .document import document, under_title
from .press import articles

_BESIDE = "aside, footer, [role=complementary]"
_BESIDE_XPATH = "//aside|//nav|//footer|//*[@role='complementary']"
_SHORTEST_ARTICLE = 250
"""In characters. Below it trafilatura falls back on all of a page, without its paragraphs."""


class WebPage(Reader):
    """The main article of a page, with its title, its date, and its site as the source."""

    name = "html"
    suffixes = (".html", ".htm", ".xhtml")
    whole_files = True
    slow = True

    def read(self, file: Input) -> Iterable[Row]:
        from trafilatura import bare_extraction

        markup = file.text()
        shown = html_text(markup, _BESIDE)  # It also holds the page to the limit on nesting.
        if many := articles(shown):
            return many
        page = bare_extraction(
            markup,
            with_metadata=True,
            include_comments=False,
            prune_xpath=_BESIDE_XPATH,
            date_extraction_params={
                "extensive_search": False,
                "original_date": True,
                "max_date": "9999-12-31",
            },
        )
        if not page or isinstance(page, dict):
            return [document(shown, "", "", "")]
        site = page.sitename or urlsplit(page.url or "").hostname
        if len(article := page.text or "") >= _SHORTEST_ARTICLE:
            shown = under_title(page.title, article.replace("\n", "\n\n"))
        return [document(shown, page.title, page.date, site)]
