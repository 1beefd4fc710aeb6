"""PDF, Word, RTF, e-mail, web pages and press databases' downloads."""

from pathlib import Path

import pytest

import made
from support import NEWS, cli, json_lines, left_out, read_corpus
from textmine import TextmineError

pytestmark = pytest.mark.usefixtures("folder")

MAKERS = {"pdf": made.pdf, "docx": made.word, "rtf": made.rtf, "eml": made.mail}
ARTICLES = [
    ("Harbour reopens", "Coast Courier", 2, "The ferry sails again."),
    ("Clinic grows", "Valley Post", 13, "ROME: A new ward is ready."),
]
FORMS = {
    "nexis": "Download request\n\n|   {n} of 2 DOCUMENTS\n\n   {outlet}\n\n"
    "   March {day}, 2026 Monday\n   Late Edition\n\n{title}\n\nBYLINE: The desk\n\n"
    "LENGTH: 5 words\n\n{body}\n\nLOAD-DATE: April 9, 2026\n\nLANGUAGE: ENGLISH\n\n|",
    "nexis uni": "Job Number: 1\nDocuments (2)\n1. Harbour reopens\n2. Clinic grows\nSearch: a\n|"
    "{title}\n{outlet}\nMarch {day}, 2026 Monday\nCopyright 2026\nLength: 5 words\nBody\n"
    "{body}\nLoad-Date: April 9, 2026\nEnd of Document\n|",
    "factiva": "|News\n{title}\nBy The desk of this newspaper\n5 words\n{day} March 2026\n10:15\n"
    "{outlet}\nCC\nEnglish\n(c) 2026\n{body}\nDocument CC00000020260302em320001a\n|Summary\n",
    "factiva with codes": "|HD {title}\nBY The desk\nWC 5 words\nPD {day} March 2026\n"
    "SN {outlet}\nSC CC\nLA English\nCY (c) 2026\nLP\n{body}\nNS\ngcat : News\n"
    "AN Document CC00000020260302em320001a\n|",
}
"""What comes before the articles, each of them, and what comes after."""


def download(name):
    before, form, after = FORMS[name].split("|")
    each = (
        form.format(n=n, title=title, outlet=outlet, day=day, body=body)
        for n, (title, outlet, day, body) in enumerate(ARTICLES, 1)
    )
    return before + "".join(each) + after


@pytest.mark.parametrize("extension", MAKERS)
def test_a_document_has_its_text_and_title(extension):
    Path(f"a.{extension}").write_bytes(MAKERS[extension]("Perché la città\nè così", title="Notes"))
    (document,), _ = read_corpus(f"a.{extension}")
    assert document.text.split()[-5:] == ["Perché", "la", "città", "è", "così"]
    assert (document.id, document.columns["title"]) == (f"a.{extension}", "Notes")
    assert {"date", "source", "text"} < document.columns.keys()


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("extension", ["txt", "pdf", "docx", "rtf", "html"])
def test_a_download_is_its_articles(name, extension):
    def page(text):
        return (
            "".join(f"<p>{line}</p>" for line in text.split("\n\n" if name == "nexis" else "\n"))
            .replace("\n", "<br>")
            .encode()
        )

    make = (MAKERS | {"txt": str.encode, "html": page})[extension]
    Path(f"a.{extension}").write_bytes(make(download(name)))
    documents, _ = read_corpus(f"a.{extension}")
    assert [d.id for d in documents] == [f"a.{extension}#1", f"a.{extension}#2"]
    for document, (title, outlet, day, body) in zip(documents, ARTICLES, strict=True):
        assert (document.columns["outlet"], document.columns["date"]) == (
            outlet,
            f"2026-03-{day:02}",
        )
        assert (
            document.text.endswith(body) and title in document.text and "words" not in document.text
        )


def test_an_mbox_has_a_document_for_each_message():
    messages = [
        made.mail("银行上调利率", "利率", charset="gb2312"),
        made.mail("<p>a <b>goal</b></p>", subtype="html"),
    ]
    for name in ("a.mbox", "Inbox"):
        Path(name).write_bytes(
            b"".join(b"From - Thu Mar 05 10:15:00 2026\n%s\n" % m for m in messages)
        )
        documents, _ = read_corpus(name)
        assert [d.text for d in documents] == ["利率\n\n银行上调利率", "a goal"]
        assert documents[1].columns["date"] == "2026-03-05" and documents[1].id == f"{name}#2"


@pytest.mark.parametrize("paragraphs", [1, 12])
def test_a_page_is_its_article(paragraphs):
    article = "".join(
        f"<p>{text}, and then some more of it.</p>" for text, _ in NEWS[::3][:paragraphs]
    )
    Path("d/a_files").mkdir(parents=True)
    Path("d/a.html").write_text(
        "<html><head><title>Cup final</title>"
        '<meta property="og:site_name" content="Coast Courier">'
        '<meta property="article:published_time" content="2026-03-05T10:15:00Z"></head><body>'
        f"<aside>{'<p>The bank, the loan and the market are in the news.</p>' * 20}</aside>"
        f"<article>{article}</article></body></html>"
    )
    for name in ("a_files/ad.html", "a_files/x.js", "style.css", "photo.jpg", "blob.bin"):
        Path("d", name).write_bytes(b"bank\0")
    (document,), account = read_corpus("d")
    assert "goal" in document.text and "bank" not in document.text and not document.labels
    assert [document.columns[k] for k in ("title", "date", "source")] == [
        "Cup final",
        "2026-03-05",
        "Coast Courier",
    ]
    assert left_out(account) == {"ASSET": 2, "FORMAT": 3}


def test_a_scan_and_a_damaged_file_keep_their_rows():
    cli("train", "recipe.yaml", "--set", "model=svm")
    Path("d").mkdir()
    for name, content in {
        "1.pdf": made.pdf(""),
        "2.docx": b"PK",
        "3.pdf": made.pdf("a goal"),
        "4.txt": b"a goal",
    }.items():
        Path("d", name).write_bytes(content)
    assert "kept with a note: 2" in cli("predict", "model.textmine", "d", "-o", "p.jsonl")
    rows = json_lines(Path("p.jsonl").read_text())
    assert [row["labels"] for row in rows] == [[], [], ["sport"], ["sport"]]
    assert "scan" in rows[0]["note"] and "damaged" in rows[1]["note"]
    assert "sport,sport,1," in cli("summarize", "p.jsonl", "--merge-copies")
    with pytest.raises(TextmineError, match=r"2\.docx.*damaged"):
        cli("predict", "model.textmine", "d/2.docx")


def test_a_long_file_is_marked_as_cut_in_a_workbook():
    cli("train", "recipe.yaml", "--set", "model=svm")
    Path("a.txt").write_text("a goal " * 9000)
    cli("predict", "model.textmine", "a.txt", "-o", "p.xlsx")
    assert read_corpus("p.xlsx")[0][0].text.endswith("the file has the rest)")


def test_other_processes_give_the_same_documents(monkeypatch):
    for i, (text, label) in enumerate(NEWS * 2):
        Path("d", label).mkdir(parents=True, exist_ok=True)
        Path("d", label, f"{i:02}.pdf").write_bytes(made.pdf(text) if i else b"%PDF")
    monkeypatch.setattr("textmine.corpus.extraction._KEPT_BYTES", 0)
    results = []
    for count in "12":
        monkeypatch.setenv("TEXTMINE_WORKERS", count)
        results.append(read_corpus("d"))
    assert results[0] == results[1] and len(results[0][0]) == 72
