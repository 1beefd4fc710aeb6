"""The workbench in Chromium, used as an expert would, and once in Firefox."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import textmine
from browsing import MARKUP, TOKEN, Bench, example, serious_findings
from support import NEWS, data_file, write_csv
from textmine.base.catalogue import catalogue
from textmine.recipe.edits import digest

PHONE = {"width": 375, "height": 600}
TEXTS = list(dict(NEWS))
SCREENS = "concepts", "documents", "review", "try", "summary", "history", "add", "download"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def keyword_box(page):
    return page.get_by_placeholder("New keywords")


def keywords(page):
    return page.locator(".chip.for")


def wait_until_saved(page):
    expect(page.locator("footer .waiting")).to_have_count(0)


def card_text(page):
    return page.locator("article .reading").inner_text()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def review(page, bench, queue="useful"):
    """Returns the first card's text."""
    bench.visit(page, f"review?queue={queue}")
    expect(page.locator("article")).to_be_focused()
    return card_text(page)


@pytest.mark.parametrize(
    ("name", "words"),
    [("chinese", ["比赛", "银行"]), ("italian", ["partita", "banca"])],
)
def test_from_a_file_to_a_model_with_markup_everywhere(page, name, words):
    write_csv("archive.csv", [("text",), *((text,) for text, _ in example(f"{name}-news"))])
    write_csv("sheet.csv", [("label", "keywords"), ("<i>A</i>", words[0]), ("B/%?", words[1])])
    with Bench() as bench:
        bench.visit(page)
        page.locator("[type=file]").set_input_files("archive.csv")
        expect(page.locator(".account")).to_contain_text(MARKUP)
        page.get_by_label("My own keyword sheet").check()
        page.locator("[type=file]").last.set_input_files("sheet.csv")
        button(page, "Start").click()
        expect(page.locator("h2").first).to_have_text("<i>A</i>")
        page.get_by_role("link", name="B/%?").click()
        expect(page.locator("article mark").first).to_contain_text(words[1][:2], ignore_case=True)

        page.get_by_placeholder("A new concept").fill("<u>C</u>")
        press(page, "Enter")
        expect(page.locator("h2").first).to_have_text("<u>C</u>")
        keyword_box(page).fill("zebra")
        press(page, "Enter")
        expect(keywords(page)).to_have_count(2)
        page.get_by_role("link", name="Try a text").click()
        page.locator("textarea").fill(f"😀{MARKUP} zebra")
        expect(page.locator(".answer")).to_contain_text("<u>C</u>")
        expect(page.locator(".reading mark.strong").last).to_have_text("zebra")

        page.get_by_role("link", name="Download").click()
        with page.expect_download() as download:
            button(page, "model.textmine").click()
        assert textmine.load(download.value.path()).predict(["zebra"])[0]["names"] == ["<u>C</u>"]


def test_the_summary_counts_her_labels_and_leads_to_all_documents(page, bench):
    bench.visit(page, "documents")
    page.get_by_role("button", name="Label all").click()
    page.get_by_role("option", name="money").click()
    button(page, "Save").click()
    wait_until_saved(page)
    page.get_by_role("link", name="Summary").click()
    page.frame_locator("iframe").locator("#labels a").click()
    expect(page.locator(".list h2")).to_have_text(f"{len(TEXTS)} documents")
    expect(page.locator("article").first).to_contain_text("yours")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("article")).to_have_count(len(TEXTS) - 25)


def test_enter_on_a_link_labels_nothing(page, bench):
    review(page, bench)
    page.get_by_role("link", name="History").focus()
    press(page, "Enter")
    expect(page.locator("main")).to_contain_text("Nothing has been changed")
    assert not bench.labels


def test_a_double_click_acts_once_and_can_be_redone(page, bench):
    review(page, bench)
    button(page, "Save with only money").dblclick()
    wait_until_saved(page)
    assert list(bench.labels.values()) == [["money"]]
    press(page, "n")
    button(page, "Undo").dblclick()
    wait_until_saved(page)
    assert list(bench.labels.values()) == [["money"]]
    button(page, "Redo").click()
    wait_until_saved(page)
    assert list(bench.labels.values()) == [["money"], ["(none)"]]


def test_a_double_click_adds_one_suggested_keyword(page, project):
    Path("recipe.yaml").write_text("data: {unlabelled: archive.csv}\nontology: sheet.csv")
    with Bench("recipe.yaml") as bench:
        bench.visit(page)
        page.locator(".suggested .sign").first.dblclick(delay=100)
        wait_until_saved(page)
        assert bench.ask("/history", page=0)["total"] == 1


