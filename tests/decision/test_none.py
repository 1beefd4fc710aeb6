"""When the answer is none, on archives with planted subjects."""

from pathlib import Path

import numpy as np
import pytest

import textmine
from support import cli, write_csv
from textmine import OtherTopics

SUBJECTS = ["aa", "bb", "cc", "dd", "ee", "ff"]


def texts(subject, count=100, seed=0):
    """Each subject has 40 words, of which the first is its keyword. All share 50 more."""
    random = np.random.default_rng([seed, *subject.encode()])
    own, shared = random.integers(40, size=(count, 8)), random.integers(50, size=(count, 6))
    return [
        " ".join([*(f"{subject}{w}x" for w in some), *(f"any{w}x" for w in others)])
        for some, others in zip(own, shared, strict=True)
    ]


def rows(subjects, count=100, label=None):
    return [(text, s if label is None else label) for s in subjects for text in texts(s, count)]


def train(examples, concepts=(), **recipe):
    if concepts:
        write_csv("sheet.csv", [("label", "keywords"), *((c, f"{c}0x") for c in concepts)])
        recipe["ontology"] = "sheet.csv"
    part = "train" if any(label for _, label in examples) else "unlabelled"
    return textmine.train({"data": {part: examples}, "tokenizer": "english", **recipe})


def share(pipeline, subject, label, **options):
    """Of new texts on the subject, those that get the label, or none for ""."""
    found = pipeline.predict(texts(subject, seed=1), **options)
    return np.mean(["".join(p["labels"]) == label for p in found])


pytestmark = pytest.mark.usefixtures("folder")


def test_from_keywords_the_rest_of_the_archive_is_none():
    pipeline = train(rows(SUBJECTS, label=""), ["aa", "bb"])
    assert min(share(pipeline, s, s) for s in ("aa", "bb")) > 0.9
    assert min(share(pipeline, s, "") for s in SUBJECTS[2:]) > 0.9
    assert "something other" in pipeline.predict(texts("dd", 1))[0]["note"]
    assert share(pipeline, "dd", "", top=1) == 0
    assert share(pipeline.with_decision(none=False), "dd", "") == 0


def test_the_other_topics_are_offered():
    model = train(rows(SUBJECTS, label=""), ["aa", "bb"]).pair_.model_
    assert isinstance(model, OtherTopics)
    topics = model.other_topics()
    assert {topic.words[0][:2] for topic in topics if topic.words} == set(SUBJECTS[2:])
    assert sum(topic.share for topic in topics) == pytest.approx(4 / 6, abs=0.05)


def test_a_concept_that_matches_nothing_moves_no_document():
    archive = rows(SUBJECTS, label="")
    new = [text for subject in SUBJECTS for text in texts(subject, 20, seed=1)]
    before, after = (train(archive, c).predict(new) for c in (["aa", "bb"], ["aa", "bb", "zz"]))
    assert [p["labels"] for p in before] == [p["labels"] for p in after]


def train_quality(keywords):
    """A concept whose keywords occur once each, spread over all the subjects."""
    archive = rows(SUBJECTS, label="")
    for i, keyword in enumerate(keywords):
        archive[29 * i] = (f"{archive[29 * i][0]} {keyword}", "")
    write_csv("sheet.csv", [("label", "keywords"), ("quality", ";".join(keywords))])
    return train(archive, ontology="sheet.csv")


def test_a_concept_that_is_no_subject_needs_its_keywords():
    pipeline = train_quality([f"good{k}x" for k in range(20)])
    assert min(share(pipeline, subject, "") for subject in SUBJECTS) == 1
    assert pipeline.predict([f"{texts('cc', 1)[0]} good3x"])[0]["labels"] == ["quality"]


@pytest.mark.parametrize("model", ["auto", "svm", "llda", "dcm"])
def test_from_labels_text_unlike_them_is_none(model):
    pipeline = train(rows(SUBJECTS[:3]), model=model)
    assert share(pipeline, "aa", "aa") > 0.96
    assert share(pipeline, "ff", "") > 0.9
    assert "unlike the labelled" in pipeline.predict(texts("ff", 1))[0]["note"]


@pytest.mark.parametrize("model", ["auto", "svm", "seeded"])
def test_a_few_documents_teach_none(model):
    pipeline = train(rows(["aa", "bb"], 15) + rows(["cc"], 8, "(none)"), model=model)
    assert share(pipeline, "cc", "") > 0.8
    assert share(pipeline, "aa", "aa") > 0.9
    assert "(none)" not in pipeline.labels_


def test_labels_from_one_corner_of_an_archive():
    pipeline = train(rows(["aa", "bb"], 20) + rows(SUBJECTS, 200, ""))
    assert share(pipeline, "aa", "aa") > 0.9
    assert share(pipeline, "ee", "") > 0.8


@pytest.mark.parametrize("examples", [0, 3])
def test_a_concept_with_keywords_is_found_beside_labelled_ones(examples):
    archive = rows(SUBJECTS[:3]) + rows(["dd"], examples) + rows(["dd"], label="")
    pipeline = train(archive, SUBJECTS[:4])
    assert share(pipeline, "dd", "dd") > 0.9
    assert share(pipeline, "aa", "aa") > 0.95


def test_its_keyword_is_enough_without_an_archive():
    pipeline = train(rows(SUBJECTS[:3]), SUBJECTS[:4])
    assert pipeline.predict(["any1x dd0x any2x"])[0]["labels"] == ["dd"]


def test_a_never_label_that_wins_gives_none():
    pipeline = train(rows(SUBJECTS[:3]), decision={"never": ["cc"]})
    assert share(pipeline, "cc", "") == 1
    assert "never" in pipeline.predict(texts("cc", 1))[0]["note"]


def test_check_lists_the_words_that_a_keyword_matched():
    write_csv("sheet.csv", [("label", "keywords"), ("Conflict", "war*; !!")])
    write_csv("archive.csv", [("text",), ("a war",), ("the wardrobe",), ("war again",)])
    Path("recipe.yaml").write_text("{ontology: sheet.csv, data: {unlabelled: archive.csv}}")
    shown = cli("check", "recipe.yaml")
    assert "wardrobe" in shown
    assert "cannot be read" in shown


def test_labels_that_are_nearly_all_none_leave_the_archive_none():
    archive = rows(SUBJECTS, label="") + rows(SUBJECTS[2:], 15, "(none)") + rows(["aa"], 1)
    pipeline = train(archive, ["aa", "bb"])
    assert min(share(pipeline, s, "") for s in SUBJECTS[2:]) > 0.9
    assert min(share(pipeline, s, s) for s in ("aa", "bb")) > 0.8


def test_one_word_of_a_typed_phrase_proves_nothing():
    pipeline = train_quality([f"cc{k}x good{k}x" for k in range(20)])
    assert share(pipeline, "cc", "") == 1
