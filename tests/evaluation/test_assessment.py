import json
from pathlib import Path

import pytest
from sklearn.metrics import accuracy_score, f1_score

import textmine
from support import NEWS, cli, json_lines, noisy_rows, process, write_csv
from textmine import TextmineError


@pytest.fixture
def models(folder):
    for name, size in (("new", 400), ("old", 30)):
        textmine.train(
            {"data": {"train": noisy_rows(1, size)}, "model": "svm", "tokenizer": "english"}
        ).save(name)
    rows = [*noisy_rows(2, 200), ("w1x", "unseen")]
    write_csv("week.csv", [("text", "labels"), ("w1x", ""), *((t, k.upper()) for t, k in rows)])
    texts, gold = zip(*rows, strict=True)
    return gold, *(
        [(p["labels"] or [""])[0] for p in textmine.load(n).predict(texts)] for n in ("new", "old")
    )


def test_two_models_side_by_side(models):
    gold, new, old = models
    results = json.loads(
        cli("evaluate", "new", "week.csv", "--against", "old", "--json", "-o", "c.jsonl")
    )
    for run, answers in ((results, new), (results["against"], old)):
        assert run["metrics"]["accuracy"] == pytest.approx(accuracy_score(gold, answers))
        expected = f1_score(gold, answers, average="macro", labels=sorted({*gold, *answers} - {""}))
        assert run["metrics"]["macro-f1"] == pytest.approx(expected)
    assert [(d["id"], d["change"]) for d in results["changed"]] == [
        (str(i), "better" if a == g else "worse" if b == g else "neither")
        for i, (g, a, b) in enumerate(zip(gold, new, old, strict=True), 2)
        if a != b
    ]
    assert json_lines(Path("c.jsonl").read_text()) == results["changed"]
    printed = cli("evaluate", "new", "week.csv", "--against", "old")
    assert (
        "for the worse" in printed
        and "does not know: UNSEEN" in printed
        and "left out: 1" in printed
    )


def test_floors(models):
    def status(*floors):
        result = process("evaluate", "new", "week.csv", "--json", *(f"--floor={f}" for f in floors))
        return (
            result.returncode,
            len(json.loads(result.stdout)["failures"]),
            "floor" in result.stderr,
        )

    assert status("50%", "ndcg@3=0.5", "calibration-error=0.5") == (0, 0, False)
    assert status("accuracy=0.99", "recall=0.1", "calibration-error=0") == (3, 2, True)
    for floor, message in (("acuracy=0.5", "'accuracy'"), ("accuracy=high", "METRIC=VALUE")):
        with pytest.raises(TextmineError, match=message):
            cli("evaluate", "new", "week.csv", "--floor", floor)


def test_equals_run_with_labels_rolled_up(folder):
    write_csv(
        "sheet.csv",
        [
            ("label", "parent", "keywords"),
            ("play", "", ""),
            ("life", "", ""),
            ("sport", "play", "goal"),
            ("money", "life", "bank"),
            ("health", "life", ""),
        ],
    )
    write_csv(
        "test.csv",
        [
            ("text", "labels"),
            ("goal", "sport"),
            ("nurse", "money;health"),
            ("bank", "Sport"),
            NEWS[0],
        ],
    )
    cli(
        "run",
        "recipe.yaml",
        "--set",
        "ontology={path: sheet.csv, depth: 1}",
        "--set",
        "data.test=test.csv",
    )
    results = json.loads(cli("evaluate", "output/model.textmine", "test.csv", "--json"))
    assert (
        results["metrics"]
        == json.loads(Path("output/results.json").read_bytes())["runs"][0]["metrics"]
    )
    assert (
        results["metrics"]["accuracy"] == 0.75
        and "trained on, which flatter it: 1" in results["notes"][0]
    )


def test_split_by_date_never_sees_the_future(folder):
    """In March the words change their meaning, which only a model that saw March could know."""
    turned = {"sport": "money", "money": "health", "health": "sport"}
    rows = [
        (f"{text} w{month}", turned[k] if month == 3 else k, f"{13 + i % 2}/{month}/2026")
        for month in (3, 1, 2)
        for i, (text, k) in enumerate(NEWS)
    ]
    write_csv(
        "news.csv",
        [("text", "labels", "Date"), *rows, (*rows[40][:2], "13/3/2026"), ("goal", "sport", "")],
    )
    printed = cli(
        "run",
        "recipe.yaml",
        "--set",
        "model=svm",
        "--set",
        "evaluate={split_by: date, test_share: 0.33, sizes: [30]}",
    )
    run = json.loads(Path("output/results.json").read_bytes())["runs"][0]
    assert run["rounds"]["accuracy"] == [0] and run["curve"][0]["metrics"]["accuracy"] == 0
    assert (
        "36 documents from 2026-03-13 on, after training on the 72" in printed
        and "of the test: 2" in printed
    )
    assert "w3" in textmine.load("output/model.textmine").featurizers_.terms.vocabulary_.terms_
    with pytest.raises(TextmineError, match=r"split_by.*Available: Date"):
        cli("run", "recipe.yaml", "--set", "evaluate.split_by=data")
    with pytest.raises(TextmineError, match="not a date"):
        cli("run", "recipe.yaml", "--set", "evaluate.split_by=labels")
