"""A real scheduler on loopback, with workers in processes of their own."""

import gzip
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

import textmine
from support import cli, json_lines, noisy_rows, process, write_csv, write_jsonl
from textmine import TextmineError
from textmine.corpus import shards
from textmine.features import shelf
from textmine.toolkit import write_rows

ROWS = [
    {"text": f"{text} rare{i // 2}x", "labels": label}
    for i, (text, label) in enumerate(noisy_rows(0, 1500))
]
FATAL = """
import os, pathlib, signal
from textmine import Model, Tokenizer, hookimpl

class Fatal(Tokenizer):
    "Kills the first worker that meets the word."
    name = "fatal"

    def split(self, text):
        trap = pathlib.Path({trap!r})
        if "rare600x" in text and os.getpid() != {client} and trap.exists():
            trap.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return text.split()

@hookimpl
def textmine_tokenizers():
    return [Fatal]
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The address, and a function that starts workers until there are two."""
    folder = tmp_path_factory.mktemp("dask")
    file = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", file]
            started = stack.enter_context(
                subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            )
            stack.callback(started.kill)

        start("scheduler", "--port", "0")
        while not file.exists() or not file.read_text().strip().endswith("}"):
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        client = stack.enter_context(Client(address, set_as_default=False))

        def fill():
            for _ in range(2 - len(client.nthreads())):
                start("worker", "--no-nanny", "--nthreads", "2", "--local-directory", folder)
            client.wait_for_workers(2, 120)
            return client

        yield address, fill


@pytest.fixture
def scheduler(cluster, folder, monkeypatch):
    cluster[1]()
    monkeypatch.setattr(shards, "LEAST_BYTES", 4000)
    write_jsonl("train.jsonl", ROWS)
    Path("recipe.yaml").write_text(
        "data: {train: train.jsonl}\ntokenizer: {name: snowball, language: en}\nmodel: svm"
    )
    return "--scheduler", cluster[0]


def same_file(command, *arguments, scheduler, name):
    cli(command, *arguments, "-o", f"here-{name}")
    cli(command, *arguments, "-o", f"there-{name}", *scheduler)
    return Path(f"here-{name}").read_bytes() == Path(f"there-{name}").read_bytes()


@pytest.mark.parametrize("model", ["llda", "dcm", "svm", "auto"])
def test_the_same_model(scheduler, monkeypatch, model):
    monkeypatch.setattr(shelf, "IN_MEMORY", 100)  # So that additive models merge.
    options = f"--set=model={model}", "--set=vocabulary.max_terms=100", "--set=focus=w3x"
    assert same_file("train", "recipe.yaml", *options, scheduler=scheduler, name="m")


def test_the_same_predictions_from_every_kind_of_shard(scheduler):
    cli("train", "recipe.yaml")
    Path("in").mkdir()
    lines = [
        json.dumps(row | {"id": f"d{i}" if i < 900 else ""}) + "\r\n" * (1 + i % 50 // 49)
        for i, row in enumerate(ROWS)
    ]
    Path("in/a.jsonl").write_text("".join(lines))
    write_csv("in/b.csv", [("text",), *((row["text"],) for row in ROWS[:200])])
    write_rows((ROWS[i : i + 100] for i in range(0, 1500, 100)), Path("in/c.parquet"))
    Path("in/d.jsonl.gz").write_bytes(gzip.compress("".join(lines[850:]).encode()))
    Path("in/e.txt").write_text(ROWS[0]["text"])
    for source, name in ("in", "a.jsonl"), ("in", "b.csv"), ("in/d.jsonl.gz", "c.json"):
        assert same_file("predict", "model.textmine", source, scheduler=scheduler, name=name)
    assert len(json_lines(Path("there-a.jsonl").read_text())) == 1500 + 200 + 1500 + 650 + 1


def test_rounds_and_grids(scheduler):
    def results(*more):
        options = "--set=search={model.c: [0.1, 1]}", "--set=evaluate={rounds: 2, sizes: [50]}"
        cli("run", "recipe.yaml", *options, "--set=compare=[llda]", *more)
        timeless = json.loads(
            Path("output/results.json").read_bytes(),
            object_hook=lambda o: {k: v for k, v in o.items() if "seconds" not in k},
        )
        return timeless, Path("output/model.textmine").read_bytes()

    assert results() == results(*scheduler)


def test_a_mistake_has_its_true_line(scheduler):
    with Path("train.jsonl").open("a") as file:
        file.write("\n{broken\n")
    with pytest.raises(TextmineError, match=r"train\.jsonl, line 1502: not valid JSON"):
        cli("train", "recipe.yaml", *scheduler)


@pytest.mark.parametrize("command", ["train", "predict"])
def test_a_worker_is_killed_midway(scheduler, cluster, folder, command):
    Path("fatal.py").write_text(FATAL.format(trap=str(folder / "trap"), client=os.getpid()))
    Path("recipe.yaml").write_text(
        "data: {train: train.jsonl}\ntokenizer: fatal\nmodel: dcm\nplugins: [fatal.py]"
    )
    cli("train", "recipe.yaml")
    Path("trap").touch()
    arguments = {
        "train": ["recipe.yaml"],
        "predict": ["model.textmine", "train.jsonl", "--plugin=fatal.py"],
    }
    assert same_file(command, *arguments[command], scheduler=scheduler, name="a.jsonl")
    assert not Path("trap").exists()


def test_a_worker_without_a_plugin_is_named(scheduler):
    Path("site/own-1.dist-info").mkdir(parents=True)
    Path("site/own-1.dist-info/METADATA").write_text("Name: own\nVersion: 1\n")
    Path("site/own-1.dist-info/entry_points.txt").write_text("[textmine]\nown = textmine_own\n")
    Path("site/textmine_own.py").write_text(FATAL.format(trap="none", client=0))
    options = {"env": os.environ | {"PYTHONPATH": "site"}}
    assert process("run", "recipe.yaml", *scheduler, **options).returncode == 0  # It is not used.
    result = process("train", "recipe.yaml", "--set=tokenizer=fatal", *scheduler, **options)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "at tcp://127.0.0.1:" in result.stderr and "lacks textmine_own" in result.stderr


def test_a_local_cluster_is_quiet(folder):
    cli("train", "recipe.yaml")
    result = process("predict", "model.textmine", "news.csv", "--scheduler", "local")
    assert result.stdout == cli("predict", "model.textmine", "news.csv")
    assert result.stderr.startswith("Read 36 records") and result.stderr.count("\n") == 1


def test_paths_go_through_fsspec(folder):
    root = f"memory://{folder.name}"
    for name in ("a.jsonl.gz", "b.parquet", "c.csv"):
        write_rows([ROWS[:50]], textmine.corpus.files.locate(f"{root}/in/{name}"))
    cli("train", "recipe.yaml", f"--set=data.train={root}/in", "-o", f"{root}/m")
    cli("predict", f"{root}/m", f"{root}/in/*.*", "-o", f"{root}/out.csv")
    assert len(json_lines(cli("predict", f"{root}/m", f"{root}/out.csv"))) == 150
    assert cli("predict", f"{root}/m", (folder / "news.csv").as_uri()) == cli(
        "predict", f"{root}/m", "news.csv"
    )
    for url, message in (
        (f"{root}/none.csv", "no such file"),
        ("nonsense://a/b", "cannot be reached"),
    ):
        with pytest.raises(TextmineError, match=message):
            cli("predict", f"{root}/m", url)
    with pytest.raises(TextmineError, match="also an input"):
        cli("predict", f"{root}/m", f"{root}/out.csv", "-o", f"{root}/out.csv")
