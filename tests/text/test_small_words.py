"""Negation, emoji, and text that a PDF broke."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmine
from support import tokenizer

ITALIAN, CHINESE = tokenizer("italian"), tokenizer("chinese")
PRAISE = {
    "italian": ("la stanza è {}", "la stanza non è {}", ["calda", "pulita", "ampia", "quieta"]),
    "english": ("the room is {}", "the room isn't {}", ["warm", "clean", "large", "quiet"]),
    "chinese": ("房间很{}", "房间不{}", ["暖和", "干净", "宽敞", "安静"]),
}


@pytest.mark.parametrize("model", ["auto", "svm", "llda", "dcm"])
@pytest.mark.parametrize("language", PRAISE)
def test_negation_reaches_every_model(language, model):
    good, bad, words = PRAISE[language]
    rows = [(form.format(w), label) for w in words for form, label in ((good, "+"), (bad, "-"))]
    rows = [(text, {"+": "good", "-": "bad"}[label]) for text, label in rows]
    pipeline = textmine.train({"data": {"train": rows}, "tokenizer": language, "model": model})
    found = pipeline.predict([good.format(words[0]), bad.format(words[0])])
    assert [p["labels"] for p in found] == [["good"], ["bad"]]
    if language == "italian":
        assert "non" in [word["word"] for word in pipeline.explain(bad.format(words[0]))["for"]]


def test_a_negation_ends_with_its_clause():
    tokens = ITALIAN.tokenize(["non è mai pulita", "o non, pulita"])
    assert [tokens.lexicon.forms[tokens.ids[i]] for i in tokens.negated][-1:] == ["pulita"]
    assert tokens.negated.max() < tokens.bounds[1]


def test_stars_and_emoji_tell_reviews_apart():
    rows = [
        (f"给{n}星 {word}", label) for word in "甲乙丙丁戊己" for n, label in ((5, "好"), (1, "差"))
    ]
    pipeline = textmine.train({"data": {"train": rows}, "tokenizer": "chinese"})
    assert [p["labels"] for p in pipeline.predict(["5星", "1星"])] == [["好"], ["差"]]
    assert ITALIAN.terms("😀 e 👍🏽") == ["😀", "👍"]


@given(
    st.lists(st.sampled_from([*"银行上调利率", " ", "\n", "\r\n", "，", "ab-\ncd"])).map("".join)
)
def test_a_repaired_token_points_into_the_original(text):
    for token in CHINESE.tokenize(["前 面", text]).document(1):
        written = text[token.start : token.end]
        assert written == written.strip()
        assert "".join(written.replace("-\n", "").split()) == token.term
