import gzip
import json
import socket
from pathlib import Path

import pytest
import rdflib

from support import cli, data_file, write_csv
from textmine import TextmineError
from textmine.toolkit import write_rows

PREFIXES = """@prefix : <http://example.org/t/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix textmine: <urn:textmine:> .
"""
SKOS = (
    PREFIXES
    + """
:Ignored a owl:Class .
:sport a skos:Concept ; skos:prefLabel "Sport"@it-IT, "Sports"@en-GB, "体育"@zh-Hans ;
    skos:narrower :calcio .
:calcio a skos:Concept ; xl:prefLabel [ xl:literalForm "Calcio"@it ] ; skos:altLabel "pallone" ;
    skos:hiddenLabel "calcetto"@it ; textmine:keyword "gol*"@it ; textmine:exclude "latte"@it .
"""
)
T = "http://example.org/t/"
EXPECTED = {
    f"{T}calcio": ("Calcio", ["Calcio", "calcetto", "gol*", "pallone"], [f"{T}sport"], ["latte"]),
    f"{T}sport": ("Sport", ["Sport"], [], []),
}


@pytest.fixture(autouse=True)
def no_network(folder, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("a socket was opened"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("a name was looked up"))


def load(path, *options, text=None):
    if text is not None:
        Path(path).write_text(text, "utf-8")
    concepts = json.loads(cli("ontology", path, "--json", *options))["concepts"]
    return {c["id"]: (c["name"], c["keywords"], c["parents"], c["exclude"]) for c in concepts}


@pytest.mark.parametrize(
    ("name", "syntax", "encoding"),
    [
        ("o.ttl", "turtle", "utf-8-sig"),
        ("o.owl", "turtle", "utf-8"),
        ("o.rdf", "xml", "utf-8-sig"),
        ("o.nt", "nt", "utf-8"),
        ("o.jsonld", "json-ld", "utf-16"),
        ("o.rdf.gz", "xml", "utf-8"),
    ],
)
def test_skos_in_every_syntax(name, syntax, encoding):
    content = rdflib.Graph().parse(data=SKOS).serialize(format=syntax).encode(encoding)
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert load(name, "--language", "it") == EXPECTED


def test_languages():
    assert load("o.ttl", "--language", "zh", text=SKOS)[f"{T}sport"][0] == "体育"
    assert load("o.ttl")[f"{T}sport"][0] == "Sports"
    with pytest.raises(TextmineError, match="Its languages: en, it, zh"):
        load("o.ttl", "--language", "fi")


OWL_XML = """<?xml version="1.0"?><!DOCTYPE Ontology [<!ENTITY t "http://example.org/t/">]>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="&t;"><Prefix name="" IRI="&t;"/>
<Import>http://example.org/other</Import>
<Declaration><Class IRI="SoftCheese"/></Declaration>
<Declaration><Class abbreviatedIRI=":Food"/></Declaration>
<SubClassOf><Class IRI="SoftCheese"/><Class IRI="Food"/></SubClassOf>
<SubClassOf><Class IRI="Food"/>
<ObjectComplementOf><Class IRI="SoftCheese"/></ObjectComplementOf></SubClassOf>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>SoftCheese</IRI>
<Literal xml:lang="it">stracchino</Literal></AnnotationAssertion></Ontology>"""
OWL_TURTLE = (
    PREFIXES
    + """<http://example.org/t/> owl:imports <http://example.org/other> .
:Food a owl:Class ; rdfs:subClassOf owl:Thing, [ a owl:Restriction ] . [] a owl:Class .
:SoftCheese a owl:Class ; rdfs:subClassOf :Food ; rdfs:label "stracchino"@it ."""
)


@pytest.mark.parametrize("text", [OWL_XML, OWL_TURTLE])
def test_classes(text, caplog):
    assert load("o.owl", "--language", "en", text=text) == {
        f"{T}Food": ("food", ["food"], [], []),
        f"{T}SoftCheese": ("soft cheese", ["soft cheese"], [f"{T}Food"], []),
    }
    assert "Imports are not followed" in caplog.text
    assert load("o.owl", "--language", "it")[f"{T}SoftCheese"][0] == "stracchino"


def test_cycles_two_parents_root_and_depth():
    links = {"a": "b", "b": "a", "c": "b, :d", "d": "d", "e": "c"}
    text = PREFIXES + "".join(
        f":{c} a skos:Concept ; skos:broader :{p} .\n" for c, p in links.items()
    )
    assert load("o.ttl", text=text)[f"{T}c"][2] == [f"{T}b", f"{T}d"]
    assert "5 concepts, 2 at the top" in cli("ontology", "o.ttl")
    tops = load("o.ttl", "--depth", "1")
    assert [keywords for _, keywords, _, _ in tops.values()] == [
        ["a", "b", "c", "e"],
        ["c", "d", "e"],
    ]
    assert list(load("o.ttl", "--root", "d")) == [f"{T}c", f"{T}e"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("o.ttl", PREFIXES, "no concept"),
        (
            "o.ttl",
            PREFIXES + ":a a skos:Concept .\n:b a nope:Concept .\n",
            "line 6: not valid Turtle: .*nope",
        ),
        ("o.ttl", PREFIXES + ':a skos:prefLabel "x', ": not valid Turtle"),
        (
            "o.ttl",  # rdflib counts the line break before each literal twice.
            PREFIXES + ':a skos:altLabel\n"é",\n"y" .\n:b a nope:Concept .\n',
            ", line 8: not valid Turtle: .*nope",
        ),
        ("o.rdf", '<?xml version="1.0"?>\n<a>\n</b>', "line 3: not valid XML: mismatched tag"),
        (
            "o.rdf",
            '<!DOCTYPE a [<!ENTITY e SYSTEM "news.csv">]>\n<a>&e;</a>',
            "line 2: .*external entity",
        ),
        ("o.json", '{"@graph": [{"@context": ["http://example.org/c"]}]}', "nothing is fetched"),
        ("o.json", '{\n"a": }', "line 2: not valid JSON"),
        ("o.csv", "label,keywords\n,x\n", "line 2: the label is empty"),
        ("o.csv", "label,keywrds\na,x\n", "no column is named 'keywords'"),
        ("o.csv", "id,label\n1,a\n1,b\n", "line 3: the id '1' is also"),
        ("o.csv", "label,parent\nsport,\ngolf,sprot\n", "line 3: .*Did you mean 'sport'"),
        ("o.docx", "", "no ontology loader"),
    ],
)
def test_faults(name, text, message):
    with pytest.raises(TextmineError, match=f"{name}.*{message}"):
        load(name, text=text)


