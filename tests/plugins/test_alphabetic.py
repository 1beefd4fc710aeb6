import sys
import unicodedata
from functools import cache
from typing import get_args

import pytest
import spacy
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st

from support import tokenizer
from textmine import TextmineError
from textmine.testing import check
from textmine.text.compounds import rules_for
from textmine_snowball import Language
from textmine_spacy import Spacy

shared = cache(tokenizer)


@pytest.mark.parametrize(
    ("text", "like"),
    [
        ("dell'acqua", "acqua"),
        ("dell’acqua", "acqua"),
        ("DELL'ACQUA", "acqua"),
        ("sull’«acqua»", "acqua"),
        ("dell' acqua", "acqua"),
        ("SANITA'", "sanità"),
        ("sanita' ", "sanità"),
        (unicodedata.normalize("NFD", "sanità"), "sanità"),
        ("dell'attivita'", "attività"),
        ("'Roma'", "Roma"),
        ("‘la partita’", "partita"),
        ("e' perche' un po' di caffé", "caffè"),
        ("gover\u00adno", "governo"),
        ("uﬃcio", "ufficio"),
    ],
)
def test_italian_spellings_give_one_term(text, like):
    assert shared("italian").terms(text) == [Stemmer.Stemmer("it").stemWord(like.lower())]


def test_stop_lists_hold_only_function_words():
    assert len(shared("italian").terms("Il ministro del lavoro e il governo")) == 3
    assert len(shared("italian").terms("stato città miliardi")) == 3
    assert shared("italian").terms("il la") == []
    assert len(shared("english").terms("the name of a top mine")) == 3


@pytest.mark.parametrize(
    ("name", "language", "text"),
    [
        (
            "english",
            "en",
            "We don't think the U.S. firm's well-known AT&T deal.Next: COVID-19, 3.5 or 1,000",
        ),
        ("italian", "it", "L'Italia e un'altra S.p.A. nell'area centro-nord, c'è l'art. 3,5"),
    ],
)
def test_words_divide_as_in_spacy(name, language, text):
    expected = [
        t.text.rstrip(".").lstrip("'") for t in spacy.blank(language)(text) if not t.is_punct
    ]
    assert [text[t.start : t.end] for t in shared(name).tokenize([text]).document(0)] == expected


def test_options(tmp_path):
    text = "The 2 running dogs use C++"
    assert shared("english").terms(text) == ["run", "dog", "use", "c++"]
    raw = tokenizer("english", stem=False, numbers=True, function_words=False)
    assert raw.terms(text) == ["the", "2", "running", "dogs", "use", "c++"]
    (tmp_path / "stop.txt").write_text("DOGS\r\nuse\n")
    assert tokenizer("english", stop_words=str(tmp_path / "stop.txt")).terms(text) == ["run", "c++"]


def test_snowball():
    assert tokenizer("snowball", language="fi").terms("Kirjat ja kirjoissa") == ["kirj", "kirj"]
    assert tokenizer("snowball", language="fr").terms("l’eau des eaux") == ["eau", "eau"]
    assert len(set(tokenizer("snowball", language="tr").terms("IRMAK ırmak"))) == 1
    for language in get_args(Language):
        assert len(tokenizer("snowball", language=language).terms("zebra")) == 1


@pytest.fixture
def installed_pipeline(tmp_path, monkeypatch):
    (tmp_path / "tiny_pipeline.py").write_text(
        "import spacy\n"
        "def load(**_):\n"
        "    nlp = spacy.blank('en')\n"
        "    ruler = nlp.add_pipe('attribute_ruler')\n"
        "    ruler.add([[{'LOWER': 'mice'}]], {'LEMMA': 'mouse', 'POS': 'NOUN'})\n"
        "    ruler.add([[{'LOWER': 'ran'}]], {'LEMMA': 'run', 'POS': 'VERB'})\n"
        "    return nlp\n"
    )
    info = tmp_path / "tiny_pipeline-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: tiny_pipeline\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[spacy_models]\ntiny_pipeline = tiny_pipeline\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield "tiny_pipeline"
    sys.modules.pop("tiny_pipeline", None)


def test_spacy_lemmas_and_parts_of_speech(installed_pipeline):
    text = "The Mice ran."
    assert tokenizer("spacy", pipeline=installed_pipeline).terms(text) == ["mouse", "run"]
    nouns = tokenizer("spacy", pipeline=installed_pipeline, pos=["NOUN"])
    assert nouns.terms(text) == ["mouse"]
    assert nouns.terms("") == nouns.terms("!") == []
    assert tokenizer("spacy", pipeline=installed_pipeline, lemmas=False).terms(text) == [
        "mice",
        "ran",
    ]


def test_spacy_conforms(installed_pipeline):
    assert check(Spacy, pipeline=installed_pipeline) is None


def test_spacy_pipeline_must_be_installed():
    with pytest.raises(TextmineError, match="'os' is not installed"):
        tokenizer("spacy", pipeline="os")


RUNS = [
    "don",
    "t",
    "dell",
    "Dell",
    "art",
    "S",
    "p",
    "Word",
    "word",
    "WORD",
    "città",
    "com",
    "192",
    "1",
    "10km",
    "x86y",
    "Mr",
    "È",
    "中文",
    "ll",
]


@settings(max_examples=1500)
@given(
    st.sampled_from(["en", "it"]),
    st.lists(st.tuples(st.sampled_from(RUNS), st.sampled_from("..''-&,")), min_size=2, max_size=4),
    st.sampled_from(["", "'", "++"]),
)
def test_a_shape_divides_as_its_word(language, parts, ending):
    word, rules = "".join(map("".join, parts))[:-1] + ending, rules_for(language)
    assert rules.divide(word) == rules.ask(word)