def test_the_keys_mean_the_same_after_a_document_has_two_labels(page, bench):
    given = []
    review(page, bench)
    for wanted in ({"money", "sport"}, {"sport"}, set(), {"money", "sport"}):
        given.append((digest(card_text(page)), wanted or {"(none)"}))
        for key, label in enumerate(("money", "sport"), 1):
            if page.get_by_role("checkbox", name=label).is_checked() != (label in wanted):
                press(page, str(key))
        press(page, "Enter")
    given.append((digest(card_text(page)), {"money"}))
    press(page, "Shift+Digit1")
    wait_until_saved(page)
    assert [(text, set(labels)) for text, labels in bench.labels.items()] == given


def test_labelling_keeps_a_documents_other_labels_and_arrows_save_nothing(page, bench):
    own = [f"c{i}" for i in range(11)]
    for name in own:
        bench.act("add-concept", name=name)
    bench.act("label", digests=[digest(TEXTS[0])], labels=own)
    bench.visit(page, "documents?only=mine")
    button(page, "Label…").click()
    page.keyboard.type("sp")
    expect(page.locator(".hits li")).to_have_count(1)
    press(page, "ArrowDown", "ArrowDown", "Enter")
    expect(page.locator(".chosen .chip")).to_have_count(12)
    assert bench.ask("/history", page=0)["total"] == 12
    button(page, "Save").click()
    wait_until_saved(page)
    assert set(bench.labels[digest(TEXTS[0])]) == {*own, "sport"}
    review(page, bench, "useful")
    assert page.locator(".choice").count() <= 9


def test_u_takes_back_the_last_card_whatever_came_between(page, bench):
    first = review(page, bench)
    press(page, "n")
    second = card_text(page)
    press(page, "s", "u")
    assert card_text(page) == second
    page.get_by_role("link", name="Concepts").click()
    keyword_box(page).fill("loan")
    press(page, "Enter")
    wait_until_saved(page)
    assert len(bench.labels) == 1

    held = []
    page.route("**/queue", lambda route: held.append(route))
    page.get_by_role("link", name="Review").click()
    expect(page.locator("main .waiting")).to_be_visible()
    press(page, "u")
    wait_until_saved(page)
    with page.expect_response("**/queue"):
        held[0].continue_()
    assert card_text(page) == first
    assert not bench.labels
    assert "loan" in bench.ask("/concept", id="money")["keywords"]


def test_rename_move_merge_and_delete(page, bench):
    bench.act("add-concept", name="lones", keywords=["loan"])
    bench.act("label", digests=[digest(TEXTS[0])], labels=["lones"])
    bench.visit(page, "concepts?concept=lones")
    button(page, "Rename…").click()
    page.get_by_label("Name", exact=True).fill("loans")
    press(page, "Enter")
    expect(page.locator("h2").first).to_have_text("loans")
    expect(keywords(page).first).to_contain_text("loan")
    expect(page.locator("article", has_text="yours")).to_contain_text("loans")
    for action, other in (("Move…", "sport"), ("Merge…", "money")):
        button(page, action).click()
        page.keyboard.type(other)
        press(page, "Enter")
        expect(page.locator(".notice")).to_contain_text(other)
    expect(page.locator("article", has_text="yours")).to_contain_text("money")
    button(page, "Delete").click()
    expect(page.locator(".tree a")).to_have_count(1)
    press(page, "Control+z", "Control+z")
    expect(page.locator(".tree a")).to_contain_text(["money", "sport", "loans"])


def test_a_concepts_own_name_stays_removed_in_the_download(page, bench):
    bench.visit(page, "concepts?concept=sport")
    button(page, "Remove sport").click()
    assert page.evaluate("document.activeElement.closest('main') !== null")
    page.get_by_role("link", name="Download").click()
    held = []
    page.route("**/ontology.xlsx", lambda route: held.append(route))
    with page.expect_request("**/ontology.xlsx"):
        button(page, "ontology.xlsx").click()
    expect(page.get_by_text("Preparing ontology.xlsx")).to_be_visible()
    with page.expect_download() as download:
        held[0].continue_()
    download.value.save_as("edited.xlsx")
    model = textmine.train({"ontology": "edited.xlsx", "tokenizer": "english"})
    assert [answer["labels"] for answer in model.predict(["sport", "goal"])] == [[], ["sport"]]


