import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest
from scipy.sparse import random_array

import textmine
from support import cli, experiment, json_lines, served, write_csv
from textmine import Featurizer, Model, TextmineError
from textmine.corpus.numbers import cell_number, grouping_mark
from textmine.features.columns import Scheme
from textmine.recipe.loading import load_project
from textmine.recipe.registry import Registry
from textmine.toolkit import product


def tickets(seed, count):
    """The text tells nothing. The queue tells one label from the rest, and the price the others."""
    random = np.random.default_rng(seed)
    rows = []
    for _ in range(count):
        queue, price = int(random.integers(1, 4)), float(np.exp(random.normal(4, 2)))
        label = "urgent" if queue == 2 else "dear" if price > 55 else "cheap"
        text = " ".join(f"w{word}x" for word in random.integers(40, size=6))
        rows.append({"text": text, "queue": queue, "price": round(price, 2), "labels": label})
    return rows


@pytest.fixture
def desk(folder):
    for name, rows in (("train", tickets(0, 400)), ("test", tickets(1, 200))):
        write_csv(f"{name}.csv", [rows[0], *(row.values() for row in rows)])
    data = {"train": "train.csv", "test": "test.csv", "features": ["queue", "price"]}
    recipe = {"data": data, "tokenizer": "english"}
    Path("recipe.yaml").write_text(json.dumps(recipe))
    return recipe


def trained(recipe, *components):
    return textmine.train(load_project(recipe, registry=Registry(components=components)))


@pytest.mark.parametrize("model", ["svm", "auto"])
def test_models_learn_from_categories_and_numbers(desk, model):
    results, pipeline = experiment(desk | {"model": model})
    assert results["runs"][0]["metrics"]["accuracy"] > 0.9
    rows = tickets(1, 200)
    answers = ["".join(p["labels"]) for p in pipeline.predict(rows)]
    right = np.mean([answer == row["labels"] for answer, row in zip(answers, rows, strict=True)])
    assert right == results["runs"][0]["metrics"]["accuracy"]


def test_columns_reach_every_interface(desk):
    cli("run", "recipe.yaml", "--set", "model=svm")
    model, ticket = "output/model.textmine", {"text": "w1x", "Queue": "2.0", "price": None}
    assert "queue" in json_lines(cli("predict", model, "test.csv", "--explain"))[0]
    assert textmine.load(model).explain(ticket)["for"][0]["column"] == "queue"
    assert "queue: 2" in cli("explain", model, "w1x", "--column", "queue=2", "--column", "price=")
    assert len(cli("suggest", model, "test.csv", "-n", 3).splitlines()) == 4
    with served(model) as (_, client):
        reply = client.post("/predict", json={"texts": [ticket]}).json()
        assert reply["predictions"][0]["labels"] == ["urgent"]
        assert client.post("/explain", json={"text": ticket}).json()["for"][0]["column"] == "queue"
        refusal = client.post("/predict", json={"texts": ["w1x"]})
        assert refusal.status_code == 422 and "no column 'queue'" in refusal.json()["detail"]
        form = {"text": "w1x", "metadata_queue": "2", "metadata_price": "9"}
        suggested = client.post("/v1/projects/model/suggest", data=form).json()
        assert suggested["results"][0]["uri"] == "urgent"
        assert client.post("/v1/projects/model/suggest", data={"text": "w1x"}).status_code == 400
    with served("recipe.yaml") as (_, client):
        assert client.post("/workbench/try", json={"text": "w1x", "label": ""}).is_success
        queue = {"kind": "doubtful", "tab": "a", "had": []}
        assert client.post("/workbench/queue", json=queue).json()["questions"]


def test_a_document_that_lacks_a_column_is_named(desk):
    pipeline = textmine.train(desk | {"model": "svm"})
    whole = {"text": "w1x", "queue": 2, "price": pandas.NA}
    with pytest.raises(TextmineError, match="Document t7 has no column 'price'"):
        pipeline.predict([whole, {"id": "t7", "text": "w1x", "queue": 2}])
    with pytest.raises(TextmineError, match="no column 'queue'"):
        pipeline.predict(["w1x"])
    unknown, empty = pipeline.predict([whole | {"text": "zzz"}, whole | {"text": " "}])
    assert (unknown["labels"], empty["note"]) == (["urgent"], "The text is empty.")


def test_a_column_of_numbers_among_the_texts_is_read_as_a_feature(desk):
    desk["data"] |= {"text": ["text", "queue"], "features": []}
    pipeline = textmine.train(desk | {"model": "svm"})
    assert "read as `features`: queue" in pipeline.notes[0]
    assert pipeline.predict([{"text": "w1x", "queue": 2}])[0]["labels"] == ["urgent"]
    with pytest.raises(TextmineError, match="no column 'queue'"):
        pipeline.predict(["w1x"])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model=llda", "llda learns from the text alone"),
        ("data.features=labels", "holds the labels"),
        ("data.features=prize", "no column 'prize'.*It has: text, queue, price"),
        ("features=[{name: columns, columns: queue}]", "given twice"),
        ("features=[colums]", "no featurizer is named 'colums'"),
    ],
)
def test_mistakes(desk, setting, message):
    with pytest.raises(TextmineError, match=message):
        cli("train", "recipe.yaml", "--set", setting)


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("12", 12),
        ("-1,5", -1.5),
        (".5", 0.5),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("1 234 567", 1234567),
        ("2e3", 2000),
        ("1e999", None),
        ("nan", None),
        ("1.2.3", None),
        ("-", None),
        ("-$912.30", -912.3),
        ("900 EUR", 900),
    ],
)
def test_numbers_as_people_write_them(cell, number):
    assert cell_number(cell) == number


