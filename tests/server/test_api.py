import hashlib
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import textmine
from support import NEWS, process, served


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("api") / "m.textmine"
    textmine.train({"data": {"train": NEWS}, "model": "svm"}).save(path)
    return path


@pytest.fixture(scope="module")
def client(model):
    with served(model) as (_, client):
        yield client


def test_answers_as_predict_does(client, model):
    batches = [[text, ""] * (1 + i % 2 * 40) for i, (text, _) in enumerate(NEWS)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(
            pool.map(lambda texts: client.post("/predict", json={"texts": texts}).json(), batches)
        )
    pipeline = textmine.load(model)
    assert replies == [
        {"predictions": pipeline.predict(texts), "model": sha256(model)} for texts in batches
    ]


def test_the_other_endpoints(client, model):
    def labels(**options):
        return client.post("/predict", json={"texts": ["goal"], **options}).json()["predictions"][
            0
        ]["labels"]

    assert client.get("/health").json() == {"status": "ok", "model": sha256(model)}
    assert client.get("/labels").json()["labels"][0] == {"id": "health", "name": "health"}
    assert (len(labels(limit=2)), labels(limit=3, threshold=0.5), labels(threshold=1)) == (
        2,
        ["sport"],
        [],
    )
    assert client.post("/explain", json={"text": "a goal"}).json()["for"][0]["spans"] == [[2, 6]]
    assert set(client.get("/openapi.json").json()["paths"]) == {
        "/health",
        "/labels",
        "/predict",
        "/explain",
    }


@pytest.mark.parametrize(
    ("path", "content", "headers", "status"),
    [
        ("/predict", b'{"texts": ["\\ud800"]}', {}, 422),
        ("/predict", b'{"texts": "a"}', {}, 422),
        ("/predict", b'{"texts": [], "threshold": NaN}', {}, 422),
        ("/predict", b"{", {}, 422),
        ("/explain", b'{"text": "a", "label": "nope"}', {}, 422),
        ("/predict", b'{"texts": []}', {"host": "elsewhere.example"}, 400),
        ("/predict", b'{"texts": []}', {"origin": "http://elsewhere.example"}, 403),
        ("/predict", b'{"texts": []}', {"origin": "null"}, 403),
        ("/predict", [b" " * (1 << 20)] * 17, {}, 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(client, path, content, headers, status):
    reply = client.post(
        path, content=content, headers={"content-type": "application/json", **headers}
    )
    assert reply.status_code in ((200, 422) if b"ud800" in content else (status,))
    assert reply.status_code == 200 or reply.json()["detail"]


def test_a_token(model):
    assert "--token" in process("serve", model, "--host", "0.0.0.0").stderr
    with served(model, "--token", "s3cret é") as (_, client):
        assert client.get("/labels").status_code == 401
        assert client.get("/labels", headers={"authorization": "Bearer wrong"}).status_code == 401
        assert (
            client.get("/labels", headers={"authorization": "Bearer s3cret é".encode()}).status_code
            == 200
        )
        assert client.get("/", params={"token": "s3cret é"}).status_code == 303
        assert client.get("/labels").status_code == 200  # Now by its cookie.


def health_once(client, wanted):
    for _ in range(600):
        if wanted(health := client.get("/health").json()):
            return health
        time.sleep(0.05)
    raise AssertionError(health)


def test_swapping_the_model_under_load(tmp_path):
    """Each model has its own labels, so a reply shows which one really gave it."""
    path, labels, done = tmp_path / "m.textmine", {}, Event()

    def swap(number):
        rows = [(text, f"{label}{number}") for text, label in NEWS]
        pipeline = textmine.train({"data": {"train": rows}, "model": "llda"})
        labels[pipeline.fingerprint] = [f"sport{number}"]
        pipeline.save(tmp_path / "new")
        if number % 2:  # As `cp` does it.
            path.write_bytes((tmp_path / "new").read_bytes())
        else:
            (tmp_path / "new").replace(path)
        return sha256(path)

    def ask(_):
        seen = set()
        while not done.wait(0.02):
            reply = client.post("/predict", json={"texts": ["goal"]}).raise_for_status().json()
            assert reply["predictions"][0]["labels"] == labels[reply["model"]]
            seen.add(reply["model"])
        return seen

    swap(0)
    with served(path) as (_, client), ThreadPoolExecutor(16) as pool:
        clients = pool.map(ask, range(16))
        try:
            for number in range(1, 11):
                last = swap(number)
                health_once(client, lambda health, last=last: health["model"] == last)
            whole = path.read_bytes()
            path.write_bytes(whole[:-200])
            health = health_once(client, lambda health: "problem" in health)
            assert health["model"] == last and "damaged" in health["problem"]
            path.unlink()
            health_once(client, lambda health: "no such" in health["problem"])
            path.write_bytes(whole)
            health_once(client, lambda health: "problem" not in health)
        finally:
            done.set()
        assert len(set().union(*clients)) >= 10


def test_the_sites_own_origin_passes_behind_a_proxy(client):
    def status(**headers):
        own = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.get("/health", headers={"origin": "https://example.org", **own}).status_code

    assert status(x_forwarded_host="example.org") == status(sec_fetch_site="same-origin") == 200
    assert status(x_forwarded_host="other.org") == status(sec_fetch_site="same-site") == 403


def test_a_half_sent_request_does_not_keep_it_alive(model):
    with served(model) as (server, client):
        client.get("/health")
        with socket.create_connection(("127.0.0.1", client.base_url.port)) as half:
            half.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
            client.get("/health")
            server.terminate()
            assert server.wait(30) is not None
