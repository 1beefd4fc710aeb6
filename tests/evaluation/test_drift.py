import json
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

import textmine
from support import ROOT, cli, process, write_csv
from textmine import TextmineError
from textmine.evaluation.wording import movement
from textmine.pipeline.reference import Reference, presence

TOPICS = np.random.default_rng(0).dirichlet(np.full(400, 0.05), 5)
WORDS = ["".join(letters) + "x" for letters in product("bcdfghjk", repeat=3)]


def rows(seed, count, labels=(0, 1, 2, 3)):
    random = np.random.default_rng(seed)
    return [
        (" ".join(WORDS[w] for w in random.choice(400, 12, p=TOPICS[k])), f"k{k}")
        for k in random.choice(labels, count)
    ]


def texts(*arguments):
    return [text for text, _ in rows(*arguments)]


@pytest.fixture(scope="module")
def model():
    return textmine.train({"data": {"train": rows(1, 600)}, "model": "svm", "tokenizer": "english"})


def test_like_text_raises_no_alarm_and_a_new_subject_does(model):
    assert not any(textmine.drift(model, texts(seed, 300)).retrain for seed in range(2, 8))
    found = textmine.drift(model, texts(2, 240) + texts(3, 60, [4]))
    assert found.retrain and found.advice.startswith("Retrain")
    assert found.metrics["new-topics"] == pytest.approx(0.2, abs=0.05)
    assert set(found.new_topics[0].keywords[:2]) <= {WORDS[w] for w in TOPICS[4].argsort()[-15:]}
    assert np.sum(list(found.shares.values()), axis=0) == pytest.approx([1, 1])


def test_a_model_from_keywords_has_a_reference_too(folder):
    write_csv("k.csv", [("label", "keywords"), *((k, WORDS[TOPICS[k].argmax()]) for k in range(4))])
    recipe = {"ontology": "k.csv", "data": {"unlabelled": texts(1, 600)}, "tokenizer": "english"}
    model = textmine.train(recipe)
    assert not textmine.drift(model, texts(2, 300)).retrain
    assert textmine.drift(model, texts(2, 300, range(5))).retrain


def test_the_command_and_its_floors(folder, model):
    model.save("m.textmine")
    write_csv("same.csv", [["text"], *zip(texts(2, 300))])
    write_csv("new.csv", [("text", "labels"), *((text, "") for text in texts(2, 300, range(5)))])
    assert "No need to retrain" in cli("evaluate", "m.textmine", "same.csv")
    assert json.loads(cli("evaluate", "m.textmine", "new.csv", "--json"))["retrain"]
    cli("evaluate", "m.textmine", "same.csv", "--floor", "drift=1", "--floor", "confidence=50%")
    assert process("evaluate", "m.textmine", "new.csv", "--floor", "drift=1").returncode == 3
    for asked in (["--floor", "0.8"], ["--floor", "accuracy=0.8"], ["--labels", "topic"]):
        with pytest.raises(TextmineError, match="no column is named"):
            cli("evaluate", "m.textmine", "same.csv", *asked)


def test_labels_under_another_name_are_not_passed_over(folder, model):
    model.save("m.textmine")
    write_csv("a.csv", [("text", "Desk"), *rows(2, 300)])
    with pytest.raises(TextmineError, match="'Desk' seems to hold labels"):
        cli("evaluate", "m.textmine", "a.csv")
    assert "accuracy" in cli("evaluate", "m.textmine", "a.csv", "--labels", "Desk")
    assert "No need" in cli("evaluate", "m.textmine", "a.csv", "--floor", "drift=1")


def test_only_the_training_file_needs_its_column_of_ids(folder):
    write_csv("a.csv", [("ref", "text", "labels"), *((n, *r) for n, r in enumerate(rows(1, 60)))])
    write_csv("b.csv", [("text", "labels"), *rows(2, 40)])
    data = {"train": "a.csv", "test": "b.csv", "id": "ref"}
    textmine.train({"data": data, "model": "svm", "tokenizer": "english"}).save("m.textmine")
    assert "accuracy" in cli("evaluate", "m.textmine", "b.csv")
    with pytest.raises(TextmineError, match="no column is named 'ref'"):
        textmine.train({"data": data | {"train": "b.csv"}, "tokenizer": "english"})


def test_a_model_of_the_first_release_says_that_it_has_no_reference(folder):
    Path("a.csv").write_text("text\nDue gol nel derby\n")
    with pytest.raises(TextmineError, match="no reference"):
        cli("evaluate", ROOT / "tests/stored/format-1/svm.textmine", "a.csv")


def test_few_documents_tell_little(model):
    assert "Give at least 100" in textmine.drift(model, texts(2, 30)).advice
    with pytest.raises(TextmineError, match="at least 20"):
        textmine.drift(model, texts(2, 1))


def test_copies_and_a_new_footer_do_not_move_the_wording(model):
    same = texts(2, 300)
    footed = [f"{text}. Subscribe to the Evening Gull today." for text in same[:100]] + same[100:]
    for changed in (same + same[:100], same + same[:1] * 30, footed):
        assert textmine.drift(model, changed).signs[0].severity < 1


def test_the_surprise_is_that_of_the_products_of_all_pairs():
    random = np.random.default_rng(0)
    counts = [
        csr_array(random.poisson(rate, (n, 12)) + np.eye(n, 12)) for n, rate in ((9, 1), (7, 0.3))
    ]
    old, new = (presence(each).toarray() for each in counts)
    reference = Reference()
    reference.documents_, reference.complete_ = 9, True
    reference.sums_, reference.squares_ = old.sum(axis=0), (old**2).sum(axis=0)
    weights = np.log(new[new > 0].mean() * 16 / np.vstack([old, new]).sum(axis=0)) ** 2

    def mean_product(pairs):
        return np.mean([(a * b) @ weights for a, b in pairs])

    within = mean_product(permutations(new, 2))
    squared = within + mean_product(permutations(old, 2)) - 2 * mean_product(product(old, new))
    means = [mean_product((a, b) for b in np.delete(new, i, 0)) for i, a in enumerate(new)]
    centred = [
        (new[i] * new[j]) @ weights - means[i] - means[j] + within
        for i, j in permutations(range(7), 2)
    ]
    error = np.sqrt(2 * np.square(centred).sum() / 49) * (1 / 7 + 1 / 9)
    assert movement(reference, counts[1], np.zeros(7), np.ones(7)).surprise == pytest.approx(
        squared / error
    )
