import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

import textmine
from support import ROOT, cli
from textmine.base.options import options_of, summary
from textmine.recipe.hookspecs import HOOKS, Hooks
from textmine.recipe.loading import load_project
from textmine.recipe.registry import Registry
from textmine.recipe.schema import Recipe
from textmine.testing import check

PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.S)


def test_every_hook_component_and_option_is_described():
    manual = "".join(PAGES.values())
    for kind, hook in HOOKS.items():
        assert hook in PAGES["plugins.md"] and getattr(Hooks, hook).__doc__
        for cls in Registry().components(kind):
            assert summary(cls) and f"`{cls.name}`" in manual
            assert all(spec.description for spec in options_of(cls).values())
    assert all(f"`{key}" in PAGES["recipes.md"] for key in options_of(Recipe))


def test_the_reference_is_current():
    assert PAGES["reference.md"] == cli("plugins", "--markdown")


def test_the_tutorial_is_the_package_and_is_short():
    source = (ROOT / "docs/tutorial/textmine_centroid/__init__.py").read_text()
    assert source == examples("plugins.md", "python")[0]
    assert source.count("\n") <= 30


def test_the_python_examples_run(folder, capsys):
    for code in examples("python.md", "python"):
        exec(code, {})
    assert capsys.readouterr().out.count("sport") >= 2


def test_the_recipes_are_valid_and_fit_the_schema(folder):
    schema = json.loads(cli("schema"))
    recipes = [
        (ROOT / "docs/recipes" / path.name, path.read_text())
        for path in (ROOT / "docs/recipes").glob("*.yaml")
    ]
    for number, text in enumerate(text for page in PAGES for text in examples(page, "yaml")):
        given = yaml.safe_load(text)
        Path(f"{number}.yaml").write_text(
            json.dumps({"data": {"train": "news.csv"}, "tokenizer": "english"} | given)
        )
        recipes.append((Path(f"{number}.yaml"), text))
    for path, text in recipes:
        jsonschema.validate(yaml.safe_load(text), schema)
        jsonschema.validate(load_project(path).settings(), schema)
    for wrong in ({"modle": "svm"}, {"model": "lda"}, {"model": {"name": "llda", "beta": 0}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, schema)


def test_every_command_and_link_in_the_manual_exists():
    for name, text in {**PAGES, "../README.md": (ROOT / "README.md").read_text("utf-8")}.items():
        for command, rest in re.findall(
            r"(?:^|`)textmine ([a-z]+)( [^`\n]*)?",
            "\n".join(re.findall(r"```sh.*?```|`[^`\n]+`", text, re.S)),
            re.M,
        ):
            usage = cli(command, *["new"] * rest.startswith(" new"), "--help")
            assert all(option in usage for option in re.findall(r"--[a-z-]+", rest)), (
                name,
                command,
            )
        for target in re.findall(r"\]\(([^)#]+)", text):
            assert ((ROOT / "docs" / name).parent / target).exists(), (name, target)


def test_the_package_exports_only_what_the_manual_shows():
    code = " ".join(re.findall(r"```.*?```|`[^`\n]+`", "".join(PAGES.values()), re.S))
    assert set(textmine.__all__) <= set(re.findall(r"\w+", code))


def test_the_examples_of_a_featurizer_and_a_reader_conform(folder):
    Path("a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nWhat a goal\n\n")
    for code in examples("plugins.md", "python")[1:3]:
        assert code.count("\n") <= 30
        Path("example.py").write_text(code)
        registry = Registry(["example.py"])
        (cls,) = [
            entry.component
            for named in registry.entries.values()
            for (entry,) in named.values()
            if entry.plugin.name == "example.py"
        ]
        assert check(cls, sample=Path("a.srt") if cls.kind == "reader" else None) is None
