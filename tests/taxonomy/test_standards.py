"""What SKOS, OWL and their dialects mean, beyond the plainest files."""

import json
from pathlib import Path

import pytest

from support import cli, data_file
from textmine.recipe.registry import Registry
from textmine.taxonomy.ontology import Ontology

PREFIXES = """
@prefix : <http://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix obo: <http://purl.obolibrary.org/obo/> .
"""


def loaded(turtle, **options):
    Path("o.ttl").write_text(PREFIXES + turtle, "utf-8")
    return Ontology(path=Path("o.ttl"), **options).load(Registry().components("ontology"))


def parents(taxonomy):
    names = [concept.rpartition("/")[2] for concept in taxonomy.ids]
    return {
        name: [names[k] for k in own] for name, own in zip(names, taxonomy.parents, strict=True)
    }


@pytest.mark.parametrize(
    ("turtle", "expected"),
    [
        (
            ":A a owl:Class . :B a owl:Class ; owl:equivalentClass "
            "[ owl:intersectionOf ( :A [ a owl:Restriction ; owl:someValuesFrom :C ] ) ] . "
            ":C a owl:Class . :stray a skos:Concept .",
            {"A": [], "B": ["A"], "C": []},
        ),
        (":a a skos:Concept . :b skos:broader :a, :outside .", {"a": [], "b": ["a"]}),
        (
            ":in rdfs:subPropertyOf skos:broader . :a a skos:Concept . "
            ":b a skos:Concept ; :in :a . "
            ":c a skos:Concept ; <http://vocab.getty.edu/ontology#broader> :b .",
            {"a": [], "b": ["a"], "c": ["b"]},
        ),
        (
            ":A a owl:Class . :B a owl:Class, owl:DeprecatedClass . :C a owl:Class ; "
            "rdfs:subClassOf <http://www.geneontology.org/formats/oboInOwl#ObsoleteClass> .",
            {"A": []},
        ),
        (
            ":a a skos:Concept . :b a skos:Concept ; "
            "<http://publications.europa.eu/ontology/euvoc#status> "
            "<http://publications.europa.eu/resource/authority/concept-status/DEPRECATED> .",
            {"a": []},
        ),
    ],
)
def test_the_hierarchy(folder, turtle, expected):
    assert parents(loaded(turtle)) == expected


def test_a_successor_as_a_curie_and_a_notation_as_written(folder):
    taxonomy = loaded(
        'obo:GO_1 a owl:Class ; skos:notation "01"^^xsd:integer . '
        'obo:GO_2 a owl:Class ; owl:deprecated true ; obo:IAO_0100001 "GO:1" .'
    )
    assert taxonomy.find("GO_2") == taxonomy.find("01") == [0]


@pytest.mark.parametrize(
    ("language", "name"), [("zh-TW", "體育"), ("zh", "体育"), ("zh-HK", "運動")]
)
def test_chinese_goes_by_its_script(folder, language, name):
    turtle = ':a a skos:Concept ; skos:prefLabel "体育"@zh-Hans, "體育"@zh-Hant, "運動"@zh-HK .'
    assert loaded(turtle, language=language).names == [name]


def test_a_file_in_one_language_converts_with_its_keywords(folder):
    loaded(':Calcio a skos:Concept ; skos:prefLabel "Calcio"@it ; skos:altLabel "pallone"@it .')
    cli("ontology", "o.ttl", "-o", "o.csv")
    assert "pallone" in Path("o.csv").read_text("utf-8")


def test_defined_classes_of_the_pizza_ontology():
    found = json.loads(
        cli("ontology", data_file("vocabularies/pizza.owl"), "--root", "Pizza", "--json")
    )
    assert any(concept["id"].endswith("#VegetarianPizza") for concept in found["concepts"])
