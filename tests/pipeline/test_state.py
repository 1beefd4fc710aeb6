"""Model files beside plugins that subclass, clash, change or go away."""

import json
import os
import zipfile
from pathlib import Path

import pytest

import textmine
from support import experiment, noisy_rows, process
from textmine import TextmineError

SUMS = """
import numpy as np
from textmine import Component, Model, Tfidf, hookimpl, option

{above}

class MyModel(Model):
    name = "{name}"
    {members}

    def fit(self, training):
        self.tfidf_ = {tfidf}().fit(training.features.terms)
        self.{sums} = {sign}(training.features.terms.T @ training.labels).toarray()

    def score(self, features):
        return self.tfidf_.transform(features.terms) @ self.{sums}

@hookimpl
def textmine_models():
    return [MyModel]
"""


def plugin(name="mine", above="", members="", tfidf="Tfidf", sums="sums_", sign=""):
    Path(f"{name}.py").write_text(SUMS.format(**locals()))
    return {"data": {"train": "news.csv"}, "model": name, "plugins": [f"{name}.py"]}


@pytest.fixture(autouse=True)
def _no_bytecode(folder, monkeypatch):
    """A plugin is rewritten within a second, which Python's cache would miss."""
    monkeypatch.setattr("sys.dont_write_bytecode", True)


def answer(pipeline):
    return pipeline.predict(["goal match bank"], top=2)[0]


def reloaded(*plugins):
    return textmine.load("m.textmine", plugins)


HALVED = """
class Halved(Tfidf):
    {name}
    def transform(self, counts):
        return super().transform(counts) / 20
"""


@pytest.mark.parametrize("name", ["", "name = 'tfidf'"])
def test_a_subclass_comes_back_as_itself_and_leaves_others_alone(name):
    svm = textmine.train({"data": {"train": "news.csv"}, "model": "svm"})
    svm.save("svm.textmine")
    pipeline = textmine.train(plugin(above=HALVED.format(name=name), tfidf="Halved"))
    pipeline.save("m.textmine")
    assert answer(reloaded("mine.py")) == answer(pipeline)
    assert answer(textmine.load("svm.textmine", ["mine.py"])) == answer(svm)
    old = Path(__file__).parent.parent / "stored/format-1/svm.textmine"
    assert type(textmine.load(old, ["mine.py"]).pair_.model_.tfidf_["terms"]) is textmine.Tfidf


def test_two_classes_with_one_name_are_fitted_apart():
    plugin("backwards", sign="-")
    recipe = plugin() | {"compare": ["backwards"], "plugins": ["mine.py", "backwards.py"]}
    runs = experiment(recipe)[0]["runs"]
    assert [run["metrics"]["accuracy"] for run in runs] == [1, 0]


def test_state_without_an_underscore_is_refused_on_saving():
    pipeline = textmine.train(plugin(sums="sums"))
    with pytest.raises(TextmineError, match=r"MyModel\.sums\. Only attributes whose names end"):
        pipeline.save("m.textmine")
    assert not Path("m.textmine").exists()


MIGRATION = """state_version = 2
    power: int = 3

    @classmethod
    def migrate(cls, version, options, state):
        options["power"] = 1
        state["totals_"] = state.pop("sums_")
"""


def test_a_plugin_migrates_what_it_saved():
    pipeline = textmine.train(plugin())
    pipeline.save("m.textmine")
    plugin(members=MIGRATION, sums="totals_")
    migrated = reloaded("mine.py")
    assert (answer(migrated), migrated.pair_.model_.power) == (answer(pipeline), 1)
    migrated.save("m.textmine")
    assert answer(reloaded("mine.py")) == answer(pipeline)
    plugin()
    with pytest.raises(TextmineError, match=r"saved in version 2.*Upgrade the plugin"):
        reloaded("mine.py")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sums": "totals_"}, "reads `totals_`, which the file lacks"),
        ({"members": "power: int = 3"}, "gained or lost the option `power`"),
        ({"members": MIGRATION.replace("sums_", "sms_")}, "failed in `migrate` .KeyError"),
        ({"members": "state_version = 2"}, "no `migrate` from version 1 to 2"),
    ],
)
def test_a_plugin_that_changed_without_a_migration_is_named(change, message):
    textmine.train(plugin()).save("m.textmine")
    plugin(**change)
    with pytest.raises(TextmineError, match=rf"plugin mine\.py.*{message}"):
        reloaded("mine.py")


def test_auto_needs_only_the_plugins_of_the_members_that_it_kept():
    recipe = plugin(sign="-") | {"data": {"train": noisy_rows(0, 400)}, "tokenizer": "english"}
    pipeline = textmine.train(recipe | {"model": {"name": "auto", "members": ["svm", "mine"]}})
    pipeline.save("m.textmine")
    assert (
        "mine.py" not in json.loads(zipfile.ZipFile("m.textmine").read("manifest.json"))["plugins"]
    )
    loaded = reloaded()
    assert loaded.predict(["w1x w2x"]) == pipeline.predict(["w1x w2x"])
    loaded.save("again.textmine")
    assert Path("again.textmine").read_bytes() == Path("m.textmine").read_bytes()


def test_an_unknown_hook_is_named():
    plugin()
    Path("mine.py").write_text(Path("mine.py").read_text().replace("_models", "_modles"))
    with pytest.raises(TextmineError, match=r"textmine_modles\. Did you mean 'textmine_models'"):
        reloaded("mine.py")


def test_a_damaged_cache_of_kernels_only_costs_time():
    def terms():
        environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
        return process("tokenize", "-t", "english", "goals", env=environment).stdout

    assert terms() == "goal\n"
    files = sorted(Path("cache").rglob("*.nb[ic]"))
    for file in files[1:]:
        file.write_bytes(b"")
    files[0].unlink()
    files[0].mkdir()  # Unwritable, even for root.
    assert terms() == "goal\n"
    assert all(file.stat().st_size for file in files)
