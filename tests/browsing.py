"""A workbench in this process, and what the tests in a browser share."""

import csv
import socket
from itertools import count
from pathlib import Path
from threading import Thread

import httpx
import pytest
import uvicorn

from support import ROOT
from textmine.server.workbench.desk import Desk
from textmine.server.workbench.routes import create_app
from textmine.server.workbench.session import Workbench

MARKUP = '<img src=x onerror="document.title=1"></script>'
TOKEN = "secret"
_AXE = ROOT / ".ci/scripts/node_modules/axe-core/axe.min.js"
_KEYS = count()


def example(name):
    with (ROOT / "textmine/examples" / name / "news.csv").open(encoding="utf-8") as file:
        return [
            (f"{MARKUP} {row['text']}", f"<b>{row['labels']}</b>") for row in csv.DictReader(file)
        ]


def serious_findings(page):
    """By axe-core, which `.ci/scripts/check` installs."""
    if not _AXE.exists():
        pytest.skip("needs axe-core")
    page.evaluate(_AXE.read_text())
    found = page.evaluate("axe.run({iframes: false})")["violations"]
    grave = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"]) for each in grave]


class Bench:
    """For the current folder, on a free loopback port. It can be stopped and started again."""

    def __init__(self, recipe=None):
        self.desk, self.port = Desk(Path.cwd()), 0
        if recipe:
            self.desk.open(Workbench(Path(recipe)))

    def __enter__(self):
        self.start()
        self.address = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(
            base_url=f"{self.address}/workbench",
            headers={"authorization": f"Bearer {TOKEN}"},
            trust_env=False,
            timeout=120,
        )
        return self

    def __exit__(self, *_):
        self.client.close()
        self.stop()
        self.desk.intake.clear()

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        app = create_app(self.desk, TOKEN, "recipe")
        config = uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=0)
        self._server = uvicorn.Server(config)
        self._thread = Thread(target=self._server.run, args=([listener],))
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def visit(self, page, route=""):
        page.goto(f"{self.address}/?token={TOKEN}#{route}")

    def ask(self, path, **body):
        reply = self.client.post(path, json=body)
        assert reply.is_success, reply.text
        return reply.json()

    def act(self, do, **fields):
        """Returns the action's key."""
        key = f"key {next(_KEYS)}"
        self.ask("/act", key=key, action={"do": do, **fields})
        return key

    def refusal(self, do, **fields):
        reply = self.client.post("/act", json={"key": "refused", "action": {"do": do, **fields}})
        assert reply.status_code == 422
        return reply.json()["detail"]

    def settled(self):
        """The project's figures, once the model has learned every edit."""
        status = self.ask("/status", since="")
        while status["project"]["busy"]:
            status = self.ask("/status", since=status["version"])
        assert not status["project"]["problem"]
        return status["project"]

    def listed(self, **wanted):
        return self.ask("/documents", filter=wanted)

    def download(self, name):
        path = Path(f"downloaded-{name}")
        path.write_bytes(self.client.get(f"/download/{name}").raise_for_status().content)
        return path

    @property
    def labels(self):
        """Those given in the workbench, by digest."""
        return self.desk.bench.edits.labels
