import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import textmine
from support import (
    NEWS,
    cli,
    component,
    experiment,
    noisy_rows,
    served,
    topical_counts,
    training,
    write_csv,
)
from textmine import Model, Outcome, TextmineError, Tfidf
from textmine.recipe.edits import digest
from textmine.recipe.loading import load_project
from textmine.recipe.registry import Registry
from textmine.toolkit import Logistic, indicator

OFF_TOPIC = [(f"Rain and wind on day d{i}x", "(None)") for i in range(12)]


class Spy(Model):
    name = "spy"
    needs = {"terms", "labels"}

    def fit(self, training):
        self.states_ = [
            int(s.sum()) for s in (training.labelled, training.none, training.unlabelled)
        ]
        self.labels_ = list(training.label_ids)

    def score(self, features):
        return np.zeros((len(features), len(self.labels_)))


@pytest.mark.parametrize(
    ("more", "states"),
    [((), [48, 0, 0]), (["none"], [36, 12, 0]), (["unlabelled"], [48, 0, 1])],
)
def test_a_model_is_given_the_states_that_it_asks_for(more, states, monkeypatch):
    monkeypatch.setattr(Spy, "needs", {*Spy.needs, *more})
    recipe = {"data": {"train": [*NEWS, *OFF_TOPIC, ("goal", "")]}, "model": "spy"}
    model = textmine.train(load_project(recipe, registry=Registry(components=[Spy]))).pair_.model_
    assert model.states_ == states
    assert model.labels_[3:] == ([] if "none" in more else ["(none)"])


def test_folds_hold_out_none_and_hide_it():
    counts, labels = topical_counts(0, documents=40)
    whole = training(counts, np.eye(4)[labels] * (np.arange(40) < 20)[:, None])
    whole = replace(whole, none=(np.arange(40) >= 20) & (np.arange(40) < 30))
    assert sorted(whole.folds.rows) == list(range(30))
    hidden = whole.hiding(np.array([0, 20]))
    assert np.flatnonzero(hidden.unlabelled).tolist() == [0, 20, *range(30, 40)]


def test_in_a_test_no_answer_is_right_for_none(folder):
    tests = [("zzz", "(none)"), ("goal", "（NONE）"), ("bank", "money"), ("yyy", "money")]
    write_csv("test.csv", [("text", "labels"), *tests])
    Path("recipe.yaml").write_text(
        "data: {train: news.csv, test: test.csv}\nmodel: svm\n"
        "metrics: [accuracy, micro-precision, precision@1]"
    )
    assert "(none)" in cli("run", "recipe.yaml")
    results = json.loads(Path("output/results.json").read_text())
    evaluated = json.loads(cli("evaluate", "output/model.textmine", "test.csv", "--json"))
    for run in (results["runs"][0], evaluated):
        assert run["metrics"] == {"accuracy": 0.5, "micro-precision": 0.5, "precision@1": 0.5}
        cells = [(cell["gold"], cell["given"]) for cell in run["confusion"]]
        assert cells[:2] == [("(none)", "(none)"), ("(none)", "sport")]
    assert results["data"]["none"] == 2
    assert "(none), taken for sport" in Path("output/report.html").read_text()


def test_none_beside_a_label_is_a_mistake(folder):
    write_csv("news.csv", [("text", "labels"), *NEWS, ("goal", "sport; (none)")])
    with pytest.raises(TextmineError, match=r"line 38: \(none\) stands beside the label 'sport'"):
        cli("check", "recipe.yaml")


def test_the_workbench_labels_a_document_none(folder):
    with served("recipe.yaml") as (_, client):
        action = {"do": "label", "digests": [digest(NEWS[0][0])], "labels": ["(none)"]}
        assert client.post("/workbench/act", json={"key": "a", "action": action}).is_success
        action["labels"].append("sport")
        refusal = client.post("/workbench/act", json={"key": "b", "action": action})
        assert refusal.status_code == 422
    data = json.loads(cli("check", "recipe.yaml", "--json"))["data"]
    assert (data["train"], data["none"]) == (36, 1)


def disputed(sport, money):
    """One word, which as many rows give to each of two labels."""
    rows = [{"text": text, "labels": label, "w": ""} for text, label in NEWS]
    for i in range(10):
        rows.append({"text": f"transfer a{i}x", "labels": "sport", "w": sport})
        rows.append({"text": f"transfer b{i}x", "labels": "money", "w": money})
    return {"data": {"train": rows, "weight": "w"}, "tokenizer": "english"}


