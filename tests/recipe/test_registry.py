import sys
from pathlib import Path

import pytest

import textmine
from support import cli, json_lines, process
from textmine.recipe.registry import Registry

PLUGIN = '''
import numpy as np
from textmine import Model, TermTable, hookimpl, option

class Shares(Model):
    """Each label's share of each term."""
    name = "{name}"
    classifier = "llda-c"
    floor: float = option(1e-6, "For unseen terms.", gt=0)

    def fit(self, training):
        counts = training.features.terms.T @ training.labels
        self.phi_ = (counts / counts.sum(axis=0)).tocsr()
        self.odd_ = {{1: [np.float32(2)], "$": None}}

    def topic_words(self):
        return TermTable(self.phi_, np.full(self.phi_.shape[1], self.floor))

    def topic_prior(self):
        return 1

@hookimpl
def textmine_models():
    return [Shares]
'''


def install(folder, monkeypatch, module, source):
    (folder / f"{module}.py").write_text(source)
    info = folder / f"{module}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[textmine]\n{module} = {module}\n")
    monkeypatch.syspath_prepend(folder)


@pytest.mark.parametrize("classifier", ["llda-c", "sllda-c"])
def test_a_local_model_gets_the_bundled_classifiers(folder, classifier):
    Path("mine.py").write_text(PLUGIN.format(name="shares"))
    recipe = {
        "data": {"train": "news.csv"},
        "model": "shares",
        "classifier": classifier,
        "plugins": ["mine.py"],
    }
    textmine.train(recipe).save("m.textmine")
    with pytest.raises(textmine.TextmineError, match=r"--plugin mine\.py"):
        textmine.load("m.textmine")
    assert textmine.load("m.textmine", ["mine.py"]).pair_.model_.odd_ == {1: [2], "$": None}
    assert json_lines(cli("predict", "m.textmine", "news.csv", "--plugin", "mine.py"))[0][
        "labels"
    ] == ["sport"]


def test_faulty_plugins_are_named_and_the_rest_works(folder, monkeypatch):
    install(folder, monkeypatch, "acme_broken", "raise RuntimeError('no licence')")
    install(folder, monkeypatch, "acme_twin", PLUGIN.format(name="llda"))
    install(folder, monkeypatch, "acme_future", PLUGIN.format(name="later") + "TEXTMINE_API = 2")
    install(folder, monkeypatch, "acme_good", PLUGIN.format(name="shares"))
    listing = " ".join(cli("plugins").split())
    assert "acme_broken: RuntimeError: no licence" in listing
    assert "acme_future: ImportError: it needs plugin API 2" in listing
    assert "floor: 1e-06 (a number) For unseen terms." in listing
    assert textmine.train({"data": {"train": "news.csv"}, "model": "shares"}).predict(["bank"])[0][
        "labels"
    ] == ["money"]
    with pytest.raises(LookupError, match=r"(?=.*acme_twin)(?=.*textmine_llda)"):
        Registry().find("model", "llda")


def test_a_signal_to_stop_during_a_plugins_import_ends_the_command(folder):
    Path("slow.py").write_text("import signal\nsignal.raise_signal(signal.SIGTERM)\n")
    stopped = process("plugins", "--plugin", "slow.py")
    assert (stopped.returncode, stopped.stderr) == (143, "")


def test_a_file_whose_reader_failed_to_load_goes_to_no_other(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "textmine_formats", None)
    Path("a.jsonl").write_text('{"text": "oil", "labels": "a"}\n')
    with pytest.raises(textmine.TextmineError, match="no reader is installed"):
        textmine.train({"data": {"train": "a.jsonl"}, "tokenizer": "english"})
