"""Model files of every released format. A failure here means that users' answers have changed."""

import json
from pathlib import Path

import pytest

import textmine
from stored import make
from support import json_lines
from textmine.pipeline.migrations import FORMAT
from textmine.recipe.registry import Registry

FILES = sorted(Path(__file__).parent.glob("format-*/*.textmine"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_answers_as_when_it_was_saved(path):
    pipeline, expected = (
        textmine.load(path),
        json_lines(path.with_suffix(".jsonl").read_text("utf-8")),
    )
    texts = [row["text"] for row in expected]
    assert [p["labels"] for p in pipeline.predict(texts)] == [row["given"] for row in expected]
    for found, row in zip(pipeline.predict(texts, top=2), expected, strict=True):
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
    assert stored >= {
        m.name for m in Registry().components("model") if m.__module__.startswith("textmine_")
    }


@pytest.fixture(scope="module")
def current_shapes():
    return make.all_shapes(map(textmine.train, make.RECIPES.values()))


def test_what_is_saved_changes_only_with_its_version(current_shapes):
    """If this fails: raise the component's `state_version`, write its `migrate`, run make.py."""
    recorded = json.loads(make.SHAPES.read_text())
    assert current_shapes == {key: recorded.get(key) for key in current_shapes}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_migrations_leave_a_file_as_if_it_were_saved_today(path, current_shapes):
    for key, shape in make.shapes(textmine.load(path)).items():
        today = current_shapes.get(key, {"state": []})  # A part that only migrations make has none.
        assert shape["state"] == set(today["state"]), key
