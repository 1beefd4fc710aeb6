"""E-mail: one message in a file, or many in an mbox."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from textmine import Input, Reader
from textmine.toolkit import Omission, Row, Unread, html_text, likeness, limits, short_name

from .document import content, document, too_large, under_title

_MBOX_LINE = re.compile(rb"From \S* .*\d\d:\d\d.*\d{4}|From (\S+ ?)?\s*$")
_ESCAPED = re.compile(rb">+From ")
_HEADER = re.compile(r"[A-Za-z][\w-]*: ")
_ENCODED = re.compile(
    r"^content-transfer-encoding: *(base64|quoted-printable)|^content-type: *multipart/",
    re.I | re.M,
)
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252", "us-ascii": "utf-8"}
"""What mail programs mean by these names."""


class Mail(Reader):
    """Each message's subject and body, with its date, and its sender as the source."""

    name = "mail"
    suffixes = (".eml", ".mbox", ".mbx")
    streams = True
    whole_files = True

    @classmethod
    def likeness(cls, file: Input) -> float:
        """Mail programs' own files have no extension. A plain message reads well as text."""
        first = file.first_line
        is_box = _MBOX_LINE.match(first.encode()) and any(map(_HEADER.match, file.head[1:2]))
        is_encoded = _HEADER.match(first) and _ENCODED.search("".join(file.head).split("\n\n")[0])
        return (
            likeness.ARTICLES if (is_box or is_encoded) and not file.piped else likeness.NOT_AT_ALL
        )

    def read(self, file: Input) -> Iterator[Row]:
        if file.extension == ".eml":
            yield _message(content(file, limits.MAIL_BYTES), file)
            return
        for number, message in _messages(file):
            row = _message(message, file)
            row["id"] = number
            yield row


def _messages(file: Input) -> Iterator[tuple[int, bytes]]:
    """Numbered from 1, or 0 if the file is a single one. `mailbox` cannot read a packed file."""
    number, message = 0, bytearray()
    with file.open() as opened:
        while line := opened.readline(limits.DOCUMENT_CHARACTERS):
            if line.startswith(b"From ") and _MBOX_LINE.match(line):
                if message.strip():
                    yield number, bytes(message)
                number, message = number + 1, bytearray()
            else:
                message += line[1:] if _ESCAPED.match(line) else line
            if len(message) > limits.MAIL_BYTES:
                raise too_large(limits.MAIL_BYTES)
    if message.strip():
        yield number, bytes(message)


def _message(data: bytes, file: Input) -> Row:
    from email import message_from_bytes, policy

    try:
        message: Any = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
        body = _body(message.get_body(("plain",))) or html_text(_body(message.get_body(("html",))))
        attachments = sum(1 for part in message.walk() if part.is_attachment())
    except RecursionError:
        return Unread("The message is nested too deeply to be read.", {"text": ""})
    file.account.leave_out(Omission.ATTACHMENT, short_name(file), attachments)
    subject, sender, sent = (_header(message, name) for name in ("subject", "from", "date"))
    day = getattr(sent, "datetime", None)
    return document(
        under_title(str(subject), body), str(subject), day and day.date().isoformat(), str(sender)
    )


def _header(message: Any, name: str) -> Any:
    with suppress(Exception):  # The parser has many ways to fail on a malformed address.
        return message.get(name, "")
    return ""


def _body(part: Any) -> str:
    if part is None:
        return ""
    data, charset = part.get_payload(decode=True) or b"", part.get_content_charset("utf-8")
    try:
        text = data.decode(_SUPERSETS.get(charset, charset), "replace")
    except LookupError:
        text = data.decode(errors="replace")
    return text.replace("\r\n", "\n").strip()
