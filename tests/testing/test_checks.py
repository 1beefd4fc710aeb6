import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

import made
from support import cli, need_encoder
from textmine import (
    Concept,
    Featurizer,
    Metric,
    Model,
    OntologyLoader,
    Reader,
    TextmineError,
    Token,
    Tokenizer,
)
from textmine.recipe.hookspecs import HOOKS
from textmine.recipe.registry import Registry
from textmine.testing import check
from textmine.toolkit import write_rows

# The spacy tokenizer needs an installed pipeline, and is checked beside its other tests.
BUNDLED = [cls for kind in HOOKS for cls in Registry().components(kind) if cls.name != "spacy"]


@pytest.mark.parametrize("cls", BUNDLED, ids=lambda cls: cls.name)
def test_every_bundled_component_conforms(cls, folder):
    if cls.name in ("encoder", "meaning"):
        need_encoder()
    Path("k.csv").write_text("label,keywords,parent\na,b,c\n")
    rows = [{"text": "A goal", "labels": "sport"}]
    for name in ("a.csv", "a.json", "a.xlsx", "a.parquet"):
        write_rows([rows], Path(name))
    Path("a.txt").write_text("__label__sport A goal\t<urn:sport>\n")
    documents = {"pdf": made.pdf, "docx": made.word, "rtf": made.rtf, "mail": made.mail}
    for name, make in documents.items():
        Path(f"a.{name}").write_bytes(make("A goal"))
    more = {
        "snowball": {"language": "fi"},
        "sheet": {"sample": Path("k.csv")},
        "rdf": {"sample": getattr(cls, "bundled", {}).get("news")},
        "columns": {"columns": ["price"]},
        "workbook": {"sample": Path("a.xlsx")},
        **{name: {"sample": Path(f"a.{name}")} for name in ("csv", "json", "parquet", *documents)},
        **{name: {"sample": Path("a.json")} for name in ("labelstudio", "prodigy")},
        **{name: {"sample": Path("a.txt")} for name in ("text", "annif", "fasttext")},
        **{name: {"sample": Path("a.txt")} for name in ("lines", "press", "html")},
    }
    assert check(cls, **more.get(cls.name, {})) is None


def broken(base, doc="Broken on purpose.", **members):
    return type("Broken", (base,), {"name": "broken", "__doc__": doc, **members})


class Sums(Model):
    def fit(self, training):
        self.weights_ = (training.features.terms.T @ training.labels).toarray().astype(float)

    def score(self, features):
        return features.terms @ self.weights_


def test_scores_may_be_sparse():
    assert check(broken(Sums, score=lambda s, f: csr_array(Sums.score(s, f)))) is None


def fit_at_random(self, training):
    Sums.fit(self, training)
    self.weights_ += np.random.default_rng().random(self.weights_.shape)


def fit_without_state(self, training):
    Sums.fit(self, training)
    self.weights = self.weights_


def score_in_place(self, features):
    features.terms.data *= 2
    return Sums.score(self, features)


def learn_in_extract(self, documents):
    self.longest_ = max(map(len, documents.texts))
    return [[len(text)] for text in documents.texts]


TICKS = count()


def by_batch(self, texts):
    return self.assemble(texts, [[Token(str(len(texts)), 0, 0)] * bool(text) for text in texts])


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("cls", "fault"),
    [
        (broken(Sums, None), "description"),
        (broken(Sums, score=lambda s, f: Sums.score(s, f)[:, :2]), "scores of shape"),
        (broken(Sums, fit=fit_at_random), "determinism"),
        (
            broken(Sums, fit=fit_without_state, score=lambda s, f: f.terms @ s.weights),
            "save and load",
        ),
        (broken(Sums, score=lambda s, f: Sums.score(s, f) / f.lengths[:, None]), "empty documents"),
        (broken(Sums, score=lambda s, f: Sums.score(s, f) / len(f)), "batch independence"),
        (broken(Sums, score=score_in_place), "shared features"),
        (broken(Sums, scale="share", score=lambda s, f: Sums.score(s, f) - 1), "scale"),
        (broken(Sums, score=lambda s, f: -Sums.score(s, f)), "learning"),
        (broken(Tokenizer, split=lambda s, t: [t[0]]), "empty documents"),
        (
            broken(Tokenizer, split=lambda s, t: [Token("a", 0, len(t.encode()))] * bool(t)),
            "offsets",
        ),
        (
            broken(Tokenizer, split=lambda s, t: [Token("a", 0, 1), Token("b", 0, 1)] * bool(t)),
            "offsets",
        ),
        (broken(Tokenizer, split=lambda s, t: [str(next(TICKS))] * bool(t)), "determinism"),
        (broken(Tokenizer, tokenize=by_batch), "batch independence"),
        (broken(Metric, measure=lambda s, o: o.right), "shapes"),
        (broken(Metric, measure=lambda s, o: next(TICKS)), "determinism"),
        (broken(Metric, measure=lambda s, o: o.scores[0, 0]), "batch independence"),
        (broken(Metric, measure=lambda s, o: 1 / int(o.chosen.sum())), "empty documents"),
        (broken(Metric, weighted=True, measure=lambda s, o: o.right.mean()), "weights"),
        (broken(Featurizer, extract=lambda s, d: [[1]]), "shapes"),
        (broken(Featurizer, extract=lambda s, d: [t.split() for t in d.texts]), "shapes"),
        (broken(Featurizer, extract=lambda s, d: [[len(d)]] * len(d)), "batch independence"),
        (broken(Featurizer, extract=learn_in_extract), "learning"),
        (broken(Featurizer, extract=lambda s, d: [[1 / len(t)] for t in d.texts]), "shapes"),
        (broken(Reader, suffixes=".a"), "suffixes"),
        (broken(Reader, read=lambda s, f: [{"body": "a"}]), "read"),
        (broken(Reader, read=lambda s, f: [{"text": str(next(TICKS))}]), "determinism"),
        (broken(Reader, read=lambda s, f: [{"text": f.path.read_text()}]), "packed files"),
        (broken(Reader, read=lambda s, f: [{"text": "".join(f.lines()).split()[0]}]), "bad files"),
        (broken(OntologyLoader, suffixes=("txt",)), "suffixes"),
        (
            broken(OntologyLoader, suffixes=(".a",), load=lambda *_: [Concept("a"), Concept("a")]),
            "ids",
        ),
        (
            broken(
                OntologyLoader, suffixes=(".a",), load=lambda *_: [Concept("a", keywords={"": "b"})]
            ),
            "shapes",
        ),
        (
            broken(OntologyLoader, suffixes=(".a",), load=lambda *_: [Concept(str(next(TICKS)))]),
            "determinism",
        ),
    ],
)
def test_each_check_catches_its_fault(cls, fault, folder):
    Path("x.a").write_text("A goal")
    sample = None if cls.kind == "featurizer" else Path("x.a")
    with pytest.raises(AssertionError, match=fault):
        check(cls, sample=sample)


@pytest.mark.parametrize("kind", HOOKS)
def test_a_new_plugin_passes_its_own_tests_and_registers(folder, kind):
    cli("plugins", "new", "my-own", "--kind", kind)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd="textmine-my-own",
        capture_output=True,
        text=True,
    )
    assert "1 passed" in result.stdout, result.stdout
    assert Registry(["textmine-my-own/textmine_my_own/__init__.py"]).find(kind, "my-own")
    with pytest.raises(TextmineError, match="already exists"):
        cli("plugins", "new", "my-own")
