import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import metrics as sk

from support import component
from textmine import Outcome


def outcome(seed, several):
    """A random outcome over seven labels, of which the last is never seen; gold; given."""
    random = np.random.default_rng(seed)
    gold = np.eye(7, dtype=int)[random.integers(5, size=40)]
    if several:
        gold[:, :5] |= random.random((40, 5)) < 0.2
    ranked = np.argsort(-(gold + random.random((40, 7)) * 1.5)[:, :6], axis=1)[:, :5]
    ranked[:3, 2:] = -1
    given = random.integers(0, 3 if several else 2, 40)
    chosen = np.zeros_like(gold)
    for row, count in enumerate(given):
        chosen[row, ranked[row, :count]] = 1
    return (
        Outcome(csr_array(gold), ranked, np.ones(ranked.shape), np.arange(5) < given[:, None]),
        gold,
        chosen,
    )


def measure(name, *rounds):
    return component("metric", name).combine(rounds)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_equal_scikit_learn(seed, several):
    ours, gold, chosen = outcome(seed, several)
    options = {"labels": np.flatnonzero((gold | chosen).any(axis=0)), "zero_division": 0}
    expected = {
        "accuracy": sk.accuracy_score(gold, chosen),
        "precision": sk.precision_score(gold, chosen, average="macro", **options),
        "recall": sk.recall_score(gold, chosen, average="macro", **options),
        "macro-f1": sk.f1_score(gold, chosen, average="macro", **options),
        "micro-precision": sk.precision_score(gold, chosen, average="micro", **options),
        "micro-f1": sk.f1_score(gold, chosen, average="micro", **options),
    }
    assert {name: measure(name, ours) for name in expected} == pytest.approx(expected)


def test_ranking_metrics():
    ours, gold, _ = outcome(0, True)
    pairs = [
        (set(r[:3]) - {-1}, set(np.flatnonzero(g))) for r, g in zip(ours.ranked, gold, strict=True)
    ]
    assert measure("precision@3", ours) == pytest.approx(
        np.mean([len(a & b) / 3 for a, b in pairs])
    )
    f1 = np.mean([2 * len(a & b) / (len(a) + len(b)) for a, b in pairs])
    assert measure("F1@3", ours) == pytest.approx(f1)


def test_the_papers_two_f1s():
    rounds, gold, chosen = zip(*(outcome(seed, False) for seed in range(3)), strict=True)

    def rates(gold, chosen):
        seen = np.flatnonzero((gold | chosen).any(axis=0))
        return sk.precision_recall_fscore_support(
            gold, chosen, labels=seen, average="macro", zero_division=0
        )[:2]

    p, r = np.mean(list(map(rates, gold, chosen)), axis=0)
    assert measure("averaged-f1", *rounds) == pytest.approx(2 * p * r / (p + r))
    p, r = rates(np.vstack(gold), np.vstack(chosen))
    assert measure("pooled-f1", *rounds) == pytest.approx(2 * p * r / (p + r))


def test_calibration_error():
    ranked, scores = np.array([[0], [0], [1], [0]]), np.array([[0.95], [1.0], [0.91], [0.3]])
    ours = Outcome(csr_array(np.eye(2, dtype=int)[[0, 0, 0, 0]]), ranked, scores, ranked >= 0)
    assert measure("calibration-error", ours) == pytest.approx((abs(2 - 2.86) + 0.7) / 4)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize(("name", "k"), [("ndcg@k", 1), ("ndcg@k", 3), ("ndcg", 100)])
def test_ndcg_equals_scikit_learn(name, k, several):
    gold, scores = outcome(0, several)[1], np.random.default_rng(1).random((40, 7))
    ranked = np.argsort(-scores, axis=1)
    ours = Outcome(csr_array(gold), ranked, scores, ranked > 0)
    expected = sk.ndcg_score(gold, scores, k=k)
    assert component("metric", name, k=k).measure(ours) == pytest.approx(expected)


@pytest.mark.parametrize("labels", [2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_metrics_of_scores_equal_scikit_learn(seed, labels):
    random = np.random.default_rng(seed)
    y = np.where(random.random(80) < 0.4, 0, random.integers(labels, size=80))
    gold, weights = np.eye(labels, dtype=int)[y], random.random(80)
    scores = (gold / 4 + random.random(gold.shape)).round(1)  # With ties.
    ranked = np.argsort(-scores, axis=1)
    ours = Outcome(
        csr_array(gold), ranked, np.take_along_axis(scores, ranked, 1), ranked == 0, weights
    )
    if labels == 2:
        gold, scores = gold[:, 1], scores[:, 1]
    for name, theirs in (
        ("roc-auc", sk.roc_auc_score),
        ("average-precision", sk.average_precision_score),
    ):
        assert measure(name, ours) == pytest.approx(theirs(gold, scores, sample_weight=weights))
