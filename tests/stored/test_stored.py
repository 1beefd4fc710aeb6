"""Model files of every released format. A failure here means that users' answers have changed."""

import json
from pathlib import Path

import pytest

import textmine
from stored import make
from support import json_lines, need_encoder
from textmine.pipeline.migrations import FORMAT
from textmine.recipe.registry import Registry

EVERY = sorted(Path(__file__).parent.glob("format-*/*.textmine"))
ENCODED = [path for path in EVERY if path.stem.startswith("encoder-")]
FILES = [path for path in EVERY if path not in ENCODED]


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_answers_as_when_it_was_saved(path):
    pipeline, expected = (
        textmine.load(path),
        json_lines(path.with_suffix(".jsonl").read_text("utf-8")),
    )
    texts = [row["text"] for row in expected]
    given, best = (pipeline.predict(texts, top, each_subject=False) for top in (None, 2))
    assert [p["labels"] for p in given] == [row["given"] for row in expected]
    for found, row in zip(best, expected, strict=True):
        assert (found["labels"], found["scores"]) == (
            row["best"],
            pytest.approx(row["scores"], abs=1e-3),
        )


def test_every_bundled_model_has_a_file_in_the_current_format():
    stored = {
        textmine.load(p).recipe_["model"]["name"]
        for p in FILES
        if p.parent.name == f"format-{FORMAT}"
    }
    stored.add("meaning")  # That of encoder-tone, which not every machine can load.
    assert stored >= {
        m.name for m in Registry().components("model") if m.__module__.startswith("textmine_")
    }


@pytest.fixture(scope="module")
def current_shapes():
    return make.all_shapes(map(textmine.train, make.RECIPES.values()))


def test_what_is_saved_changes_only_with_its_version(current_shapes):
    """If this fails: raise the component's `state_version`, write its `migrate`, run make.py."""
    recorded = json.loads(make.SHAPES.read_text())
    for key, shape in current_shapes.items():
        assert_recorded(shape, recorded.get(key), key)


def assert_recorded(shape, recorded, key):
    """Some types occur only in models with an encoder, and others only without."""
    assert recorded and set(shape.get("types", ())) <= set(recorded.get("types", ())), key
    assert shape | {"types": []} == recorded | {"types": []}, key


@pytest.mark.parametrize("path", ENCODED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_model_with_an_encoder_answers_as_when_it_was_saved(path):
    """Processors round eight-bit arithmetic differently, so a close call may go either way."""
    need_encoder()
    pipeline, expected = (
        textmine.load(path),
        json_lines(path.with_suffix(".jsonl").read_text("utf-8")),
    )
    found = pipeline.predict([row["text"] for row in expected], top=2)
    same = [
        p["labels"][0] == row["best"][0] and abs(p["scores"][0] - row["scores"][0]) < 0.05
        for p, row in zip(found, expected, strict=True)
    ]
    assert sum(same) >= 0.9 * len(same)
    recorded = json.loads(make.SHAPES.read_text())
    for key, shape in make.all_shapes([textmine.train(make.ENCODED[path.stem])]).items():
        assert_recorded(shape, recorded.get(key), key)


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_migrations_leave_a_file_as_if_it_were_saved_today(path, current_shapes):
    for key, shape in make.shapes(textmine.load(path)).items():
        today = current_shapes.get(key, {"state": []})  # A part that only migrations make has none.
        assert shape["state"] == set(today["state"]), key
