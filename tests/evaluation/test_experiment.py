import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import t

import textmine
from support import NEWS, cli, experiment, noisy_rows, write_csv
from textmine.evaluation.splits import split
from textmine.models.folds import shuffled
from textmine_llda import LabeledLda


def run(data=None, **recipe):
    data = {"train": "news.csv", **(data or {})}
    return experiment({"data": data, "tokenizer": "english", **recipe})


@given(st.lists(st.integers(0, 9), min_size=2), st.floats(0.01, 0.99), st.integers(0, 99))
def test_splits_never_separate_copies(digests, share, seed):
    assume(len(set(digests)) > 1)
    digests = np.array(digests)
    train, test = split(
        shuffled(np.arange(len(digests)), digests, np.random.default_rng(seed)), digests, share
    )
    assert sorted([*train, *test]) == list(range(len(digests)))
    assert len(train) and len(test) and not set(digests[train]) & set(digests[test])


def test_a_test_file(folder):
    tests = [NEWS[0], ("bank loan", "SPORT"), ("zzz", "money"), ("rain", "weather"), ("goal", "")]
    write_csv("test.csv", [("text", "labels"), *tests])
    results, pipeline = run({"test": "test.csv"}, model="svm", metrics=["accuracy"])
    first = results["runs"][0]
    assert first["metrics"] == {"accuracy": 0.25}
    assert [tuple(cell.values()) for cell in first["confusion"]] == [
        ("money", None, 1),
        ("sport", "money", 1),
        ("sport", "sport", 1),
        ("weather", None, 1),
    ]
    notes = " ".join(results["notes"])
    assert "only in the test data: weather" in notes
    assert "copy of a training document's: 1" in notes
    assert "Test documents without a label, left out: 1" in notes
    assert "rain" not in pipeline.featurizers_.terms.vocabulary_.terms_
    assert pipeline.labels_ == ["health", "money", "sport"]


def test_rounds_sizes_and_comparisons(folder, monkeypatch):
    fits, fit = [], LabeledLda.fit
    monkeypatch.setattr(LabeledLda, "fit", lambda s, x: (fits.append(len(x.features)), fit(s, x)))
    results, _ = run(
        model="llda",
        compare=[{"classifier": "sllda-c"}, {"model": {"name": "svm", "c": 2}}],
        evaluate={"rounds": 2, "test_share": 0.25, "sizes": [20, 999]},
    )
    assert fits == [27, 27, 15, 15, 36]  # The two classifiers share each fit; the last is on all.
    assert [r["name"] for r in results["runs"]] == ["llda + llda-c", "llda + sllda-c", "svm(c=2.0)"]
    assert "999" in results["notes"][0]
    for each in results["runs"]:
        assert each["metrics"]["accuracy"] == pytest.approx(np.mean(each["rounds"]["accuracy"]))
        assert [point["size"] for point in each["curve"]] == [20]
        assert sum(label["documents"] for label in each["labels"]) == 18


def test_content_complexity(folder):
    mixed = "goal match coach bank loan profit"
    write_csv(
        "test.csv",
        [("text", "labels"), ("goal match", "sport"), (mixed, "health"), ("bank", "health")],
    )
    results, _ = run(
        {"test": "test.csv"}, model="svm", compare=[{"model": {"name": "llda", "alpha": 0.1}}]
    )
    health, sport = results["runs"][0]["complexity"]["labels"]
    assert (health["wrong_scc"], health["wrong_hcc"], health["scc_share_right"]) == (1, 1, None)
    assert (sport["right_scc"], sport["scc_share"]) == (1, 1)


@pytest.mark.parametrize("data", [{"test": "test.csv"}, {}])
def test_intervals_and_differences(folder, data):
    write_csv("news.csv", [("text", "labels"), *noisy_rows(1, 600)])
    write_csv("test.csv", [("text", "labels"), *noisy_rows(2, 1000)])
    rivals = [{"model": {"name": "svm", "c": 0.501}}, {"model": {"name": "svm", "top_terms": 3}}]
    first, twin, poor = run(data, model="svm", compare=rivals, metrics=["accuracy"])[0]["runs"]
    accuracy, (low, high) = first["metrics"]["accuracy"], first["intervals"]["accuracy"]
    spread = np.std(first["rounds"]["accuracy"], ddof=not data)
    expected = (
        1.96 * np.sqrt(accuracy * (1 - accuracy) / 1000)
        if data
        else t.ppf(0.975, 4) * spread * np.sqrt(1 / 5 + 1 / 4)
    )
    assert (accuracy - low, high - accuracy) == pytest.approx((expected, expected), rel=0.2)
    assert twin["differences"]["accuracy"]["within_noise"]
    assert not poor["differences"]["accuracy"]["within_noise"]


def test_a_search_chooses_on_the_training_data_alone(folder):
    write_csv("news.csv", [("text", "labels"), *noisy_rows(1, 300)])
    search = {"model.top_terms": [2, 80, 5], "vocabulary.min_documents": [1, 2]}
    recipe = {
        "data": {"train": "news.csv", "test": "absent.csv"},
        "tokenizer": "english",
        "model": "svm",
        "search": search,
    }
    pipeline = textmine.train(recipe)
    assert pipeline.recipe_["model"]["top_terms"] == 80
    assert "Of 6 candidates" in pipeline.notes[0]
    assert "model.top_terms: 80" in cli(
        "run", "recipe.yaml", "--set", "model=svm", "--set", "search={model.top_terms: [2, 80]}"
    )
    with pytest.raises(textmine.TextmineError, match="Did you mean 'top_terms'"):
        textmine.train(recipe | {"search": {"model.top_term": [1]}})
