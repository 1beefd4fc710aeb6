"""A focus with several subjects."""

import csv
import io
from pathlib import Path

import pytest

import textmine
from support import cli, json_lines, write_csv
from textmine import TextmineError

SUBJECTS = {"Acme": None, "Bolt": {"keywords": ["Bolt", "Boltcorp"], "exclude": ["Usain"]}}
BOTH = "Boltcorp went to court. The bank was angry. Acme arrived. It scored a goal."
TEXTS = [BOTH, "Usain Bolt and a goal", "Acme and its bank"]


@pytest.fixture
def model(folder):
    write_csv("sheet.csv", [("label", "keywords"), ("sport", "goal"), ("money", "bank")])
    recipe = {"ontology": "sheet.csv", "tokenizer": "english", "focus": {"subjects": SUBJECTS}}
    textmine.train(recipe).save("m")
    write_csv("tone.csv", [("label", "keywords"), ("good", "scored"), ("bad", "angry")])
    textmine.train(recipe | {"ontology": "tone.csv"}).save("tone")
    return textmine.load("m")


def test_each_subject_is_answered_from_its_own_passages(model):
    found = [(p["id"], p["subject"], p["labels"]) for p in model.predict(TEXTS)]
    assert found == [
        ("1", "Acme", ["sport"]),
        ("1", "Bolt", ["money"]),
        ("2", "", []),
        ("3", "Acme", ["money"]),
    ]
    assert len(model.predict(TEXTS, each_subject=False)) == len(TEXTS)
    assert model.with_decision(never=["sport"]).predict([BOTH])[0]["labels"] == []
    reasons = model.explain(BOTH, subject="Bolt")
    assert (reasons["subject"], reasons["for"][0]["word"]) == ("Bolt", "bank")


def test_tone_and_share_of_voice(model):
    write_csv("new.csv", [("text",), *((text,) for text in TEXTS)])
    cli("predict", "tone", "new.csv", "--as", "tone", "-o", "toned.csv")
    cli("predict", "m", "toned.csv", "-o", "p.csv")
    rows = csv.DictReader(io.StringIO(cli("summarize", "p.csv", "--by", "tone")))
    assert [(r["subject"], r["tone"], r["label"]) for r in rows] == [
        ("Acme", "good", "sport"),
        ("Acme", "", "money"),
        ("Bolt", "bad", "money"),
    ]
    cli("summarize", "p.csv", "-o", "s.html", "--language", "en")
    page = Path("s.html").read_text()
    assert "Share of voice: Acme 67%, Bolt 33%." in page and "bad 100%" in page
    sample = csv.DictReader(io.StringIO(cli("suggest", "m", "new.csv", "--random")))
    assert sorted(row["subject"] for row in sample) == ["Acme", "Acme", "Bolt"]


def test_an_emails_subject_is_only_a_column(model):
    write_csv("mail.csv", [("subject", "text"), ("Hello", "Acme and its bank")])
    (row,) = json_lines(cli("predict", "m", "mail.csv"))
    assert (row["subject"], row["input_subject"]) == ("Acme", "Hello")
    textmine.train({"ontology": "sheet.csv", "tokenizer": "english", "focus": "Acme"}).save("one")
    cli("predict", "one", "mail.csv", "-o", "p.jsonl")
    assert json_lines(Path("p.jsonl").read_text())[0]["subject"] == "Hello"
    assert cli("summarize", "p.jsonl").lstrip("\ufeff").startswith("label,")


def test_keywords_and_subjects_do_not_go_together():
    with pytest.raises(TextmineError, match="not both"):
        textmine.train({"ontology": "news", "focus": {"keywords": ["A"], "subjects": SUBJECTS}})
