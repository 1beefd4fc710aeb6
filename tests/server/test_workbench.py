"""The workbench through its requests. The faults that need a page are in test_workbench_page."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from scipy.stats import binomtest

import textmine
from browsing import Bench
from support import NEWS, ROOT, noisy_rows, served, write_csv
from textmine import TextmineError
from textmine.corpus.layout import Layout
from textmine.recipe.edits import Edits, digest
from textmine.recipe.sheets import read_rows

pytestmark = pytest.mark.usefixtures("project")
EDITS = Path("recipe.edits.jsonl")
TEXTS = list(dict(NEWS))


def names(source, *texts):
    return [answer["names"] for answer in textmine.train(source).predict(texts)]


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_edits_survive_a_kill_and_leave_the_users_files_alone():
    def act(client, key, **action):
        client.post("/workbench/act", json={"key": key, "action": action}).raise_for_status()

    own = [Path(name).read_bytes() for name in ("archive.csv", "sheet.csv", "recipe.yaml")]
    with served("recipe.yaml") as (_, client):
        assert httpx.get(f"{client.base_url}/health", trust_env=False).status_code == 401
        act(client, "a", do="add-concept", name="health", keywords=["doctor"])
        act(client, "b", do="add-words", concept="sport", text="coach", exclusion=True)
    with EDITS.open("a") as file:
        file.write('{"do": "add-keyw')  # As a kill in the middle of a write would leave it.
    assert names("recipe.yaml", "doctor", "goal", "goal coach") == [["health"], ["sport"], []]
    with Bench("recipe.yaml") as bench, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: bench.act("add-words", concept="sport", text=f"w{i}"), range(20)))
        bench.ask("/act", key="a", action={"do": "add-concept", "name": "health"})
        assert bench.ask("/history", page=0)["total"] == 22
        model = textmine.load(bench.download("model.textmine"))
    assert model.predict(["w19"])[0]["labels"] == ["sport"]
    assert own == [Path(name).read_bytes() for name in ("archive.csv", "sheet.csv", "recipe.yaml")]


@pytest.mark.parametrize("ontology", ["ontology.xlsx", "ontology.ttl"])
def test_every_kind_of_edit_survives_download_and_training(bench, ontology):
    bench.act("add-concept", name="helth", keywords=["doctor"])
    bench.act("add-concept", name="loans", parent="sport", keywords=["loan"])
    bench.act("add-concept", name="stocks", keywords=["shares"])
    bench.act("add-concept", name="clinics", keywords=["clinic"])
    for text, label in (("loan", "loans"), ("shares", "stocks"), ("clinic", "clinics")):
        bench.act(
            "label",
            matching={"query": text, "only": "unlabelled"},
            labels=[label],
            expected=bench.listed(query=text, only="unlabelled")["total"],
        )
    bench.act("rename", concept="helth", to="health")
    bench.act("move", concept="loans", to="money")
    bench.act("merge", concept="stocks", to="money")
    bench.act("delete", concept="clinics")
    bench.act("describe", concept="money", definition="Of finance", examples="Rates rise\n")
    bench.act("remove-word", concept="sport", text="sport")
    bench.act("add-words", concept="sport", text="coach", exclusion=True)
    texts = "doctor", "loan", "shares", "clinic", "sport", "goal", "goal coach"
    expected = [["health"], ["loans"], ["money"], [], [], ["sport"], []]
    assert names("recipe.yaml", *texts) == expected

    labels = bench.download("labels.jsonl")
    Path("other.yaml").write_text(
        f"data: {{train: {labels}}}\nontology: {bench.download(ontology)}\nmodel: keywords"
    )
    assert names("other.yaml", *texts) == expected
    with Bench("other.yaml") as other:
        assert other.ask("/concept", id="loans")["path"] == [{"id": "money", "name": "money"}]
        money = other.ask("/concept", id="money")
        assert (money["definition"], money["examples"]) == ("Of finance", ["Rates rise"])
        given = bench.listed(concept="money", only="mine")["total"]
        assert other.listed(concept="money")["total"] == given > 0


def test_her_label_wins_and_is_marked(bench):
    text = next(text for text in TEXTS if "goal" in text)
    before = bench.listed(concept="sport")["total"]
    bench.act("label", digests=[digest(text)], labels=["money"])
    assert bench.listed(concept="sport")["total"] == before - 1
    rows = table(bench.download("predictions.csv"))
    assert [(r["text"], r["labels"]) for r in rows if r["labelled by"] == "person"] == [
        (text, "money")
    ]


def test_filters_agree_with_a_plain_search(bench):
    rows = table(Path("archive.csv"))

    def count(passes):
        return sum(map(passes, rows))

    assert bench.listed(query="go* NOT coach")["total"] == count(
        lambda row: "goal" in row["text"] and "coach" not in row["text"]
    )
    assert bench.listed(concept="money", column="outlet", value="B")["total"] == count(
        lambda row: "bank" in row["text"] and row["outlet"] == "b"
    )
    figure = {"by": ["date:month"], "values": {"date:month": "2026-02", "labels": "sport"}}
    assert bench.listed(figure=figure)["total"] == count(
        lambda row: "goal" in row["text"] and row["date"] == "2026-02-15"
    )


def test_accuracy_counts_all_of_a_documents_labels(bench):
    given = [["sport"], ["sport"], ["sport", "money"], ["(none)"], ["(none)"]]
    shown = [["sport"], ["sport", "money"], ["sport"], [], ["money"]]
    for text, labels, answer in zip(TEXTS, given, shown, strict=False):
        bench.act("label", digests=[digest(text)], labels=labels, shown=answer)
    bench.act("label", digests=[digest(TEXTS[-1])], labels=["sport"])
    low, high = binomtest(2, 5).proportion_ci(method="wilson")
    expected = {"share": 0.4, "low": low, "high": high, "documents": 5}
    assert bench.settled()["checked"] == pytest.approx(expected, abs=1e-4)


def test_the_doubtful_queue_reaches_every_planted_label_first():
    planted = dict.fromkeys(TEXTS[::9], "money")
    rows = [(text, planted.get(text, label)) for text, label in dict(NEWS).items()]
    write_csv("news.csv", [("text", "labels"), *rows, ("", "sport")])
    Path("recipe.yaml").write_text("data: {train: news.csv}\ntokenizer: english\nmodel: svm")
    had = []
    with Bench("recipe.yaml") as bench:
        while cards := bench.ask("/queue", kind="doubtful", tab="a", had=had)["questions"]:
            had += [card["digest"] for card in cards]
    assert set(had[: len(planted) + 1]) >= set(map(digest, planted))
    assert len(had) == len(rows)


def test_a_quick_retraining_is_never_what_is_downloaded():
    rows = noisy_rows(0, 200)
    write_csv("news.csv", [("text", "labels"), *rows])
    Path("recipe.yaml").write_text("data: {train: news.csv}\ntokenizer: english")
    texts = [text for text, _ in noisy_rows(1, 30)]
    with Bench("recipe.yaml") as bench:
        for word in ("w1x", "w2x"):
            bench.act("add-words", concept="k0", text=word)
            bench.settled()
        downloaded = textmine.load(bench.download("model.textmine"))
    assert downloaded.predict(texts) == textmine.train("recipe.yaml").predict(texts)


def upload(bench, name, content, role="documents"):
    return bench.client.put("/upload", params={"name": name, "role": role}, content=content)


@pytest.mark.parametrize("concepts", ["labels", "sheet", "news", "discover"])
def test_a_start_from_dropped_files_replaces_nothing(concepts):
    Path("documents").mkdir()
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    export = (ROOT / "textmine/examples/italian-news/news.csv").read_bytes()
    with Bench() as bench:
        upload(bench, "../../news.csv", export)
        upload(bench, "sheet.csv", "label,keywords\ncalcio,partita\nsoldi,banca", "sheet")
        assert bench.ask("/look")["language"] == "it"
        choices = {} if concepts == "labels" else {"labels": ""}
        bench.ask("/start", choices=choices, concepts=concepts)
        assert bench.settled()["recipe"] == "recipe-2.yaml"
    assert [path.read_bytes() for path in Path("documents-2").iterdir()] == [export]
    assert before == {path: path.read_bytes() for path in before}
    assert not list(Path().glob(".dropped*"))
    assert textmine.train("recipe-2.yaml").labels_


def test_an_upload_past_the_limit_leaves_nothing(monkeypatch):
    monkeypatch.setattr("textmine.server.workbench.routes.UPLOAD_BYTES", 100)
    with Bench() as bench:
        for content in (b"x" * 101, iter([b"x" * 60] * 2)):
            assert "at most" in upload(bench, "large.txt", content).text
        assert bench.ask("/look")["files"] == []


def test_an_overlapping_export_counts_once_and_can_be_undone(bench):
    lines = Path("archive.csv").read_text().splitlines()
    upload(bench, "march.csv", "\n".join([lines[0], *lines[5:9], "A late goal,2026-03-01,a"]))
    assert bench.ask("/look")["known"] == 4
    key = bench.act("add-files")
    assert bench.settled()["documents"] == len(TEXTS) + 1
    bench.act("undo", of=key)
    assert bench.settled()["documents"] == len(TEXTS)


def test_a_later_file_labels_a_document_that_had_no_label():
    rows = [(f"d{i}", text, label) for i, (text, label) in enumerate(dict(NEWS).items())]
    write_csv("news.csv", [("id", "text", "labels"), (*rows[0][:2], ""), *rows[1:]])
    Path("recipe.yaml").write_text("data: {train: news.csv}\ntokenizer: english\nmodel: svm")
    with Bench("recipe.yaml") as bench:
        upload(bench, "renamed.csv", f"id,body\nd0,{rows[0][1]}")
        assert "Rename the column" in bench.ask("/look")["problem"]
        bench.ask("/discard", name="renamed.csv", role="documents")
        upload(bench, "later.csv", f"id,text,labels\nd0,{rows[0][1]},money")
        bench.act("add-files")
        assert bench.settled()["documents"] == len(rows)
        assert bench.listed(only="unlabelled")["total"] == 0


def test_one_slip_into_two_labels_leaves_the_model_giving_one():
    Path("recipe.yaml").write_text("data: {train: news.csv}\ntokenizer: english\nmodel: svm")
    with Bench("recipe.yaml") as bench:
        bench.act("label", digests=[digest(TEXTS[0])], labels=["sport", "money"])
        assert len(bench.listed(only="mine")["cards"][0]["labels"]) == 2
    model = textmine.train("recipe.yaml")
    assert len(model.predict(["goal coach league bank loan profit"])[0]["labels"]) == 1
    assert "Too few documents have several labels" in " ".join(model.notes)


def test_spot_checks_correct_the_summary_and_parents_count_their_children(bench):
    bench.act("add-concept", name="all")
    bench.act("move", concept="sport", to="all")
    for text, label in list(dict(NEWS).items())[:18]:
        shown = [own for word, own in (("goal", "sport"), ("bank", "money")) if word in text]
        labels = ["(none)" if label == "health" else label]
        bench.act("label", digests=[digest(text)], labels=labels, shown=shown)
    Path("summary.xlsx").write_bytes(bench.client.get("/summary.xlsx").content)
    rows = {row["label"]: row for _, row in read_rows(Path("summary.xlsx"), Layout(["label"]))}
    assert rows["all"]["documents"] == bench.listed(concept="sport")["total"]
    assert rows["sport"]["share"] < rows["sport"]["estimate"]
    assert rows["sport"]["low"] < 1 / 3 < rows["sport"]["high"]


def test_what_would_break_the_concepts_is_refused(bench):
    key = bench.act("add-concept", name="loans", parent="money")
    bench.act("label", digests=[digest(TEXTS[0])], labels=["loans"])
    assert "below itself" in bench.refusal("move", concept="money", to="loans")
    assert "already a concept" in bench.refusal("rename", concept="loans", to=" Sport")
    assert "Later changes" in bench.refusal("undo", of=key)
    assert "has changed" in bench.refusal("label", matching={}, expected=3, labels=["sport"])


@pytest.mark.parametrize("version", [1, 2])
def test_stored_edits_open_whole_and_take_more(version):
    shutil.copy(ROOT / f"tests/stored/format-{version}/recipe.edits.jsonl", EDITS)
    expected = [["Santé"], ["money"], [], []]
    assert names("recipe.yaml", "médecin", "bank", "goal", "goal coach") == expected
    assert list(Edits(EDITS).labels.values()) == [["sport"]]
    lines = EDITS.read_text().splitlines()
    with Bench("recipe.yaml") as bench:
        assert all(done["text"] for done in bench.ask("/history", page=0)["actions"])
        bench.act("rename", concept="money", to="finance")
    assert EDITS.read_text().splitlines()[:-1] == ['{"textmine-edits": 2}', *lines[1:]]


def test_a_damaged_or_newer_file_is_named():
    for text, message in (
        ('{"textmine-edits": 1}\n{"do": "fly"}\n', "line 2"),
        ('{"textmine-edits": 3}\n', "newer"),
    ):
        EDITS.write_text(text)
        with pytest.raises(TextmineError, match=message):
            textmine.train("recipe.yaml")
