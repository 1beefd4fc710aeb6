"""How `auto` combines its members, for one label a document and for several."""

from pathlib import Path

import numpy as np
import pytest

from generated import accuracy, micro_f1, text, topical_rows, train, word

pytestmark = pytest.mark.usefixtures("folder")

CENTROIDS = """
from textmine import Model, hookimpl, option

class Centroids(Model):
    name = "centroids"
    factor: float = option(1.0, "Multiplies the scores.")

    def fit(self, training):
        sums = (training.features.terms.T @ training.labels).toarray()
        self.weights_ = self.factor * sums / sums.sum(axis=0)

    def score(self, features):
        return features.terms @ self.weights_

@hookimpl
def textmine_models():
    return [Centroids]
"""


def auto(*members):
    return {"name": "auto", "members": list(members)}


def test_the_unit_of_a_members_scores_does_not_matter():
    Path("centroids.py").write_text(CENTROIDS)
    rows, texts = topical_rows(1, 200, signal=0.2), [row[0] for row in topical_rows(2, 200)]
    small, large = (
        train(
            rows,
            model=auto({"name": "centroids", "factor": factor}, "svm"),
            plugins=["centroids.py"],
        ).predict(texts, top=1)
        for factor in (0.01, 1000)
    )
    assert [p["labels"] for p in small] == [p["labels"] for p in large]
    np.testing.assert_allclose(*([p["scores"] for p in ps] for ps in (small, large)), atol=0.01)


def test_a_common_label_is_preferred_where_the_words_say_little():
    shape = {"own": 5, "shared": 20, "length": 6, "signal": 0.1, "sizes": [0.7, 0.1, 0.1, 0.1]}
    pipeline = train(topical_rows(1, 600, **shape), model=auto("llda"))
    assert accuracy(pipeline, topical_rows(2, 600, **shape)) > 0.58


def test_concepts_that_are_linked_support_each_other():
    """A text names five concepts, and is about the two that are parent and child.

    The test's concepts have no examples, so nothing but the hierarchy tells them apart.
    """
    random = np.random.default_rng(0)

    def rows(families):
        for _ in range(100):
            own, *others = 2 * random.choice(families, 4, replace=False)
            named = [own, own + 1, *(others + random.integers(2, size=3))]
            yield text(random.permutation(named)), f"{word(own)};{word(own + 1)}"

    concepts = [(word(k), "", word(k - 1) if k % 2 else "") for k in range(200)]
    seen, unseen = list(rows(range(70))), list(rows(range(70, 100)))
    pipeline = train(seen, concepts, model=auto("keywords", "svm"))
    assert micro_f1(pipeline.predict([row[0] for row in unseen], top=2), unseen) > 0.75


def test_a_held_out_document_does_not_count_as_an_example_of_its_labels():
    """Half of the concepts that a text names are right, whether or not they have examples.

    If a document counted for itself, no concept without examples would ever seem to be right.
    """
    random = np.random.default_rng(0)
    named = [random.choice(500, 4, replace=False) for _ in range(150)]
    rows = [(text(random.permutation(four)), ";".join(map(word, four[:2]))) for four in named]
    pipeline = train(rows, [(word(k), "", "") for k in range(500)], model=auto("keywords"))
    without = np.setdiff1d(range(500), [four[:2] for four in named])
    found = pipeline.predict([text(four) for four in without[:200].reshape(-1, 4)], top=4)
    assert 0.3 < np.mean([p["scores"] for p in found]) < 0.7
