import shutil

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright

from support import NEWS, write_csv

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
expect.set_options(timeout=30_000)

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with `news.csv` and a recipe for it."""
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "news.csv", [("text", "labels"), *NEWS])
    (tmp_path / "recipe.yaml").write_text("data: {train: news.csv}\ntokenizer: english\n")
    return tmp_path


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTMINE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def new_page(chromium, folder):
    """No page may raise an error, ask another host, or make an element of the tests' markup."""
    faults, pages = [], []

    def asked(request):
        if not request.url.startswith(("file:", "blob:", "http://127.0.0.1")):
            faults.append(request.url)

    def opened(**options):
        pages.append(page := chromium.new_context(**options).new_page())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", asked)
        return page

    yield opened
    for page in pages:
        assert page.locator("img").count() == 0
        page.context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on the tests' names, and packed bytes hold the time of their packing."""
    return argname if isinstance(val, bytes) else None
