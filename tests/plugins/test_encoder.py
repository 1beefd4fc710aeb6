"""The encoder against a plain transformer, its cache, its refusals, and what models make of it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import textmine
from support import NEWS, cli, component, json_lines, need_encoder, process, write_csv
from textmine import TextmineError
from textmine_encoder import meaning, network, store
from textmine_encoder.checkpoint import DEFAULT

pytestmark = pytest.mark.usefixtures("folder")

WORDS = ["[CLS]", "[SEP]", "[UNK]", *sorted({w for text, _ in NEWS for w in text.split()})]
TEXTS = [text for text, _ in NEWS]
SIZE, HEADS, LAYERS, WINDOW = 32, 4, 2, 16


def tiny(folder, family="bert", pooling="mean", seed=0, **config):
    """An encoder with random weights, in the files that the hub would have."""
    random, weights = np.random.default_rng(seed), {}

    def add(name, *shape, mean=0.0):
        weights[name] = random.normal(mean, 0.2, shape).astype(np.float32)

    def layer(name, outputs=None, inputs=SIZE):
        add(
            f"{name}.weight", *((outputs, inputs) if outputs else (SIZE,)), mean=0 if outputs else 1
        )
        add(f"{name}.bias", outputs or SIZE)

    for name, rows in (("word", len(WORDS)), ("position", 40), ("token_type", 2)):
        add(f"embeddings.{name}_embeddings.weight", rows, SIZE)
    layer("embeddings.LayerNorm")
    for n in range(LAYERS):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            layer(f"encoder.layer.{n}.attention.{part}", SIZE)
        layer(f"encoder.layer.{n}.attention.output.LayerNorm")
        layer(f"encoder.layer.{n}.intermediate.dense", 64)
        layer(f"encoder.layer.{n}.output.dense", SIZE, 64)
        layer(f"encoder.layer.{n}.output.LayerNorm")
    Path(folder, "1_Pooling").mkdir(parents=True, exist_ok=True)
    save_file(weights, f"{folder}/model.safetensors")
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    tokenizer.save(f"{folder}/tokenizer.json")
    sizes = {"hidden_size": SIZE, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    files = {
        "config": {"model_type": family, "hidden_act": "gelu", "pad_token_id": 1}
        | {"max_position_embeddings": 40, **sizes, **config},
        "1_Pooling/config": {f"pooling_mode_{pooling}_token{'s' * (pooling != 'cls')}": True},
        "sentence_bert_config": {"max_seq_length": WINDOW},
    }
    for name, content in files.items():
        Path(folder, f"{name}.json").write_text(json.dumps(content))
    return folder


def plain_states(folder, words, first_position=0):
    """BERT as its paper has it, in double precision."""
    w = load_file(f"{folder}/model.safetensors")

    def linear(x, name):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    ids = [0, *map(WORDS.index, words), 1]
    x = w["embeddings.word_embeddings.weight"][ids].astype(float)
    x += w["embeddings.position_embeddings.weight"][first_position:][: len(ids)]
    x = norm(x + w["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for name in (f"encoder.layer.{n}" for n in range(LAYERS)):
        q, k, v = (
            linear(x, f"{name}.attention.self.{part}").reshape(len(x), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        heads = softmax(q @ k.swapaxes(1, 2) / np.sqrt(SIZE / HEADS), axis=2) @ v
        attended = linear(heads.swapaxes(0, 1).reshape(x.shape), f"{name}.attention.output.dense")
        x = norm(x + attended, f"{name}.attention.output")
        h = linear(x, f"{name}.intermediate.dense")
        h *= (1 + erf(h / np.sqrt(2))) / 2
        x = norm(x + linear(h, f"{name}.output.dense"), f"{name}.output")
    return x


def encoder(model, **options):
    built = component("featurizer", "encoder", model=model, **options)
    built.prepare(None)
    return built


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize(("family", "first"), [("bert", 0), ("xlm-roberta", 2)])
@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_vectors_are_a_plain_transformers(family, first, pooling):
    vectors = encoder(tiny("e", family, pooling), prefix="news ").embed(TEXTS)
    for text, vector in zip(TEXTS, vectors, strict=True):
        states = plain_states("e", ["news", *text.split()], first)
        assert cosine(vector, states.mean(0) if pooling == "mean" else states[0]) > 0.995


@pytest.mark.parametrize("name", [DEFAULT, "intfloat/e5-small-v2"])
def test_vectors_are_those_of_sentence_transformers(name):
    peer = pytest.importorskip("sentence_transformers")
    ours = encoder(name)
    expected = peer.SentenceTransformer(name).encode([ours.prefix_ + text for text in TEXTS])
    assert min(map(cosine, ours.embed(TEXTS), expected)) > 0.995


def test_a_vector_depends_on_its_text_alone(monkeypatch):
    monkeypatch.setenv("TEXTMINE_CACHE_MB", "0")
    texts = [*TEXTS, "goal", " ", "\ud83d", " ".join(TEXTS)]
    built = encoder(tiny("e"))
    assert np.array_equal(built.embed(texts), np.vstack([built.embed([text]) for text in texts]))


def test_a_long_text_is_read_in_windows():
    opening = "goal " * WINDOW
    texts = [opening + "bank " * 30, opening + "nurse " * 30]
    assert np.array_equal(*encoder(tiny("e"), windows=1).embed(texts))
    assert cosine(*encoder("e").embed(texts)) < 0.999


def test_nothing_is_encoded_twice(monkeypatch):
    write_csv("sheet.csv", [("label", "definition"), ("sport", "The goal")])
    recipe = {"data": {"train": "news.csv"}, "encoder": tiny("e", seed=1), "ontology": "sheet.csv"}
    expected = textmine.train(recipe).predict(TEXTS)
    monkeypatch.setattr(network.Network, "_states", None)
    assert textmine.train(recipe).predict(TEXTS) == expected


def test_the_cache_keeps_to_its_cap_and_may_be_damaged(monkeypatch, folder):
    monkeypatch.setenv("TEXTMINE_CACHE", str(folder))
    monkeypatch.setenv("TEXTMINE_CACHE_MB", "1")
    asked = []

    def vectors(start):
        def encode(texts):
            asked.append(len(texts))
            return np.ones((len(texts), 384))

        return store.remembered("e", list(map(str, range(start, start + 500))), encode)

    for start in (*range(0, 5000, 500), 4500, 0):
        vectors(start)
    assert len(asked) == 11 and Path("vectors.sqlite").stat().st_size < 1.1e6
    Path("vectors.sqlite").write_bytes(b"damaged" * 1000)
    assert vectors(4500).shape == (500, 384)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "mpnet"}, "the family mpnet"),
        ({"pooling": "max"}, "the pooling max"),
        ({"auto_map": {}}, "code of its own"),
    ],
)
def test_another_kind_is_named_as_unsupported(options, message):
    with pytest.raises(TextmineError, match=f"unsupported: it has {message}"):
        encoder(tiny("e", **options))


def test_other_weights_are_refused(monkeypatch):
    cli("train", "recipe.yaml", "--set", f"encoder={tiny('e')}", "--set", "model=svm")
    expected = cli("predict", "model.textmine", "news.csv")
    Path("e").rename("moved")
    with pytest.raises(TextmineError, match=r"is not in.*TEXTMINE_ENCODER"):
        textmine.load("model.textmine")
    tiny("e", seed=2)
    with pytest.raises(TextmineError, match=r"other weights.*TEXTMINE_ENCODER"):
        textmine.load("model.textmine")
    monkeypatch.setenv("TEXTMINE_ENCODER", "moved")
    assert cli("predict", "model.textmine", "news.csv") == expected


def test_an_encoder_that_cannot_be_fetched():
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    result = process("train", "recipe.yaml", "--set", "encoder=nobody/nothing", env=offline)
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "nobody/nothing is no folder here, and cannot be fetched" in result.stderr


def test_without_the_key_nothing_is_imported():
    code = "import sys, textmine; textmine.train('recipe.yaml'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "textmine_auto" in modules
    assert {"ctranslate2", "huggingface_hub", "tokenizers"}.isdisjoint(modules.split())


def test_it_works_on_a_cluster():
    cli("train", "recipe.yaml", "--set", f"encoder={tiny('e', seed=3)}")
    uncached = os.environ | {"TEXTMINE_CACHE_MB": "0"}
    result = process("predict", "model.textmine", "news.csv", "--scheduler", "local", env=uncached)
    assert result.stdout == cli("predict", "model.textmine", "news.csv")


def test_meaning_is_a_linear_discriminant(monkeypatch):
    monkeypatch.setattr(meaning, "_HALF_SHRUNK", 0)
    monkeypatch.setattr(meaning, "_LEAST_SHRINKAGE", 1e-6)
    random, y = np.random.default_rng(0), np.arange(300) % 3
    x = (random.normal(size=(300, 5)) + np.eye(5)[y]) / 3
    model = meaning.Meaning()
    model._fit_discriminant(x, np.eye(3)[y])
    ours = softmax((x @ model.weights_ + model.intercepts_) / meaning._SHARPNESS, axis=1)
    assert np.allclose(
        ours, LinearDiscriminantAnalysis(solver="lsqr").fit(x, y).predict_proba(x), atol=1e-3
    )


def test_tone_says_what_it_needs():
    for data in ({}, {"unlabelled": "news.csv"}):
        with pytest.raises(TextmineError, match="Add `encoder: default`"):
            textmine.train({"ontology": "tone", "tokenizer": "english", "data": data})
    with pytest.raises(TextmineError, match="meaning needs an encoder"):
        cli("train", "recipe.yaml", "--set", "model=meaning")


@pytest.mark.parametrize("data", [{}, {"unlabelled": "news.csv"}])
def test_tone(data):
    need_encoder()
    pipeline = textmine.train(
        {"ontology": "tone", "encoder": "default", "tokenizer": "italian", "data": data}
    )
    texts = {
        "Un albergo splendido, siamo stati benissimo.": "positive",
        "房间又脏又吵，非常糟糕。": "negative",
        "The library opens at nine on Saturdays.": "neutral",
    }
    assert [p["labels"] for p in pipeline.predict(texts.keys())] == [[k] for k in texts.values()]
    assert pipeline.predict(["xq zzk"])[0]["labels"]
    assert pipeline.explain("La stanza al terzo piano era orribile")["for"][0]["word"] == "orribile"


def test_tone_is_that_of_the_passage_about_the_focus():
    need_encoder()
    text = "Aerolume is a wonderful airline and we loved it.\n\nVolatex was awful, rude and late."
    for name, tone in (("Aerolume", "positive"), ("Volatex", "negative")):
        recipe = {"ontology": "tone", "encoder": "default", "tokenizer": "english", "focus": name}
        assert textmine.train(recipe).predict([text])[0]["labels"] == [tone]


@pytest.mark.parametrize(
    "data", ["{}", "{unlabelled: news.csv}", "{unlabelled: news.csv}, model: seeded"]
)
def test_concepts_by_description_in_another_language(data):
    need_encoder()
    rows = [
        ("A", "Partite di calcio e allenatori", ""),
        ("B", "", "银行发放贷款\n股票上涨"),
        ("C", "Medici e malattie", ""),
    ]
    write_csv("sheet.csv", [("label", "definition", "examples"), *rows])
    Path("recipe.yaml").write_text(
        f"{{ontology: sheet.csv, encoder: default, tokenizer: english, data: {data}}}"
    )
    cli("train", "recipe.yaml")
    found = json_lines(cli("predict", "model.textmine", "news.csv"))
    concept = {"sport": "A", "money": "B", "health": "C"}
    assert np.mean([p["labels"] == [concept[p["input_labels"]]] for p in found]) > 0.9


def test_few_labels_reach_words_that_they_lack():
    need_encoder()
    cli("run", "recipe.yaml", "--set", "encoder=default", "--set", "evaluate.rounds=1")
    texts = ["a goalkeeper saved the penalty", "mortgage rates fell", "surgeons treated the wound"]
    found = textmine.load("output/model.textmine").predict(texts, top=1)
    assert [p["labels"] for p in found] == [["sport"], ["money"], ["health"]]
    write_csv("pool.csv", [("text",), *zip(texts, strict=True)])
    assert cli("suggest", "output/model.textmine", "pool.csv", "-n", 2).count("\n") == 3


def test_examples_survive_a_conversion():
    cli("ontology", "tone", "-o", "a.xlsx")
    cli("ontology", "a.xlsx", "-o", "b.ttl")
    before, after = (
        json.loads(cli("ontology", f, "--json"))["concepts"] for f in ("tone", "b.ttl")
    )
    assert [c["examples"] for c in before] == [c["examples"] for c in after] and before[0][
        "examples"
    ]


def test_descriptions_alone_leave_other_texts_without_a_label():
    need_encoder()
    rows = [
        ("Delays", "A train or flight is late", "payment"),
        ("Baggage", "A suitcase is lost", ""),
    ]
    write_csv("sheet.csv", [("label", "definition", "exclude"), *rows])
    recipe = {"ontology": "sheet.csv", "tokenizer": "english"}
    assert "only with an encoder" in " ".join(textmine.train(recipe).notes)
    pipeline = textmine.train(recipe | {"encoder": "default"})
    texts = ["The bus came an hour late", "???", "N/A", "Bake the apple pie", "My payment is late"]
    assert [p["labels"] for p in pipeline.predict(texts)] == [["Delays"], [], [], [], []]
