import json
from pathlib import Path

import numpy as np
import pytest

import textmine
from support import NEWS, cli, write_csv
from textmine import TextmineError

SHEET = [
    ("id", "label", "keywords", "exclude"),
    ("s", "Sport", "goal", "own goal"),
    ("m", "Money", "bank; zloty", ""),
    ("h", "Health", "doctor", ""),
]


@pytest.fixture(autouse=True)
def sheet(folder):
    write_csv("sheet.csv", SHEET)


def train(**recipe):
    textmine.train({"ontology": "sheet.csv", "tokenizer": "english", **recipe}).save("m.textmine")
    return textmine.load("m.textmine")


def labels(pipeline, *texts):
    return [prediction["labels"] for prediction in pipeline.predict(texts)]


@pytest.mark.parametrize(
    ("data", "model"),
    [({}, "keywords"), ({"unlabelled": "news.csv"}, "auto"), ({"train": "news.csv"}, "auto")],
)
def test_default_models_answer_with_ids_and_names(data, model):
    pipeline = train(data=data)
    assert pipeline.recipe_["model"]["name"] == model
    Path("sheet.csv").unlink()
    (prediction,) = pipeline.predict(["goals"])
    assert (prediction["labels"], prediction["names"]) == (["s"], ["Sport"])


def test_keywords_and_the_decision():
    text = "money in the bank for a goal"
    assert labels(train(), text, "an own goal", "rain") == [["m"], [], []]
    assert [p["note"] for p in train().predict(["an own goal", "rain"])] == [
        "An exclusion rules out the concept.",
        "No keyword occurs in the text.",
    ]
    assert labels(train(decision={"max_labels": 3}), text) == [["m", "s"]]
    assert labels(train(decision={"never": ["Money"]}), text) == [[]]


@pytest.mark.parametrize("model", ["keywords", "seeded"])
def test_the_order_of_concepts_does_not_matter(model):
    texts, recipe = (
        ["goal bank", "doctor coach"],
        {"model": model, "data": {"unlabelled": "news.csv"}},
    )
    first = train(**recipe).predict(texts, top=3)
    write_csv("sheet.csv", [SHEET[0], *reversed(SHEET[1:])])
    assert train(**recipe).predict(texts, top=3) == first


def planted(topics, documents=600):
    """Texts from topics of 30 words each, over a shared background. Word 0 is the keyword."""
    random = np.random.default_rng(0)
    return [
        " ".join(
            [
                *(f"{topic}{w}x" for w in random.integers(30, size=12)),
                *(f"any{w}x" for w in random.integers(50, size=6)),
            ]
        )
        for topic in np.resize(topics, documents)
    ]


@pytest.mark.parametrize("max_topics", [100, 0])
def test_seeded_learns_words_that_are_no_keywords(max_topics):
    write_csv(
        "sheet.csv", [("label", "keywords"), ("aa", "aa0x"), ("bb", "bb0x"), ("cc", "unseen")]
    )
    write_csv("archive.csv", [("text",), *zip(planted(["aa", "bb", "zz"]))])
    # A thesaurus wants a concept's own words, unless it is asked for more answers.
    options = {"max_topics": max_topics, "off_topic": 0.15 if max_topics else 0.02}
    pipeline = train(data={"unlabelled": "archive.csv"}, model={"name": "seeded", **options})
    off_topic = " ".join(f"zz{w}x" for w in range(12))
    assert labels(pipeline, "aa5x aa6x aa7x any1x", "bb3x bb4x bb9x", "unseen", off_topic) == [
        ["aa"],
        ["bb"],
        ["cc"],
        [],
    ]
    suggested = pipeline.pair_.model_.suggested_[0]
    assert suggested and all(word.startswith("aa") and word != "aa0x" for word in suggested)


def test_seeded_learns_from_labels_without_an_ontology():
    texts = planted(["aa", "bb"])
    write_csv(
        "few.csv",
        [("text", "labels"), (texts[0], "a"), (texts[1], "b"), *((t, "") for t in texts[2:])],
    )
    pipeline = train(data={"train": "few.csv"}, ontology=None, model="seeded")
    assert labels(pipeline, *planted(["bb", "aa"], 20)) == [["b"], ["a"]] * 10


def test_a_thesaurus_label_matches_by_some_of_its_words():
    write_csv("sheet.csv", [("label",), ("vaccine serum antidote",), ("loan mortgage",)])
    pipeline = train(data={"unlabelled": "news.csv"}, model={"name": "seeded", "max_topics": 0})
    assert labels(pipeline, "an antidote") == [["vaccine serum antidote"]]


