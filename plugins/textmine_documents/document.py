"""What these readers share: the columns of a document, and its limits."""

from textmine import Input
from textmine.toolkit import Row, Unread, limits

_CHUNK_BYTES = 1 << 20
_NO_TEXT = "The file has no text. If it is a scan, it needs OCR."


def document(text: str, title: str | None, date: str | None, source: str | None) -> Row:
    """One without text keeps its row."""
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise ValueError(limits.TOO_LONG)
    columns = {"title": title, "date": date, "source": source, "text": text}
    row = {name: (value or "").strip() for name, value in columns.items()}
    return row if row["text"] else Unread(_NO_TEXT, row)


def under_title(title: str | None, body: str) -> str:
    """The text that is classified has its title, once."""
    return body if not title or body.lstrip().startswith(title) else f"{title}\n\n{body}"


def too_large(most_bytes: int) -> ValueError:
    return ValueError(f"a document may have {most_bytes >> 20} MB at most. Split it.")


def content(file: Input, most_bytes: int = limits.DOCUMENT_BYTES) -> bytes:
    data = bytearray()
    with file.open() as opened:
        size = file.path.stat().st_size if file.path.is_file() else 0
        while max(size, len(data)) <= most_bytes:
            if not (chunk := opened.read(_CHUNK_BYTES)):
                return bytes(data)
            data += chunk
    raise too_large(most_bytes)
