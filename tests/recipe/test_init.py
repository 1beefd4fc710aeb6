from pathlib import Path

import pytest
import yaml

from support import NEWS, cli
from textmine import TextmineError
from textmine.toolkit import write_rows


def init(*arguments):
    cli("init", *arguments)
    assert "Wrote" in cli("run", "recipe.yaml", "--set", "evaluate.rounds=1")
    return yaml.safe_load(Path("recipe.yaml").read_text("utf-8"))


@pytest.fixture(autouse=True)
def no_recipe(folder):
    Path("recipe.yaml").unlink()


@pytest.mark.parametrize("name", ["my: file.xlsx", "a #1.csv", "a.parquet"])
def test_columns_are_worked_out(name):
    rows = [
        {
            "Doc no": i,
            "When": f"2020-01-0{1 + i % 2}",
            "Headline": f"Report number {i} from town",
            "Story: all": f"{text} {i}",
            "Paid": i % 2,
            "Desk": label,
        }
        for i, (text, label) in enumerate(NEWS)
    ]
    write_rows([rows], Path(name))
    assert init(name) == {
        "data": {
            "train": name,
            "text": ["Headline", "Story: all"],
            "labels": "Desk",
            "id": "Doc no",
        },
        "tokenizer": "english",
    }


def test_a_title_and_semicolons():
    lines = [
        "新闻导出, 一月",
        "",
        "编号;正文;类别",
        *(
            f"{i};今天{word}的消息有很多，第{i}条;{word}"
            for i, word in enumerate(["足球", "银行"] * 6)
        ),
    ]
    Path("a.csv").write_text("\n".join(lines), "gb18030")
    assert init("a.csv") == {
        "data": {
            "train": "a.csv",
            "text": "正文",
            "labels": "类别",
            "id": "编号",
            "encoding": "GB18030",
            "separator": ";",
            "header": 3,
        },
        "tokenizer": "chinese",
    }


def test_text_without_labels_gets_an_ontology():
    write_rows([[{"body": f"{text} {i}"} for i, (text, _) in enumerate(NEWS)]], Path("a.csv"))
    assert init("a.csv")["ontology"]["path"] == "news"


def test_a_folder_per_label():
    for i, (text, label) in enumerate(NEWS):
        Path("docs", label).mkdir(parents=True, exist_ok=True)
        Path("docs", label, f"{i}.txt").write_text(text)
    assert init("docs")["data"] == {"train": "docs"}


def test_the_example_runs_and_no_recipe_is_replaced():
    assert init()["tokenizer"] == "italian"
    with pytest.raises(TextmineError, match="already exists"):
        cli("init", "news.csv")


def test_sentences_on_lines_are_an_archive():
    Path("a.txt").write_text("".join(f"{text}.\n" for text, _ in NEWS * 2))
    assert init("a.txt")["data"] == {"unlabelled": "a.txt", "text": "text", "reader": "lines"}
