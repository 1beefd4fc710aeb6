import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize

import textmine
from support import cli, component, json_lines, noisy_rows, topical_counts, training, write_csv
from textmine import Pair, TextmineError
from textmine.toolkit import Logistic

TEXTS, GOLD = zip(*noisy_rows(2, 4000), strict=True)


def train(rows, **recipe):
    write_csv("train.csv", [("text", "labels"), *rows])
    textmine.train({"data": {"train": "train.csv"}, "tokenizer": "english", **recipe}).save(
        "m.textmine"
    )
    return textmine.load("m.textmine")


def right(predictions):
    return np.array(
        [p["labels"] == [gold] for p, gold in zip(predictions, GOLD, strict=True) if p["labels"]]
    )


def test_logistic_regression_reaches_scipys_minimum():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 3)) * [1, 10, 0.1] + 5
    y = x[:, 0] + random.normal(size=200) > 5
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))
    standard = (x - x.mean(axis=0)) / x.std(axis=0)

    def loss(w):
        z = standard @ w[1:] + w[0]
        return np.sum(np.log1p(np.exp(z)) - targets * z) + 2 * w[1:] @ w[1:] / 2

    w = minimize(loss, np.zeros(4)).x
    np.testing.assert_allclose(
        Logistic().fit(x, y, 2).predict(x), 1 / (1 + np.exp(-standard @ w[1:] - w[0])), atol=1e-3
    )


def test_folds_hold_each_labelled_document_out_once_with_its_copies():
    counts, y = topical_counts(0)
    labels = np.eye(4)[y] * (np.arange(150) < 120)[:, None]
    given = replace(training(counts, labels), digests=np.arange(150) % 40)
    assert sorted(given.folds.rows) == list(range(120))
    assert sum(len(set(given.digests[part])) for part in given.folds.parts) == 40
    pair = Pair(model=component("model", "llda"), classifier=component("classifier", "llda-c"))
    part = given.folds.parts[0]
    alone = pair.fitted(given.rows(np.setdiff1d(range(120), part))).score(given.features[part])
    np.testing.assert_allclose(pair.held_out_scores(given)[: len(part)], alone)


@pytest.mark.parametrize(
    "recipe",
    [{"model": m} for m in ("auto", "svm", "llda", "dcm", "seeded")]
    + [{"model": "llda", "classifier": "sllda-c"}],
)
def test_confidence_is_calibrated_and_precision_is_met(folder, recipe):
    pipeline = train(noisy_rows(1, 2000), **recipe)
    predictions = pipeline.predict(TEXTS)
    assert "calibrated" not in predictions[0]
    sure, hits = np.array([p["scores"][0] for p in predictions if p["scores"]]), right(predictions)
    assert abs(np.bincount((sure * 10).astype(int), hits - sure)).sum() / len(sure) < 0.04
    # Counts of words come in a few steps, and none need lie near the target.
    asked, most = (0.9, 1) if "classifier" in recipe else (0.95, 0.98)
    strict = pipeline.with_decision(min_precision=asked)
    hits = right(strict.predict(TEXTS))
    assert asked - 0.02 < hits.mean() <= most
    assert len(hits) / len(TEXTS) == pytest.approx(strict.decision_.answered, abs=0.06)
    for prediction in pipeline.predict(TEXTS[:50], top=4):
        assert prediction["scores"] == sorted(prediction["scores"], reverse=True)
        assert sum(prediction["scores"]) <= 1.001


@pytest.mark.parametrize("model", ["auto", "svm", "llda"])
def test_learned_thresholds_beat_one_label(folder, model):
    pipeline = train(noisy_rows(1, 1500, several=True), model=model)
    texts, gold = zip(*noisy_rows(2, 1500, several=True), strict=True)

    def f1(predictions):
        pairs = [
            (set(p["labels"]), set(g.split(";"))) for p, g in zip(predictions, gold, strict=True)
        ]
        return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)

    assert f1(pipeline.predict(texts)) > f1(pipeline.predict(texts, top=1)) + 0.03
    assert pipeline.predict(texts[7:8])[0] == pipeline.predict(texts)[7] | {"id": "1"}


def test_predict_overrides_the_recipe(folder):
    train(noisy_rows(1, 300), model="svm", decision={"min_precision": 0.97})

    def labels(*options):
        return [
            row["labels"] for row in json_lines(cli("predict", "m.textmine", "train.csv", *options))
        ]

    assert [] in labels()
    assert {len(found) for found in labels("--threshold", 0, "--max-labels", 2)} == {2}
    given = {"".join(found) for found in labels("--threshold", 0, "--never", "K0")}
    assert given == {"", "k1", "k2", "k3"}
    assert {found[0] for found in labels("--top", 1, "--never", "K0")} == {"k1", "k2", "k3"}
    with pytest.raises(TextmineError, match="at most 1"):
        labels("--threshold", 50)


def test_run_reports_the_share_that_will_be_answered(folder):
    write_csv("news.csv", [("text", "labels"), *noisy_rows(1, 300)])
    printed = cli("run", "recipe.yaml", "--set", "model=svm", "--set", "decision.min_precision=0.8")
    decision = json.loads(Path("output/results.json").read_bytes())["decision"]
    assert 0 < decision["answered"] < 1
    assert f"{decision['answered']:.0%} of documents will get a label" in printed


def test_too_few_labels_are_said_to_be_so(folder):
    assert train(noisy_rows(1, 30)).predict(TEXTS[:1])[0]["calibrated"] is False
    assert "not probabilities" in cli("train", "recipe.yaml")
    with pytest.raises(TextmineError, match="needs at least 50 labelled"):
        train(noisy_rows(1, 30), decision={"min_precision": 0.9})
