"""A tokenizer that runs an installed spaCy pipeline."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import entry_points
from threading import Lock
from typing import Any, Literal

from textmine import TextmineError, Token, Tokenizer, Tokens, hookimpl, option

# fmt: off
PartOfSpeech = Literal[
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "SCONJ", "SYM", "VERB", "X",
]
# fmt: on

_BATCH_TEXTS = 64
"""For the pipeline at a time. More run faster, and take more memory."""
_running = Lock()
"""A pipeline's components keep state between calls, so only one thread runs any at a time."""


class Spacy(Tokenizer):
    """Any installed spaCy pipeline, with its lemmas and parts of speech. Slower than the others."""

    name = "spacy"

    pipeline: str = option(description="The package's name, such as it_core_news_sm.")
    lemmas: bool = option(True, "Use lemmas as terms, if the pipeline gives them.")
    pos: list[PartOfSpeech] = option([], "Keep only these parts of speech; all, if empty.")

    @property
    def language(self) -> str:  # type: ignore[override]
        return self._nlp.lang

    @property
    def spaced(self) -> bool:  # type: ignore[override]
        return self.language not in ("zh", "ja", "th")

    def check(self) -> None:
        installed = entry_points(group="spacy_models").names
        if self.pipeline not in installed:
            raise ValueError(
                f"the spaCy pipeline {self.pipeline!r} is not installed. "
                f"Installed: {', '.join(sorted(installed)) or 'none'}. "
                "`python -m spacy download NAME` installs one."
            )

    def fingerprint(self) -> dict[str, str]:
        return {f"spaCy pipeline {self.pipeline}": self._nlp.meta["version"]}

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        with _running, self._nlp.memory_zone():  # Or its vocabulary would keep every word.
            documents = self._nlp.pipe(map(self.plain, texts), batch_size=_BATCH_TEXTS)
            return self.assemble(texts, map(self._tokens, documents))

    def _tokens(self, document: Any) -> Iterator[Token]:
        words = [token for token in document if any(map(str.isalnum, token.text))]
        if self.pos and words and not document.has_annotation("POS"):
            raise TextmineError(
                f"{self.pipeline} tags no parts of speech. Remove the option `pos`."
            )
        for token in words:
            term = (token.lemma_ if self.lemmas else "") or token.text
            unwanted = bool(self.pos) and token.pos_ not in self.pos
            yield Token(term.casefold(), token.idx, token.idx + len(token), unwanted)

    def normalise(self, forms: list[str]) -> list[str]:
        return [form.casefold().strip("'").replace("é", "è") for form in forms]

    @cached_property
    def _nlp(self) -> Any:
        # By entry point, never by path or module name: the name may come from a model file.
        package = entry_points(group="spacy_models")[self.pipeline].load()
        nlp = package.load(exclude=["parser", "ner", "senter"])
        nlp.max_length = 1 << 30  # The limit guards the parser and NER, which are left out.
        return nlp


@hookimpl
def textmine_tokenizers() -> list[type[Tokenizer]]:
    return [Spacy]
