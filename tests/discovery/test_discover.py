import csv
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

import textmine
from support import cli, corpus, json_lines, tokenizer, write_csv
from textmine import TextmineError
from textmine.discovery import sample
from textmine.discovery.wording import Wording
from textmine_keywords.communities import Neighbours

SUBJECTS = {
    "football": "goals strikers keeper penalties referee stadium derby offside coach match",
    "tennis": "racket volleys serve baseline tiebreak umpire clay backhand coach match",
    "banking": "loans mortgages deposits lender interest branch savings credit banker overdraft",
    "farming": "wheat tractors harvest cattle barley orchard drought fields manure shepherd",
}
FOOTERS = [
    "\nSubscribe to the Evening Gull for all the news of the coast, every single morning.",
    " Copyright Daily Heron, all rights reserved and no reproduction without written consent",
]


def archive(count=240, subjects=tuple(SUBJECTS), seed=0):
    chance, rows = random.Random(seed), []
    for number in range(count):
        subject = subjects[number % len(subjects)]
        words = chance.choices(SUBJECTS[subject].split(), k=7)
        rows.append((f"The {' and the '.join(words)}.", subject))
    return rows


def topics_of(found):
    return [row["labels"] for batch in found.predictions() for row in batch]


def test_the_sheet_trains_as_it_stands_and_footers_make_no_topic(folder):
    rows, chance = archive(), random.Random(1)
    dated = [
        (f"a{n}", f"2026-{1 + n // 40:02}-15", text + chance.choice(FOOTERS))
        for n, (text, _) in enumerate(rows)
    ]
    write_csv("press.csv", [("id", "Published", "Article"), *dated])
    printed = cli("discover", "press.csv", "-n", 4, "-o", "t.csv", "--documents", "d.jsonl")
    assert "The text is that of: Article" in printed
    answers = json_lines(Path("d.jsonl").read_text())
    assert [row["id"] for row in answers] == [row[0] for row in dated]
    found = [row["labels"][0] for row in answers]
    assert normalized_mutual_info_score([subject for _, subject in rows], found) > 0.95
    with Path("t.csv").open(encoding="utf-8-sig") as file:
        sheet = [row for row in csv.DictReader(file) if row["keywords"]]
    assert {row["label"]: int(row["documents"]) for row in sheet} == {
        name: found.count(name) for name in found
    }
    keywords = {word for row in sheet for word in row["keywords"].split("; ")}
    assert "penalties" in keywords and keywords <= set(" ".join(SUBJECTS.values()).split())
    page = Path("t.html").read_text()
    assert page.count("<svg") == 4 and "Gull" not in page

    cli("init", "press.csv", "--ontology", "t.csv", "-o", "own.yaml")
    again = textmine.train("own.yaml").predict([text for _, _, text in dated])
    assert np.mean([a["labels"] == [name] for a, name in zip(again, found, strict=True)]) > 0.9


def test_it_chooses_the_number_whatever_the_order():
    texts = [text for text, _ in archive(subjects=("football", "banking", "farming"))]
    found = textmine.discover([*texts, "", texts[0]])
    *own, blank, copy = topics_of(found)
    assert len(found.topics) == 3 and blank == [] and copy == own[0]
    assert topics_of(textmine.discover(texts[::-1]))[::-1] == own


def test_documents_beyond_the_sample_get_their_topics(monkeypatch):
    monkeypatch.setattr(sample, "_DOCUMENTS", 100)
    rows = archive(600)
    found = textmine.discover([text for text, _ in rows], 4)
    assert normalized_mutual_info_score([subject for _, subject in rows], found.best) > 0.9
    assert sum(found.sizes[topic.name] for topic in found.topics) == 600


def test_with_a_model_only_what_it_leaves_is_explored():
    rows = archive()
    labelled = [(text, s if s == "football" else "(none)") for text, s in rows]
    model = textmine.train({"data": {"train": labelled}, "model": "svm"})
    found = textmine.discover([text for text, _ in rows], 3, model=model)
    assert found.labelled == 60 and topics_of(found)[0] == ["football"]
    assert not any("goals" in topic.keywords for topic in found.topics)


def test_no_file_of_the_user_is_replaced_and_few_texts_are_refused(folder):
    write_csv("press.csv", [("text", "source"), *archive(40)])
    Path("topics.html").write_text("mine")
    with pytest.raises(TextmineError, match="--page"):
        cli("discover", "press.csv")
    cli("discover", "press.csv", "-o", "t.csv")
    for output in ("t.csv", "press.csv"):
        with pytest.raises(TextmineError):
            cli("discover", "press.csv", "-o", output)
    with pytest.raises(TextmineError, match="at most 20 topics"):
        cli("discover", "press.csv", "-o", "u.csv", "-n", 30)
    with pytest.raises(TextmineError, match="at least 10 different"):
        textmine.discover(["The same old story"] * 50)
    assert Path("topics.html").read_text() == "mine"


def test_users_text_stays_text_in_the_page(folder):
    write_csv("press.csv", [["text"], *([f"<script>x</script> {t}"] for t, _ in archive(40))])
    cli("discover", "press.csv")
    assert "<script" not in Path("topics.html").read_text()


def test_init_without_labels_leads_here(folder):
    write_csv("press.csv", [["text"], *([text] for text, _ in archive(40))])
    assert "textmine discover press.csv" in cli("init", "press.csv", "-o", "own.yaml")


def test_words_come_in_their_usual_phrases_and_case():
    texts = [f"Rates rise, said the Bank of England. Its rates, {n} times" for n in "abcde"]
    english = tokenizer("english")
    terms = english.terms("england bank rates absent")
    assert list(Wording(texts, english).keywords(terms))[-1] == "rates"
    texts = [f"{n}, Bank of England, rates" for n in "abcde"]
    assert list(Wording(texts, english).keywords(terms)) == ["Bank of England", "rates"]


def test_clusters_merge_only_with_their_neighbours():
    random = np.random.default_rng(0)
    points = np.eye(3)[np.arange(300) % 3] + random.normal(0, 0.05, (300, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    assert Neighbours(points, random).merged(np.arange(300) % 6, 1).tolist() == [0, 1, 2] * 2


def test_real_italian_topics_are_written_in_whole_words():
    rows = corpus("it-news.train")
    found = textmine.discover([row["text"] for row in rows], 8)
    assert normalized_mutual_info_score([row["labels"][0] for row in rows], found.best) > 0.33
    text = " ".join(" ".join(row["text"].lower().split()) for row in rows)
    assert all(word.lower() in text for topic in found.topics for word in topic.keywords)
    assert any(topic.parent for topic in textmine.discover([row["text"] for row in rows]).topics)


def test_a_small_mixed_archive_does_not_become_one_topic():
    found = textmine.discover([row["text"] for row in corpus("it-news.train")[:70]])
    assert max(found.sizes[topic.name] for topic in found.topics) < 35


@given(
    st.lists(st.lists(st.sampled_from(SUBJECTS["farming"].split())), min_size=10, max_size=40),
    st.sampled_from([None, 2, 5]),
)
def test_any_texts_get_topics_or_a_message(words, count):
    with suppress(TextmineError):
        found = textmine.discover([" ".join(own) for own in words], count, tokenizer="english")
        assert sum(found.sizes[topic.name] for topic in found.topics) == sum(map(bool, words))
        assert len({row["label"] for row in found.sheet()}) == len(found.sheet())
