import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmine
from support import NEWS, write_csv
from textmine.decision.kernels import best_columns

PAIRS = [
    {"model": "auto"},
    {"model": "svm"},
    {"model": "llda"},
    {"model": "dcm", "classifier": "cmn"},
    {"model": {"name": "sbdcm", "count": 3}},
    {"model": "seeded"},
    {"model": "llda", "classifier": "sllda-c"},
    {"model": "llda", "classifier": {"name": "llda-c", "inference": "gibbs"}},
]


def train(**recipe):
    return textmine.train(
        {"data": {"train": "news.csv"}, "tokenizer": "english", "model": "svm", **recipe}
    )


@pytest.mark.parametrize("pair", PAIRS)
def test_scores_depend_on_the_text_alone(folder, pair, monkeypatch):
    text = "The coach took a bank loan to the new stadium"
    pipeline = train(**pair)
    alone = pipeline.predict([text], top=3)[0]
    assert alone["scores"] == sorted(alone["scores"], reverse=True)
    monkeypatch.setattr("textmine.corpus.corpus.BATCH_DOCUMENTS", 7)
    for workers in ("1", "4"):
        monkeypatch.setenv("TEXTMINE_WORKERS", workers)
        train(**pair).save(f"{workers}.textmine")
        others = [text for text, _ in NEWS] * 3
        among = textmine.load(f"{workers}.textmine").predict([*others, text, *others], top=3)
        assert among[len(others)] == alone | {"id": str(len(others) + 1)}
    assert (folder / "1.textmine").read_bytes() == (folder / "4.textmine").read_bytes()


@pytest.mark.parametrize("pair", PAIRS)
def test_rows_without_an_answer_say_why(folder, pair):
    predictions = train(**pair).predict(["", "of by", "zzz", None, "goal"], top=1)
    assert [p["labels"] for p in predictions] == [[], [], [], [], ["sport"]]
    assert len({p["note"] for p in predictions[:3]}) == 3
    assert "note" not in predictions[-1]


def test_the_decision(folder):
    def labels(**decision):
        return train(decision=decision).predict(["goal match coach bank"])[0]["labels"]

    assert labels() == ["sport"]
    assert labels(never=["Sport"]) == []
    assert labels(never=["Sport"], none=False) == ["money"]
    assert labels(threshold=0.999) == []
    assert labels(threshold=0, max_labels=2) == ["sport", "money"]
    with pytest.raises(textmine.TextmineError, match=r"decision\.never.*Did you mean 'sport'"):
        labels(never=["sprt"])


@pytest.mark.parametrize("pair", PAIRS)
def test_several_labels_a_document(folder, pair):
    both = [(f"{a} {b}", f"{x};{y}") for (a, x), (b, y) in zip(NEWS[::3], NEWS[1::3], strict=True)]
    write_csv("news.csv", [("text", "labels"), *NEWS, *both])
    found = train(**pair).predict(["goal match bank loan"], top=None)[0]["labels"]
    assert {"sport", "money"} & set(found)
    assert len(found) > 1 or pair.get("classifier") == "sllda-c" or pair["model"] == "seeded"


@given(
    st.lists(st.lists(st.integers(-2, 3), min_size=6, max_size=6), min_size=1), st.integers(1, 6)
)
def test_best_columns_is_a_stable_sort(rows, depth):
    scores = np.array(rows, float)
    columns, _ = best_columns(scores, np.zeros(len(rows), bool), depth, -np.inf)
    assert (columns == np.argsort(-scores, kind="stable")[:, :depth]).all()


def test_threads_and_forks(folder):
    pipeline, texts = train(), [f"{text} word{i}" for i, (text, _) in enumerate(NEWS * 300)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(pipeline.predict, [texts] * 4))
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    child = context.Process(target=lambda: queue.put(pipeline.predict(texts)))
    child.start()
    assert results == [queue.get(timeout=60)] * 4
    child.join()
    with context.Pool(2) as pool:
        assert pool.map(pipeline.predict, [texts] * 2) == results[:2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no document in it"),
        ([("goal", "")], "no document has a label"),
        ([("goal", "a")], "same label"),
        ([("the", "a"), ("of", "b")], "no term"),
    ],
)
def test_data_that_cannot_teach(folder, rows, message):
    write_csv("news.csv", [("text", "labels"), *rows])
    with pytest.raises(textmine.TextmineError, match=message):
        train()


def test_another_decision_shares_the_matchers_but_not_the_fingerprint():
    pipeline = textmine.train({"ontology": "news", "tokenizer": "english", "focus": "Acme"})
    assert pipeline.predict(["Acme plays football"])[0]["labels"]
    fingerprint, other = pipeline.fingerprint, pipeline.with_decision(threshold=1)
    assert other.featurizers_ is pipeline.featurizers_ and other.passages is pipeline.passages
    assert other.predict(["Acme plays football"])[0]["labels"] == []
    assert other.fingerprint != fingerprint


@pytest.mark.parametrize("doubled, most", [(6, 1), (200, 2)])
def test_stray_second_labels_leave_the_model_giving_one(doubled, most):
    rows = [(f"apple pear {n}", ["fruit"]) for n in range(700)]
    rows += [(f"hammer nail {n}", ["tool"]) for n in range(700)]
    rows += [(f"apple hammer {n}", ["fruit", "tool"]) for n in range(doubled)]
    recipe = {"model": "svm", "tokenizer": "english", "decision": {"none": False}}
    model = textmine.train({"data": {"train": rows}, **recipe})
    assert len(model.predict(["apple hammer"])[0]["labels"]) == most
