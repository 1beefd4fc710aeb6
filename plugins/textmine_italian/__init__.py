"""The Italian tokenizer."""

from textmine import Tokenizer, WordTokenizer, hookimpl

_ACCENTED = dict(zip("aeiou", "àèìòù", strict=True))
_GRAVE = str.maketrans("áéíóú", "àèìòù")


class Italian(WordTokenizer):
    """Italian: spaCy's rules for elision, accents typed as apostrophes, Snowball stems."""

    name = "italian"
    language = "it"
    spacy_rules = True

    def spell(self, word: str) -> str:
        if word.endswith("'"):
            last_letter = word[-2:-1]
            return word[:-2] + _ACCENTED.get(last_letter, last_letter)
        return word if word.isascii() else word.translate(_GRAVE)


@hookimpl
def textmine_tokenizers() -> list[type[Tokenizer]]:
    return [Italian]
