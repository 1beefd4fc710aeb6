"""What the report says, where its figures could mislead."""

from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from support import NEWS, cli, noisy_rows, write_csv


def report(rows, recipe=""):
    write_csv("news.csv", [("text", "labels"), *rows])
    Path("recipe.yaml").write_text(f"data: {{train: news.csv}}\ntokenizer: english\n{recipe}")
    cli("run", "recipe.yaml")
    return LexborHTMLParser(Path("output/report.html").read_text("utf-8"))


def opening(page):
    return " ".join(page.css_first("section").text().split())


def test_the_opening_tells_precision_none_and_the_baseline(folder):
    rain = [(f"Rain and wind on day d{i}x", "(none)") for i in range(40)]
    page = report([*noisy_rows(0, 400), *rain], "model: svm\ndecision: {min_precision: 0.8}")
    text = opening(page)
    assert "of the labels that it gives are right" in text
    assert "it rightly gives 100% no label" in text
    assert "Always giving the commonest answer gets" in text
    assert "news.csv" in page.css_first("h1").text()


def test_every_error_is_shown_however_many_labels(folder):
    page = report(noisy_rows(0, 600, several=True, labels=30), "model: svm\nevaluate: {rounds: 1}")
    assert "Tested on one random split" in opening(page)
    counts = [int(link.text()) for link in page.css("#errors a")]
    assert f"All {sum(counts)} errors" in page.css_first("#errors").text()
    assert "the other labels" in page.css_first(".matrix").text()


def test_few_documents_give_a_wide_interval_and_tests_are_not_documents(folder):
    page = report(NEWS[:12], "model: svm\nevaluate: {rounds: 6}")
    assert "between 0% and 0%" not in opening(page)
    assert "between 100% and 100%" not in opening(page)
    assert [th.text() for th in page.css("#labels th")][1:3] == ["labelled", "tests"]


def test_coverage_is_of_the_documents_that_mention_the_focus(folder):
    write_csv("archive.csv", [("text",), ("Acme goal",), ("Acme rain",), *[("bank",)] * 8])
    write_csv("sheet.csv", [("label", "keywords"), ("sport", "goal"), ("money", "bank")])
    Path("recipe.yaml").write_text(
        "data: {unlabelled: archive.csv}\nontology: sheet.csv\nmodel: keywords\nfocus: Acme\n"
        "tokenizer: english"
    )
    assert "Of 2 documents that mention the focus, 50%" in " ".join(
        cli("run", "recipe.yaml").split()
    )
    page = LexborHTMLParser(Path("output/report.html").read_text("utf-8"))
    assert "50% of 2 documents that mention the focus" in opening(page)
