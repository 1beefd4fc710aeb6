from pathlib import Path

import pytest

from browsing import Bench
from support import NEWS, write_csv


@pytest.fixture
def project(folder):
    """An archive with no labels, of whose three subjects the sheet has two."""
    texts = dict.fromkeys(text for text, _ in NEWS)
    rows = [(text, f"2026-0{1 + i % 2}-15", "abc"[i % 5 % 3]) for i, text in enumerate(texts)]
    write_csv("archive.csv", [("text", "date", "outlet"), *rows])
    write_csv("sheet.csv", [("label", "keywords"), ("sport", "goal"), ("money", "bank")])
    Path("recipe.yaml").write_text(
        "data: {unlabelled: archive.csv}\nontology: sheet.csv\nmodel: keywords"
    )


@pytest.fixture
def bench(project):
    with Bench("recipe.yaml") as running:
        yield running
