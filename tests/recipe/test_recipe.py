from pathlib import Path

import pytest

from textmine import TextmineError
from textmine.recipe.loading import load_project


def load(text, *overrides):
    Path("r.yaml").write_text(f"data: {{train: news.csv}}\n{text}")
    return load_project("r.yaml", overrides)


def test_types_come_from_the_options(folder):
    recipe = load(
        "model: {name: llda, beta: 1e-3, alpha: ~}\n"
        "tokenizer: {name: english, stop_words: [no, on], stem: no}\n"
        "decision: {never: 04000000}\n"
    ).recipe
    assert (recipe.model.beta, recipe.model.alpha) == (0.001, None)
    assert (recipe.tokenizer.stop_words, recipe.tokenizer.stem) == (["no", "on"], False)
    assert recipe.decision.never == ["04000000"]


def test_defaults_are_filled_in_and_load_again(folder):
    settings = load("compare: [{model: llda}]\nmetrics: [precision@3]").settings()
    assert settings["tokenizer"]["name"] == "english"
    assert settings["compare"][0]["classifier"]["name"] == "llda-c"
    assert settings["data"]["train"] == ["news.csv"]
    assert load_project(settings).settings() == settings


def test_paths_are_relative_to_the_recipe_but_overrides_to_the_user(folder, monkeypatch):
    (folder / "other").mkdir()
    monkeypatch.chdir("other")
    recipe = load_project(
        "../recipe.yaml", ["data.test=t.csv", "model=llda", "model.beta=2"]
    ).recipe
    assert recipe.data.train[0].samefile(folder / "news.csv")
    assert recipe.data.test == [folder / "other" / "t.csv"]
    assert recipe.model.beta == 2


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modle: svm", "line 2: modle: unknown key. Did you mean 'model'"),
        ("model: svm\nmodel: llda", "line 3: model: already given on line 2"),
        ("model: lda", "line 2: model: no model is named 'lda'. Did you mean 'llda'"),
        ("model:\n  name: llda\n  betta: 1", "line 4: model.betta: .* Did you mean 'beta'"),
        ("model:\n  name: llda\n  beta: 0", "line 4: model.beta: .* must be above 0"),
        (
            "model: {name: llda, beta: nan}",
            "model.beta: 'nan' is not valid here. Expected a number",
        ),
        ("model: {beta: 1}", "line 2: model: expected a name"),
        ("seed: 1.5", "seed: .* a whole number"),
        ("tokenizer: snowball", "`language` is missing"),
        ("classifier: {name: llda-c, inference: gibs}", "Did you mean 'gibbs'"),
        (
            "compare:\n- model: llda\n- {model: svm, classifier: llda-c}",
            "line 4: .*cannot score with the model svm",
        ),
        ("evaluate: 10", "evaluate: expected `key: value` lines"),
        ("model: [svm", "line 2: not valid YAML"),
        ("evaluate:\n\trounds: 1", "line 3: not valid YAML"),
        ("a: &a [*a]", "levels"),
        (BOMB, "values"),
    ],
)
def test_mistakes_name_the_line_and_the_remedy(folder, text, message):
    with pytest.raises(TextmineError, match=rf"r\.yaml.*{message}"):
        load(text)


def test_recipes_as_people_save_them(folder):
    Path("data").mkdir()
    Path("news.csv").rename("data/città.csv")
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        Path("r.yaml").write_text(
            "# perché è così\r\ndata:\r\n\xa0\xa0train: data\\città.csv\r\nmodel: “svm”", encoding
        )
        recipe = load_project("r.yaml").recipe
        assert (recipe.data.train[0].is_file(), recipe.model.name) == (True, "svm")
