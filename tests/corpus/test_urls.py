"""Object stores and web servers, on mocks that these tests start on loopback."""

import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import fsspec
import pytest
from moto.server import ThreadedMotoServer

import textmine
from support import cli, json_lines, served, write_csv
from textmine import TextmineError


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def store(endpoint, folder, monkeypatch):
    """With the bucket `archive`, and a model in the current folder."""
    settings = {"endpoint_url": endpoint, "key": "dummy", "secret": "dummy"}
    monkeypatch.setitem(fsspec.config.conf, "s3", settings)
    monkeypatch.setenv("FSSPEC_S3", json.dumps(settings))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    s3 = fsspec.filesystem("s3", skip_instance_cache=True, use_listings_cache=False)
    s3.mkdirs("archive", exist_ok=True)
    cli("train", "recipe.yaml", "--set", "model=svm", "-o", "m")
    return s3


def test_a_mistyped_bucket_is_not_made(store):
    with pytest.raises(TextmineError, match=r"cannot be written.*bucket"):
        cli("predict", "m", "news.csv", "-o", "s3://archiv/p.jsonl")
    assert store.ls("") == ["archive"]


@pytest.mark.parametrize("name", ["what?.jsonl", "res[1].jsonl"])
def test_an_outputs_name_is_no_glob(store, name):
    cli("predict", "m", "news.csv", "-o", f"s3://archive/named/{name}")
    assert f"archive/named/{name}" in store.ls("archive/named")
    assert len(json_lines(cli("predict", "m", f"s3://archive/named/{name}"))) == 36


def test_a_folder_is_listed_afresh(store):
    recipe = {"data": {"train": "s3://archive/growing"}, "tokenizer": "english", "model": "svm"}
    store.put_file("news.csv", "archive/growing/a.csv")
    assert len(textmine.train(recipe).labels_) == 3
    store.pipe_file("archive/growing/b.csv", b"text,labels\nrain and wind,weather\n")
    assert len(textmine.train(recipe).labels_) == 4


def test_a_model_there_has_the_same_bytes_and_is_served(store):
    cli("train", "recipe.yaml", "--set", "model=svm", "-o", "s3://archive/m.textmine")
    assert store.cat_file("archive/m.textmine") == Path("m").read_bytes()
    with served("s3://archive/m.textmine") as (_, client):
        assert client.get("/health").json()["model"] == textmine.load("m").fingerprint


def test_init_takes_a_url(store):
    store.put_file("news.csv", "archive/news.csv")
    cli("init", "s3://archive/news.csv", "-o", "new.yaml")
    assert len(textmine.train("new.yaml").labels_) == 3


class Signed(SimpleHTTPRequestHandler):
    """It knows no ranges and, as a presigned address does, only GET with the signature."""

    def do_GET(self):
        if parse_qs(urlsplit(self.path).query).get("Signature") != ["se+cret/="]:
            return self.send_error(403)
        return super().do_GET()

    def do_HEAD(self):
        self.send_error(403)

    def log_message(self, *_):
        pass


def test_a_signed_address_without_ranges(folder):
    cli("train", "recipe.yaml", "--set", "model=svm", "-o", "m")
    write_csv("large.csv", [("text", "padding"), *[("goal", "x" * 9000)] * 1000])
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Signed, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address, query = f"http://127.0.0.1:{server.server_port}", "?Signature=se%2Bcret%2F%3D"
        printed = cli(
            "predict", f"{address}/m{query}", f"{address}/large.csv{query}", "-o", "p.csv"
        )
        assert "1,000 records" in printed and "cret" not in printed
        for missing in (f"none.csv{query}", "news.csv?Signature=wrong-cret"):
            with pytest.raises(TextmineError) as refusal:
                cli("predict", "m", f"{address}/{missing}")
            assert "cret" not in str(refusal.value)
        server.shutdown()
