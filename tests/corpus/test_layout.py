"""One look at a table, a strict reading, and an account of every record."""

import textwrap
import zipfile
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from odf import opendocument, table, text
from xlsxwriter import Workbook

from support import NEWS, READERS, cli, json_lines, left_out, read_corpus, write_jsonl
from textmine import TextmineError
from textmine.corpus.corpus import Corpus
from textmine.corpus.documents import Columns
from textmine.corpus.layout import Ambiguous
from textmine.corpus.sources import find_sources
from textmine.toolkit import write_rows

pytestmark = pytest.mark.usefixtures("folder")

CHINESE = [
    (f"{city}{event}", label)
    for city in ("南京", "西安", "天津", "青岛")
    for event, label in (
        ("女排夺得冠军", "体育"),
        ("楼市成交回暖", "房产"),
        ("新盘价格下调", "房产"),
    )
]


def pairs(name, content, **keys):
    Path(name).write_text(content, "utf-8")
    return [(d.text, *d.labels) for d in read_corpus(name, **keys)[0]]


@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "a.csv", "train"])
@pytest.mark.parametrize("rows", [NEWS, CHINESE])
@pytest.mark.parametrize(
    "line",
    [
        "{1}\t{0}",
        "{0}\t{1}",
        "{1},{0}",
        "{0};{1}",
        "{2}_!_{1}_!_{0}",
        "{0} ||| {1}",
        "{1}\x01{0}",
        "{2}::{0}::{1}",
    ],
)
def test_a_table_without_a_header(name, rows, line):
    assert (
        pairs(name, "".join(line.format(*row, i + 100) + "\n" for i, row in enumerate(rows)))
        == rows
    )


def test_a_headerless_text_may_hold_the_separator():
    rows = [
        (text.replace(" and", ", and") if i % 3 else text, label)
        for i, (text, label) in enumerate(NEWS)
    ]
    assert pairs("a.csv", "".join(f"{label},{text}\n" for text, label in rows)) == rows
    assert pairs("b.txt", "".join(f"{text},{label}\n" for text, label in rows)) == rows
    numbered = [(text, str(i % 3)) for i, (text, _) in enumerate(NEWS)]
    assert pairs("c.txt", "".join(f"{label} {text}\n" for text, label in numbered)) == numbered


def test_a_title_above_a_table_without_a_header():
    rows = "".join(f"{label}\t{text}\n" for text, label in NEWS)
    assert pairs("a.tsv", f"March report\t\nDraft\n\n{rows}") == NEWS


def test_two_columns_that_could_be_the_labels_are_not_guessed_between():
    content = "".join(f"{'AB'[i % 2]}\t{label}\t{text}\n" for i, (text, label) in enumerate(NEWS))
    with pytest.raises(TextmineError, match=r"It has no header.*`columns: "):
        pairs("a.tsv", content)
    assert pairs("a.tsv", content, columns=["desk", "labels", "text"]) == NEWS


def test_a_file_that_names_its_columns_needs_no_keys():
    keys = {"separator": "tab", "columns": ["labels", "text"], "encoding": "gb18030"}
    assert pairs("a.csv", "\ufeffid,text,labels\n1,città,x\n", **keys) == [("città", "x")]
    assert pairs("b.csv", "text,labels\na,x\nb,y\nc,z\n", header=3, separator=";")[0] == ("a", "x")


def test_a_value_is_no_header():
    with pytest.raises(TextmineError, match=r"no column is named 'text'.*body, id, type"):
        pairs("a.csv", "id,type,body\n1,photo,a goal\n2,text,a loan\n3,photo,a nurse\n")


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("keys", [("7", "8", "9"), ("sport", "money", "health")])
def test_a_stray_quotation_mark_swallows_no_row(separator, keys):
    texts = ['"We won', "a loan", 'said the nurse"']
    content = "".join(
        f"{a}{separator}{b}\n" for a, b in [("labels", "text"), *zip(keys, texts, strict=True)]
    )
    with pytest.raises(Ambiguous, match=r"line 2.*quoting: false"):
        pairs("a.csv", content)
    assert pairs("a.csv", content, quoting=False) == list(zip(texts, keys, strict=True))
    assert len(pairs("a.csv", content, quoting=True)) == 1


def test_a_quoted_text_of_several_lines_is_one_cell():
    assert pairs("a.csv", 'labels,text\nx,"Dear team\nwe won, at last"\n') == [
        ("Dear team\nwe won, at last", "x")
    ]


@pytest.mark.parametrize(
    "content", ["text,labels\nwe won\nat last,x\n", "id,text,labels\n1,a,x\n2,the ba"]
)
def test_a_short_row_is_no_document(content):
    with pytest.raises(TextmineError, match=r"line \d: . cells? under.*ragged: true"):
        pairs("a.csv", content)
    assert len(pairs("a.csv", content, ragged=True)) == 2


