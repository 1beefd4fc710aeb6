import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import corpus, tokenizer
from textmine.toolkit import decode

with warnings.catch_warnings(action="ignore"):
    import jieba


@cache
def chinese():
    return tokenizer("chinese", numbers=True, emoji=False, repair=False)


def assert_cut_as_jieba(ours, texts, oracle=jieba):
    tokens = ours.tokenize(texts)
    plain = decode(tokens.codes)
    for i in range(len(texts)):
        text = plain[tokens.offsets[i] : tokens.offsets[i + 1] - 1]
        expected = [word for word in oracle.cut(text) if any(map(str.isalnum, word))]
        assert [text[token.start : token.end] for token in tokens.document(i)] == expected


PIECES = [
    *"研究生命起源南京市长江大桥的了杭网易龘鿕㐀é𠀀😀",
    *"aB19.%+#&_- \n，",
    "C++",
    "AT&T",
    "3.14",
    "B超",
    "结婚",
    "尚未",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), max_size=4))
def test_cuts_as_jieba(texts):
    assert_cut_as_jieba(chinese(), texts)


@given(st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FFF), max_size=30))
def test_cuts_rare_characters_as_jieba(text):
    assert_cut_as_jieba(chinese(), [text])


def test_cuts_sogou_articles_as_jieba():
    assert_cut_as_jieba(chinese(), [row["text"] for row in corpus("sogou.test")])


def test_full_width_text_keeps_its_offsets():
    text = "😀，２０２４年５Ｇ手机"
    assert chinese().terms(text) == chinese().terms("2024年5G手机") == ["2024", "年", "5g", "手机"]
    spans = [text[t.start : t.end] for t in chinese().tokenize(["前", text]).document(1)]
    assert spans == ["２０２４", "年", "５Ｇ", "手机"]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("颱風導致機場關閉", ["台风", "导致", "机场", "关闭"]),
        ("乾隆年間氣候乾燥", ["乾隆年间", "气候", "干燥"]),
        ("A股、T恤和GDP", ["a股", "t恤", "gdp"]),
        ("我们的，了。", []),
        ("", []),
    ],
)
def test_terms(text, terms):
    assert chinese().terms(text) == terms


def test_user_dictionary_acts_as_in_jieba(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text(
        "\ufeff云原生 20 n\r\n石墨烯电池\n\n长江大桥 0\n杭研 0\n市长江 900000\n", "utf-8"
    )
    oracle = jieba.Tokenizer()
    oracle.load_userdict(str(path))
    texts = ["云原生技术和石墨烯电池", "南京市长江大桥", "他来到了网易杭研大厦"]
    try:
        assert_cut_as_jieba(tokenizer("chinese", user_words=str(path)), texts, oracle)
    finally:
        jieba.finalseg.Force_Split_Words.clear()


def test_user_words_with_symbols_stay_whole():
    ours = tokenizer("chinese", user_words=["*ST金泰", "馬克·吐溫", "Mate 60"])
    assert ours.terms("今日＊ST金泰涨停，马克•吐温买Mate 60") == [
        "今日",
        "*st金泰",
        "涨停",
        "马克·吐温",
        "买",
        "mate 60",
    ]


def test_user_words_belong_to_one_tokenizer():
    both = [
        tokenizer("chinese", user_words=["石墨烯电池"]),
        tokenizer("chinese", user_words=["烯电池"]),
    ]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda t: t.terms("石墨烯电池"), both * 20))
    assert results == [["石墨烯电池"], ["石墨", "烯电池"]] * 20
    assert chinese().terms("石墨烯电池") == ["石墨", "烯", "电池"]
