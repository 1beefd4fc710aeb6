"""What the core knows of each language: its function words and negations."""

import re
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files

_LISTS = files(__package__) / "function_words"
_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE_CHARACTERS = 2000
"""Of each text. More is surer and slower."""
_HAN_PER_KANA = 10
"""Chinese has more than this. With fewer, the text may be Japanese."""
_LEAST_LEAD = 1.3
"""The best language's function words over any other's. Higher guesses less, and errs less."""
_WORDS_PER_FUNCTION_WORD = 20
"""With more than this, the hits may be chance in a language that has no list."""
_NEGATIONS = {
    "de": "nicht kein keine keinen keinem keiner nie niemals ohne",
    "en": "not n't no never cannot nor neither without nothing nobody none",
    "es": "no nunca jamás ni sin nada nadie ningún ninguna tampoco",
    "fi": "ei en et emme ette eivät ilman",
    "fr": "pas jamais ni sans rien aucun aucune",
    "it": "non mai senza nessun nessuno nessuna niente nulla nè neanche neppure nemmeno mica",
    "nl": "niet geen nooit zonder niets",
    "pt": "não nunca jamais nem sem nada nenhum nenhuma",
    "sv": "inte ej icke aldrig ingen inget inga utan",
    "zh": "不 没 没有 不是 未 不太 不会 不能 不够 并不 毫不 从不 不怎么 无法",
}


def negations(language: str) -> list[str]:
    return _NEGATIONS.get(language, "").split()


def known_languages() -> list[str]:
    """Those with a list of function words."""
    return sorted(path.name.removesuffix(".txt") for path in _LISTS.iterdir())


def function_words(language: str) -> list[str]:
    """Articles, pronouns, prepositions, conjunctions and auxiliaries; none without a list."""
    path = _LISTS / f"{language}.txt"
    return path.read_text("utf-8").split() if language.isalpha() and path.is_file() else []


def guess_language(texts: Iterable[str]) -> str | None:
    """The language of some texts, if it is clearly one of those with a list of function words."""
    text = " ".join(text[:_SAMPLE_CHARACTERS] for text in texts).lower()
    words = _WORD.findall(text)
    han = len(_HAN.findall(text))
    if han > len(words) / 2:
        return "zh" if len(_KANA.findall(text)) < han / _HAN_PER_KANA else None
    counts = Counter(word for word in words if len(word) > 1)
    languages = known_languages()
    found = {language: counts.keys() & function_words(language) for language in languages}

    def hits(some: set[str]) -> int:
        return sum(map(counts.__getitem__, some))

    best = max(languages, key=lambda language: hits(found[language]))
    own = found.pop(best)
    # Related languages share many such words, so each pair is judged by the others.
    leads = all(hits(own - other) > _LEAST_LEAD * hits(other - own) for other in found.values())
    return best if leads and hits(own) > len(words) / _WORDS_PER_FUNCTION_WORD else None