ODD = {
    "EMPTY": [",,", " , ,", ""],
    "HEADER": ["id,text,labels", "ID,Text,LABELS"],
    "TOTALS": ["Total,,90", ",合计,1200.5"],
}


@given(
    st.lists(st.sampled_from([None, None, *((k, line) for k in ODD for line in ODD[k])])),
    st.integers(0, 3),
    st.integers(20, 200),
)
def test_every_record_is_a_row_or_is_in_the_account(monkeypatch, kinds, titles, block):
    monkeypatch.setattr("textmine.corpus.lines.BLOCK_BYTES", block)
    kinds = [None, *kinds]
    lines = [kind[1] if kind else f'{i},"total, {i}\n of it",x' for i, kind in enumerate(kinds)]
    Path("a.csv").write_text("Export\n" * titles + "id,text,labels\n" + "\n".join(lines) + "\n")
    documents, account = read_corpus("a.csv", encoding="utf-8")
    assert [d.id for d in documents] == [str(i) for i, kind in enumerate(kinds) if not kind]
    assert account.rows.total() + sum(left_out(account).values()) == titles + len(kinds)
    for name in ODD:
        assert left_out(account).get(name, 0) == sum(kind[0] == name for kind in kinds if kind)


def test_a_blank_id_is_no_other_rows():
    Path("a.csv").write_text("id,text,labels\n2,a,x\n,b,y\n")
    assert [d.id for d in read_corpus("a.csv")[0]] == ["2", "row 2"]


def test_headlines_are_a_document_each():
    headlines = [f"{text} {i}" for i in range(3) for text, _ in NEWS]
    assert pairs("a.txt", "\n".join(headlines), labelled=False) == [(h,) for h in headlines]
    for unclear in ("\n".join(headlines[:20]), ".\n".join(headlines)):
        with pytest.raises(Ambiguous, match="reader: lines"):
            pairs("a.txt", unclear)
    cli("train", "recipe.yaml", "--set", "model=svm")
    for reader, count in (("lines", len(headlines)), ("text", 1)):
        assert (
            len(
                json_lines(
                    cli("predict", "model.textmine", "a.txt", "--set", f"data.reader={reader}")
                )
            )
            == count
        )


def test_wrapped_prose_is_one_document():
    prose = textwrap.fill(". ".join(text for text, _ in NEWS * 4), 72)
    assert pairs("a.txt", prose) == [(prose,)]


def test_a_text_with_subjects_is_no_table():
    Path("d").mkdir()
    Path("d/a.txt").write_text("text\tand more\na\tb\n")
    Path("d/a.key").write_text("sport\n")
    assert [(d.id, d.labels) for d in read_corpus("d")[0]] == [("a.txt", ("sport",))]


def test_big5_with_a_euro_sign():
    Path("a.csv").write_text("text,labels\n歐洲央行今天宣布調整利率，票價漲到５€,財經\n", "cp950")
    assert read_corpus("a.csv", language="zh")[0][0].text.endswith("票價漲到５€")


def test_every_sheet_is_read_or_named():
    with Workbook("a.xlsx") as book:
        for name, rows in {
            "A": [["text", "labels"], ["a", "x"], ["b"], ["c", "y"]],
            "B": [["text"], ["d"]],
            "C": [["testo", "classe"], ["e", "z"]],
            "D": [["text"], ["f"]],
        }.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        sheet.hide()
        first = book.get_worksheet_by_name("A")
        first.merge_range("B2:B3", "x")
        first.write_blank("XFD1000", None, book.add_format({"bold": True}))
    documents, account = read_corpus("a.xlsx")
    assert [(d.text, *d.labels) for d in documents] == [("a", "x"), ("b", "x"), ("c", "y"), ("d",)]
    assert left_out(account) == {"SHEET": 1, "HIDDEN_SHEET": 1}
    assert [d.text for d in read_corpus("a.xlsx", sheets=["d"], labelled=False)[0]] == ["f"]


def test_merged_and_far_cells_in_ods():
    def save(gap):
        sheet = table.Table(name="A")
        for number, cells in enumerate([["text", "labels"], ["a", "x"], ["b"]]):
            sheet.addElement(row := table.TableRow())
            for value in cells:
                if value == "b" and gap:
                    row.addElement(table.TableCell(numbercolumnsrepeated=1000))
                    row.setAttribute("numberrowsrepeated", gap)
                span = 2 if (number, value) == (1, "x") else 1
                row.addElement(cell := table.TableCell(valuetype="string", numberrowsspanned=span))
                cell.addElement(text.P(text=value))
        book = opendocument.OpenDocumentSpreadsheet()
        book.spreadsheet.addElement(sheet)
        book.save("a.ods")

    save(0)
    assert [(d.text, *d.labels) for d in read_corpus("a.ods")[0]] == [("a", "x"), ("b", "x")]
    save(10**6)
    with pytest.raises(TextmineError, match="as far as row"):
        read_corpus("a.ods")


