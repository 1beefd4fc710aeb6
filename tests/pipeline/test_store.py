import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import textmine
from support import write_csv
from textmine import TextmineError


def rewrite(path, change):
    """Apply `change` to the manifest and the other members of a model file."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(manifest, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {"manifest.json": json.dumps(manifest), **members}.items():
            archive.writestr(name, content)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.fixture
def model(folder):
    textmine.train({"data": {"train": "news.csv"}, "model": "llda"}).save("m.textmine")
    return folder / "m.textmine"


def test_needs_no_other_file_and_names_no_folder(folder):
    write_csv("zh.csv", [("text", "labels"), ("石墨烯电池 广告", "a"), ("石墨 电池", "b")])
    Path("words.txt").write_text("石墨烯电池 99\n")
    Path("stop.txt").write_text("广告\n")
    tokenizer = {"name": "chinese", "user_words": "words.txt", "stop_words": "stop.txt"}
    textmine.train({"data": {"train": "zh.csv"}, "tokenizer": tokenizer}).save("m.textmine")
    for name in ("words.txt", "stop.txt", "zh.csv"):
        Path(name).unlink()
    assert textmine.load("m.textmine").tokenizer_.terms("石墨烯电池广告") == ["石墨烯电池"]
    assert folder.name.encode() not in Path("m.textmine").read_bytes()


def test_truncated(model):
    model.write_bytes(model.read_bytes()[:-40])
    with pytest.raises(TextmineError, match="truncated"):
        textmine.load(model)


def vocabulary(manifest):
    return manifest["state"]["featurizers_"]["state"]["members_"]["terms"]["state"]["vocabulary_"]


def indices_file(manifest):
    return manifest["state"]["pair_"]["state"]["model_"]["state"]["counts_"]["arrays"][1]["file"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, _: m.update(format=99), "newer model format 99"),
        (
            lambda m, _: m["state"]["pair_"]["state"]["model_"].update(name="gone", plugin="acme"),
            "needs the plugin acme",
        ),
        (lambda m, _: m["state"]["pair_"]["state"]["model_"]["state"].update(fit=1), "damaged"),
        (lambda m, _: m["labels"].pop(), "damaged"),
        (lambda m, _: vocabulary(m)["state"]["terms_"].append("zz"), "damaged"),
        (lambda m, files: files.update({"0.npy": npy(np.array([print]))}), "damaged"),
        (
            lambda m, f: f.update(
                {indices_file(m): npy(np.load(io.BytesIO(f[indices_file(m)])) + 9)}
            ),
            "damaged",
        ),
    ],
)
def test_unusable_files_say_why(model, change, message):
    rewrite(model, change)
    with pytest.raises(TextmineError, match=message):
        textmine.load(model)


def test_changed_library_rules_are_noticed(model, caplog):
    textmine.load(model)
    assert not caplog.text
    rewrite(model, lambda m, _: m["fingerprint"].update({"spaCy rules": "0"}))
    textmine.load(model)
    assert "another version of: spaCy rules" in caplog.text
