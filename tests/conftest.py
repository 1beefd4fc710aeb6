import pytest
from hypothesis import HealthCheck, settings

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