def test_labels_name_concepts_in_any_way():
    Path("o.ttl").write_text(
        """@prefix : <http://example.org/> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
        :c1 a s:Concept ; s:prefLabel "Sport" ; s:notation "04000000" .
        :c2 a s:Concept ; s:prefLabel "Money" .
        :c3 a s:Concept ; s:prefLabel "Golf" ; s:broader :c1 .
        :old a s:Concept ; <http://purl.org/dc/terms/isReplacedBy> :c2 .
        :older a s:Concept ; <http://cv.iptc.org/newscodes/ikos/retired> "2020" ;
            s:note "Use x:old" ."""
    )
    names = ["http://example.org/c1", "04000000", "c1", "SPORT", "golf", "old", "older", "Stray"]
    write_csv(
        "news.csv", [("text", "labels"), *((f"word{i}x", name) for i, name in enumerate(names))]
    )
    pipeline = train(data={"train": "news.csv"}, ontology={"path": "o.ttl", "depth": 1})
    found = [p["names"][0] for p in pipeline.predict([f"word{i}x" for i in range(8)])]
    assert found == ["Sport"] * 5 + ["Money"] * 2 + ["Stray"]


@pytest.mark.parametrize(
    ("broad", "narrow"),
    [
        ("svm", "llda"),
        ("llda", {"model": "llda", "classifier": "sllda-c"}),
        ("keywords", "keywords"),
        ("seeded", "seeded"),
        ("svm", {"name": "svm", "c": 2}),
    ],
)
def test_cascade(broad, narrow):
    rows = [
        ("sport", "goal", "life"),
        ("health", "doctor", "life"),
        ("money", "bank", "work"),
        ("life", "", ""),
    ]
    write_csv("sheet.csv", [("label", "keywords", "parent"), *rows])
    pipeline = train(
        data={"train": "news.csv"}, model={"name": "cascade", "broad": broad, "narrow": narrow}
    )
    assert labels(pipeline, "goal match", "doctor nurse", "bank loan") == [
        ["sport"],
        ["health"],
        ["money"],
    ]


def test_a_model_says_what_it_lacks():
    for recipe, message in (
        ({"model": "svm"}, "labelled documents"),
        ({"model": "seeded"}, "needs text"),
    ):
        with pytest.raises(TextmineError, match=message):
            train(**recipe)


def test_check_and_run_name_the_keywords_faults():
    write_csv("sheet.csv", [*SHEET, ("x", "Weather", "", ""), ("y", "Press", "news; bank", "")])
    write_csv("news.csv", [("text", "labels"), *NEWS, ("nothing here", "Typo")])
    Path("recipe.yaml").write_text("data: {train: news.csv}\nontology: sheet.csv\nmodel: keywords")
    found = json.loads(cli("check", "recipe.yaml", "--json"))
    tables = {table["title"]: [row[0] for row in table["rows"]] for table in found["tables"]}
    assert "zloty" in tables["Keywords found nowhere"]
    assert tables["Keywords shared by concepts"] == ["bank"]
    assert tables["Keywords present in most documents"] == ["news"]
    assert tables["Concepts that match nothing"] == ["Weather"]
    assert tables["Labels that name no concept"] == ["Typo"]
    assert found["unmatched"] == 1 / 37
    assert "zloty" in cli("check", "recipe.yaml")
    assert "Keywords shared by concepts: bank" in cli("run", "recipe.yaml")


def test_run_with_an_ontology_alone():
    Path("recipe.yaml").write_text("ontology: news\ntokenizer: chinese")
    cli("run", "recipe.yaml", "-o", "out")
    assert labels(textmine.load("out/model.textmine"), "世界杯进球") == [["football"]]


def test_a_cascade_falls_back_on_the_top_concept():
    write_csv(
        "sheet.csv",
        [
            ("label", "keywords", "parent"),
            ("golf", "tee", "sport"),
            ("judo", "", "sport"),
            ("money", "", ""),
        ],
    )
    pipeline = train(model={"name": "cascade", "broad": "keywords", "narrow": "keywords"})
    assert np.isfinite(
        pipeline.scores(pipeline.features(pipeline.read(pipeline.bare(["sport"]))))
    ).all()
    assert labels(pipeline, "sport", "sport tee") == [["sport"], ["golf"]]
