import csv
import io
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser as HTMLParser

import textmine
from support import NEWS, cli, json_lines, write_csv, write_jsonl
from textmine import TextmineError
from textmine.pipeline.prediction import Silence
from textmine.reports.listing import fair_share
from textmine.reports.summary.stories import signatures, stories
from textmine.toolkit import write_rows


def sheet(*arguments):
    return list(csv.DictReader(io.StringIO(cli("summarize", *arguments))))


def predictions(count):
    chance = random.Random(0)
    for number in range(count):
        labels = chance.sample(["a", "b, c", "-d"], chance.randrange(3))
        yield {
            "id": str(number),
            "labels": labels,
            "names": [label.upper() for label in labels],
            "date": f"{chance.randint(1, 28)}/{chance.choice([1, 2, 5])}/2026",
            "outlet": chance.choice(["One", "One", "one ", "=Two", ""]),
            "tone": chance.sample(["good", "bad"], chance.randint(1, 2)),
        } | ({"note": Silence.UNMENTIONED.value} if not labels and number % 2 else {})


@pytest.mark.parametrize("extension", ["jsonl", "csv", "xlsx", "parquet", "json", "tsv.gz"])
def test_equals_plain_counting(folder, extension):
    rows, groups, cells = list(predictions(1500)), Counter(), Counter()
    for row in rows:
        for tone in row["tone"] if "note" not in row else ():
            group = f"2026-0{row['date'].split('/')[1]}", row["outlet"].strip().title(), tone
            groups[group] += 1
            cells.update((*group, label) for label in row["labels"] or [""])
    write_rows([rows], Path(f"p.{extension}"))
    cli(
        "summarize",
        f"p.{extension}",
        "--by",
        "Date:month",
        "--by",
        "outlet",
        "--by",
        "tone",
        "-o",
        "s.jsonl",
    )
    found = [tuple(row.values()) for row in json_lines(Path("s.jsonl").read_text())]
    assert sorted(found) == sorted(
        (
            *key,
            key[3].upper() or "(no label)",
            count,
            pytest.approx(count / groups[key[:3]], abs=1e-4),
        )
        for key, count in cells.items()
    )


@pytest.mark.parametrize(
    ("period", "expected"),
    [("day", "2027-01-02"), ("week", "2026-W53"), ("quarter", "2027-Q1"), ("year", "2027")],
)
def test_periods(folder, period, expected):
    write_jsonl("p.jsonl", [{"labels": ["a"], "d": "2 gennaio 2027"}, {"labels": ["a"]}])
    assert [row[f"d:{period}"] for row in sheet("p.jsonl", "--by", f"d:{period}")] == [expected, ""]


def test_mistakes(folder):
    write_jsonl(
        "p.jsonl", [{"labels": [], "date": "01/01/2026"}, {"labels": [], "date": "02/03/2026"}]
    )
    for by, message in (
        ("date:month", "line 2.*--date-format"),
        ("dat", "'date'"),
        ("date:mnth", "'month'"),
    ):
        with pytest.raises(TextmineError, match=message):
            sheet("p.jsonl", "--by", by)
    assert (
        sheet("p.jsonl", "--by", "date:month", "--date-format", "MM/DD/YYYY")[1]["date:month"]
        == "2026-02"
    )
    assert sheet("p.jsonl") == [
        {"label": "", "name": "(no label)", "documents": "2", "share": "1.0"}
    ]
    with pytest.raises(TextmineError, match="also an input"):
        sheet("p.jsonl", "-o", "p.jsonl")


def test_nothing_in_focus_is_an_error(folder):
    write_jsonl("p.jsonl", [{"labels": [], "note": Silence.UNMENTIONED.value}])
    with pytest.raises(TextmineError, match="mentions the focus"):
        sheet("p.jsonl", "-o", "s.html")


def test_another_model_s_labels(folder):
    textmine.train({"data": {"train": NEWS}, "model": "svm"}).save("topic")
    tones = [("a great win", "good"), ("an awful loss", "bad")]
    textmine.train({"data": {"train": tones}, "model": "svm", "tokenizer": "english"}).save("tone")
    write_csv(
        "new.csv", [("text",), ("great goal",), ("awful goal",), ("awful bank",), ("awful loan",)]
    )
    cli("predict", "tone", "new.csv", "--as", "tone", "-o", "toned.csv")
    cli("predict", "topic", "toned.csv", "-o", "both.csv")
    assert [(r["tone"], r["label"], r["documents"]) for r in sheet("both.csv", "--by", "tone")] == [
        ("bad", "money", "2"),
        ("bad", "sport", "1"),
        ("good", "sport", "1"),
    ]


def page(*arguments):
    cli("summarize", *arguments, "-o", "s.html")
    return HTMLParser(Path("s.html").read_text("utf-8"))


def test_a_mistyped_year_hides_no_month(folder):
    days = [f"2026-0{1 + i % 3}-10" for i in range(60)] + ["2062-01-10", "1970-01-01"]
    write_jsonl("p.jsonl", [{"labels": ["a"], "date": day} for day in days])
    found = page("p.jsonl", "--by", "date:month")
    assert "2026-01 – 2026-03" in found.css_first("header").text()
    assert "mistyped: 1970-01, 2062-01" in found.text()
    assert len(found.css(".grid thead th[scope]")) == 5


