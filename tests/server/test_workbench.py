import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import textmine
from support import NEWS, served, write_csv
from textmine import TextmineError
from textmine.recipe.edits import Edits

EDITS = Path("recipe.edits.jsonl")


@pytest.fixture(autouse=True)
def project(folder):
    write_csv("archive.csv", [("text",), *((text,) for text, _ in NEWS)])
    write_csv("sheet.csv", [("label", "keywords"), ("sport", "goal"), ("money", "bank")])
    Path("recipe.yaml").write_text(
        "data: {unlabelled: archive.csv}\nontology: sheet.csv\nmodel: keywords"
    )


def edit(client, action, **fields):
    return (
        client.post("/workbench/edits", json={"do": action, **fields})
        .raise_for_status()
        .json()["line"]
    )


def settled(client):
    return client.get("/workbench/state?wait=true").json()


def test_edits_move_documents_survive_a_kill_and_reach_train():
    own = [Path(name).read_bytes() for name in ("archive.csv", "sheet.csv", "recipe.yaml")]
    with served("recipe.yaml") as (_, client):
        edit(client, "add-concept", name="health")
        settled(client)
        edit(client, "add-keyword", concept="health", text="doctor")
        assert settled(client)["moved"] == sum("doctor" in text for text, _ in NEWS)
        edit(client, "undo", line=edit(client, "remove-keyword", concept="money", text="bank"))
        assert (
            client.post(
                "/workbench/edits", json={"do": "add-concept", "name": "Health"}
            ).status_code
            == 422
        )
        edit(client, "add-exclusion", concept="sport", text="coach")
    with EDITS.open("a") as file:
        file.write('{"do": "add-keyw')  # As a kill in the middle of a write would leave it.
    found = textmine.train("recipe.yaml").predict(["doctor", "bank", "goal", "goal coach"])
    assert [p["labels"] for p in found] == [["health"], ["money"], ["sport"], []]
    with served("recipe.yaml") as (_, client):
        with ThreadPoolExecutor(4) as pool:
            list(
                pool.map(
                    lambda i: edit(client, "add-keyword", concept="sport", text=f"w{i}"), range(20)
                )
            )
        assert len(settled(client)["history"]) == 23
        Path("m.textmine").write_bytes(client.get("/workbench/download/model.textmine").content)
        assert textmine.load("m.textmine").predict(["w19"])[0]["labels"] == ["sport"]
        assert "doctor" in client.get("/workbench/download/ontology.ttl").text
        assert (
            len(io.StringIO(client.get("/workbench/download/predictions.csv").text).readlines())
            == 37
        )
    assert own == [Path(name).read_bytes() for name in ("archive.csv", "sheet.csv", "recipe.yaml")]


def test_reviewed_labels_train_a_model_that_needs_them():
    with served("recipe.yaml") as (_, client):
        while queue := client.post("/workbench/queue", json={"skipped": []}).json():
            for card in queue:
                truth = dict(NEWS)["".join(text for text, _ in card["pieces"])]
                labels = ["sport" if truth == "sport" else "money"]
                edit(
                    client,
                    "label",
                    digest=card["digest"],
                    labels=labels,
                    agreed=card["given"] == labels if card["spot_check"] else None,
                )
        state = settled(client)
    assert state["labelled"] == len(dict(NEWS))
    assert state["estimate"]["low"] < state["estimate"]["share"] < state["estimate"]["high"]
    Path("recipe.yaml").write_text(
        "data: {unlabelled: archive.csv}\nontology: sheet.csv\nmodel: svm"
    )
    assert textmine.train("recipe.yaml").predict(["nurse"])[0]["labels"] == ["money"]


def test_the_stored_format_opens():
    shutil.copy(Path(__file__).parent.parent / "stored/format-1/recipe.edits.jsonl", EDITS)
    found = textmine.train("recipe.yaml").predict(["médecin", "bank", "goal", "goal coach"])
    assert [p["names"] for p in found] == [["Santé"], ["money"], [], []]
    assert list(Edits(EDITS).labels.values()) == [["sport"]]


def test_a_damaged_or_newer_file_is_named():
    for text, message in (
        ('{"textmine-edits": 1}\n{"do": "fly"}\n', "line 2"),
        ('{"textmine-edits": 2}\n', "newer"),
    ):
        EDITS.write_text(text)
        with pytest.raises(TextmineError, match=message):
            textmine.train("recipe.yaml")
