import random

from hypothesis import given
from hypothesis import strategies as st

from textmine.discovery.boilerplate import Boilerplate

FOOTER = "Subscribe to the Evening Gull for all the news of the coast, every day of 2026."


def stories(count, length=14):
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghij", k=5)) for _ in range(3000)]
    return [" ".join(chance.choices(words, k=length)) for _ in range(count)]


def cleaned(texts, spaced=True):
    return [" ".join(text.split()) for text in Boilerplate(texts, spaced).removed(texts)]


def test_a_footer_goes_whatever_its_numbers_and_the_story_stays():
    own = stories(60)
    texts = [f"{story} {FOOTER.replace('2026', str(n))}" for n, story in enumerate(own[:20])]
    assert [text.rstrip(" .") for text in cleaned(texts + own[20:])] == own


def test_a_short_credit_goes_and_a_phrase_within_a_sentence_stays():
    texts = [f"(Gull) {a} prime minister of Italy {a}" for a in stories(30, 6)]
    assert all("Gull" not in text and "prime minister of Italy" in text for text in cleaned(texts))


def test_a_chinese_footer_goes():
    chance = random.Random(0)
    own = ["".join(chr(0x4E00 + chance.randrange(3000)) for _ in range(15)) for _ in range(30)]
    assert cleaned([f"{text}更多精彩内容请关注海鸥晚报" for text in own], spaced=False) == own


def test_copies_of_one_story_stay_whole():
    texts = [f"{FOOTER} {number}" for number in range(20)]
    assert cleaned(texts) == texts


@given(st.lists(st.text("ab1 .\n\0股市\ud800", max_size=60), min_size=1, max_size=12))
def test_only_characters_are_ever_taken_away(texts):
    texts = texts * 5
    for text, rest in zip(texts, Boilerplate(texts, True).removed(texts), strict=True):
        remaining = iter(text)
        assert all(character in remaining for character in rest.replace("\n", ""))
