"""The readers of documents: PDF, Word, RTF, e-mail, web pages and press databases' downloads."""

from textmine import Reader, hookimpl

from .mail import Mail
from .office import Docx, Pdf, Rtf
from .press import Press
from .web import WebPage


@hookimpl
def textmine_readers() -> list[type[Reader]]:
    return [Pdf, Docx, Rtf, Mail, WebPage, Press]
