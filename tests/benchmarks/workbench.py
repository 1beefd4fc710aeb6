"""How long an expert waits in the workbench, as Chromium shows it. It needs the extra `test`.

python tests/benchmarks/workbench.py DATA
"""

import json
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx
from jobs import documents
from playwright.sync_api import expect, sync_playwright
from serving import seconds

from textmine.recipe.edits import digest

TEXTMINE = [sys.executable, "-m", "textmine"]
NEXT_CARD = """async () => {
  const before = document.querySelector("article"), start = performance.now();
  before.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
  do await new Promise(requestAnimationFrame);
  while ([before, null].includes(document.querySelector("article")));
  return performance.now() - start;
}"""


class Session:
    def __init__(self, process, page, client):
        self.process, self.page, self.client = process, page, client

    def ask(self, path, **body):
        return self.client.post(f"/workbench/{path}", json=body).raise_for_status().json()

    def act(self, do, **fields):
        self.ask("act", key=secrets.token_hex(), action={"do": do, **fields})

    def settle(self):
        status = self.ask("status", since="")
        while status["project"]["busy"]:
            status = self.ask("status", since=status["version"])

    def show(self, route, selector):
        self.page.evaluate("route => { location.hash = route }", route)
        view = self.page.frame_locator("iframe") if route.startswith("summary") else self.page
        view.locator(selector).first.wait_for()

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


@contextmanager
def session(browser, recipe):
    command = [*TEXTMINE, "serve", recipe, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http\S+", process.stdout.readline())[0]
            base, token = address.split("?token=")
            headers = {"authorization": f"Bearer {token}"}
            client = httpx.Client(base_url=base, headers=headers, trust_env=False, timeout=600)
            page = browser.new_page()
            page.goto(f"{address}#try")
            expect(page.locator("textarea")).to_be_visible()
            yield Session(process, page, client)
            page.close()
        finally:
            process.kill()


def written(path, **recipe):
    path.write_text(json.dumps(recipe, default=str))
    return path


def milliseconds(name, times):
    print(f"| {name} | {median(times):.0f} ms; at worst {max(times):.0f} |", flush=True)


def sogou(browser, data, folder):
    archive = data / "corpora/sogou.train.jsonl.gz"
    recipe = written(
        folder / "sogou.yaml", data={"unlabelled": archive}, ontology=data / "keywords/sogou.csv"
    )
    with session(browser, recipe) as bench:
        queries = "足球", "银行 AND NOT 股票", "手机 OR 电脑", "价格 NEAR/5 上涨", "中国", "的"
        times = [
            1000 * seconds(lambda q=q: bench.ask("documents", filter={"query": q})) for q in queries
        ]
        milliseconds("A search in Sogou's 13,864 articles", times)

        for row in list(documents(archive))[::69][:200]:
            bench.act("label", digests=[digest(row["text"])], labels=row["labels"])
        bench.settle()

        def edit(word):
            bench.act("add-words", concept="sports", text=word)
            bench.settle()

        ours = median(seconds(edit, word) for word in ("足球", "冠军", "教练", "联赛", "球员"))
        command = [*TEXTMINE, "train", recipe, "-o", folder / "m.textmine"]
        train = min(seconds(subprocess.check_output, command) for _ in range(2))
        print(f"| A keyword edit there, with 200 labels | {ours:.2f} s; `train` {train:.2f} s |")

        bench.show("review", "article")
        times = []
        for _ in range(60):
            times.append(bench.page.evaluate(NEXT_CARD))
            bench.page.wait_for_timeout(500)
        milliseconds("The next card there, at two a second, while it retrains", times)


def teseo(browser, data, folder):
    recipe = written(
        folder / "teseo.yaml",
        data={"train": data / "corpora/it-senato.train.jsonl.gz"},
        ontology={"path": data / "vocabularies/teseo.rdf.gz", "scheme": "tes"},
    )
    with session(browser, recipe) as bench:
        queries = "scuola", "iva", "università", "a", "imposte sui", "lavoratori stranieri"
        times = [1000 * seconds(lambda q=q: bench.ask("find", query=q, most=30)) for q in queries]
        milliseconds("A search in TESEO's 3,378 concepts", times)


def headlines(browser, data, folder):
    """The corpus, and then spliced halves of its headlines."""
    texts = [row["text"] for row in documents(data / "corpora/thucnews-titles.train.jsonl.gz")]
    with (archive := folder / "headlines.jsonl").open("w") as file:
        for i, text in enumerate(islice(cycle(texts), 100_000)):
            other = texts[(i + i // len(texts)) % len(texts)]
            spliced = text[: len(text) // 2] + other[len(other) // 2 :]
            row = {"text": spliced, "date": f"2026-{1 + i % 12:02}-15", "outlet": f"o{i % 7}"}
            file.write(json.dumps(row) + "\n")
    sheet = data / "keywords/thucnews-titles.csv"
    recipe = written(folder / "headlines.yaml", data={"unlabelled": archive}, ontology=sheet)
    screens = {
        "concepts": "article",
        "review": "article.question",
        "documents?query=中国": ".list[aria-busy=false] mark",
        "review?queue=random": "article.question",
        "summary?by=outlet": "table",
        "history": ".card",
        "documents?column=outlet&value=o1": ".list[aria-busy=false]",
        "concepts?concept=(none)": ".topic",
    }
    with session(browser, recipe) as bench:
        for route, selector in screens.items():
            took = seconds(bench.show, route, selector)
            print(f"| 100,000 headlines: `{route}` | {took:.2f} s |", flush=True)
        print(f"| 100,000 headlines: the server's peak | {bench.peak_megabytes():.0f} MB |")


if __name__ == "__main__":
    print("| Work | Measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for measure in (sogou, teseo, headlines):
            measure(chromium, Path(sys.argv[1]).absolute(), Path(scratch))
