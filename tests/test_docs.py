import re
from pathlib import Path

import textmine
from support import ROOT
from textmine.component import options_of, summary
from textmine.hookspecs import HOOKS
from textmine.recipe.schema import Recipe
from textmine.registry import Registry

PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", PAGES[page], re.S)[1]


def test_every_hook_component_and_option_is_described():
    manual = "".join(PAGES.values())
    for kind, hook in HOOKS.items():
        assert hook in PAGES["plugins.md"]
        for cls in Registry().components(kind):
            assert summary(cls) and f"`{cls.name}`" in manual
            assert all(spec.description for spec in options_of(cls).values())
    assert all(f"`{key}" in PAGES["recipes.md"] for key in options_of(Recipe))


def test_the_plugin_example_learns(folder):
    Path("centroid.py").write_text(example("plugins.md", "python"))
    recipe = {"data": {"train": "news.csv"}, "plugins": ["centroid.py"], "model": "centroid"}
    textmine.train(recipe).save("m.textmine")
    assert textmine.load("m.textmine", ["centroid.py"]).predict(["a loan"])[0]["labels"] == [
        "money"
    ]


def test_the_recipes_are_valid(folder):
    Path("r.yaml").write_text(example("recipes.md", "yaml"))
    for path in [Path("r.yaml"), *(ROOT / "docs" / "recipes").glob("*.yaml")]:
        assert Recipe.load(path).pairs[0].classifier
