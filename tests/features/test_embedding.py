import numpy as np
from scipy.linalg import subspace_angles
from scipy.sparse import hstack, random_array
from sklearn.cluster import KMeans

from support import features, topical_counts
from textmine.toolkit import k_means, product, side_by_side, singular_vectors


def test_product_equals_scipys(monkeypatch):
    monkeypatch.setattr("textmine.features.embedding._ENTRIES_PER_TASK", 100)
    x = features([[0] * 60, *topical_counts(0)[0], [0] * 60]).terms
    dense = np.random.default_rng(0).random((60, 7))
    np.testing.assert_allclose(product(x, dense), x @ dense, rtol=1e-5)


def test_singular_vectors_span_numpys():
    counts = topical_counts(1, length=200)[0]
    found = singular_vectors(features(counts).terms, 4, seed=0)
    assert subspace_angles(found, np.linalg.svd(counts)[2][:4].T).max() < 0.01
    assert singular_vectors(features(counts[:3]).terms, 10, seed=0).shape == (60, 3)


def test_k_means_equals_scikit_learns():
    points = np.random.default_rng(2).normal(size=(200, 3))
    oracle = KMeans(5, init=points[:5], n_init=1, tol=0).fit(points)
    assert (k_means(points, points[:5], 100)[0] == oracle.labels_).all()


def test_sparse_products_and_stacks_equal_scipy():
    a, b = (random_array((30, w), density=0.2, format="csr", random_state=w) for w in (7, 12))
    np.testing.assert_allclose(product(a.T.tocsr(), b), (a.T @ b).toarray(), rtol=1e-5)
    both = side_by_side([a, b], np.array([2, 0.5]))
    both.check_format()
    np.testing.assert_allclose(both.toarray(), hstack([2 * a, b / 2]).toarray(), rtol=1e-6)
