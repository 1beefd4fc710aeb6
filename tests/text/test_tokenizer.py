from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import NEWS, tokenizer
from textmine import Token, Tokenizer
from textmine.text import tokenizer as tokenizer_module
from textmine.text.interning import Interner
from textmine.text.languages import guess_language
from textmine.toolkit import encode

shared = cache(tokenizer)
AWKWARD = [*"ab1'’.,-&+#\n\0 é\u0301\u00ad中乾İß\ud800😀", "dell'", "U.S.", "n't"]
texts = st.lists(
    st.lists(st.sampled_from(AWKWARD), max_size=30).map("".join) | st.text(), max_size=5
)


@pytest.mark.parametrize("name", ["chinese", "italian", "english"])
@given(texts)
def test_tokens_lie_in_order_and_do_not_depend_on_the_batch(name, texts):
    together = shared(name).tokenize(texts)
    for i, text in enumerate(texts):
        tokens = together.document(i)
        assert tokens == shared(name).tokenize([text]).document(0)
        places = [0, *(p for token in tokens for p in (token.start, token.end)), len(text)]
        assert places == sorted(places)


@given(st.lists(st.lists(st.text("ab\U0010ffff", min_size=1, max_size=6), max_size=50), max_size=4))
def test_interning_numbers_as_a_dict_would(batches):
    interner, expected, listed = Interner(), {}, []
    for words in batches:
        bounds = np.cumsum([0, *map(len, words)], dtype=np.int32)
        ids, new = interner.add(encode("".join(words)).copy(), bounds[:-1], bounds[1:])
        listed += new
        assert ids.tolist() == [expected.setdefault(word, len(expected)) for word in words]
    assert listed == list(expected)


def test_the_interner_grows():
    words = [f"w{i % 3000}" * (1 + i % 3000 // 1000) for i in range(7000)]
    bounds = np.cumsum([0, *map(len, words)], dtype=np.int32)
    ids, listed = Interner().add(encode("".join(words)).copy(), bounds[:-1], bounds[1:])
    assert listed == words[:3000]
    assert [listed[i] for i in ids] == words


def test_a_full_lexicon_is_replaced(monkeypatch):
    monkeypatch.setattr(tokenizer_module, "_REMEMBERED", 3)
    english = tokenizer("english")
    first = english.tokenize(["red green blue black"])
    assert english.tokenize(["green"]).lexicon.forms == ["green"]
    assert [token.term for token in first.document(0)] == ["red", "green", "blue", "black"]


def test_plain_strings_are_aligned():
    class Simple(Tokenizer):
        language = "en"

        def split(self, text):
            return [word.lower().replace("mice", "mouse") for word in text.split()]

    simple = Simple()
    simple.prepare()
    assert simple.tokenize(["x", "The  Mice eat"]).document(1) == [
        Token("the", 0, 3, True),
        Token("mouse", 3, 3),
        Token("eat", 10, 13),
    ]


def test_language_is_guessed_only_when_clear():
    assert guess_language(text for text, _ in NEWS) == "en"
    assert guess_language(["Il governo ha presentato la legge per le imprese del nord"]) == "it"
    assert guess_language(["今天的股市大幅上涨"]) == "zh"
    assert guess_language(["今日の株式市場は上がりました"]) is None
    assert guess_language(["zzz qqq"]) is guess_language([]) is None


def test_long_words_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(tokenizer_module, "_REMEMBERED", 10)
    english = tokenizer("english")
    assert english.terms("a." + "b" * 500) == ["a." + "b" * 500]
    assert (english.tokenize(["ox"]).lexicon.forms, english._parts) == (["ox"], {})
