"""What textmine writes, it reads back the same, and it writes over nothing that a person typed."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from support import NEWS, cli, json_lines, read_corpus, write_csv
from textmine import TextmineError
from textmine.corpus.writers import FORMATS
from textmine.toolkit import Layout, read_rows, write_rows

pytestmark = pytest.mark.usefixtures("folder")

PIECES = [*"a1è体😀 ,;|#'\"=+-@[]{}\\\t\n", "007", "_x0041_", "1.50", "true", "2026-03-05", "text"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
NAME = TEXT.map(str.strip).filter(bool)
ROW = st.fixed_dictionaries(
    {"id": NAME, "text": TEXT, "labels": st.lists(NAME, max_size=3), "more": TEXT}
)


@pytest.mark.parametrize("extension", FORMATS)
@given(st.lists(ROW, min_size=1, max_size=4))
def test_ids_labels_and_cells_come_back(extension, rows):
    write_rows([rows], Path(f"a{extension}"))
    documents, _ = read_corpus(f"a{extension}")
    assert [
        {"id": d.id, "text": d.text, "labels": list(d.labels), "more": d.columns["more"] or ""}
        for d in documents
    ] == rows


@pytest.fixture
def model():
    write_csv("news.csv", [("text", "labels"), *((t, f'["={k}; news"]') for t, k in NEWS)])
    cli("train", "recipe.yaml", "--set", "model=svm")
    return "model.textmine"


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
def test_through_two_models_and_a_summary(model, extension):
    write_csv("in.csv", [("id", "text"), ("-Xk3abc", "@coach a goal")])
    cli("predict", model, "in.csv", "--as", "topic", "-o", f"one{extension}")
    cli("predict", model, f"one{extension}", "-o", f"two{extension}")
    (row,) = json_lines(cli("predict", model, f"two{extension}"))
    assert (row["id"], row["text"]) == ("-Xk3abc", "@coach a goal")
    cli("summarize", f"two{extension}", "--by", "topic", "-o", "sum.jsonl")
    (row,) = json_lines(Path("sum.jsonl").read_text())
    assert row["label"] == row["topic"] == "=sport; news"


def test_a_workbook_keeps_its_types(model):
    cells = {
        "day": date(2026, 3, 5),
        "at": datetime(2026, 3, 5, 10, 15),
        "n": 7,
        "x": 0.25,
        "ok": True,
        "code": "007",
    }
    write_rows([[{"text": "a goal", **cells}]], Path("in.xlsx"))
    cli("predict", model, "in.xlsx", "-o", "out.xlsx")
    ((_, row),) = read_rows(Path("out.xlsx"), Layout(["text"]))
    assert [(row[name], type(row[name])) for name in cells] == [
        (v, type(v)) for v in cells.values()
    ]


def test_parquet_keeps_its_types(model):
    table = pa.table(
        {
            "text": pa.array(["caffè goal".encode(), b"bank"]),
            "small": pa.array([1, None], pa.int8()),
            "x": pa.array([0.1, 2], pa.float32()),
            "fine": pa.array([1_700_000_000_123_456_789, 0], pa.timestamp("ns", "UTC")),
            "price": pa.array([Decimal("1.50"), None], pa.decimal128(9, 2)),
            "blob": pa.array([b"\xff", b""]),
            "nothing": pa.array([None, None], pa.string()),
            "kind": pa.array(["a", "a"]).dictionary_encode(),
            "map": pa.array([{"a": 1}, {}], pa.map_(pa.string(), pa.int32())),
        }
    )
    parquet.write_table(table, "in.parquet")
    cli("predict", model, "in.parquet", "-o", "out.parquet")
    assert parquet.read_table("out.parquet", columns=table.column_names).equals(
        parquet.read_table("in.parquet")
    )
    assert json_lines(cli("predict", model, "in.parquet"))[0]["text"] == "caffè goal"


def test_a_year_that_python_cannot_hold_is_text():
    parquet.write_table(
        pa.table({"text": ["a"], "far": pa.array([3_000_000], pa.date32())}), "a.parquet"
    )
    assert read_corpus("a.parquet", labelled=False)[0][0].columns["far"].startswith("10183-")


def test_long_integers_beside_a_float_lose_no_digit():
    write_rows([[{"n": 1234567890123456789}], [{"n": 0.5}]], Path("a.parquet"))
    assert parquet.read_table("a.parquet")["n"].to_pylist() == ["1234567890123456789", "0.5"]


@pytest.mark.parametrize("name", ["todo.csv", "todo.xlsx"])
def test_a_filled_sheet_is_not_written_over(model, name):
    write_csv("pool.csv", [("text",), ("a goal",), ("a loan",)])
    for _ in range(2):
        cli("suggest", model, "pool.csv", "-o", name)
    rows = [row for _, row in read_rows(Path(name), Layout(["text"]))]
    write_rows([[rows[0], rows[1] | {"labels": "money"}]], Path(name))
    before = Path(name).read_bytes()
    for command in (
        ["suggest", model, "pool.csv"],
        ["predict", model, "pool.csv"],
        ["ontology", "news"],
    ):
        with pytest.raises(TextmineError, match="has been filled in"):
            cli(*command, "-o", name)
    assert Path(name).read_bytes() == before


def test_nor_is_a_keyword_sheet():
    cli("ontology", "news", "-o", "mine.xlsx")
    with pytest.raises(TextmineError, match="has been filled in"):
        cli("ontology", "reputation", "-o", "mine.xlsx")
