import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer
from sklearn.utils import estimator_checks

import textmine
from support import NEWS, noisy_rows, tokenizer
from textmine.sklearn import TextClassifier, TextVectorizer

TEXTS, LABELS = map(list, zip(*NEWS, strict=True))
# scikit-learn's other checks feed numbers, and it skips them for estimators of text.
APPLICABLE = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_mixin_order",
    "check_valid_tag_types",
]


@pytest.mark.parametrize("estimator", [TextClassifier(), TextVectorizer()], ids=repr)
def test_the_estimator_checks(estimator):
    for name in APPLICABLE:
        getattr(estimator_checks, name)(type(estimator).__name__, estimator)
    method = "predict" if hasattr(estimator, "predict") else "transform"
    with pytest.raises(NotFittedError):
        getattr(estimator, method)(TEXTS)
    fitted = clone(estimator).fit(TEXTS, LABELS)
    assert (
        getattr(pickle.loads(pickle.dumps(fitted)), method)(TEXTS) != getattr(fitted, method)(TEXTS)
    ).sum() == 0


def test_pipelines_cross_validation_and_grids(folder):
    pipeline = make_pipeline(
        FunctionTransformer(np.char.upper), TextClassifier("recipe.yaml", model="llda")
    )
    assert cross_val_score(pipeline, np.array(TEXTS), LABELS, cv=3).min() == 1
    grid = GridSearchCV(
        TextClassifier(model="svm", tokenizer="english"), {"model__top_terms": [1, 50]}, cv=2
    )
    assert grid.fit(TEXTS, LABELS).best_params_ == {"model__top_terms": 50}


def test_classes_keep_their_type_and_every_text_gets_one():
    y = [{"sport": "a", "money": "A", "health": "b;c"}[label] for label in LABELS]
    fitted = TextClassifier(model="svm").fit(TEXTS, y)
    assert fitted.predict(TEXTS).tolist() == y
    np.testing.assert_allclose(fitted.predict_proba(["", "goal"]).sum(axis=1), 1)
    assert TextClassifier(model="svm").fit(TEXTS, [len(label) for label in LABELS]).predict(
        ["nurse"]
    ).tolist() == [6]


def test_labels_name_concepts_of_a_recipes_ontology(folder):
    Path("k.csv").write_text("id,label\n1,sport\n2,money\n3,health\n")
    assert TextClassifier({"ontology": "k.csv"}, model="keywords").fit(TEXTS, LABELS).predict(
        ["money"]
    ) == ["money"]


def test_several_labels():
    texts, labels = zip(*noisy_rows(1, 400, several=True), strict=True)
    y = MultiLabelBinarizer().fit_transform([label.split(";") for label in labels])
    assert (
        TextClassifier(model="svm", tokenizer="english").fit(texts, y).predict(texts) == y
    ).mean() > 0.85


def test_the_vectorizer_equals_count_vectorizer():
    ours, oracle = (
        TextVectorizer(min_df=2),
        CountVectorizer(analyzer=tokenizer("english").terms, min_df=2),
    )
    assert (ours.fit_transform([*TEXTS, "rare"]) != oracle.fit_transform([*TEXTS, "rare"])).nnz == 0
    assert (ours.transform(["goals zzz", ""]) != oracle.transform(["goals zzz", ""])).nnz == 0
    assert ours.vocabulary_ == oracle.vocabulary_


def test_the_spacy_component(folder):
    textmine.train({"data": {"train": NEWS}, "model": "svm"}).save("m.textmine")
    nlp = spacy.blank("en")
    nlp.add_pipe("textmine", config={"path": "m.textmine"})
    cats = nlp("a goal").cats
    assert (max(cats, key=cats.get), len(cats)) == ("sport", 3)
    nlp.to_disk("saved")
    Path("m.textmine").unlink()
    assert [doc.cats for doc in spacy.load("saved").pipe(["a goal", ""])] == [
        cats,
        dict.fromkeys(cats, 0),
    ]


def test_spacy_lists_scores_and_serializes_it(folder):
    textmine.train({"data": {"train": NEWS}, "model": "svm"}).save("m.textmine")
    nlp, other = spacy.blank("en"), spacy.blank("en")
    nlp.add_pipe("textmine", config={"path": "m.textmine"})
    labels = nlp.pipe_labels["textmine"]
    assert sorted(labels) == ["health", "money", "sport"]
    examples = [
        spacy.training.Example.from_dict(
            nlp.make_doc(text), {"cats": {k: k == own for k in labels}}
        )
        for text, own in NEWS
    ]
    assert nlp.evaluate(examples)["cats_macro_f"] == 1
    other.add_pipe("textmine")
    assert other.from_bytes(nlp.to_bytes())("a goal").cats == nlp("a goal").cats


def test_a_parameter_that_was_set_is_got():
    estimator = TextClassifier(model="llda").set_params(model__beta=0.5, seed=3)
    assert (estimator.get_params()["model__beta"], estimator.get_params()["seed"]) == (0.5, 3)
    assert estimator.__sklearn_tags__().classifier_tags.multi_label
