from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from support import features, topical_counts, training
from textmine_llda import LabeledLda, LldaC, SlldaC


def fitted(counts, labels, **options):
    model = LabeledLda(**options)
    model.fit(training(counts, labels))
    return model


def test_one_label_a_document_is_exact():
    counts, y = topical_counts(0)
    n = np.array([counts[y == k].sum(axis=0) for k in range(4)]).T
    expected = (n + 0.1) / (n.sum(axis=0) + 60 * 0.1)
    model = fitted(counts, y)
    np.testing.assert_allclose(model.topic_words().toarray(), expected)
    assert model.topic_prior() == 50 / 4


def test_sampler_reaches_the_enumerated_posterior():
    counts = np.array([[3, 0, 1], [0, 2, 0], [2, 1, 0], [0, 1, 2]])
    labels = np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 1, 1]])
    alpha, beta = 0.7, 0.3
    tokens = [(d, w) for (d, w), count in np.ndenumerate(counts) for _ in range(count)]
    expected, total = np.zeros((3, 3)), 0
    for assignment in product(*(np.flatnonzero(labels[d]) for d, _ in tokens)):
        by_word, by_document = np.zeros((3, 3)), np.zeros((4, 3))
        for (d, w), k in zip(tokens, assignment, strict=True):
            by_word[w, k] += 1
            by_document[d, k] += 1
        weight = np.exp(
            gammaln(by_word + beta).sum()
            - gammaln(by_word.sum(axis=0) + 3 * beta).sum()
            + gammaln(by_document + alpha).sum()
        )
        expected, total = expected + weight * by_word, total + weight
    model = fitted(counts, labels, alpha=alpha, beta=beta, sweeps=200_000)
    np.testing.assert_allclose(model.counts_.toarray(), expected / total, atol=0.02)


def test_the_sampler_takes_the_papers_alpha_by_default():
    (a, y), (b, z) = topical_counts(0), topical_counts(1)
    labels = np.maximum(np.eye(4)[y], np.eye(4)[z])
    default, papers, other = (
        fitted(a + b, labels, **options).topic_words().toarray()
        for options in ({}, {"alpha": 12.5}, {"alpha": 1})
    )
    np.testing.assert_array_equal(default, papers)
    assert not np.allclose(default, other)


@pytest.mark.parametrize("steps", [1, 100])
def test_em_equals_the_plain_iteration(steps):
    counts, y = topical_counts(1, labels=19)
    model = fitted(counts, y, alpha=0.5)
    phi, x = model.topic_words().toarray(), np.vstack([counts[:20], np.zeros(60)])
    theta = np.full((len(x), 19), 1 / 19)
    for _ in range(steps):
        theta = (0.5 + theta * ((x / (theta @ phi.T)) @ phi)) / (x.sum(axis=1)[:, None] + 19 * 0.5)
    np.testing.assert_allclose(LldaC(sweeps=steps).score(model, features(x)), theta, atol=1e-3)


def test_gibbs_inference_reaches_the_enumerated_posterior():
    model = fitted([[9, 1, 0], [1, 2, 1]], [0, 1], alpha=0.4)
    table = model.topic_words()
    rows = [*table.toarray()[[0, 0, 2]], table.floor]  # The last word is unknown.
    expected, total = np.zeros(2), 0
    for assignment in product(range(2), repeat=4):
        n = np.bincount(assignment, minlength=2) + 0.4
        weight = np.exp(gammaln(n).sum()) * np.prod(
            [r[k] for r, k in zip(rows, assignment, strict=True)]
        )
        expected, total = expected + weight * n / n.sum(), total + weight
    found = LldaC(inference="gibbs", sweeps=200_000).score(model, features([[2, 0, 1]], unknown=1))
    np.testing.assert_allclose(found[0], expected / total, atol=0.01)


@pytest.mark.parametrize("count", ["occurrences", "distinct"])
def test_simplified_classifier_counts_each_labels_top_words(count):
    counts, y = topical_counts(2, documents=12, length=9)
    model = fitted(counts, y)
    phi, seen = model.topic_words().toarray(), model.counts_.toarray() > 0
    top = np.zeros((60, 4))
    for k in range(4):
        top[[w for w in sorted(range(60), key=lambda w: -phi[w, k])[:12] if seen[w, k]], k] = 1
    classifier = SlldaC(count=count)
    classifier.fit(model)
    hits = (counts if count == "occurrences" else counts > 0) @ top
    assert (
        np.floor(classifier.score(model, features(counts))) == np.where(hits, hits, -np.inf)
    ).all()


def test_simplified_classifier_breaks_ties_by_phi():
    model = fitted([[1, 9], [5, 5]], [0, 1])
    classifier = SlldaC(share=1)
    classifier.fit(model)
    assert classifier.score(model, features(np.eye(2))).argmax(axis=1).tolist() == [1, 0]
