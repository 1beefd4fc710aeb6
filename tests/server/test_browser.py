"""The report and the workbench in headless Chromium, with markup wherever users' text can be."""

import csv
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support import ROOT, cli, served, write_csv

MARKUP = '<img src=x onerror="document.title=1"></script>'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=60_000)


@pytest.fixture
def page(folder):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the path")
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request",
            lambda r: (
                r.url.startswith(("file:", "blob:", "http://127.0.0.1")) or faults.append(r.url)
            ),
        )
        yield page
        assert page.locator("img").count() == 0
    assert not faults


def example(name):
    with (ROOT / "textmine/examples" / name / "news.csv").open(encoding="utf-8") as file:
        return [
            (f"{MARKUP} {row['text']}", f"<b>{row['labels']}</b>") for row in csv.DictReader(file)
        ]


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


@pytest.mark.parametrize(
    ("name", "words"),
    [("chinese", ["比赛", "银行", "医生"]), ("italian", ["partita", "banca", "medici"])],
)
def test_the_workbench(page, name, words):
    write_csv("archive.csv", [("text",), *((text,) for text, _ in example(f"{name}-news"))])
    write_csv("sheet.csv", [("label", "keywords"), ("<i>A</i>", words[0]), ("B/%", words[1])])
    Path("recipe.yaml").write_text(
        f"data: {{unlabelled: archive.csv}}\nontology: sheet.csv\ntokenizer: {name}"
    )
    with served("recipe.yaml") as (_, client):
        page.goto(str(client.base_url))
        expect(page.locator("h2")).to_have_text("<i>A</i>")
        expect(page.locator("article").first).to_contain_text(MARKUP)
        page.get_by_role("link", name="B/%").click()
        expect(page.locator("article mark").first).to_be_visible()

        page.get_by_placeholder("A new concept").fill("<u>C</u>")
        page.keyboard.press("Enter")
        expect(page.locator("h2")).to_have_text("<u>C</u>")
        page.get_by_placeholder("A word or a phrase").fill(f"<img src=y>; {words[2]}")
        page.keyboard.press("Enter")
        expect(page.locator("span.chip")).to_have_count(3)
        page.get_by_role("link", name="moved").click()
        expect(page.locator("article").first).to_contain_text("→")

        page.get_by_role("link", name="Try a text").click()
        page.locator("textarea").fill(f"😀{MARKUP} {words[2]}")
        expect(page.locator("h2")).to_have_text("<u>C</u>")
        expect(page.locator("mark.strong").last).to_have_text(words[2])

        page.get_by_role("link", name="Review").click()
        for key, labelled in (("1", 1), ("2", 2), ("u", 1), ("3", 2)):
            expect(page.locator(".choices button")).to_have_count(3)
            page.keyboard.press(key)
            expect(page.locator("main")).to_contain_text(f"You have labelled {labelled} doc")

        page.get_by_role("link", name="History").click()
        expect(page.get_by_role("button", name="Undo")).to_have_count(5)
        page.get_by_role("button", name="Undo").first.click()
        expect(page.get_by_role("button", name="Undo")).to_have_count(4)

        page.get_by_role("link", name="Download").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="ontology.xlsx").click()
        download.value.save_as("edited.xlsx")
        assert words[2] in cli("ontology", "edited.xlsx")
        expect(page.locator("#problem")).to_be_hidden()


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
    with served("recipe.yaml") as (_, client):
        page.goto(f"{client.base_url}/#summary")
        page.locator("select[name=by]").select_option("outlet")
        assert read(page.frame_locator("iframe")) == tables
        assert client.get("/workbench/summary.xlsx?by=outlet").content.startswith(b"PK")
        assert "is not a date" in client.get("/workbench/summary.html?by=outlet:year").text
