import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import tokenizer
from textmine.keywords.matcher import Matcher

shared = cache(tokenizer)


def matcher(name, keywords, excludes=()):
    return Matcher(
        [(k, i, i) for i, k in enumerate(keywords)], excludes, len(keywords), shared(name)
    )


def found(name, keyword, text):
    matches = matcher(name, [keyword]).find(shared(name).tokenize([text]))
    return [text[start:end] for start, end in zip(matches.starts, matches.ends, strict=True)]


@pytest.mark.parametrize(
    ("name", "keyword", "text", "expected"),
    [
        (
            "chinese",
            "Huawei Mate 60",
            "新款HUAWEI Mate60发布，不是Huawei Mate 600",
            ["HUAWEI Mate60"],
        ),
        ("chinese", "马克·吐温", "作家馬克‧吐溫说", ["馬克‧吐溫"]),
        ("chinese", "Nestlé", "雀巢NESTLÉ公司", ["NESTLÉ"]),
        ("chinese", "COVID-19", "感染ＣＯＶＩＤ－１９的人", ["ＣＯＶＩＤ－１９"]),
        ("chinese", "5G", "5G手机有15G内存和5GB", ["5G"]),
        ("chinese", "股", "股市上涨", ["股"]),
        ("chinese", '"股"', "股市上涨，这只 股 很好", ["股"]),
        ("chinese", '"AI"', "ai和AI芯片", ["AI"]),
        ("chinese", "的", "我的书", ["的"]),
        ("chinese", "bio*", "symbio和biotech公司", ["bio"]),
        ("italian", "UE", "la Ue e l'UE", ["Ue", "UE"]),
        ("italian", "5G", "rete 5G", ["5G"]),
        ("italian", "loro", "la loro casa", ["loro"]),
        ("italian", "volo", "i voli", ["voli"]),
        ("italian", '"volo"', "Volo che vuole, voleva: volo", ["Volo", "volo"]),
        ("italian", "“ITA”", "ita, Ita o ITA", ["ITA"]),
        ("italian", "innova*", "Innovazione, innova, inno", ["Innovazione", "innova"]),
        ("italian", "BRIONE (BRESCIA)", "a Brione", ["Brione"]),
        ("italian", "tasso di sconto", "i tassi di\nsconto, il tasso", ["tassi di\nsconto"]),
        ("italian", "tasso di sconto", "il tasso. Di sconto non si parla", []),
        ("italian", "sanità", "la SANITA' pubblica", ["SANITA'"]),
        ("english", "St. Louis", "in St. Louis", ["St. Louis"]),
        ("english", "cans", "we can open tin cans", ["cans"]),
        ("english", "route 66", "route 66, not route 6", ["route 66"]),
        ("english", "*", "a * b", []),
    ],
)
def test_what_a_keyword_matches(name, keyword, text, expected):
    assert found(name, keyword, text) == expected


@pytest.mark.parametrize(
    ("name", "letters", "gap"), [("chinese", "山水火", ""), ("english", ["ox", "elk", "the"], " ")]
)
@given(st.data())
def test_equals_a_plain_search(name, letters, gap, data):
    def phrases(most):
        return st.lists(
            st.lists(st.sampled_from(letters), min_size=1, max_size=most).map(gap.join),
            min_size=1,
            max_size=4,
            unique=True,
        )

    keywords, texts = data.draw(phrases(3)), data.draw(phrases(9))
    tokens = shared(name).tokenize(texts)
    matches = matcher(name, keywords).find(tokens)
    assert sorted(
        zip(
            matches.rows,
            matches.patterns,
            matches.starts - tokens.offsets[matches.rows],
            strict=True,
        )
    ) == [
        (row, k, match.start())
        for row, text in enumerate(texts)
        for k, keyword in enumerate(keywords)
        for match in re.finditer(f"(?={keyword})", text)
    ]


def test_matches_inside_a_word_or_a_longer_keyword_weigh_less():
    counts, _ = matcher("chinese", ["股", "银行"]).count(shared("chinese").tokenize(["股市和银行"]))
    assert counts.toarray().tolist() == [[0.25, 1]]
    counts, _ = matcher("english", ["law", "tax law", "tax*"]).count(
        shared("english").tokenize(["tax law or law"])
    )
    assert counts.toarray().tolist() == [[1.25, 1, 0.25]]


def test_an_exclusion_silences_its_own_source():
    keywords = [("fruit", 0, 0), ("apple", 0, 7)]
    both = Matcher(keywords, [("phone", 0, 7), ("machine", 0, 0)], 1, shared("english"))
    counts, barred = both.count(
        shared("english").tokenize(["apple fruit phone", "apple fruit machines"])
    )
    assert counts.toarray().tolist() == [[1, 0], [0, 0]]
    assert barred.toarray().tolist() == [[False], [True]]
