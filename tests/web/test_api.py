from concurrent.futures import ThreadPoolExecutor

import pytest

import textmine
from support import NEWS, process, served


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
    assert replies == [{"predictions": pipeline.predict(texts)} for texts in batches]


def test_the_other_endpoints(client):
    def labels(**options):
        return client.post("/predict", json={"texts": ["goal"], **options}).json()["predictions"][
            0
        ]["labels"]

    assert client.get("/health").json() == {"status": "ok"}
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
