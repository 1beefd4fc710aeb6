"""Planted wrong labels are found, and a corrected sheet replaces them."""

from pathlib import Path

import pytest

import textmine
from generated import topical_rows
from support import checked, cli, experiment, write_csv
from textmine import TextmineError
from textmine.toolkit import Layout, read_rows, write_rows

pytestmark = pytest.mark.usefixtures("folder")

ROWS = topical_rows(0, 300, signal=0.5)
CHANGED = range(0, 300, 20)


def plant(wrong=lambda label: f"k{(int(label[1]) + 1) % 4}", rows=ROWS):
    planted = [(t, wrong(k) if i in CHANGED else k) for i, (t, k) in enumerate(rows)]
    write_csv("news.csv", [("text", "labels"), *planted])


@pytest.mark.parametrize("large", [False, True])
def test_wrong_labels_come_first_and_are_corrected(monkeypatch, large):
    if large:
        monkeypatch.setattr("textmine.models.folds._SMALL_DOCUMENTS", 100)
    plant()
    assert "of 300 labels" in cli("audit", "recipe.yaml", "-n", 20, "-o", "a.xlsx")
    rows = [row for _, row in read_rows(Path("a.xlsx"), Layout(["text"]))]
    first = rows[: len(CHANGED)]
    assert {int(row["id"]) - 1 for row in first} == set(CHANGED)
    assert all(row["suggested"] == ROWS[int(row["id"]) - 1][1] and row["words"] for row in first)
    write_rows(
        [[row | {"labels": row["suggested"]} for row in first] + rows[len(first) :]], Path("a.xlsx")
    )
    labels, _ = checked("recipe.yaml", "--set", "data.train=[news.csv, a.xlsx]")
    assert labels == {k: sum(own == k for _, own in ROWS) for k in labels}
    with pytest.raises(TextmineError, match="has been filled in"):
        cli("audit", "recipe.yaml", "-o", "a.xlsx")


@pytest.mark.parametrize("wrong", [lambda k: "(none)", lambda k: "k0;k1" if k > "k1" else "k2;k3"])
def test_with_none_and_with_several_labels(wrong):
    plant(wrong)
    rows = textmine.audit("recipe.yaml", len(CHANGED)).rows
    assert len({int(row["id"]) - 1 for row in rows} & set(CHANGED)) >= 13


def test_labels_that_are_one_and_texts_that_are():
    rows = [
        (text, f"twin{i % 2}" if label == "k0" else label) for i, (text, label) in enumerate(ROWS)
    ]
    write_csv(
        "news.csv", [("text", "labels"), *rows, (ROWS[0][0], "k1" if ROWS[0][1] != "k1" else "k2")]
    )
    found = textmine.audit("recipe.yaml")
    assert [pair[:2] for pair in found.alike] == [("twin0", "twin1")] and found.contradicted == 2
    assert found.rows[0]["same text labelled otherwise"] == "yes"


def test_run_counts_the_doubted():
    plant()
    notes = experiment("recipe.yaml", "evaluate.rounds=1")[0]["notes"]
    assert any("firmly doubts: 1" in note for note in notes)