def test_what_is_typed_while_the_server_is_down_is_saved_later(page, bench):
    bench.visit(page, "concepts?concept=sport")
    keyword_box(page).fill("coach, League，striker")
    expect(page.locator(".preview")).to_contain_text("coach")
    bench.stop()
    press(page, "Enter")
    expect(page.locator(".banners")).to_contain_text("does not answer")
    expect(keyword_box(page)).to_have_value("coach, League，striker")
    bench.start()
    expect(keywords(page)).to_have_count(5)
    expect(page.locator(".banners")).to_be_empty()
    expect(keyword_box(page)).to_be_empty()
    keyword_box(page).fill("half typed")
    page.reload()
    expect(keyword_box(page)).to_have_value("half typed")


def test_an_unsent_label_outlives_its_page(page, bench):
    review(page, bench)
    bench.stop()
    press(page, "n")
    page.goto("about:blank")
    bench.start()
    bench.visit(page)
    expect(page.locator(".figures")).to_contain_text("1 labelled here")


def test_two_tabs_get_different_documents(new_page, bench):
    seen = []
    for tab in (new_page(), new_page()):
        review(tab, bench)
        for _ in range(5):
            seen.append(card_text(tab))
            press(tab, "s")
    assert len(set(seen)) == len(seen)


def test_a_keyword_leads_to_its_documents_and_moved_counts_them_all(page, bench):
    words = "loan", "shares", "profit", "market"
    bench.visit(page, "concepts?concept=money")
    keyword_box(page).fill(", ".join(words))
    with_loan = sum("loan" in text for text in TEXTS)
    expect(page.locator(".preview a").first).to_have_text(f"{with_loan} documents")
    press(page, "Enter")
    moved = sum("bank" not in text and any(word in text for word in words) for text in TEXTS)
    page.get_by_role("link", name=f"{moved} moved").click()
    expect(page.locator("article")).to_have_count(moved)
    page.go_back()
    keywords(page).get_by_role("button", name="loan").first.click()
    page.locator(".preview a").click()
    expect(page.locator("article")).to_have_count(with_loan)


def test_a_folded_parent_counts_its_children_and_weak_concepts_are_marked(page, bench):
    bench.act("add-concept", name="everything")
    bench.act("add-concept", name="zoology")
    bench.act("move", concept="sport", to="everything")
    bench.visit(page)
    button(page, "Concepts below everything").click()
    size = sum("goal" in text for text in TEXTS)
    expected = [f"everything {size}", f"money {size}", "zoology no documents0"]
    expect(page.locator(".tree a")).to_have_text(expected)


def test_a_topic_with_no_label_becomes_a_concept(page, project):
    rows = [(f"{text} {'abcd'[i % 4]}{i}x",) for i, text in enumerate(TEXTS * 4)]
    write_csv("archive.csv", [("text",), *rows])
    with Bench("recipe.yaml") as bench:
        bench.visit(page, "concepts?concept=(none)")
        before = bench.settled()["unanswered"]
        button(page, "Make it a concept").first.click()
        expect(page.locator(".tree a")).to_have_count(3)
        assert bench.settled()["unanswered"] < before


def test_concepts_of_a_thesaurus_are_found(page, folder):
    write_csv("archive.csv", [("text",), ("Norme sulla scuola",)])
    ontology = {"path": str(data_file("vocabularies/teseo.rdf.gz")), "scheme": "tes"}
    recipe = {"data": {"unlabelled": "archive.csv"}, "ontology": ontology, "model": "keywords"}
    Path("recipe.yaml").write_text(json.dumps(recipe | {"tokenizer": "italian"}))
    with Bench("recipe.yaml") as bench:
        bench.visit(page)
        for query, name in (("SCUOLA", "SCUOLA"), ("università", "UNIVERSITA'"), ("iva", "IVA")):
            page.get_by_role("combobox", name="Find a concept").fill(query)
            expect(page.locator(".hits b").first).to_have_text(name)
        expect(page.locator(".hits small").first).not_to_be_empty()


def test_reasons_name_exclusions_and_cover_every_label(page, bench):
    bench.act("label", digests=[digest(TEXTS[0])], labels=["sport", "money"])
    bench.act("add-words", concept="sport", text="coach", exclusion=True)
    bench.settled()
    bench.visit(page, "try")
    page.locator("textarea").fill("goal coach")
    expect(page.locator("main")).to_contain_text("The exclusion “coach” rules out sport.")
    page.locator("textarea").fill("goal bank")
    for label, word in (("money", "bank"), ("sport", "goal")):
        page.locator(".answer").get_by_role("button", name=label).click()
        expect(page.locator(".legend")).to_contain_text(f"speaks for {label}")
        expect(page.locator(".reading mark:not(.against)")).to_have_text(word)


