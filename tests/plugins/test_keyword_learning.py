"""What `keywords`, `seeded` and `cascade` make of corpora whose structure is known."""

import math

import numpy as np
import pytest

from generated import accuracy, one_keyword_each, text, topical_rows, train, unlabelled, word

pytestmark = pytest.mark.usefixtures("folder")


def test_a_keywords_repeats_add_half_their_logarithm():
    pipeline = train([("goal", "")], [("sport", "goal; coach", "")], model="keywords")
    found = pipeline.predict(["goal", "goal, coach", "goal, " * 8])
    sums = [1, 2, 1 + math.log(8) / 2]
    assert [p["scores"][0] for p in found] == pytest.approx([s / (s + 1) for s in sums], abs=1e-3)


def test_seeded_finds_faint_topics_in_long_texts():
    """Naive Bayes alone, without Fisher's discriminant, does no better than chance here."""
    shape = {"own": 100, "signal": 0.25, "length": 60}
    rows = unlabelled(topical_rows(1, 800, **shape))
    pipeline = train(rows, one_keyword_each(own=100), model="seeded")
    assert accuracy(pipeline, topical_rows(2, 400, **shape)) > 0.7


def test_seeded_spreads_from_a_few_matches_over_several_rounds():
    """About 0.96 of texts, and 0.73 after one round of EM."""
    shape = {"own": 100, "signal": 0.3, "length": 30}
    rows = unlabelled(topical_rows(1, 1500, **shape))
    pipeline = train(rows, one_keyword_each(own=100), model="seeded")
    assert accuracy(pipeline, topical_rows(2, 400, **shape)) > 0.87


def test_seeded_gives_no_label_to_a_subject_that_no_concept_covers():
    shape = {"own": 20, "shared": 400, "signal": 0.7, "length": 30}
    rows = unlabelled(topical_rows(1, 600, **shape))
    pipeline = train(rows, one_keyword_each(3, own=20), model="seeded")
    keywords = {word(20 * k) for k in range(3)}
    test = [row for row in topical_rows(2, 600, **shape) if keywords.isdisjoint(row[0].split())]
    silent = np.array([not p["labels"] for p in pipeline.predict([row[0] for row in test])])
    outside = np.array([row[1] == "k3" for row in test])
    assert silent[outside].mean() > 0.8
    assert silent[~outside].mean() < 0.1


def test_a_thesaurus_distrusts_a_keyword_that_the_labels_contradict():
    rows = [("bank river", "river")] * 20 + [("loan", "loan")] * 20
    concepts = [("bank", "", ""), ("river", "", ""), ("loan", "", ""), ("vault", "", "")]
    pipeline = train(
        [*rows, *[("vault", "")] * 20], concepts, model={"name": "seeded", "max_topics": 0}
    )
    (found,) = pipeline.predict(["bank"], top=4)
    (untried,) = pipeline.predict(["vault"], top=1)
    assert (
        dict(zip(found["labels"], found["scores"], strict=True))["bank"] < untried["scores"][0] / 3
    )


def test_a_cascades_broad_choice_stands_when_the_narrow_one_is_close():
    children = [(f"game{k}x", word(k), "sport") for k in range(4)]
    concepts = [("sport", "goal; coach", ""), ("money", "bank; loan", ""), *children]
    rows = [(word(k), f"game{k}x") for k in range(4)] + [("bank", "money")]
    pipeline = train(rows, concepts, model={"name": "cascade", "broad": "keywords"})
    (found,) = pipeline.predict([f"goal coach bank loan {text([2])}"], top=1)
    assert found["labels"] == ["game2x"]
