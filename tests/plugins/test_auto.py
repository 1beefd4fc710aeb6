import csv
import io
from pathlib import Path

import numpy as np
import pytest

import textmine
from support import cli, noisy_rows, write_csv
from textmine.toolkit import write_rows

NOISE = """
import numpy as np
from textmine import Model, hookimpl

class Noise(Model):
    name = "noise"

    def fit(self, training):
        shape = len(training.vocabulary), len(training.label_ids)
        self.weights_ = np.random.default_rng(0).normal(size=shape)

    def score(self, features):
        return features.terms @ self.weights_

@hookimpl
def textmine_models():
    return [Noise]
"""


def train(rows, **recipe):
    write_csv("train.csv", [("text", "labels"), *rows])
    return textmine.train({"data": {"train": "train.csv"}, "tokenizer": "english", **recipe})


def accuracy(pipeline):
    texts, gold = zip(*noisy_rows(9, 1500), strict=True)
    return np.mean([p["labels"] == [g] for p, g in zip(pipeline.predict(texts), gold, strict=True)])


def test_a_third_partys_useless_member_is_left_out(folder):
    Path("noise.py").write_text(NOISE)
    model = {"name": "auto", "members": ["svm", "noise", {"model": "llda", "classifier": "llda-c"}]}
    pipeline = train(noisy_rows(1, 1500), model=model, plugins=["noise.py"])
    assert "noise" not in [member.model.name for member in pipeline.pair_.model_.members_]
    assert accuracy(pipeline) >= accuracy(train(noisy_rows(1, 1500), model="svm")) - 0.01


def test_no_cliff_from_no_labels_to_all(folder):
    topics = np.random.default_rng(0).dirichlet(np.full(80, 0.6), 4)
    best = np.argsort(-(topics - 2 * (topics.sum(axis=0) - topics)), axis=1)[:, :2]
    write_csv(
        "sheet.csv",
        [("label", "keywords"), *((f"k{k}", f"w{a}x; w{b}x") for k, (a, b) in enumerate(best))],
    )
    rows = noisy_rows(1, 1000)
    curve = [
        accuracy(train([*rows[:n], *((text, "") for text, _ in rows[n:])], ontology="sheet.csv"))
        for n in (0, 1, 9, 10, 20, 49, 50, 200, 1000)
    ]
    assert np.diff(curve).min() > -0.02
    assert curve[-1] > curve[0] + 0.01


def test_a_concept_without_examples_is_found_by_its_name(folder):
    write_csv("sheet.csv", [("label",), *((f"name{k}x",) for k in range(150))])
    random = np.random.default_rng(0)
    pairs = [random.choice(140, 2, replace=False) for _ in range(200)]
    pipeline = train(
        [(f"on name{a}x and name{b}x", f"name{a}x;name{b}x") for a, b in pairs],
        ontology="sheet.csv",
    )
    assert set(pipeline.predict(["name145x with name3x"])[0]["labels"]) == {"name145x", "name3x"}


def test_run_says_what_it_chose(folder):
    assert "auto: What it chose" in cli("run", "recipe.yaml")


@pytest.mark.parametrize("name", ["more.csv", "more.xlsx"])
def test_suggestions_are_a_sheet_to_train_on(folder, name):
    rows = noisy_rows(1, 300)
    write_csv("news.csv", [("body", "tag"), *rows[:20]])
    write_csv(
        "pool.csv", [("body", "tag", "outlet"), *((*row, "x") for row in rows * 2), ("", "", "")]
    )
    Path("recipe.yaml").write_text(
        "data: {train: news.csv, text: body, labels: tag}\ntokenizer: english"
    )
    cli("train", "recipe.yaml")
    sheet = list(
        csv.DictReader(io.StringIO(cli("suggest", "model.textmine", "pool.csv", "-n", 15)))
    )
    assert list(sheet[0]) == ["id", "body", "tag", "suggested", "outlet"]
    assert len({row["body"] for row in sheet} - dict(rows[:20]).keys()) == len(sheet) == 15
    assert not any(row["tag"] for row in sheet)
    write_rows([[row | {"tag": dict(rows)[row["body"]]} for row in sheet]], Path(name))
    cli("train", "recipe.yaml", "--set", f"data.train=[news.csv, {name}]")
    assert len(textmine.load("model.textmine").labelled_) == 35
    assert (
        cli("suggest", "model.textmine", "pool.csv", "-n", 999).count("\n")
        == 1 + len(dict(rows)) - 35
    )
