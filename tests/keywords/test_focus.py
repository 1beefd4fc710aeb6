import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmine
from support import NEWS, cli, json_lines, tokenizer, write_csv
from textmine.corpus.markup import html_text, origins
from textmine.keywords.focus import Focus, Passages
from textmine.pipeline.prediction import Silence


def kept(text, keywords=("Acme",), language="english", neighbours=1):
    return (
        Passages(Focus(keywords=keywords, neighbours=neighbours), tokenizer(language))
        .texts([text])[0]
        .strip()
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two. Acme grew. Four! Five.", "Two. Acme grew. Four!"),
        ("Rival strikes.\n\nAcme grew.\n\nRival fails.", "Acme grew."),
        ("Rival strikes.\r\nAcme grew. Two.\r\nRival fails.", "Acme grew. Two."),
        ("Rival strikes\nAcme grows\nRival fails", "Acme grows"),
        ("One. Two was\nwrapped. Shares of\nAcme grew.", "Two was\nwrapped. Shares of\nAcme grew."),
        (
            "One. Two. Mr. J. Doe of Acme S.p.A. won 1.5 m. Four. Five",
            "Two. Mr. J. Doe of Acme S.p.A. won 1.5 m. Four. Five",
        ),
        ('One. "Two?" Acme won. "Four." Five.', '"Two?" Acme won. "Four."'),
        ("Acme won. Two. Three. Four. Acme's loss.", "Acme won. Two. Four. Acme's loss."),
        ("Nothing of it.", ""),
    ],
)
def test_passages(text, expected):
    assert kept(text) == expected


def test_keywords_are_as_in_an_ontology():
    text = "Uno. Vola ITA. Due. La ita. Tre. L'Alitalia cade. Quattro."
    assert kept(text, ['"ITA"', "alita*"], "italian", neighbours=0) == "Vola ITA. L'Alitalia cade."
    assert (
        kept("一。二！華為发布手机。“四？”五。\n六。", ["华为"], "chinese")
        == "二！華為发布手机。“四？”"
    )


PASSAGES = Passages(Focus(keywords=["Acme", "big fish"]), tokenizer("english"))


@given(
    st.lists(
        st.sampled_from(["Acme", "big", "fish", "Word", ".", "?", "。", " ", "\n", '"', "\r\n"])
    )
)
def test_passages_are_in_order_and_hold_every_mention(parts):
    text = " ".join(parts)
    places = [place for span in PASSAGES.spans([text])[0] for place in span]
    assert places == sorted(set(places))
    assert PASSAGES.texts([text])[0].count("Acme") == text.count("Acme")


STORY = (
    "The bank, the loan and the market profit.\n\nAcme hired a coach. Two goals. Three. The bank."
)


@pytest.mark.parametrize("model", ["svm", "llda", "auto"])
def test_a_model_reads_only_the_passages(folder, model):
    textmine.train({"data": {"train": NEWS}, "model": model, "focus": "Acme"}).save("m")
    whole, focused = textmine.train({"data": {"train": NEWS}, "model": model}), textmine.load("m")
    assert whole.predict([STORY])[0]["labels"] == ["money"]
    ours, other = focused.predict([STORY, "The bank and the loan"])
    assert ours == whole.predict(["Acme hired a coach. Two goals. Three."])[0]
    assert (other["labels"], other["note"]) == ([], Silence.UNMENTIONED.value)
    found = focused.explain(STORY)
    assert {STORY[slice(*r["spans"][0])] for r in found["for"]} >= {"coach", "goals"}
    assert focused.explain("The bank", "money")["for"] == []


def test_training_and_testing_read_the_passages_too(folder):
    rows = [(f"Noise.\n\nAcme: {text}", label) for text, label in NEWS]
    write_csv("news.csv", [("text", "labels"), *rows, ("An unmentioned goal", "sport")])
    write_csv("test.csv", [("text", "labels"), (STORY, "sport"), ("A goal", "sport")])
    printed = cli("run", "recipe.yaml", "--set", "focus=[Acme]", "--set", "data.test=test.csv")
    assert "read whole: 1" in printed and "given no label: 1" in printed
    assert (
        json.loads(Path("output/results.json").read_bytes())["runs"][0]["metrics"]["accuracy"]
        == 0.5
    )
    terms = textmine.load("output/model.textmine").featurizers_.terms.vocabulary_.terms_
    assert "nois" not in terms and "unment" in terms


PAGE = """<html><head><title>News</title><style>p {color: red}</style></head><body>
<nav><a href="/coach">bank coach</a></nav><script>var coach = "<p>bank";</script>
<p title="a > coach">Acme&rsquo;s caf&eacute;
 <b>co</b>ach<br>won<!-- bank --><p>The bank</table>"""


def test_html_is_read_as_its_text():
    assert html_text(PAGE) == "News\n\nAcme’s café coach\nwon\n\nThe bank"
    assert html_text("1 < 2 &amp; 3\n\nNext") == "1 < 2 & 3\n\nNext"
    with pytest.raises(textmine.TextmineError, match="nested over 10,000"):
        html_text("<div>" * 1_000_000)


@given(
    st.lists(
        st.sampled_from(
            ["<p>", "</p>", "<b>", "a", " ", "&amp;", "<", ">", "<!--", "-->", "<script>", "\ud800"]
        )
    )
)
def test_any_markup_has_a_place_for_each_character(parts):
    text = html_text(markup := "".join(parts))
    places = origins(markup, text)
    assert len(places) == len(text) and all(0 <= a <= b <= len(markup) for a, b in places)


def test_highlights_point_into_the_html(folder):
    pipeline = textmine.train(
        {"data": {"train": NEWS, "html": True}, "focus": "Acme", "model": "svm"}
    )
    pipeline.save("m")
    write_csv("pages.csv", [("text",), (PAGE,)])
    row = json_lines(cli("predict", "m", "pages.csv", "--explain"))[0]
    for found in (pipeline.explain(PAGE), row["explanation"]):
        assert found["label"] == "sport"
        assert [PAGE[a:b] for a, b in found["for"][0]["spans"]] == ["co</b>ach"]
    Path("page.html").write_text(PAGE)
    assert json_lines(cli("predict", "m", "page.html", "--no-html"))[0]["scores"] == row["scores"]
