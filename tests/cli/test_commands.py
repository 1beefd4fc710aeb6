import csv
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from support import cli, json_lines, process, write_csv, write_jsonl
from textmine import TextmineError


@pytest.fixture
def model(folder):
    cli("train", "recipe.yaml", "-o", "m.textmine")
    return "m.textmine"


def imported(*arguments):
    result = process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    return {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}


def test_start_up_stays_light(model):
    heavy = {"numba", "scipy", "sklearn", "spacy", "rdflib", "jieba"}
    Path("bad.yaml").write_text("tokenizer: italian\nmodel: {name: llda, beta: x}")
    for arguments in (["--help"], ["plugins"], ["run", "bad.yaml"]):
        assert not heavy & imported(*arguments)
    assert heavy & imported("predict", model, "news.csv") <= {"numba", "scipy", "spacy"}


def test_demo(folder):
    printed = cli("demo")
    assert "Ventalia" in printed and len(printed.splitlines()) <= 24
    assert "reliability" in Path(
        "textmine-demo/italian-reputation/output/predictions.csv"
    ).read_text("utf-8")
    page = Path("textmine-demo/italian-reputation/output/summary.html").read_text("utf-8")
    assert "Quota di voce" in page and "quota corretta" in page and "regata" not in page
    for example, first in (("chinese-news", "体育"), ("italian-news", "sport")):
        output = Path("textmine-demo", example, "output")
        assert (
            json.loads((output / "results.json").read_bytes())["runs"][0]["metrics"]["accuracy"]
            > 0.7
        )
        with (output / "predictions.csv").open(encoding="utf-8-sig") as file:
            assert next(csv.DictReader(file))["labels"] == first


def test_run_is_silent_on_stderr(folder):
    cli("check", "recipe.yaml")  # The very first command says that it compiles.
    result = process("run", "recipe.yaml", "-o", "out")
    assert (result.returncode, result.stderr) == (0, "")
    assert "accuracy" in result.stdout


def test_tokenize():
    assert json.loads(cli("tokenize", "-t", "chinese", "我们的手机", "--json")) == ["手机"]
    assert cli("tokenize", "-t", "{name: snowball, language: de}", "die Häuser") == "haus\n"


def test_predictions_keep_the_users_columns(model):
    write_jsonl(
        "in.jsonl",
        [{"id": "007", "text": "=goal", "labels": ["x"]}, {"text": "\ud83d", "note": -1, "@": 2}],
    )
    first, second = json_lines(cli("predict", model, "in.jsonl"))
    assert first == {
        "id": "007",
        "labels": ["sport"],
        "names": ["sport"],
        "scores": first["scores"],
        "calibrated": False,
        "text": "=goal",
        "input_labels": ["x"],
    }
    assert (second["id"], second["labels"], second["text"], second["input_note"]) == (
        "row 2",
        [],
        "\ud83d",
        -1,
    )
    cli("predict", model, "in.jsonl", "-o", "out.csv", "--top", "2")
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        first, second = csv.DictReader(file)
    assert (first["text"], first["labels"].count(";"), first["'@"]) == ("'=goal", 1, "")
    assert (second["input_note"], second["'@"]) == ("-1", "2")


def test_inputs_are_never_written_over(model):
    for command in (["predict", model, "news.csv"], ["train", "recipe.yaml"]):
        with pytest.raises(TextmineError, match="also an input"):
            cli(*command, "-o", "news.csv")


def test_a_mistake_gives_one_message_and_loses_nothing(model, folder):
    Path("in.jsonl").write_text('{"text": "goal"}\n' * 20_000 + "{oops\n")
    Path("out.jsonl").write_text("earlier")
    result = process("predict", model, "in.jsonl", "-o", "out.jsonl")
    assert result.returncode == 1
    assert (
        result.stderr.startswith("Error: in.jsonl, line 20001") and result.stderr.count("\n") == 1
    )
    assert Path("out.jsonl").read_text() == "earlier"
    assert not list(folder.glob(".*"))


def test_a_full_disk_leaves_the_earlier_file(model, folder):
    before = Path(model).read_bytes()
    result = process(
        "train",
        "recipe.yaml",
        "-o",
        model,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert result.returncode == 1 and "cannot be written" in result.stderr
    assert Path(model).read_bytes() == before
    assert not list(folder.glob(".*"))


def test_a_closed_pipe_ends_quietly(model):
    write_csv("in.csv", [("text",), *[("goal",)] * 50_000])
    command = f"'{sys.executable}' -m textmine predict {model} in.csv | head -1"
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (len(json_lines(result.stdout)), result.stderr) == (1, "")


def test_redirected_output_is_utf8_in_any_locale(folder):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = process(
        "tokenize", "-t", "chinese", "手机😀", "--json", env=environment, encoding="utf-8"
    )
    assert "手机" in result.stdout and json.loads(result.stdout)
