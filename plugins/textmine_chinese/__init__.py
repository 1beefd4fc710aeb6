"""The Chinese tokenizer."""

from textmine import Tokenizer, hookimpl

from .tokenizer import Chinese


@hookimpl
def textmine_tokenizers() -> list[type[Tokenizer]]:
    return [Chinese]
