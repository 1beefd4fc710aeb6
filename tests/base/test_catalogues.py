"""The catalogues have just the messages that the code uses, each with the same fields."""

import re

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from support import ROOT
from textmine.base.catalogue import FOLDER, LANGUAGES, catalogue, preferred
from textmine.base.notes import Remark
from textmine.corpus.account import Omission
from textmine.pipeline.prediction import Silence

METHODS = [
    ("**.py", "python"),
    ("**.js", "javascript"),
    ("reports/**.html", "jinja2.ext:babel_extract"),
]
CALLS = {"_": None, "gettext": None, "ngettext": (1, 2), "Refusal": None}
SUMMARY_NOTES = "UNMENTIONED COPIES REPEATED STRAY_PERIODS UNCHECKED NEVER_PREDICTED UNSAMPLED"
LOOKED_UP = [*Omission, *Silence, *(Remark[name] for name in SUMMARY_NOTES.split())]


def used():
    """A message is its text, or its singular and plural."""
    options = {
        "**.js": {"parse_template_string": True},
        "reports/**.html": {"silent": "false", "newstyle_gettext": "true"},
    }
    found = extract_from_dir(ROOT / "textmine", METHODS, options, CALLS)
    return {message for _, _, message, _, _ in found} | {each.value for each in LOOKED_UP}


def fields(text):
    return set(re.findall(r"\{(\w+)", text))


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_catalogue_is_whole(language):
    with (FOLDER / f"{language}.po").open("rb") as file:
        translations = read_po(file)
    assert "model-written" in translations.header_comment.lower()
    messages = [message for message in translations if message.id]
    assert {message.id for message in messages} == used()
    for message in messages:
        english = message.id[-1] if message.pluralizable else message.id
        for form in message.string if message.pluralizable else [message.string]:
            assert form
            assert fields(form) == fields(english), form


def test_the_browser_chooses_the_language():
    headers = ["it-CH,en;q=0.8", "de,zh-TW;q=0.9,en;q=0.8", "fi", ""]
    assert [preferred(header).language for header in headers] == ["it", "zh", "en", "en"]
    assert catalogue("it").ngettext("{n} document", "{n} documents", 12345) == "12.345 documenti"
