"""Chinese text to terms: plain Simplified characters, then jieba's segmentation."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from textmine import Array, Lazy, SpanTokenizer, option, read_lines

if TYPE_CHECKING:
    from .dictionary import Dictionary

dictionary, script = Lazy("textmine_chinese.dictionary"), Lazy("textmine_chinese.script")

_ENTRY = re.compile(r"(.+?)(?:\s+([0-9]{1,15}))?(?:\s+[a-z]+)?")
"""A line of a jieba dictionary: a word, then perhaps a frequency, then perhaps a tag."""


class Chinese(SpanTokenizer):
    """Chinese: jieba's segmentation, compiled. Reads Traditional and full-width text too."""

    name = "chinese"
    language = "zh"
    spaced = False

    user_words: list[str] | Path = option(
        [], "Words to keep whole: a list, or a dictionary file in jieba's format."
    )

    user_words_: list[tuple[str, int | None]]

    def prepare(self) -> None:
        super().prepare()
        entries: list[tuple[str, int | None]] = []
        if isinstance(self.user_words, Path):
            for line in read_lines(self.user_words, language=self.language):
                if entry := _ENTRY.fullmatch(self.plain(line).strip()):
                    entries.append((entry[1], int(entry[2]) if entry[2] else None))
        else:
            entries = [(" ".join(self.plain(word).split()), None) for word in self.user_words]
        self.user_words_ = [entry for entry in entries if entry[0]]

    def fingerprint(self) -> dict[str, str]:
        return {"jieba dictionary": dictionary.digest(), "OpenCC tables": script.digest()}

    def fold(self, codes: Array) -> Array:
        return script.simplify(codes, self.repair)

    def spans(self, codes: Array) -> tuple[Array, Array]:
        return self._dictionary.cut(codes)

    def normalise(self, forms: list[str]) -> list[str]:
        # Most forms have no case, and are kept rather than copied.
        return [form if (folded := form.casefold()) == form else folded for form in forms]

    @cached_property
    def _dictionary(self) -> Dictionary:
        return dictionary.with_words(self.user_words_)