def test_a_mistake_is_told_in_her_language_and_keeps_her_text(new_page, bench):
    page = new_page(locale="it")
    bench.visit(page)
    box = page.get_by_placeholder("Nuove parole chiave")
    box.fill("goal AND (")
    press(page, "Enter")
    expect(page.locator(".banners")).to_contain_text("Controlla le parentesi")
    expect(box).to_have_value("goal AND (")


def test_back_keeps_the_summarys_menu_and_page_together(page, bench):
    bench.visit(page, "summary")
    page.get_by_label("Group by").select_option("outlet")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("outlet")
    page.go_back()
    expect(page.get_by_label("Group by")).to_have_value("")
    frame = page.frame_locator("iframe")
    expect(frame.locator("body")).not_to_contain_text("outlet")
    button(page, "summary.xlsx").focus()
    press(page, "Tab")
    expect(frame.locator("table a").first).to_be_focused()


def test_no_key_fires_while_an_input_method_is_composing(page, bench):
    first = review(page, bench)
    page.locator("article").dispatch_event("keydown", {"key": "n", "isComposing": True})
    press(page, "/")
    page.keyboard.type("sport")
    page.locator("dialog input").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(page.locator(".hits li")).to_have_count(1)
    press(page, "Escape")
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("article")).to_be_focused()
    assert card_text(page) == first
    assert not bench.labels


def test_on_a_phone_cards_and_panels_open_in_view(new_page, project):
    write_csv("archive.csv", [("text",), *((f"{text}. " * 30,) for text in TEXTS)])
    page = new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    with Bench("recipe.yaml") as bench:
        review(page, bench)
        for label in ("money", "sport"):
            page.get_by_role("checkbox", name=label).check()
        page.get_by_role("button", name="Save:").tap()
        expect(page.locator("article .head")).to_be_in_viewport()
        wait_until_saved(page)
        assert [set(labels) for labels in bench.labels.values()] == [{"money", "sport"}]
        page.get_by_role("link", name="Concepts").tap()
        page.locator(".tree a").last.tap()
        expect(keyword_box(page)).to_be_in_viewport()
        button(page, "Read").last.tap()
        expect(page.locator("dialog h2")).to_be_in_viewport()


@pytest.mark.parametrize(("language", "width"), [("en", 1280), ("it", 375), ("zh", 375)])
def test_every_screen_fits_and_is_accessible(new_page, bench, language, width):
    page = new_page(locale=language, viewport={"width": width, "height": 800})
    bench.act("label", digests=[digest(TEXTS[0])], labels=["money"], shown=[])

    def check():
        expect(page.locator("h1")).to_be_attached()
        expect(page.locator(".waiting")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert serious_findings(page) == []

    for screen in SCREENS:
        bench.visit(page, screen)
        check()
    bench.visit(page, "documents")
    button(page, catalogue(language).gettext("Label…")).first.click()
    check()
    with Bench() as empty:
        empty.visit(page)
        page.locator("[type=file]").set_input_files("archive.csv")
        expect(page.locator(".account")).to_be_visible()
        check()


def test_it_works_under_a_path_prefix(page, bench):
    def proxy(route):
        _, prefix, rest = route.request.url.partition("/tools/mine/")
        assert prefix, route.request.url
        if not rest.endswith("status") or '"since":""' in route.request.post_data:
            signed = route.request.headers | {"authorization": f"Bearer {TOKEN}"}
            route.fulfill(response=route.fetch(url=f"{bench.address}/{rest}", headers=signed))

    page.route("**", proxy)
    page.goto(f"{bench.address}/tools/mine/#summary")
    page.frame_locator("iframe").locator("#labels a").first.click()
    expect(page.locator("article").first).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")


def test_the_page_needs_the_token(page, bench):
    assert page.goto(bench.address).status == 401


def test_in_firefox(bench, folder):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox on the path")
    from marionette_driver import Wait
    from marionette_driver.errors import NoSuchElementException
    from marionette_driver.marionette import Marionette

    firefox = Marionette(bin=program, headless=True, port=0, gecko_log=str(folder / "gecko.log"))
    try:
        firefox.start_session()
        wait = Wait(firefox, 30, ignored_exceptions=NoSuchElementException)
        firefox.navigate(f"{bench.address}/?token={TOKEN}")
        box = wait.until(lambda _: firefox.find_element("css selector", "[placeholder^='New key']"))
        box.send_keys("loan\ue007")
        wait.until(lambda _: "loan" in bench.ask("/concept", id="money")["keywords"])
        firefox.find_element("link text", "Review").click()
        wait.until(lambda _: firefox.find_element("css selector", ".question")).send_keys("n")
        wait.until(lambda _: list(bench.labels.values()) == [["(none)"]])
    finally:
        firefox.cleanup()
