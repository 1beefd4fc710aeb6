import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import tokenizer
from textmine import TextmineError
from textmine.keywords.matcher import Matcher
from textmine.keywords.syntax import Pattern, parse

shared = cache(tokenizer)


def matcher(name, keywords, excludes=()):
    return Matcher(
        [(k, i, i) for i, k in enumerate(keywords)], excludes, len(keywords), shared(name)
    )


def found(name, keyword, text):
    tokens = shared(name).tokenize([text])
    matches = matcher(name, [keyword]).find(tokens)
    spans = zip(*tokens.in_text(0, matches.starts, matches.ends), strict=True)
    return [text[start:end] for start, end in spans]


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
        ("chinese", '"股"', "股市上涨，这只，股，很好", ["股"]),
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
        ("italian", "porto", "la porta dei porti portuali", ["porti"]),
        ("italian", "banca", "il banco delle banche", ["banche"]),
        ("italian", "azienda pubblica", "le aziende pubbliche", ["aziende pubbliche"]),
        ("italian", "Italo", "Italo in Italia, l'italo e ITALO", ["Italo", "ITALO"]),
        ("italian", "Generali", "Gli stati generali di Generali", ["Generali"]),
        ("italian", "Generali", "oggi generali in rialzo", ["generali"]),
        ("english", "Tim", "Time for Tim and #tim", ["Tim", "tim"]),
        ("english", "ban", "bans, banned, band, banner", ["bans", "banned"]),
        ("english", "universe", "a university of universes", ["universes"]),
        ("english", "gr?y", "gray, grey, gravy", ["gray", "grey"]),
        ("english", "*ology", "geology of a log", ["geology"]),
        ("english", "tax* cut*", "taxes cutting, tax and cut", ["taxes cutting"]),
        ("english", "fair trade", "#FairTrade now", ["FairTrade"]),
        ("english", "🔥", "on 🔥🔥", ["🔥", "🔥"]),
        ("italian", "stazione", "la sta-\nzione chiude", ["sta-\nzione"]),
        ("chinese", "医院", "这家医 院和那家医\n院", ["医 院", "医\n院"]),
        ("chinese", "医院", "就医，院长说", []),
        ("chinese", "硬盘", "這個硬碟", ["硬碟"]),
        ("chinese", "计划", "他的計畫", ["計畫"]),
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


@pytest.mark.parametrize(
    ("query", "matching", "others"),
    [
        ("fox AND hen", ["hens fear a fox"], ["a fox"]),
        ("fox NOT hen", ["a fox"], ["a fox. Later, a hen", "a hen"]),
        ("fox (NOT hen)", ["a fox"], ["a fox and a hen"]),
        ("fox OR hen AND egg", ["fox", "hen egg"], ["hen"]),
        ("(fox OR hen) AND egg", ["egg fox"], ["fox"]),
        ("red fox NEAR/1 hen", ["hen and red fox"], ["hen and the red fox", "hen fox"]),
        ('"fox AND hen"', ["fox AND hen"], ["hen fox"]),
        ("fox and hen", ["fox and hen"], ["hen and fox"]),
    ],
)
def test_queries(query, matching, others):
    assert all(found("english", query, text) for text in matching)
    assert not any(found("english", query, text) for text in others)


WORDS = st.sampled_from(["ox", "elk", "yak"])
QUERIES = st.recursive(
    WORDS, lambda inner: st.tuples(inner, st.sampled_from(["AND", "OR", "NOT"]), inner)
)


@given(QUERIES, st.lists(WORDS, max_size=4))
def test_a_query_holds_as_its_logic_says(query, words):
    def written(node):
        return (
            node if isinstance(node, str) else f"({written(node[0])} {node[1]} {written(node[2])})"
        )

    def holds(node):
        if isinstance(node, str):
            return node in words
        left, right = holds(node[0]), holds(node[2])
        return {"AND": left and right, "OR": left or right, "NOT": left and not right}[node[1]]

    assert bool(found("english", written(query), " ".join(words))) == holds(query)


@given(st.lists(WORDS, max_size=9), st.integers(0, 4))
def test_near_counts_the_words_between(words, distance):
    oxen, elks = ([i for i, word in enumerate(words) if word == w] for w in ("ox", "elk"))
    expected = any(abs(i - j) - 1 <= distance for i in oxen for j in elks)
    assert bool(found("english", f"ox NEAR/{distance} elk", " ".join(words))) == expected


@pytest.mark.parametrize(
    ("query", "fault"),
    [("(a OR b", "not closed"), ("a NEAR/x b", "number of words"), ("a AND OR b", "missing")],
)
def test_a_wrong_query_is_named(query, fault):
    with pytest.raises(TextmineError, match=fault):
        matcher("english", [query])


@pytest.mark.parametrize("syntax", ["label", "stem"])
def test_labels_and_stored_keywords_are_no_queries(syntax):
    assert isinstance(parse("RESEARCH AND DEVELOPMENT", syntax), Pattern)


def test_chinese_needs_no_spaces_around_an_operator():
    assert parse("央行AND降息") == parse("央行 AND 降息")