def test_sheets_as_people_type_them():
    rows = [
        ("Label ", "Keywords", "Parent"),
        ("Golf", 'tee, "Par, 3"', "Sport"),
        ("golf", "green；putt;", ""),
        ("Café", "", ""),
    ]
    write_csv("o.csv", rows)
    write_rows([[dict(zip(rows[0], row, strict=True)) for row in rows[1:]]], Path("o.xlsx"))
    assert (
        load("o.csv")
        == load("o.xlsx")
        == {
            "Café": ("Café", ["Café"], [], []),
            "Golf": ("Golf", ["Golf", '"Par, 3"', "green", "putt", "tee"], ["Sport"], []),
            "Sport": ("Sport", ["Sport"], [], []),
        }
    )


@pytest.mark.parametrize("sheet", ["b.csv", "b.xlsx"])
@pytest.mark.parametrize("rdf", ["a.ttl", "a.rdf"])
def test_conversion_loses_no_id(rdf, sheet):
    write_csv(
        "o.csv",
        [
            ("id", "label", "keywords", "parent", "exclude"),
            ("007", "=top", "a, b;", "", "x"),
            ("sci/tech 1", "体育", '"ITA"', "007", ""),
            (f"{T}c", "c", "", "007; sci/tech 1", ""),
        ],
    )
    cli("ontology", "o.csv", "-o", rdf)
    cli("ontology", rdf, "-o", sheet)
    assert load("o.csv") == load(rdf) == load(sheet)
    assert list(load(sheet)) == ["007", f"{T}c", "sci/tech 1"]


@pytest.mark.parametrize("language", ["it", "en", "zh"])
def test_bundled_ontologies(language):
    reputation = json.loads(cli("ontology", "reputation", "--language", language, "--json"))[
        "concepts"
    ]
    assert len(reputation) == 8
    assert all(len(c["keywords"]) >= 20 and c["definition"] for c in reputation)
    assert len(load("news", "--language", language, "--depth", "1")) == 10 < len(load("news"))


@pytest.mark.parametrize(
    ("name", "options", "concepts", "tops"),
    [
        ("iptc-mediatopic.ttl", [], 1361 - 210, 17),
        ("teseo.rdf.gz", ["--scheme", "http://dati.senato.it/teseo/tes"], 3378, 45),
        ("iptc-scene-compacted.json", [], 24, 24),
        ("iot-ap-it-owlxml.owl", ["--language", "it"], 26, 12),
    ],
)
def test_published_vocabularies(name, options, concepts, tops):
    found = load(data_file(f"vocabularies/{name}"), *options)
    assert (len(found), sum(not parents for _, _, parents, _ in found.values())) == (concepts, tops)


def test_pizza():
    found = load(data_file("vocabularies/pizza.owl"), "--language", "en")
    assert [c[0] for i, c in found.items() if i.endswith("#CheeseTopping")] == ["cheese topping"]
    assert all(i.startswith("http") for i in found)


def test_annifs_vocabulary_format():
    found = load("o.tsv", text=f"<{T}a>\tgolf\t1.2\n\n<{T}b>\ttee\n")
    assert found == {f"{T}a": ("golf", ["golf"], [], []), f"{T}b": ("tee", ["tee"], [], [])}
