import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from support import features, topical_counts, training
from textmine_svm import Svm


def scores(counts, labels, **options):
    model = Svm(**options)
    model.fit(training(counts, labels))
    return model.score(features(counts))


def reference(estimator, counts, labels):
    x = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    return estimator.fit(x, labels).decision_function(x)


@pytest.mark.parametrize(
    ("labels", "c", "balanced"), [(4, 1, True), (21, 2, True), (3, 0.3, False)]
)
def test_equals_linear_svc(labels, c, balanced):
    counts, y = topical_counts(labels, documents=300, labels=labels, length=8)
    oracle = LinearSVC(C=c, class_weight="balanced" if balanced else None, dual=True, tol=1e-6)
    np.testing.assert_allclose(
        scores(counts, y, c=c, balanced=balanced), reference(oracle, counts, y), atol=0.05
    )


def test_two_labels_equal_linear_svc():
    counts, y = topical_counts(0, labels=2, length=5)
    expected = reference(LinearSVC(class_weight="balanced"), counts, y)
    np.testing.assert_allclose(scores(counts, y, c=1), np.c_[-expected, expected], atol=0.05)


def test_several_labels_equal_one_against_rest():
    (a, y), (b, z) = topical_counts(0), topical_counts(1)
    labels = np.maximum(np.eye(4)[y], np.eye(4)[z])
    expected = reference(OneVsRestClassifier(LinearSVC(class_weight="balanced")), a + b, labels)
    np.testing.assert_allclose(scores(a + b, labels, c=1), expected, atol=0.05)


def test_sparse_weights_give_nearly_the_same_scores(monkeypatch):
    counts, y = topical_counts(2, labels=20)
    dense = scores(counts, y)
    monkeypatch.setattr("textmine_svm.model._DENSE_WEIGHTS", 0)
    np.testing.assert_allclose(scores(counts, y), dense, atol=0.01)


def test_parts_on_disk_give_the_same_scores_though_sorted_by_label(monkeypatch):
    counts, y = topical_counts(4, documents=400, labels=18)
    counts, y = counts[np.argsort(y)], np.sort(y)
    in_memory = scores(counts, y, emphasis=0.25)
    monkeypatch.setattr("textmine_svm.parts.IN_MEMORY", 0)
    monkeypatch.setattr("textmine_svm.parts._PART_ENTRIES", 1000)
    monkeypatch.setattr("textmine_svm.model._SLICE_ENTRIES", 700)
    np.testing.assert_allclose(scores(counts, y, emphasis=0.25), in_memory, atol=0.1)


def test_held_out_rows_are_scored_unseen_and_then_learned():
    counts, y = topical_counts(5, documents=300, length=6)
    rows, options = np.arange(0, 300, 5), {"emphasis": 0.25, "balanced": False}
    model, other = Svm(**options), Svm(**options)
    held_out = model.fit_holding_out(training(counts, y), rows)
    changed = np.where(np.isin(np.arange(300), rows), (y + 1) % 4, y)
    assert (other.fit_holding_out(training(counts, changed), rows) == held_out).all()
    plain = Svm(c=1)
    plain.fit_holding_out(training(counts, y), rows)
    np.testing.assert_allclose(plain.score(features(counts)), scores(counts, y, c=1), atol=0.05)


def test_lean_drops_the_rare_and_answers_alike(monkeypatch):
    counts, y = topical_counts(6, documents=600, terms=3000, length=40)
    whole = scores(counts, y)
    monkeypatch.setattr("textmine_svm.model._LARGE", 0)
    model = Svm(lean=True)
    model.fit(training(counts, y))
    assert (model.kept_["terms"] == ((counts > 0).sum(axis=0) > 1)).all()
    assert (model.score(features(counts)).argmax(axis=1) == whole.argmax(axis=1)).mean() > 0.98


def test_top_terms_are_the_only_ones_used():
    counts, y = topical_counts(3)
    model = Svm(top_terms=10)
    model.fit(training(counts, y))
    totals = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray().sum(axis=0)
    assert set(np.flatnonzero(model.weights_.any(axis=1))) == set(np.argsort(-totals)[:10])