@pytest.mark.parametrize("has_ids", [True, False])
def test_overlapping_exports_count_once(folder, has_ids):
    def export(numbers):
        for place, n in enumerate(numbers, 1):
            own = {"text": f"story {n // 2}", "date": f"2026-0{7 + n // 10}-01"}
            yield {"id": f"d{n}" if has_ids else str(place), "labels": ["a"], **own}

    write_jsonl("a.jsonl", export(range(20)))
    later = export(range(10, 30))
    write_jsonl("b.jsonl", (row | {"date": row["date"].replace("-", "/")} for row in later))
    rows = sheet("a.jsonl", "b.jsonl", "--by", "date:month")
    assert [row["documents"] for row in rows] == ["10", "10", "10"]


def test_the_page_opens_with_what_changed_and_links_only_to_the_web(folder):
    def rows():
        for i in range(400):
            is_late, label = i >= 200, "ab"[i % 2]
            url = "javascript:alert(1)" if i % 4 else f"https://example.org/{i}"
            own = {"date": "2026-02-01" if is_late else "2026-01-01", "url": url, "text": f"t{i}"}
            yield {"labels": ["c" if is_late and i % 4 < 2 else label], **own}

    write_jsonl("p.jsonl", rows())
    found = page("p.jsonl", "--by", "date:month", "--title", "<b>Press</b>")
    assert found.css_first("h1").text() == "<b>Press</b>"
    expected = "In 2026-02, “c” rose from 0% to 50%. That is beyond the noise."
    assert found.css_first(".finding").text() == expected
    assert found.css_first("blockquote a").attributes["href"] == "https://example.org/200"
    assert "javascript:" not in found.html
    assert "Nothing was measured" in found.text()


def test_with_the_model_concepts_roll_up_and_excerpts_earned_their_label(folder):
    concepts = [("football", "goal", "sport"), ("tennis", "racket", "sport"), ("money", "bank", "")]
    write_csv("sheet.csv", [("label", "keywords", "parent"), *concepts])
    filler = "Nothing happened that day, or on any of the days after it. " * 8
    texts = [
        f"{filler}Acme opened. {filler}Acme has a {word}. {filler}" for word in ("goal", "racket")
    ]
    write_csv("new.csv", [("text",), *((text,) for text in texts)])
    recipe = {"ontology": "sheet.csv", "tokenizer": "english", "focus": ["Acme"]}
    textmine.train(recipe).save("m")
    cli("predict", "m", "new.csv", "-o", "p.csv")
    rows = sheet("p.csv", "--model", "m")
    assert [(r["label"], r["parent"], r["documents"]) for r in rows] == [
        ("sport", "", "2"),
        ("football", "sport", "1"),
        ("tennis", "sport", "1"),
    ]
    assert (
        page("p.csv", "--model", "m").css_first("blockquote").text().startswith("Acme has a goal")
    )


@given(st.lists(st.integers(1, 50), min_size=1, max_size=20), st.integers(1, 300))
def test_lists_share_their_budget_fairly(sizes, budget):
    fitting = [most for most in range(1, 51) if sum(min(n, most) for n in sizes) <= budget]
    kept = np.minimum(sizes, fair_share(np.array(sizes), budget))
    assert (kept == np.minimum(sizes, max(fitting, default=1))).all()


def test_stories_follow_the_jaccard_index():
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    texts = [" ".join(chance.choices(words, k=40)) for _ in range(300)]
    edited = [f"(Wire) {text.upper()[:-14]}, more." for text in texts]
    halves = [text[:140] + " ".join(chance.choices(words, k=20)) for text in texts]

    def runs(text):
        text = "".join(filter(str.isalnum, text.lower()))
        return {text[i : i + 5] for i in range(len(text) - 4)}

    for others in (edited, halves):
        exact = [
            len(runs(a) & runs(b)) / len(runs(a) | runs(b))
            for a, b in zip(texts, others, strict=True)
        ]
        estimate = (signatures(texts) == signatures(others)).mean()
        assert estimate == pytest.approx(sum(exact) / 300, abs=0.02)
    found = stories(
        signatures([*texts, *edited, *halves, "", "…", "体育", "体育！", "财经"])
    ).tolist()
    assert found == [*range(300), *range(300), *range(600, 902), 902, 902, 904]


def test_a_story_counts_once_in_its_first_period(folder):
    story = "The airline cancels forty flights as snow closes the northern airports"
    rows = [(story + " (Wire)", "2026-02-01"), (story, "2026-01-31"), ("Fares fall", "2026-02-02")]
    write_jsonl("p.jsonl", [{"labels": ["a"], "body": text, "d": day} for text, day in rows])
    assert [r["documents"] for r in sheet("p.jsonl", "--by", "d:month")] == ["1", "2"]
    options = "p.jsonl", "--by", "d:month", "--merge-copies"
    assert [r["documents"] for r in sheet(*options, "--text", "body")] == ["1", "1"]
    with pytest.raises(TextmineError, match="--text"):
        sheet(*options)
