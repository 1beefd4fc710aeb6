"""Annif's own client, against our server on loopback."""

import pytest
import requests
from annif_client import AnnifClient

import textmine
from support import served

THESAURUS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:ship a s:Concept ; s:notation "07" ; s:prefLabel "ships"@en, "laivat"@fi, "navi"@it-IT .
:coin a s:Concept ; s:prefLabel "coins"@en, "kolikot"@fi .
"""
TEXT = "Ships, more ships & coins"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annif")
    (folder / "t.ttl").write_text(THESAURUS)
    textmine.train({"ontology": folder / "t.ttl", "tokenizer": "english"}).save(
        folder / "m.textmine"
    )
    with served(folder / "m.textmine", "--project", "finds-en") as (_, client):
        yield client


@pytest.fixture
def annif(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return AnnifClient(api_base=f"{server.base_url}/v1/")


def test_projects(annif):
    assert annif.api_info.keys() == {"title", "version"}
    assert annif.projects == [project := annif.get_project("finds-en")]
    assert (project["language"], project["vocab"]["languages"]) == ("en", ["en", "fi", "it"])
    with pytest.raises(ValueError, match="not found"):
        annif.suggest("other", TEXT)


def test_suggest(annif, server):
    own = server.post("/predict", json={"texts": [TEXT], "limit": 10}).json()["predictions"][0]
    assert annif.suggest("finds-en", TEXT) == [
        {
            "uri": "http://example.org/ship",
            "label": "ships",
            "notation": "07",
            "score": own["scores"][0],
        },
        {
            "uri": "http://example.org/coin",
            "label": "coins",
            "notation": None,
            "score": own["scores"][1],
        },
    ]
    for options, count in (
        ({"limit": 1}, 1),
        ({"limit": 0}, 0),
        ({"limit": 2**31 - 1}, 2),
        ({"threshold": own["scores"][0]}, 1),
    ):
        assert len(annif.suggest("finds-en", TEXT, **options)) == count
    assert annif.suggest("finds-en", "") == []


def test_suggest_batch(annif):
    documents = [{"text": TEXT, "document_id": "a", "metadata": {"x": "y"}}, {"text": "zzz"}]
    assert annif.suggest_batch("finds-en", documents, limit=1) == [
        {"results": annif.suggest("finds-en", TEXT, limit=1), "document_id": "a"},
        {"results": [], "document_id": None},
    ]
    with pytest.raises(requests.HTTPError, match="400"):
        annif.suggest_batch("finds-en", documents * 17)


@pytest.mark.parametrize(
    ("language", "names"), [("fi", ["laivat", "kolikot"]), ("it", ["navi", "coins"])]
)
def test_names_in_the_language_asked_for(server, language, names):
    one = server.post("/v1/projects/finds-en/suggest", data={"text": TEXT, "language": language})
    batch = server.post(
        f"/v1/projects/finds-en/suggest-batch?language={language}",
        json={"documents": [{"text": TEXT}]},
    )
    assert one.json()["results"] == batch.json()[0]["results"]
    assert [result["label"] for result in one.json()["results"]] == names
    assert one.headers["x-textmine-model"] == server.get("/health").json()["model"]


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"text": "a", "language": "de"},
        {"text": "a", "limit": -1},
        {"text": "a", "threshold": "nan"},
    ],
)
def test_bad_requests(server, form):
    reply = server.post("/v1/projects/finds-en/suggest", data=form)
    assert reply.status_code == reply.json()["status"] == 400
    assert reply.headers["content-type"] == "application/problem+json"
