"""What the tests share. All sample texts in the tests are model-written."""

import csv
import gzip
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx
import numpy as np
import pytest
from scipy.sparse import csr_array
from typer.testing import CliRunner

from textmine import Features, TextmineError, Training
from textmine.cli.commands import app
from textmine.corpus.corpus import Corpus
from textmine.corpus.documents import Columns
from textmine.corpus.sources import find_sources
from textmine.evaluation.experiment import Experiment
from textmine.evaluation.results import as_json
from textmine.recipe.builder import Builder
from textmine.recipe.loading import load_project
from textmine.recipe.project import Project
from textmine.recipe.registry import Registry
from textmine.recipe.written import Written

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("TEXTMINE_DATA", ROOT.parent / "shared" / "data"))
READERS = Registry().components("reader")

_WORDS = {
    "sport": ["goal", "match", "coach", "league", "striker", "stadium"],
    "money": ["bank", "shares", "profit", "market", "loan", "investor"],
    "health": ["doctor", "vaccine", "patient", "clinic", "virus", "nurse"],
}
NEWS = [
    (
        f"The {words[i % 6]} and the {words[(i + 1 + i // 6) % 6]} in {words[(i + 3) % 6]} news",
        label,
    )
    for i in range(12)
    for label, words in _WORDS.items()
]


def data_file(name):
    """A file of the evaluation data, which is not part of the project."""
    if not (DATA / name).exists():
        pytest.skip("needs the evaluation data; set TEXTMINE_DATA")
    return DATA / name


def corpus(name):
    with gzip.open(data_file(f"corpora/{name}.jsonl.gz")) as file:
        return list(map(json.loads, file))


def write_csv(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def component(kind, name, **options):
    return Builder(Written(None), Registry()).component(kind, {"name": name, **options}, ())


def tokenizer(name, **options):
    built = component("tokenizer", name, **options)
    built.prepare()
    return built


def features(counts, unknown=0):
    counts = csr_array(np.asarray(counts, np.int32))
    return Features(counts, np.zeros(counts.shape[0], np.int32) + unknown)


def training(counts, labels, seed=0):
    """`labels` is a label number for each document, or a matrix of indicators."""
    labels = np.asarray(labels)
    if labels.ndim == 1:
        labels = np.eye(labels.max() + 1)[labels]
    ids = [f"k{k}" for k in range(labels.shape[1])]
    terms = [f"w{w}" for w in range(np.shape(counts)[1])]
    return Training(features(counts), csr_array(labels.astype(np.int32)), ids, terms, seed=seed)


def topical_counts(seed, documents=150, terms=60, labels=4, length=25):
    """Counts drawn from a topic for each label, and the labels."""
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(terms, 0.3), labels)
    y = np.concatenate(
        [
            np.arange(labels),
            random.choice(labels, documents - labels, p=random.dirichlet(np.full(labels, 4))),
        ]
    )
    return random.multinomial(length, topics[y]), y


def experiment(recipe, *overrides):
    """What `run` would write: its results as JSON values, and its model."""
    project = recipe if isinstance(recipe, Project) else load_project(recipe, overrides)
    finished = Experiment(project)
    return as_json(finished.results), finished.pipeline


def cli(*arguments):
    """Run a command in this process and return what it printed. A user's mistake raises."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def process(*arguments, **options):
    command = [sys.executable, "-m", "textmine", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def noisy_rows(seed, documents, several=False, labels=4):
    """Texts whose labels can be told about four times in five. The topics are always the same."""
    topics = np.random.default_rng(0).dirichlet(np.full(80, 0.6), labels)
    random = np.random.default_rng(seed)
    rows = []
    for _ in range(documents):
        own = random.choice(labels, 1 + (several and random.random() < 0.4), replace=False)
        words = random.choice(80, random.integers(3, 8) * len(own), p=topics[own].mean(axis=0))
        rows.append((" ".join(f"w{w}x" for w in words), ";".join(f"k{k}" for k in own)))
    return rows


@contextmanager
def served(*arguments):
    """A server of ours on a free loopback port: its process, and a client with any token."""
    command = [sys.executable, "-m", "textmine", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = re.search(r"(http://[^/]+)/(?:\?token=(.+))?", server.stdout.readline())
            address, token = printed.groups()
            headers = {"authorization": f"Bearer {token}"} if token else {}
            options = {"headers": headers, "trust_env": False, "timeout": 120}
            with httpx.Client(base_url=address, **options) as client:
                yield server, client
        finally:
            server.kill()


def read_corpus(*paths, language="it", labelled=True, **keys):
    """The documents of some files, and the account of reading them."""
    columns = Columns(**keys)
    sources = find_sources(map(Path, paths), columns.label_folder)
    read = Corpus(sources, columns, READERS, language, labelled)
    return list(read), read.account


def left_out(account):
    return {reason.name: tally.count for reason, tally in account.left_out.items()}


def checked(recipe="recipe.yaml", *arguments):
    """The labels that `check` finds, with their numbers of documents, and its notes."""
    found = json.loads(cli("check", recipe, "--json", *arguments))
    return dict(found["reading"]["labels"]), " ".join(found["notes"])


@cache
def _encoder_problem():
    try:
        component("featurizer", "encoder").prepare(None)
    except TextmineError as error:
        return str(error)


def need_encoder():
    """Skip the test on a machine that cannot fetch the default encoder."""
    if problem := _encoder_problem():
        pytest.skip(problem)
