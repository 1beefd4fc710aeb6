"""The forms of a word, by rule. A keyword matches these, where its stem would match other words.

Rules also make forms that do not exist, which does no harm. They must not make other real words.
"""

import re
from collections.abc import Callable

Rules = list[tuple[str, str]]
"""A pattern for the end of a word, and the endings that may replace it, separated by spaces."""

_ITALIAN_NUMBER: Rules = [
    ("(?<=[cg])o", "hi"),
    ("(?<=...i[cg])o|(?<=log)o|(?<=[^cg])o|e", "i"),
    ("(?<=...i)o", "-"),
    ("(?<=[cg])a", "he"),
    ("(?<=[cg])ia|(?<=[^cg])a", "e"),
    ("(?<=ist)a|(?<=..[emf]m)a|(?<=..[eo]t)a|(?<=cid)a|(?<=clim)a", "i"),
    ("(?<=[cg])hi", "o"),
    ("(?<=[cg])he", "a"),
    ("(?<=[^h])i", "o e io"),
    ("(?<=ist)i|(?<=..[emf]m)i|(?<=..[eo]t)i|(?<=cid)i", "a"),
    ("(?<=[cg])e", "ia"),
    ("(?<=[^cgh])e", "a"),
]
_ITALIAN_GENDER: Rules = [("(?<=[cg])(o|a|hi|he|i)", "o a hi he i"), ("[oaie]", "o a i e")]
_ITALIAN_ADJECTIVE = re.compile(r".{3,}(os|iv|ic|an|ari|at|ut|ott|es)[oi]")
"""Or a participle, or a noun for a person. Any of these has a feminine."""
_ITALIAN_VERB = re.compile(r"(.{4,})([aei])re")
_ITALIAN_VERB_ENDINGS = {
    "a": "a ano iamo ato ata ati ate ando ava avano erà eranno erebbe ò arono arsi",
    "e": "e ono iamo uto uta uti ute endo eva evano erà eranno erebbe ersi",
    "i": "e ono isce iscono iamo ito ita iti ite endo iva ivano irà iranno irebbe ì irsi",
}

_ENGLISH_SUFFIXES: Rules = [
    ("(?<=[^aeiou])y", "ies ied ying"),
    ("(?<=[sxzho])$", "es"),
    ("(?<=[^s])$", "s"),
    ("(?<=...)e", "ed ing"),
    ("(?<=..[^e])$", "ed ing"),
    ("(?<=[aeil])fe?", "ves"),
    ("(?<=..)man", "men"),
    ("(?<=..)is", "es"),
]
_ENGLISH_SINGULARS: Rules = [
    ("(?<=..)ies", "y"),
    ("(?<=[xzh])es|(?<=ss)es|(?<=us)es|(?<=...o)es", "-"),
    ("(?<=..[^siu])s", "-"),
    ("(?<=[aeil])ves", "f fe"),
    ("(?<=..)men", "man"),
]
_ENGLISH_IRREGULAR = [
    {"man", "men"},
    {"child", "children"},
    {"foot", "feet"},
    {"tooth", "teeth"},
    {"mouse", "mice"},
    {"crisis", "crises"},
    {"criterion", "criteria"},
    {"news"},
    {"goods"},
    {"series"},
    {"aids"},
    {"arms"},
]
_SHORT_VOWEL = re.compile(r"(.*[^aeiou])?[aeiou][bdgmnprt]")
"""Its last letter may double: ban, banned."""


def italian(word: str, first: bool) -> set[str]:
    """Singular and plural. Gender only where it looks like an adjective: porto is not porta."""
    forms = {word, *_changed(word, _ITALIAN_NUMBER)}
    if not first or _ITALIAN_ADJECTIVE.fullmatch(word):
        forms.update(_changed(word, _ITALIAN_GENDER))
    if verb := _ITALIAN_VERB.fullmatch(word):
        forms.update(verb[1] + ending for ending in _ITALIAN_VERB_ENDINGS[verb[2]].split())
    return forms


def english(word: str, first: bool) -> set[str]:
    """A plural's singular, or else the word with -s, -ed and -ing."""
    if irregular := next((forms for forms in _ENGLISH_IRREGULAR if word in forms), None):
        return irregular
    if word.endswith("ics"):
        return {word}
    if singulars := _changed(word, _ENGLISH_SINGULARS):
        return {word, *singulars}
    forms = {word, *_changed(word, _ENGLISH_SUFFIXES)}
    if _SHORT_VOWEL.fullmatch(word):
        doubled = {f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"}
        if not re.search("[aeiou]", word[:-2]):  # With one syllable it must: cared is not of car.
            forms -= {f"{word}ed", f"{word}ing"}
        forms |= doubled
    return forms


def _changed(word: str, rules: Rules) -> list[str]:
    """An ending of "-" stands for none."""
    forms = []
    if word.isalpha() and len(word) > 2:
        for pattern, endings in rules:
            if match := re.search(f"(?:{pattern})$", word):
                forms += [word[: match.start()] + end.strip("-") for end in endings.split()]
    return forms


INFLECTIONS: dict[str, Callable[[str, bool], set[str]]] = {"it": italian, "en": english}
