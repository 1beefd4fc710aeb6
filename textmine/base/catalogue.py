"""The pages' wording in Italian and Chinese, from the gettext catalogues in `locale/`."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from .errors import TextmineError

LANGUAGES = "en", "it", "zh"
FOLDER = Path(__file__).with_name("locale")


class Catalogue:
    def __init__(self, language: str) -> None:
        from babel.messages.pofile import read_po

        self.language = language
        self.messages: dict[str, list[str]] = {}
        """By the English wording: its forms, for one and then for several."""
        if language != "en":
            with (FOLDER / f"{language}.po").open("rb") as file:
                for message in filter(lambda message: message.id, read_po(file)):
                    (key, *_), forms = _forms(message.id), _forms(message.string)
                    self.messages[key] = forms

    def gettext(self, message: str, /, **values: Any) -> str:
        """A field such as `{count:,}` gets the language's separators."""
        text = self.messages.get(message, [message])[0]
        numbers = {name: self.number(values[name]) for name in re.findall(r"\{(\w+):,\}", text)}
        return text.replace(":,}", "}").format_map(values | numbers)

    def ngettext(self, one: str, several: str, count: int, /, **values: Any) -> str:
        """The count is `{n}`."""
        forms = self.messages.get(one, [one, several])
        return forms[0 if count == 1 else -1].format_map(values | {"n": self.number(count)})

    def number(self, value: float) -> str:
        from babel.numbers import format_decimal

        return format_decimal(value, locale=self.language)

    def percent(self, share: float | None) -> str:
        """With a decimal only where it would otherwise read as nothing."""
        if share is None:
            return "–"
        if 0.0005 <= share < 0.0095:
            return f"{self.number(round(100 * share, 1))}%"
        return f"{share:.0%}"


class Refusal(TextmineError):
    """A mistake whose message is in the catalogues."""

    def __init__(self, message: str, /, **values: Any) -> None:
        super().__init__(message.format_map(values))
        self.message, self.values = message, values


@cache
def catalogue(language: str) -> Catalogue:
    return Catalogue(language if language in LANGUAGES else "en")


def preferred(accepted: str) -> Catalogue:
    """For a browser's Accept-Language, which lists the best first."""
    languages = re.findall(r"(?:^|,)\s*([a-z]+)", accepted.lower())
    return catalogue(next((language for language in languages if language in LANGUAGES), "en"))


def worded(error: Exception, words: Catalogue) -> str:
    """In English, unless it is a `Refusal`."""
    return (
        words.gettext(error.message, **error.values) if isinstance(error, Refusal) else str(error)
    )


def _forms(text: Any) -> list[str]:
    return [text] if isinstance(text, str) else list(text)
