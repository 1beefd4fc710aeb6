"""Keyword sheets as experts lay them out."""

import json
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from support import cli
from textmine import TextmineError
from textmine_sheet import Sheet

pytestmark = pytest.mark.usefixtures("folder")


def concepts(content):
    Path("a.csv").write_text(content, "utf-8")
    return {c.id: (c.keywords.get(""), c.parents) for c in Sheet().load(Path("a.csv"), "it")}


@pytest.mark.parametrize(
    "content",
    [
        "Argomento;Parole chiave\nCalcio;gol, rigore\n",
        "类别,关键词\nCalcio,gol、rigore\n",
        "label,keywords,synonyms\nCalcio,gol,rigore\n",
        "label,Keyword 1,Keyword 2,keyword 3\nCalcio,gol,rigore\n",
        "label,keyword,keyword\nCalcio,gol,rigore\n",
        "label,keywords,,\nCalcio,gol,,rigore\n",
        "label,keywords\nCalcio,gol,rigore\n",
    ],
)
def test_headings(content):
    assert concepts(content) == {"Calcio": (["gol", "rigore"], [])}


def test_a_comma_in_parentheses_divides_nothing():
    assert concepts('label,keywords\nA,"Mercurio (pianeta, astro), luna"\n')["A"][0] == [
        "Mercurio (pianeta, astro)",
        "luna",
    ]


def test_an_unused_column_is_named():
    Path("a.csv").write_text("label,keywords,owner,spare\nCalcio,gol,desk,\n")
    assert "left out: 1 (owner)" in cli("ontology", "a.csv", "-o", "a.ttl")


def test_one_name_under_two_parents_is_two_concepts():
    content = "label,keywords,parent\nAltro,a,Sport\nAltro,b,\nAltro,c,Arte\n"
    found = concepts(content)
    assert found["Sport > Altro"] == (["a", "b"], ["Sport"]) and found["Arte > Altro"] == (
        ["c"],
        ["Arte"],
    )
    with pytest.raises(TextmineError, match="several rows are named 'Altro'"):
        concepts(content + "Scacchi,d,Altro\n")


def test_a_merged_cell_counts_for_each_row():
    with Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["parent", "label"])
        sheet.merge_range("A2:A3", "Sport")
        sheet.write_column("B2", ["Calcio", "Tennis"])
    found = json.loads(cli("ontology", "a.xlsx", "--json"))["concepts"]
    assert [c["parents"] for c in found if c["id"] != "Sport"] == [["Sport"], ["Sport"]]


def test_a_column_for_each_level():
    found = concepts("一级分类,二级分类,关键词\n财经,股票,股市 大盘/涨停\n")
    assert found["股票"] == (["股市", "大盘", "涨停"], ["财经"])
