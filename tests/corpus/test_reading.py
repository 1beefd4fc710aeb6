import gzip
import json
from collections import Counter
from pathlib import Path

import pandas
import pytest

from support import READERS, data_file, write_jsonl
from textmine import TextmineError
from textmine.corpus.corpus import Corpus
from textmine.corpus.documents import Columns
from textmine.corpus.labels import label_ids
from textmine.corpus.sources import find_sources

CLEAN = [("007", "Perché la città,\nè già così", ["NA"]), ("8", "più lavoro", ["a, b", "c"])]
RECORDS = [dict(zip(("id", "text", "labels"), row, strict=True)) for row in CLEAN]
TABLE = 'id,text,labels\n007,"Perché la città,\nè già così",NA\n8,più lavoro,"a, b; c"\n'
SEMICOLONS = 'id;text;labels\n007;"Perché la città,\nè già così";NA\n8;più lavoro;a, b|c\n'


def read(*paths, language="it", **columns):
    corpus = Corpus(
        find_sources(map(Path, paths)), Columns(**columns), READERS, language, labelled=True
    )
    return [(d.id, d.text, list(d.labels)) for d in corpus]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE.encode()),
        ("a.CSV", TABLE.encode("utf-8-sig")),
        ("a.csv", TABLE.replace("\n", "\r\n").encode("cp1252")),
        ("a.csv", TABLE.replace("\n", "\r").encode("mac-roman")),
        ("a.csv", SEMICOLONS.encode()),
        ("a.tsv", SEMICOLONS.replace(";", "\t").encode("utf-16")),
        ("a.csv", f"Export, 2024;;\n\n{SEMICOLONS};;\n\n".encode()),
        ("a.csv", TABLE.replace("id,text,labels", "ID, Text ,LABELS").encode()),
        ("a.txt", SEMICOLONS.replace(";", "\t").encode("utf-16")),
        ("a.csv", f"sep=;\nText\n{SEMICOLONS}id;text;labels\n".encode()),
        ("a.csv", TABLE.replace('"a, b; c"', "\"['a, b', 'c']\"").encode()),
        (
            "a.csv",
            'id, text, labels\n007, "Perché la città,\nè già così", NA\n'
            '8, più lavoro, "a, b|c"'.encode(),
        ),
        ("a.csv", gzip.compress(TABLE.encode())),
        ("a.json", json.dumps(RECORDS, indent=2).encode("utf-16")),
        ("a.json", json.dumps({"version": 1, "data": RECORDS}).encode()),
        ("a.json", pandas.DataFrame(RECORDS).to_json().encode()),
        ("a.json", "\n".join(map(json.dumps, RECORDS)).encode()),
        ("a.jsonl", json.dumps(RECORDS).encode()),
        ("a.parquet", pandas.DataFrame(RECORDS).to_parquet()),
        ("a.csv.gz", gzip.compress(TABLE.encode())),
        (
            "a.jsonl",
            '{"id": "007", "text": "Perché la città,\\nè già così", "labels": "NA"}\n\n'
            '{"labels": ["a, b", "c"], "id": 8, "text": "più lavoro"}'.encode(),
        ),
    ],
)
def test_files_as_people_save_them(folder, name, content):
    Path(name).write_bytes(content)
    assert read(name) == CLEAN


def test_cells(folder):
    Path("a.tsv").write_text(f'title\ttext\tlabels\n"Hi" she said\t5" disk\tx\n\t{"y" * 10**6}\t\n')
    assert read("a.tsv", text=["title", "text"]) == [
        ("1", '"Hi" she said\n\n5" disk', ["x"]),
        ("2", "y" * 10**6, []),
    ]


