import numpy as np
import pytest
from sklearn import metrics as sk

from support import component
from textmine import Outcome
from textmine.toolkit import indicator


def outcome(gold, given):
    ranked = np.array([[*row, *[-1] * (3 - len(row))] for row in given])
    return Outcome(indicator(gold, 3), ranked, np.ones(ranked.shape), ranked >= 0)


@pytest.mark.parametrize(("given", "right"), [([1, 0], 1), ([0], 0), ([0, 1, 2], 0), ([0, 2], 0)])
def test_accuracy_takes_all_the_gold_labels_and_no_others(given, right):
    assert component("metric", "accuracy").measure(outcome([[0, 1]], [given])) == right


def test_each_labels_figures_over_rounds_equal_scikit_learns():
    gold, given = np.random.default_rng(0).integers(3, size=(2, 4, 30))
    rounds = [
        outcome(a[:, None].tolist(), b[:, None].tolist()) for a, b in zip(gold, given, strict=True)
    ]
    p, r, f1, _ = np.mean(list(map(sk.precision_recall_fscore_support, gold, given)), axis=0)
    expected = {
        "precision": p,
        "recall": r,
        "macro-f1": f1,
        "averaged-f1": 2 * p * r / (p + r),
        "pooled-f1": sk.f1_score(gold.ravel(), given.ravel(), average=None),
    }
    for name, values in expected.items():
        assert component("metric", name).combine_per_label(rounds) == pytest.approx(values), name
