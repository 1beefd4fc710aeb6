import csv
import io
import random
from collections import Counter
from pathlib import Path

import pytest

import textmine
from support import NEWS, cli, json_lines, write_csv, write_jsonl
from textmine import TextmineError
from textmine.pipeline.prediction import Silence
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
