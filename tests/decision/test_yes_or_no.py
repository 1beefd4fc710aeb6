"""A threshold for one label, and the result of always giving the commonest."""

import pytest

import textmine
from support import experiment, noisy_rows
from textmine import TextmineError


def rows(seed, no):
    return [(text, "spam" if label == "k0" else no) for text, label in noisy_rows(seed, 400)]


def recipe(no, **more):
    data = {"train": rows(0, no), "test": rows(1, no)}
    return {"data": data, "model": "svm", "tokenizer": "english", **more}


@pytest.mark.parametrize("no", ["ham", "(none)"])
@pytest.mark.parametrize("threshold", [0.15, 0.85])
def test_a_label_is_given_from_its_own_threshold(no, threshold):
    results, pipeline = experiment(recipe(no, decision={"thresholds": {"Spam": threshold}}))
    texts, gold = zip(*rows(1, no), strict=True)
    ranked = pipeline.predict(texts, top=2)
    scores = [dict(zip(p["labels"], p["scores"], strict=True))["spam"] for p in ranked]
    found = pipeline.predict(texts)
    for score, p in zip(scores, found, strict=True):
        if abs(score - threshold) > 1e-3 and "unlike" not in p.get("note", ""):
            otherwise = [] if no == "(none)" else [no]
            assert p["labels"] == (["spam"] if score > threshold else otherwise)
    assert any(min(threshold, 0.5) < score < max(threshold, 0.5) for score in scores)
    right = [(p["labels"] or ["(none)"]) == [label] for p, label in zip(found, gold, strict=True)]
    assert results["runs"][0]["metrics"]["accuracy"] == pytest.approx(sum(right) / len(right))
    plain = textmine.train(recipe(no))
    assert plain.with_decision(thresholds={"spam": threshold}).predict(texts) == found


def test_a_threshold_names_a_label():
    with pytest.raises(TextmineError, match="no label is named 'spma'"):
        textmine.train(recipe("ham", decision={"thresholds": {"spma": 0.3}}))


@pytest.mark.parametrize("no", ["ham", "(none)"])
def test_the_commonest_answer_stands_beside_the_result(no):
    (run,) = experiment(recipe(no, metrics=["accuracy", "roc-auc"]))[0]["runs"]
    share = sum(label == no for _, label in rows(1, no)) / 400
    assert run["baseline"] == pytest.approx({"accuracy": share, "roc-auc": 0.5})
    assert run["metrics"]["roc-auc"] > 0.8


def test_the_scores_of_two_labels_sum_to_one():
    rows = [(text, "yes" if label == "k0" else "no") for text, label in noisy_rows(0, 400)]
    model = textmine.train({"data": {"train": rows}, "model": "svm", "tokenizer": "english"})
    answers = model.predict([text for text, _ in noisy_rows(1, 300)], top=2)
    assert all(sum(answer["scores"]) == pytest.approx(1, abs=1e-3) for answer in answers)
