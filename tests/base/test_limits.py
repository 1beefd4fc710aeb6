"""Each refusal runs in a process with a cap on its memory and its time."""

import gzip
import os
import resource
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from xlsxwriter import Workbook

import textmine
from support import cli, json_lines, process, write_csv, write_jsonl

BOMB = gzip.compress(b" " * (1 << 24)) * 300


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))

    return process(
        *arguments,
        preexec_fn=cap,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "TEXTMINE_WORKERS": "2"},
    )


def far_cell(path):
    with Workbook(path) as book:
        book.add_worksheet().write_column("XFD999999", ["text", "stray"])


def zip_bomb(path, member):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as file,
    ):
        for _ in range(17):
            file.write(bytes(1 << 24))


ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


@pytest.mark.parametrize(
    ("command", "name", "make", "message"),
    [
        ("init", "a.jsonl", lambda p: p.write_bytes(b"x" * 51_000_000), "50,000,000 characters"),
        (
            "init",
            "a.txt",
            lambda p: p.write_bytes((b"x" * 997 + b".\n\n") * 51_000),
            "50,000,000 characters",
        ),
        ("init", "a.csv.gz", lambda p: p.write_bytes(BOMB), "50,000,000 characters"),
        ("init", "a.xlsx.gz", lambda p: p.write_bytes(BOMB), "unpacks to over"),
        ("init", "a.xlsx", lambda p: far_cell(p), "as far as row 1,000,000"),
        ("init", "a.xlsx", lambda p: zip_bomb(p, "xl/sharedStrings.xml"), "unpacks to over"),
        ("run", "a.yaml", lambda p: p.write_text("a: " + "[" * 100_000), "nested too deeply"),
        ("run", "a.yaml", lambda p: p.write_text("- a\n" * 300_000), "at most 1,000,000"),
        ("ontology", "a.ttl.gz", lambda p: p.write_bytes(BOMB), "unpacks to over"),
        (
            "ontology",
            "a.rdf",
            lambda p: p.write_text(f'<!DOCTYPE a [<!ENTITY e0 "x">{ENTITIES}]><a>&e9;</a>'),
            "expands to over",
        ),
        (
            "ontology",
            "a.csv",
            lambda p: write_csv(
                p, [("label", "parent"), ("0", ""), *((i + 1, i) for i in range(5000))]
            ),
            "200 levels",
        ),
        ("predict", "a.textmine", lambda p: zip_bomb(p, "manifest.json"), "unpacks to over"),
    ],
)
def test_past_a_limit(folder, command, name, make, message):
    make(Path(name))
    result = capped(
        command, name, *{"init": ["-o", "new.yaml"], "predict": ["news.csv"]}.get(command, [])
    )
    Path(name).unlink()
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert name in result.stderr and message in result.stderr


def test_ten_megabytes_of_unbroken_chinese(folder):
    textmine.train({"ontology": "news", "tokenizer": "chinese"}).save("m.textmine")
    write_jsonl("a.jsonl", [{"text": "龘" * 1_700_000 + "足球" * 800_000}])
    assert json_lines(capped("predict", "m.textmine", "a.jsonl").stdout)[0]["labels"] == [
        "football"
    ]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_predict_leaves_the_earlier_file(folder, stop):
    cli("train", "recipe.yaml", "--set", "model=svm")
    Path("a.jsonl").write_text('{"text": "goal"}\n' * 2_000_000)
    Path("out.jsonl").write_text("earlier")
    command = [
        sys.executable,
        "-m",
        "textmine",
        "predict",
        "model.textmine",
        "a.jsonl",
        "-o",
        "out.jsonl",
    ]
    running = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while running.poll() is None and not any(path.stat().st_size for path in folder.glob(".out*")):
        time.sleep(0.01)
    running.send_signal(stop)
    assert b"Traceback" not in running.communicate()[1]
    assert running.returncode and Path("out.jsonl").read_text() == "earlier"
    assert stop == signal.SIGKILL or not list(folder.glob(".out*"))


def test_nowhere_to_cache_kernels(folder):
    # numba finds no place for a cache when its only locator is the one for notebooks.
    environment = os.environ | {
        "NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator",
        "HOME": "/nonexistent",
    }
    result = process("tokenize", "-t", "italian", "dell'acqua", env=environment)
    assert (result.stdout, result.stderr) == ("acqua\n", "")
