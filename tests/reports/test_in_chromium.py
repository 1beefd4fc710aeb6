"""The report and the summary in Chromium, with markup wherever users' text can be."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import MARKUP, Bench, example
from support import cli, write_csv


@pytest.mark.parametrize("name", ["chinese-news", "italian-news"])
def test_the_report(page, name):
    rows = example(name)
    write_csv("news.csv", [("text", "labels"), *rows])
    write_csv("test.csv", [("text", "labels"), *rows[:20], (rows[0][0], rows[1][1])])
    Path("recipe.yaml").write_text(
        f"data: {{train: news.csv, test: test.csv}}\ntokenizer: {name.split('-')[0]}\n"
        "compare: [llda, dcm]\nevaluate: {sizes: [20, 40], rounds: 2}"
    )
    cli("run", "recipe.yaml")
    page.goto(Path("output/report.html").absolute().as_uri())
    expect(page.locator(".figure")).to_have_text("95%")
    expect(page.locator("#labels")).to_contain_text(rows[0][1])
    assert page.locator("svg").count() == 3
    assert page.locator("article mark").count() > 0
    page.locator(".matrix a").first.click()
    expect(page.locator(".behind:visible")).to_contain_text(MARKUP)


def test_the_summary_as_a_file_and_in_the_workbench(page):
    rows = [
        (text, f"2026-0{1 + i % 3}-15", f"<u>{i % 2}</u>")
        for i, (text, _) in enumerate(example("italian-news"))
    ]
    write_csv("archive.csv", [("text", "date", "outlet"), *rows])
    write_csv("sheet.csv", [("label", "keywords"), ("<i>A</i>", "partita"), ("B", "banca")])
    Path("recipe.yaml").write_text(
        "data: {unlabelled: archive.csv}\nontology: sheet.csv\ntokenizer: italian"
    )
    cli("train", "recipe.yaml")
    cli("predict", "model.textmine", "archive.csv", "-o", "out.csv")
    cli("summarize", "out.csv", "--by", "date:month", "--by", "outlet", "-o", "summary.html")

    def read(view):
        expect(view.locator(".shares").last).to_contain_text("<u>1</u>")
        view.locator("svg a rect").first.click()
        expect(view.locator("aside:visible")).to_contain_text(MARKUP)
        assert view.locator("img").count() == 0
        return view.locator("table").all_inner_texts()

    page.goto(Path("summary.html").absolute().as_uri())
    tables = read(page)
    with Bench("recipe.yaml") as bench:
        bench.visit(page, "summary")
        page.get_by_label("Group by").select_option("outlet")
        frame = page.frame_locator("iframe")
        expect(frame.locator(".shares").last).to_contain_text("<u>1</u>")
        assert frame.locator("table").all_inner_texts() == tables
        assert bench.client.get("/summary.xlsx?by=outlet").content.startswith(b"PK")
        assert "is no date" in bench.client.get("/summary.html?by=outlet:year").text
