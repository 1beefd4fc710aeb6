"""Distinct documents drawn at random, whatever their order, in bounded memory."""

from hashlib import sha256

from ..corpus.documents import Document

_DOCUMENTS, _CHARACTERS = 50_000, 30_000_000


def text_key(text: str) -> bytes:
    """As good as random, and equal for equal texts."""
    return sha256(text.encode("utf-16", "surrogatepass")).digest()[:8]


class Sample:
    """It keeps the texts with the lowest keys."""

    def __init__(self) -> None:
        self._documents: dict[bytes, Document] = {}
        self._characters = 0
        self._limit: bytes | None = None

    def add(self, document: Document) -> bytes:
        """Returns its key."""
        key = text_key(document.text)
        if key not in self._documents and (self._limit is None or key < self._limit):
            self._documents[key] = document._replace(columns={})
            self._characters += len(document.text)
            if len(self._documents) > 2 * _DOCUMENTS or self._characters > 2 * _CHARACTERS:
                self.drawn()
        return key

    def drawn(self) -> dict[bytes, Document]:
        """By key, in a random order."""
        kept: dict[bytes, Document] = {}
        self._characters = 0
        for key in sorted(self._documents):
            if len(kept) == _DOCUMENTS or self._characters >= _CHARACTERS:
                self._limit = key
                break
            kept[key] = self._documents[key]
            self._characters += len(kept[key].text)
        self._documents = kept
        return kept