@pytest.mark.parametrize(
    ("column", "cell", "number"),
    [
        (["950", "12.5"], "1,100", 1100),
        (["950", "12,5"], "1,100", 1.1),
        (["950", "12,5"], "1.100", 1100),
        (["950", "2.300"], "1.100", 1100),
        (["0.950", "2.300"], "1.100", 1.1),
        (["1.950", "2.300"], "1.100", 1.1),
    ],
)
def test_a_column_settles_what_a_mark_means(column, cell, number):
    assert cell_number(cell, grouping_mark(column)) == number


def test_an_explanation_names_what_only_a_featurizer_reads():
    class Code(Featurizer):
        name = "code"

        def extract(self, documents):
            return [["51" in text] for text in documents.texts]

    rows = [(f"error {code}{i}", str(code)) for i in range(10) for code in (51, 72)]
    recipe = {"data": {"train": rows}, "tokenizer": "english", "features": "code", "model": "svm"}
    assert trained(recipe, Code).explain("error 512")["for"][0]["word"] == "512"


def test_a_number_lies_between_two_knots_whatever_its_unit():
    cells = [str(n) for n in range(101)]
    small, large = (Scheme().fit([c + zeros for c in cells]) for zeros in ("", "000"))
    block = small.transform(["25", "", "1000"])[1].toarray()
    assert block[0, 2:4].tolist() == [0.5, 0.5]
    assert block.sum(axis=1).tolist() == [1, 0, 1]
    assert np.allclose(large.transform(["25000"])[1].toarray(), block[:1])


class Seen(Featurizer):
    """Whether a document's first word opened a training document."""

    name = "seen"
    extracted = 0

    def extract(self, documents):
        Seen.extracted += len(documents)
        return [text.split()[0] for text in documents.texts]

    def fit(self, extracted):
        self.words_ = sorted(set(extracted))

    def transform(self, extracted):
        return [word in self.words_ for word in extracted]


class OnlySeen(Model):
    """Reads one plugin's block by its name."""

    name = "only-seen"
    needs = {"seen", "labels"}

    def fit(self, training):
        assert training.features.characters is training.features.keywords is None
        self.width_ = len(training.label_ids)

    def score(self, features):
        return np.tile(features.added["seen"], self.width_)


def test_a_featurizer_reads_once_and_learns_from_the_training_part_alone(folder):
    write_csv("test.csv", [("text", "labels"), ("Unseen goal", "sport")])
    data = {"train": "news.csv", "test": "test.csv"}
    recipe = {"data": data, "tokenizer": "english", "features": ["seen"], "model": "svm"}
    Seen.extracted = 0
    _, pipeline = experiment(load_project(recipe, registry=Registry(components=[Seen])))
    assert Seen.extracted == 37
    assert pipeline.featurizers_.members_["seen"].words_ == ["The"]


def test_a_model_names_its_blocks_and_gets_no_other(folder):
    recipe = {"data": {"train": "news.csv"}, "tokenizer": "english", "model": "only-seen"}
    assert list(trained(recipe, Seen, OnlySeen).featurizers_.members_) == ["terms", "seen"]
    with pytest.raises(TextmineError, match="only-seen needs 'seen', which is neither"):
        trained(recipe, OnlySeen)


def test_the_bundled_blocks_can_be_added_too(folder):
    recipe = {"data": {"train": "news.csv"}, "tokenizer": "english", "model": "svm"}
    assert textmine.train(recipe).predict(["strikerr"])[0]["labels"] == []
    pipeline = textmine.train(recipe | {"features": ["characters", "keywords"]})
    assert pipeline.predict(["strikerr"])[0]["labels"] == ["sport"]


def test_features_can_be_replaced_while_they_are_on_a_shelf(folder, monkeypatch):
    class Binary(Model):
        name = "binary"

        def fit(self, training):
            features = replace(training.features, terms=training.features.terms.sign())
            self.sums_ = features[np.arange(len(features))].terms.T @ training.labels

        def score(self, features):
            return features.terms @ self.sums_

    monkeypatch.setattr("textmine.features.shelf.IN_MEMORY", 10)
    pipeline = trained({"data": {"train": "news.csv"}, "model": "binary"}, Binary)
    assert pipeline.predict(["goal"])[0]["labels"] == ["sport"]


def test_a_product_follows_the_format_of_its_matrix():
    x = random_array((6, 6), density=0.5, format="csr", random_state=0)
    y = np.arange(12.0).reshape(6, 2)
    np.testing.assert_allclose(product(x.T, y), x.T @ y, rtol=1e-5)
