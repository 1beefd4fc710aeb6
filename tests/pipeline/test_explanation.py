import json
from pathlib import Path

import numpy as np
import pytest

import textmine
from support import ROOT, cli, json_lines, noisy_rows

EXAMPLES = ROOT / "textmine" / "examples"


@pytest.mark.parametrize("model", ["auto", "svm", "llda", "dcm", "seeded"])
def test_the_top_words_matter_more_than_random_ones(model):
    pipeline = textmine.train(
        {"data": {"train": noisy_rows(1, 500)}, "tokenizer": "english", "model": model}
    )
    random, falls = np.random.default_rng(0), []
    for text in [text for text, _ in noisy_rows(2, 60) if len(set(text.split())) > 3]:
        found = pipeline.explain(text)
        words = sorted(set(text.split()))
        removed = [found["for"][0]["word"], random.choice(words)]
        after = pipeline.predict(
            [" ".join(w for w in text.split() if w != gone) for gone in removed], top=4
        )
        falls.append(
            [
                found["scores"][0]
                - dict(zip(p["labels"], p["scores"], strict=True)).get(found["label"], 0)
                for p in after
            ]
        )
    top, chance = np.mean(falls, axis=0)
    assert top > max(2 * chance, 0.1)


def test_offsets_point_into_the_original_text():
    pipeline = textmine.train(
        {"data": {"train": EXAMPLES / "chinese-news/news.csv"}, "model": "llda"}
    )
    text = "😀 銀行和銀行，還有球隊"
    found = pipeline.explain(text)
    assert (found["name"], found["for"][0]) == (
        "财经",
        {"word": "銀行", "weight": 1, "spans": [(2, 4), (5, 7)]},
    )
    assert [reason["word"] for reason in found["against"]] == ["球隊"]
    assert sum(found["mixture"].values()) == pytest.approx(1, abs=1e-3)
    assert pipeline.explain(text, "体育")["for"][0]["word"] == "球隊"
    assert pipeline.explain("")["for"] == []


def test_keywords_on_the_stop_list_and_exclusions_are_reasons(folder):
    Path("k.csv").write_text("label,keywords,exclude\nwho,the who,\nfruit,apple,phone\n")
    pipeline = textmine.train({"ontology": "k.csv", "tokenizer": "english"})
    assert "Who" in [reason["word"] for reason in pipeline.explain("I saw The Who")["for"]]
    assert [r["word"] for r in pipeline.explain("an apple phone", "fruit")["against"]] == ["phone"]


def test_the_commands(folder):
    cli("train", "recipe.yaml", "--set", "model=llda")
    assert "Words for sport" in cli("explain", "model.textmine", "a goal and a coach at the bank")
    assert json.loads(cli("explain", "model.textmine", "goal", "--json"))["for"][0]["spans"] == [
        [0, 4]
    ]
    assert json_lines(cli("predict", "model.textmine", "news.csv", "--explain"))[0]["explanation"][
        "for"
    ]
    cli("predict", "model.textmine", "news.csv", "--explain", "-o", "out.csv")
    assert "for: " in Path("out.csv").read_text("utf-8")