def test_a_folder_per_label(folder):
    for name, text, encoding in [
        ("体育/1.txt", "球队赢得了比赛冠军", "gb18030"),
        ("财经/a/2.txt", "銀行今天調整利率", "big5"),
        ("体育/.DS_Store", "x", "ascii"),
    ]:
        Path("docs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("docs", name).write_text(text, encoding)
    expected = [
        ("体育/1.txt", "球队赢得了比赛冠军", ["体育"]),
        ("财经/a/2.txt", "銀行今天調整利率", ["财经"]),
    ]
    assert read("docs", language="zh") == read("docs/**/*.txt", language="zh") == expected


def test_sogou_as_distributed():
    folder = data_file("corpora/sogou-gb18030")
    for path in folder.glob("*/*.txt"):
        if path.name == "1170.txt":
            with pytest.raises(TextmineError, match=r"1170\.txt.*encoding:"):
                read(path, language="zh")
        else:
            assert read(path, language="zh")[0][1] == path.read_text("gb18030")


def test_an_accent_far_into_a_file(folder):
    Path("a.csv").write_text("text,labels\n" + "abc,x\n" * 60_000 + "perché è così,y\n", "cp1252")
    assert read("a.csv")[-1] == ("60001", "perché è così", ["y"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"body,labels\nx,y\n", "no column is named 'text'.*body, labels"),
        ("a.csv", b"text,label\nx,y\n", "no column is named 'labels'. Did you mean 'label'"),
        ("a.csv", b"text,labels\nx,y\nx,y,z\n", "line 3: 3 cells under 2"),
        ("a.csv", b'text,labels\n"x,y\nx,y\n', "line 2: a quotation mark"),
        ("a.csv", b"text,Text\nx,y\n", "two columns"),
        ("a.csv", "text,labels\ncittà è,x\n".encode() + b"\xff,y\n", "line 3: not valid utf-8"),
        ("a.jsonl", b'{"text": "x", "labels": []}\n{"text": \n', "line 2: not valid JSON"),
        ("a.jsonl", b"[1]\n", "line 1: expected an object"),
        ("a.jsonl", b'{"text": {"a": 1}}\n', "line 1: the text is a dict"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "x"}\n' * 99)[:-12], "damaged or incomplete"),
        ("a.xlsx", b"PK nonsense", "not a workbook"),
        ("a.parquet", b"PAR1", "not a Parquet file"),
        ("a.pdf", b"%PDF", "damaged"),
        ("a.doc", b"x", "unknown format"),
    ],
)
def test_faults_are_named(folder, name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(TextmineError, match=f"{name}.*{message}"):
        read(name)


def test_rows_are_numbered_across_files(folder):
    for name in ("a.jsonl", "b.jsonl"):
        write_jsonl(name, [{"text": None, "labels": 1.0}])
    assert read("*.jsonl") == [("1", "", ["1"]), ("2", "", ["1"])]


def test_a_label_keeps_its_commonest_spelling():
    ids = label_ids(Counter(sport=1, Sport=2, SPORT=1), Counter(SPORT=2))
    assert set(ids.values()) == {"Sport"}


@pytest.mark.parametrize(("name", "engine"), [("a.xlsx", "xlsxwriter"), ("a.ods", "odf")])
def test_workbooks(folder, name, engine):
    with pandas.ExcelWriter(name, engine=engine) as book:
        pandas.DataFrame([["Notes"], ["text"]]).to_excel(
            book, sheet_name="About", header=False, index=False
        )
        rows = [
            ["Export", None, None],
            [None] * 3,
            ["ID", "Text", "Labels"],
            ["007", "più", 1],
            [None] * 3,
            [8, 0.1 + 0.2, "NA"],
        ]
        pandas.DataFrame(rows).to_excel(
            book, sheet_name="January", header=False, index=False, startcol=1
        )
        pandas.DataFrame([{"text": "x", "labels": "y"}]).to_excel(
            book, sheet_name="February", index=False
        )
    assert read(name) == [("007", "più", ["1"]), ("8", "0.3", ["NA"]), ("row 3", "x", ["y"])]


def test_one_column_needs_no_quotation_marks(folder):
    Path("a.csv").write_text('text\nyes, and no; maybe\n""\n\n"a, b"\n')
    corpus = Corpus(find_sources([Path("a.csv")]), Columns(), READERS)
    assert [document.text for document in corpus] == ["yes, and no; maybe", "", "a, b"]


def test_annif_and_fasttext_corpora(folder):
    expected = [("1", 'a "b', ["http://x.org/1", "http://x.org/2"]), ("2", "c", [])]
    Path("a.tsv").write_text('a "b\t<http://x.org/1> <http://x.org/2>\nc\t\n')
    Path("a.csv").write_text('text,labels\n"a ""b",http://x.org/1 http://x.org/2\nc,\n')
    Path("a.train").write_text('__label__http://x.org/1 __label__http://x.org/2 a "b\nc\n')
    assert read("a.tsv") == read("a.csv") == read("a.train") == expected
    Path("docs").mkdir()
    for name, text in {
        "1.txt": "a",
        "1.tsv": "<http://x.org/1>\tone\n",
        "2.txt": "b",
        "2.key": "two\n3\n",
    }.items():
        Path("docs", name).write_text(text)
    assert read("docs") == [("1.txt", "a", ["http://x.org/1"]), ("2.txt", "b", ["two", "3"])]


def test_prose_is_one_document(folder):
    for text in ("text\nmore, and more\n", '{"quoted": 1} he said', "a\tb\nc\td\n", ""):
        Path("a.txt").write_text(text)
        assert read("a.txt") == [("a.txt", text, [])]
