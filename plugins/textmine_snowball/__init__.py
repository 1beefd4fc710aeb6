"""A tokenizer for each of Snowball's languages."""

from typing import Literal

from textmine import Tokenizer, WordTokenizer, hookimpl, option

# fmt: off
Language = Literal[
    "ar", "ca", "da", "de", "el", "en", "eo", "es", "et", "eu", "fi", "fr", "ga", "hi", "hu", "hy",
    "id", "it", "lt", "ne", "nl", "no", "pt", "ro", "ru", "sr", "sv", "ta", "tr", "yi",
]
# fmt: on


class Snowball(WordTokenizer):
    """Words and Snowball stems, for languages without a tokenizer of their own."""

    name = "snowball"

    language: Language = option(description="The language's two-letter code.")

    def normalise(self, forms: list[str]) -> list[str]:
        if self.language == "tr":  # Its dotted and dotless I are different letters.
            forms = [form.replace("I", "ı").replace("İ", "i") for form in forms]
        return super().normalise(forms)


@hookimpl
def textmine_tokenizers() -> list[type[Tokenizer]]:
    return [Snowball]
