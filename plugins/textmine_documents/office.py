"""PDF and word processors' files. Each is one document, or a press database's many articles."""

import io
import re
import zipfile
from collections.abc import Iterable
from threading import Lock
from typing import Any

from textmine import Input, Reader
from textmine.toolkit import Row, check_archive

from .document import content, document
from .press import articles

_PDFIUM = Lock()
"""It may not be used by two threads at once, even on different files."""
_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_RTF_FIELD = r"\{\\%s ([^{}]*)\}"
_RTF_DATE = re.compile(r"\\creatim\s*\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)")
_RTF_PICTURE = re.compile(r"(\\pict[^{}]{0,1000}?\s)[0-9a-fA-F\s]{2000,}")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_GAPS = {f"{_WORD}p": "\n\n", f"{_WORD}br": "\n", f"{_WORD}tab": " ", f"{_WORD}noBreakHyphen": "-"}


class _Office(Reader):
    whole_files = True
    slow = True

    def extract(self, data: bytes) -> Row:
        raise NotImplementedError

    def read(self, file: Input) -> Iterable[Row]:
        whole = self.extract(content(file))
        return articles(whole["text"]) or [whole]


class Pdf(_Office):
    """A PDF's text, with its title, the date it was made, and its author as the source."""

    name = "pdf"
    suffixes = (".pdf",)

    def extract(self, data: bytes) -> Row:
        from pypdfium2 import PdfDocument, PdfiumError

        try:
            with _PDFIUM, PdfDocument(data) as pdf:
                text = "\n".join(map(_page_text, pdf))
                title, made, author = map(
                    pdf.get_metadata_value, ("Title", "CreationDate", "Author")
                )
        except PdfiumError as error:
            raise ValueError(f"it is damaged, or needs a password ({error})") from None
        # PDFium marks a hyphen that only broke a word at the end of a line.
        text = text.replace("\r\n", "\n").replace("\ufffe", "").replace("\x02", "")
        day = _PDF_DATE.match(made)
        return document(text, title, day and "-".join(day.groups()), author)


def _page_text(page: Any) -> str:
    text = page.get_textpage().get_text_range()
    page.close()
    return text


class Docx(_Office):
    """A Word document's paragraphs and tables, with its tracked changes accepted."""

    name = "docx"
    suffixes = (".docx",)

    def extract(self, data: bytes) -> Row:
        import docx

        try:
            check_archive(zipfile.ZipFile(io.BytesIO(data)), len(data))
            opened = docx.Document(io.BytesIO(data))
        except ValueError:
            raise
        except Exception as error:  # Of zip, of XML, or for a missing part.
            raise ValueError(f"it is damaged, or needs a password ({error})") from None
        body, about = opened.element.body, opened.core_properties
        # A text box is stored twice, and so is a paragraph that was moved.
        for twin in list(body.iter(_FALLBACK, f"{_WORD}moveFrom", f"{_WORD}tabs")):
            twin.clear()
        pieces = (_GAPS.get(part.tag) or part.text or "" for part in body.iter(f"{_WORD}t", *_GAPS))
        day = about.created and about.created.date().isoformat()
        return document("".join(pieces), about.title, day, about.author)


class Rtf(_Office):
    """Rich text."""

    name = "rtf"
    suffixes = (".rtf",)

    def extract(self, data: bytes) -> Row:
        from striprtf.striprtf import rtf_to_text

        if not data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf"):
            raise ValueError("it is not RTF.")
        markup = _RTF_PICTURE.sub(r"\1", data.decode("cp1252", "replace"))
        page = re.search(r"\\ansicpg\d+", markup)

        def plain(rtf: str) -> str:
            try:
                text = rtf_to_text(rtf, errors="replace")
            except (LookupError, TypeError) as error:
                raise ValueError(f"it is damaged ({error})") from None
            # RTF writes a character beyond 16 bits as two.
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

        def field(name: str) -> str:
            found = re.search(_RTF_FIELD % name, markup)
            return plain(f"{{\\rtf1{page[0] if page else ''} {found[1]}}}") if found else ""

        made = _RTF_DATE.search(markup)
        day = made and "{}-{:0>2}-{:0>2}".format(*made.groups())
        return document(plain(markup), field("title"), day, field("author"))
