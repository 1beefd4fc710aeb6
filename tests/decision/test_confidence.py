"""Confidence and learned thresholds, on corpora where the true probabilities are known."""

import numpy as np
import pytest

from generated import micro_f1, topical_rows, train

pytestmark = pytest.mark.usefixtures("folder")

SVM = {"name": "svm", "balanced": False, "c": 0.05}


def tagged(seed, documents, chances, sure=True):
    """A text shows its subject. Each of the subject's tags applies by chance alone."""
    random, rows = np.random.default_rng([seed, 1]), []
    for text, subject in topical_rows(seed, documents, own=5, shared=0, length=8, signal=1):
        tags = [f"{subject}t{t}" for t, chance in enumerate(chances) if random.random() < chance]
        rows.append((text, ";".join([subject] * sure + tags)))
    return rows


def test_learned_thresholds_are_as_good_as_the_best_fixed_one():
    """Tags that are right two times in five are worth giving here, and the rarer ones are not."""
    chances = [0.4] * 5 + [0.15] * 5
    pipeline, test = train(tagged(1, 600, chances), model=SVM), tagged(2, 300, chances)
    texts = [row[0] for row in test]
    low, *middle, half = (
        micro_f1(pipeline.with_decision(threshold=t).predict(texts), test)
        for t in (0.1, 0.2, 0.3, 0.4, 0.5)
    )
    learned = micro_f1(pipeline.predict(texts), test)
    assert learned > max(middle) - 0.04
    assert learned > max(low, half + 0.08)


def test_the_best_label_is_given_even_below_its_learned_threshold():
    rows = tagged(1, 300, [0.3] * 3)
    random = np.random.default_rng(0)
    rows += [("vague", f"rare{k}") for k in random.integers(30, size=100)]
    (found,) = train(rows, model=SVM, decision={"none": False}).predict(["vague"])
    assert len(found["labels"]) == 1
    assert found["scores"][0] < 0.1


def test_the_second_label_is_as_often_right_as_its_confidence_says():
    """Subjects come in pairs that share their words, so the second label has the rest."""

    def rows(seed):
        random = np.random.default_rng([seed, 1])
        subjects = topical_rows(seed, 500, own=5, shared=0, length=8, signal=1)
        return [(text, f"{subject}{random.choice(['a', 'b'])}") for text, subject in subjects]

    found = train(rows(1), model="svm").predict([row[0] for row in rows(2)], top=3)
    assert np.mean([p["scores"] for p in found], axis=0) == pytest.approx([0.5, 0.5, 0], abs=0.1)


@pytest.mark.parametrize("model", ["svm", "dcm", "llda"])
def test_without_calibration_better_labels_still_have_more_confidence(model):
    pipeline = train(topical_rows(1, 40, own=5, signal=0.6), model=model)
    found = pipeline.predict([row[0] for row in topical_rows(2, 20, own=5, signal=0.6)], top=4)
    assert found[0]["calibrated"] is False
    scores = np.array([p["scores"] for p in found])
    assert (np.diff(scores) <= 0).all()
    assert (scores[:, 0] > scores[:, 1]).all()
    assert ((scores >= 0) & (scores <= 1)).all()
