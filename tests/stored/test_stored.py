"""Model files of every released format. A failure here means that users' answers have changed."""

from pathlib import Path

import pytest

import textmine
from support import json_lines
from textmine.pipeline.store import FORMAT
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
