import datetime
import json
from pathlib import Path

import pandas
import polars
import pytest
from python_calamine import CalamineWorkbook

import textmine
from support import NEWS, cli, json_lines, process
from textmine import TextmineError
from textmine.toolkit import write_rows

BATCHES = [
    [{"id": "007", "labels": [], "text": "=1+1", "n": 1, "odd": 1}],
    [
        {
            "id": "8",
            "labels": ["体育", "b"],
            "text": "http://x.org è",
            "n": 2.5,
            "odd": "x",
            "late": datetime.date(2020, 1, 2),
        }
    ],
]


def test_parquet_keeps_types(folder):
    write_rows(BATCHES, Path("a.parquet"))
    assert polars.read_parquet("a.parquet").to_dicts() == [
        BATCHES[0][0] | {"odd": "1", "late": None},
        BATCHES[1][0],
    ]


def test_nothing_in_a_workbook_is_a_formula(folder):
    write_rows(BATCHES, Path("a.xlsx"))
    assert CalamineWorkbook.from_path("a.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    ).to_python()[1:] == [
        ["007", "", "=1+1", 1, 1, ""],
        ["8", "体育; b", "http://x.org è", 2.5, "x", datetime.date(2020, 1, 2)],
    ]


def test_a_cell_too_long_for_a_workbook_is_not_cut(folder):
    with pytest.raises(TextmineError, match="Row 2 does not fit"):
        write_rows([[{"text": "x" * 40_000}]], Path("a.xlsx"))
    assert not Path("a.xlsx").exists()


def test_json_is_valid(folder):
    write_rows([[{"a": float("nan")}], [{"a": datetime.date(2020, 1, 2)}]], Path("a.json"))
    assert json.loads(Path("a.json").read_text()) == [{"a": None}, {"a": "2020-01-02"}]


@pytest.mark.parametrize("make", [pandas.DataFrame, polars.DataFrame, list])
def test_frames_and_lists_in_python(make):
    train = make([{"body": text, "labels": [label]} for text, label in NEWS])
    pipeline = textmine.train(
        {"data": {"train": train, "text": "body", "unlabelled": ["a goal", "a loan"]}}
    )
    found = pipeline.predict(make([{"id": "x", "body": "bank"}, {"id": "y", "body": None}]))
    assert [(p["id"], p["labels"]) for p in found] == [("x", ["money"]), ("y", [])]
    assert pipeline.predict(pandas.Series(["bank", None], dtype="string"))[0]["labels"] == ["money"]


def test_standard_input(folder):
    cli("train", "recipe.yaml", "--set", "model=svm")
    for text in (
        '{"text": "goal"}\n{"text": "bank"}\n',
        "id,text\n1,goal\n2,bank\n",
        "a goal, yes\nbank\n",
    ):
        rows = json_lines(process("predict", "model.textmine", "-", input=text).stdout)
        assert [row["labels"] for row in rows] == [["sport"], ["money"]]
    assert process("predict", "model.textmine", "-", input='{"body": "x"}\n').returncode == 1
