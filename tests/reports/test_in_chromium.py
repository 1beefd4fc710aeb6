"""The report and the summary in Chromium, with markup wherever users' text can be."""

import random
import re
from collections import Counter
from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect

from browsing import MARKUP, Bench, example, serious_findings
from support import cli, json_lines, write_csv, write_jsonl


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
    cell = page.locator(".matrix a").first
    cell.click()
    expect(page.locator("dialog p")).to_have_count(int(cell.inner_text()))
    expect(page.locator("dialog")).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    assert serious_findings(page) == []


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
    cli(
        "summarize",
        "out.csv",
        "--by",
        "date:month",
        "--by",
        "outlet",
        "-o",
        "summary.html",
        "--language",
        "en",
    )

    def read(view):
        expect(view.locator(".shares").last).to_contain_text("<u>1</u>")
        view.locator("svg a rect").first.click()
        expect(view.locator("dialog")).to_contain_text(MARKUP)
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


def test_on_paper_no_figure_is_lost_and_on_a_phone_no_name(page):
    chance = random.Random(0)
    outlets = [f"Outlet {i} with a rather long name" for i in range(20)]
    labels = [f"A label {i} whose name is long" for i in range(30)]
    months = [f"{2025 + m // 12}-{1 + m % 12:02}" for m in range(24)]
    write_jsonl(
        "p.jsonl",
        (
            {
                "labels": [chance.choice(labels)],
                "date": f"{chance.choice(months)}-05",
                "outlet": chance.choice(outlets),
            }
            for _ in range(2500)
        ),
    )
    for output in ("s.jsonl", "s.html"):
        cli("summarize", "p.jsonl", "--by", "date:month", "--by", "outlet", "-o", output)
    page.goto(Path("s.html").absolute().as_uri())
    document = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
    printed = "".join(each.get_textpage().get_text_bounded() for each in document)
    crossed = re.sub(r"\s", "", printed.partition("By outlet × date")[2])

    by_row = {}
    for row in json_lines(Path("s.jsonl").read_text()):
        key = row["outlet"], months.index(row["date:month"]), row["label"]
        by_row[key] = row["documents"]
    sizes = Counter()
    for (outlet, month, _), count in by_row.items():
        sizes[outlet, month] += count
    for outlet in outlets:
        tables = "".join(re.findall(rf"{outlet.replace(' ', '')}(.*?)(?=Outlet|$)", crossed))
        for label in labels:
            found = re.findall(rf"{label.replace(' ', '')}(.*?)(?=Alabel|20\d\d-|$)", tables)
            own = [(month, n) for month in range(24) if (n := by_row.get((outlet, month, label)))]
            assert "".join(found) == "".join(f"{n / sizes[outlet, m]:.0%}{n}" for m, n in own)

    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.locator(".grid tbody td").nth(7).scroll_into_view_if_needed()
    expect(page.locator(".grid tbody th").first).to_be_in_viewport()
    assert page.locator("svg text").first.bounding_box()["height"] >= 12
