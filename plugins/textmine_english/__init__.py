"""The English tokenizer."""

from textmine import Tokenizer, WordTokenizer, hookimpl


class English(WordTokenizer):
    """English: spaCy's rules for contractions and abbreviations, Snowball stems."""

    name = "english"
    language = "en"
    spacy_rules = True

    def spell(self, word: str) -> str:
        return "not" if word == "n't" and self.negation else super().spell(word)


@hookimpl
def textmine_tokenizers() -> list[type[Tokenizer]]:
    return [English]
