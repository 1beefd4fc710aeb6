"""The server's latency and its behaviour under load, on loopback.

python tests/benchmarks/serving.py DATA [--seconds N]
"""

import argparse
import http.client
import json
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

from jobs import column, documents

import textmine

EMPTY = """
import fastapi, socket, uvicorn
app = fastapi.FastAPI()
@app.post("/predict")
async def predict(body: dict):
    return {}
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
"""


@contextmanager
def server(*command):
    """A process of ours, and a function that makes a client for it."""
    with subprocess.Popen(
        [sys.executable, *map(str, command)], stdout=subprocess.PIPE, text=True
    ) as process:
        port = int(process.stdout.readline().split("127.0.0.1:")[1].split("/")[0])

        def client():
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.connect()
            connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

            def ask(path, body=None):
                content = body and json.dumps(body).encode()
                connection.request(
                    "POST" if body else "GET", path, content, {"Content-Type": "application/json"}
                )
                reply = connection.getresponse()
                assert reply.status == 200, reply.read()
                return json.loads(reply.read())

            return ask

        try:
            yield process, client
        finally:
            process.kill()


def seconds(function, *arguments):
    start = perf_counter()
    function(*arguments)
    return perf_counter() - start


def megabytes(process):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024


def api(data, folder, duration):
    titles = column(documents(data / "corpora/it-senato.test.jsonl.gz"), "text")
    ontology = {"path": data / "vocabularies/teseo.rdf.gz", "scheme": "tes"}
    pipeline = textmine.train(
        {"data": {"train": data / "corpora/it-senato.train.jsonl.gz"}, "ontology": ontology}
    )
    pipeline.save(folder / "m.textmine")
    expected = [pipeline.predict([title]) for title in titles]

    def latency(ask):
        return 1000 * median(seconds(ask, "/predict", {"texts": [title]}) for title in titles)

    with server("-c", EMPTY) as (_, client):
        empty = latency(client())
    with server("-m", "textmine", "serve", folder / "m.textmine", "--port", 0) as (process, client):
        ours, before, end = latency(client()), megabytes(process), perf_counter() + duration
        print(f"| One it-senato title, `auto` | {ours:.2f} ms; an empty endpoint {empty:.2f} ms |")

        def load(i):
            ask, count = client(), 0
            while perf_counter() < end:
                i, count = (i + 7) % len(titles), count + 1
                assert ask("/predict", {"texts": [titles[i]]})["predictions"] == expected[i]
            return count

        with ThreadPoolExecutor(32) as pool:
            count = sum(pool.map(load, range(32)))
        print(
            f"| 32 clients for {duration} s | {count:,} right answers and no error; {before:.0f} "
            f"MB before, {megabytes(process):.0f} after |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()
    print("| Work | Measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        api(arguments.data.absolute(), Path(scratch), arguments.seconds)