def test_a_far_cell_is_found_whatever_the_sheet_states():
    with Workbook("a.xlsx") as book:
        book.add_worksheet().write_column("ZZ100000", ["text", "a"])
    with zipfile.ZipFile("a.xlsx") as old, zipfile.ZipFile("b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"ZZ100000:ZZ100001", b"A1"))
    with pytest.raises(TextmineError, match="as far as row 100,001"):
        read_corpus("b.xlsx")


@pytest.mark.parametrize("path", ["d", "d/**/*"])
def test_a_partitioned_data_set(path):
    frame = pandas.DataFrame([{"text": t, "labels": k, "year": 2026} for t, k in NEWS[:3]])
    frame.to_parquet("d", partition_cols=["labels", "year"])
    for name in ("_SUCCESS", "_metadata", "_common_metadata"):
        Path("d", name).write_bytes(b"PAR1\0")
    documents, _ = read_corpus(path)
    assert sorted((d.text, *d.labels, d.columns["year"]) for d in documents) == sorted(
        (*row, 2026) for row in NEWS[:3]
    )


def test_nested_fields_are_named_with_dots():
    content = '{"post": {"Body": "a"}, "votes": [{"tag": "x"}, {"tag": "y"}]}\n'
    assert pairs("a.jsonl", content, text=["post.body"], labels="votes.tag") == [("a", "x", "y")]
    with pytest.raises(TextmineError, match=r"no column is named 'votes.name'"):
        pairs("a.jsonl", content, text=["post.body"], labels="votes.name")


def test_splits_are_no_labels():
    for name in ("train/sport/1.txt", "train/money/2.txt", "test/sport/3.txt"):
        Path("d", name).parent.mkdir(parents=True)
        Path("d", name).write_text("a")
    assert [d.labels for d in read_corpus("d")[0]] == [("sport",), ("money",), ("sport",)]
    assert read_corpus("d", label_folder=1)[0][0].labels == ("test",)


def test_wide_rows_make_small_batches():
    rows = [{"text": "a", "page": "x" * 20_000}] * 1000
    write_jsonl("a.jsonl", rows)
    for name in ("a.csv", "a.json", "a.parquet"):
        write_rows([rows], Path(name))
    for name in ("a.jsonl", "a.csv", "a.json", "a.parquet"):
        batches = Corpus(find_sources([Path(name)]), Columns(), READERS).batches()
        assert max(len(batch.ids) for batch in batches) < 300


@pytest.mark.parametrize(
    "row",
    [
        "Totale articoli,,20",
        ",Totale sport,20",
        "合计,,20篇",
        "Sport Total,,20",
        "Total: 20 articles,,",
        "TOTALE,,",
        "Source: the desk,,",
    ],
)
def test_totals_and_notes_are_no_documents(row):
    content = f"when,text,labels\n1,Total eclipse,0\n{row}\n2,,1\n"
    assert pairs("a.csv", content) == [("Total eclipse", "0"), ("", "1")]


def test_a_header_above_a_few_fuller_rows():
    lines = ["v1,v2,,,", *(f"{label},{text},,," for text, label in NEWS), "sport,a,b,c,d"]
    Path("a.csv").write_text("\n".join(lines))
    assert "Labels (3)" in cli("init", "a.csv", "-o", "a.yaml")


def test_an_unclosed_quotation_mark_between_tabs_is_text():
    assert pairs("a.tsv", 'labels\ttext\nx\t"We won\ny\ta "loan" now\n') == [
        ('"We won', "x"),
        ('a "loan" now', "y"),
    ]


def test_sheets_that_differ():
    def save(second):
        with Workbook("a.xlsx") as book:
            for name, labels in (("March", "labels"), ("April", second)):
                sheet = book.add_worksheet(name)
                sheet.write_row(0, 0, ["text", labels])
                sheet.merge_range("A2:B2", "First week")
                sheet.write_row(2, 0, ["a", "x"])

    save("labels")
    documents, account = read_corpus("a.xlsx")
    assert [d.columns["sheet"] for d in documents] == ["March", "April"]
    assert left_out(account) == {"NOTE": 2}
    save("Topic")
    with pytest.raises(TextmineError, match=r"sheet April.*'Topic'"):
        read_corpus("a.xlsx")