@pytest.mark.parametrize("model", ["svm", "auto", "seeded"])
@pytest.mark.parametrize(("sport", "money", "answer"), [(5, "0,2", "sport"), (0, 1, "money")])
def test_the_heavier_rows_win(model, sport, money, answer):
    pipeline = textmine.train(disputed(sport, money) | {"model": model})
    assert pipeline.predict(["transfer"], top=1)[0]["labels"] == [answer]


def test_only_the_ratios_of_weights_matter():
    def scores(unit):
        rows = [
            {"text": text, "labels": labels, "w": unit * (1 + i % 3)}
            for i, (text, labels) in enumerate(noisy_rows(0, 200, several=True))
        ]
        recipe = {"data": {"train": rows, "weight": "w"}, "tokenizer": "english"}
        return textmine.train(recipe).predict(["w1x w2x w3x"], top=3)[0]["scores"]

    assert scores(1000) == pytest.approx(scores(0.001), abs=1e-3)


@pytest.mark.parametrize("setting", ["model=llda", "compare=[dcm]"])
def test_a_model_that_cannot_use_weights_says_so_before_reading(folder, setting):
    with pytest.raises(TextmineError, match="cannot use weights"):
        load_project("recipe.yaml", ["data={train: absent.csv, weight: w}", "tokenizer=", setting])


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [("w", "-1", "line 2: the weight '-1'"), ("w", "x", "weight 'x'"), ("ww", 1, "Did you mean")],
)
def test_mistakes_in_the_weights(folder, column, cell, message):
    write_csv("news.csv", [("text", "labels", column), *((*row, cell) for row in NEWS)])
    with pytest.raises(TextmineError, match=message):
        cli("check", "recipe.yaml", "--set", "data.weight=w")


def test_a_tests_weights_count_in_its_metrics(folder):
    write_csv("news.csv", [("text", "labels", "w"), *((*row, 1) for row in NEWS)])
    write_csv("test.csv", [("text", "labels", "w"), ("goal", "sport", 3), ("bank", "sport", 1)])
    data = {"train": "news.csv", "test": "test.csv", "weight": "w"}
    results, pipeline = experiment({"data": data, "model": "svm"})
    pipeline.save("m.textmine")
    evaluated = json.loads(cli("evaluate", "m.textmine", "test.csv", "--json"))
    for run in (results["runs"][0], evaluated):
        assert run["metrics"]["accuracy"] == 0.75
        assert run["labels"][-1]["documents"] == 2


@given(st.lists(st.tuples(st.sets(st.integers(0, 3), max_size=2), st.integers(1, 3)), min_size=1))
def test_every_metric_counts_a_weight_as_repeats(rows):
    gold = indicator([[0], *(sorted(labels) for labels, _ in rows)], 4)
    weights = np.array([1, *(weight for _, weight in rows)])
    random = np.random.default_rng(len(rows))
    ranked = np.array([random.permutation(4) for _ in weights])
    scores = -np.sort(-random.random(ranked.shape))
    outcome = Outcome(gold, ranked, scores, scores > 0.6)
    repeated = outcome[np.arange(len(weights)).repeat(weights)]
    for metric in METRICS:
        weighted = metric.measure(replace(outcome, weights=weights / 7))
        assert weighted == pytest.approx(metric.measure(repeated), nan_ok=True), metric.name


METRICS = [cls() for cls in Registry().components("metric") if cls.weighted]


def test_the_weighted_svm_equals_scikit_learns():
    counts, labels = topical_counts(2)
    weights = np.random.default_rng(0).exponential(size=len(labels))
    weighted = replace(training(counts, labels), weights=weights)
    model = component("model", "svm", c=1, balanced=False)
    model.fit(weighted)
    x = Tfidf().fit(weighted.features.terms).transform(weighted.features.terms)
    oracle = LinearSVC(tol=1e-6).fit(x, labels, sample_weight=weights)
    np.testing.assert_allclose(
        model.score(weighted.features), oracle.decision_function(x), atol=0.05
    )


def test_the_weighted_logistic_regression_equals_scikit_learns():
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 3))
    y = x @ [1, -1, 0] + random.logistic(size=2000) > 0
    weights = np.where(y, 3, 1) * random.random(2000)
    ours = Logistic().fit(x, y, weights=weights).predict(x)
    theirs = LogisticRegression().fit(x, y, sample_weight=weights).predict_proba(x)[:, 1]
    np.testing.assert_allclose(ours, theirs, atol=0.01)
