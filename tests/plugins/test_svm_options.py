import numpy as np
import pytest

from generated import accuracy, topical_rows, train
from support import component, features, training


@pytest.mark.parametrize(("distinct", "c"), [(5, 0.5), (60, 1), (135, 1.5), (300, 2)])
def test_the_default_cost_grows_with_the_texts_length(distinct, c):
    counts = np.random.default_rng(0).permuted(np.tile(np.arange(400) < distinct, (30, 1)), axis=1)
    models = component("model", "svm"), component("model", "svm", c=c)
    for model in models:
        model.fit(training(counts, np.arange(30) % 3))
    np.testing.assert_allclose(*(model.score(features(counts)) for model in models), atol=1e-5)


def test_emphasis_finds_a_few_telling_words_among_many(folder):
    shape = {"own": 2, "shared": 300, "length": 60, "signal": 0.04}
    plain, emphasised = (
        accuracy(
            train(topical_rows(1, 200, **shape), model={"name": "svm", "emphasis": emphasis}),
            topical_rows(2, 400, **shape),
        )
        for emphasis in (0, 1)
    )
    assert emphasised > plain + 0.03


def test_characters_recognise_words_that_training_never_saw(folder):
    def rows(ending):
        return [(f"report on {root}{ending}", root) for root in ("cardio", "neuro", "gastro")]

    seen = [row for ending in ("logy", "gram", "pathy") for row in rows(ending)]
    assert accuracy(train(seen, model={"name": "svm", "characters": True}), rows("scope")) == 1
    assert accuracy(train(seen, model="svm"), rows("scope")) < 0.5
