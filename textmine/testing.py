"""Conformance checks for components. In a plugin's tests, one line runs all for its kind:

def test_conforms():
    textmine.testing.check(MyModel)
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .base.arrays import indicator
from .base.component import Component, options_of, summary
from .models.outcome import Outcome
from .pipeline.pipeline import Pipeline, load
from .recipe.builder import Builder
from .recipe.registry import Registry
from .recipe.schema import Recipe
from .recipe.source import Source
from .taxonomy.concepts import Concept
from .taxonomy.selection import select
from .training.trainer import train

_WORDS = {
    "farm": "cow barn wheat tractor goat hay",
    "port": "ship dock crane cargo sailor tide",
    "rail": "train track wagon signal tunnel ticket",
}
_DOCUMENTS = [
    (" ".join(words.split()[(i + step) % 6] for step in (0, 0, 1 + i // 6, 3)) + " today", label)
    for i in range(12)
    for label, words in _WORDS.items()
]
_TEXTS = ["cow cow goat ship", "", "the of", "zzz", "crane cargo tide today", "train ticket wheat"]
_AWKWARD = [
    "Hello, wide World",
    "",
    " \n",
    "città 😀 l'acqua",
    "２０２４年手机 ok",
    "one one\r\ntwo",
]


def check(
    component: type[Component], *, sample: Path | None = None, model: Any = None, **options: Any
) -> None:
    """Raise `AssertionError`, saying what is wrong, unless the component keeps its contract.

    It need not be installed. `options` are as in a recipe. An ontology loader needs a `sample`
    file. A classifier is tried with `model`, or with an installed one that suits it.
    """
    _require(bool(summary(component)), "description: give the class a docstring")
    for name, spec in options_of(component).items():
        _require(
            bool(spec.description), f"description: describe {name} with option(default, '...')"
        )
    registry = Registry(components=[component])
    value = {"name": component.name, **options}
    built = Builder(Source(None, component.name), registry).component(component.kind, value, ())
    if component.kind == "tokenizer":
        _check_tokenizer(built)
        _check_pipeline({"tokenizer": value, "model": "svm"}, registry, learns=False)
    elif component.kind == "model":
        _check_pipeline({"model": value}, registry)
    elif component.kind == "classifier":
        suited = [m.name for m in registry.components("model") if issubclass(m, built.requires)]
        _require(bool(model or suited), "capability: no installed model offers what it requires")
        _check_pipeline({"model": model or suited[-1], "classifier": value}, registry)
    elif component.kind == "metric":
        _check_metric(built)
    else:
        _require(sample is not None, "sample: pass sample=Path(...), a file that it reads")
        _check_loader(built, Path(sample or ""))


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def _attempt(function: Callable[[], Any], fault: str) -> Any:
    try:
        return function()
    except Exception as error:
        raise AssertionError(f"{fault}: {type(error).__name__}: {error}") from error


def _check_tokenizer(tokenizer: Any) -> None:
    tokenizer.prepare()

    def alone(text: str) -> Any:
        return tokenizer.tokenize([text]).document(0)

    _require(
        not _attempt(lambda: alone(""), "empty documents"),
        "empty documents: they must have no token",
    )
    each = _attempt(lambda: list(map(alone, _AWKWARD)), "offsets")
    with ThreadPoolExecutor(4) as pool:
        _require(
            list(pool.map(alone, _AWKWARD * 3)) == each * 3,
            "determinism: a text gave other tokens the second time",
        )
    together = tokenizer.tokenize(_AWKWARD)
    _require(
        [together.document(i) for i in range(len(each))] == each,
        "batch independence: tokens depend on the other texts",
    )
    for text, tokens in zip(_AWKWARD, each, strict=True):
        places = [0, *(place for token in tokens for place in (token.start, token.end)), len(text)]
        _require(
            places == sorted(places), f"offsets: the tokens of {text!r} overlap or lie outside it"
        )
        spans = [text[token.start : token.end] for token in tokens]
        _require(
            all(span == span.strip() for span in spans),
            f"offsets: the spans {spans} start or end with a space",
        )


def _check_pipeline(parts: dict[str, Any], registry: Registry, learns: bool = True) -> None:
    with TemporaryDirectory() as folder:
        sheet, saved = Path(folder, "concepts.csv"), Path(folder, "model.textmine")
        sheet.write_text(
            "label,keywords\n" + "".join(f"{k},{w.split()[0]}\n" for k, w in _WORDS.items())
        )
        values = {
            "data": {"train": [*_DOCUMENTS, ("", "farm")]},
            "ontology": sheet,
            "tokenizer": "english",
            **parts,
        }

        def trained() -> Pipeline:
            return train(Recipe.load(values, registry=registry))

        def scores(pipeline: Pipeline, texts: list[str]) -> Any:
            features = pipeline.features(pipeline.tokenizer_.tokenize(texts))
            before = features.terms.data.copy()
            result = pipeline.scores(features)
            _require(
                np.array_equal(before, features.terms.data),
                "shared features: score changed them in place",
            )
            return result

        def same(found: Any) -> bool:
            return bool(np.allclose(found, expected[: len(found)], rtol=1e-4, atol=1e-6))

        pipeline = _attempt(trained, "fit")
        _attempt(lambda: scores(pipeline, _TEXTS[:1] * 2), "shapes")
        expected = _attempt(lambda: scores(pipeline, _TEXTS), "empty documents")
        _require(not np.isnan(expected[[0, 4, 5]]).any(), "shapes: a score is NaN")
        _require(not np.isnan(expected).any(), "empty documents: their scores are NaN")
        _require(
            pipeline.pair_.scale in ("margin", "log") or (expected >= 0).all(),
            f"scale: a {pipeline.pair_.scale} is negative",
        )
        _require(
            same(scores(trained(), _TEXTS)),
            "determinism: a second fit gave other scores. Draw random numbers from training.seed",
        )
        one_by_one = _attempt(
            lambda: np.vstack([scores(pipeline, [text]) for text in _TEXTS]), "empty documents"
        )
        _require(same(one_by_one), "batch independence: a document's scores depend on the others")
        fault = "save and load (state is the attributes whose names end with an underscore)"
        _attempt(lambda: pipeline.save(saved), fault)
        _require(
            same(_attempt(lambda: scores(load(saved, registry=registry), _TEXTS), fault)),
            f"{fault}: the scores changed",
        )
        found = [p["labels"] for p in pipeline.predict(_WORDS.values())]
        _require(
            not learns or found == [[label] for label in _WORDS],
            f"learning: three plain topics were answered with {found}",
        )


def _check_metric(metric: Any) -> None:
    random = np.random.default_rng(0)
    depth = max(metric.depth, 2)
    gold = indicator([[i % 3] for i in range(20)], depth + 3)
    ranked = np.array([random.permutation(depth + 2)[:depth] for _ in range(20)])
    scores = -np.sort(-random.random(ranked.shape), axis=1)
    outcome = Outcome(gold, ranked, scores, np.tile(np.arange(depth) == 0, (20, 1)))
    silent = Outcome(gold, np.full_like(ranked, -1), 0 * scores, np.zeros(ranked.shape, bool))
    value = _attempt(lambda: metric.measure(outcome), "shapes")
    _require(
        np.ndim(value) == 0 and np.isfinite(value), "shapes: measure must return one finite number"
    )
    per_label = metric.per_label(outcome)
    _require(
        per_label is None or np.shape(per_label) == gold.shape[1:],
        "shapes: per_label needs a value for each label",
    )
    _require(
        metric.measure(deepcopy(outcome)) == value,
        "determinism: the same answers gave another value",
    )
    _require(
        np.isclose(metric.measure(outcome[np.arange(20)[::-1]]), value),
        "batch independence: the value depends on the documents' order",
    )
    _require(
        np.isfinite(_attempt(lambda: metric.measure(silent), "empty documents")),
        "empty documents: with no answer at all, the value is not finite",
    )


def _check_loader(loader: Any, sample: Path) -> None:
    _require(
        loader.suffixes and all(s == s.lower() and s.startswith(".") for s in loader.suffixes),
        "suffixes: give them like '.txt'",
    )
    concepts = _attempt(lambda: loader.load(sample, ""), "load")
    _require(
        isinstance(concepts, list) and all(isinstance(c, Concept) for c in concepts),
        "shapes: load must return a list of Concept",
    )
    lists = (
        words for concept in concepts for words in (*concept.keywords.values(), concept.parents)
    )
    _require(
        all(isinstance(words, list) for words in lists),
        "shapes: parents, and each language's keywords, are lists",
    )
    _require(
        len({concept.id for concept in concepts}) == len(concepts),
        "ids: two concepts have the same",
    )
    first = _attempt(lambda: select(concepts), "shapes")
    _require(
        select(loader.load(sample, "")) == first, "determinism: a second load gave other concepts"
    )
