"""The checks of a component inside a whole pipeline: trained, used, saved and loaded."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..corpus.documents import Batch
from ..corpus.rows import Row
from ..evaluation.final import train
from ..pipeline.pipeline import Pipeline, load
from ..recipe.loading import load_project
from ..recipe.registry import Registry
from .assertions import attempt, require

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


def check_pipeline(
    parts: dict[str, Any], registry: Registry, learns: bool = True, cells: Sequence[Row] = ({},)
) -> None:
    """The documents get their other columns from `cells`, in turn."""
    labelled = zip([*_DOCUMENTS, ("", "farm")], cycle(cells))
    rows = [{**own, "text": text, "labels": label} for (text, label), own in labelled]
    with TemporaryDirectory() as folder:
        sheet, saved = Path(folder, "concepts.csv"), Path(folder, "model.textmine")
        sheet.write_text(
            "label,keywords\n" + "".join(f"{k},{w.split()[0]}\n" for k, w in _WORDS.items())
        )
        values = {
            "data": {"train": rows},
            "ontology": sheet,
            "tokenizer": "english",
            **parts,
        }

        def trained() -> Pipeline:
            return train(load_project(values, registry=registry))

        def scores(pipeline: Pipeline, texts: list[str]) -> Any:
            features = pipeline.features(pipeline.read(Batch.of_texts(texts, cells[0])))
            before = features.terms.data.copy()
            result = pipeline.scores(features)
            require(
                np.array_equal(before, features.terms.data),
                "shared features: score changed them in place",
            )
            return result

        def same(found: Any) -> bool:
            return bool(np.allclose(found, expected[: len(found)], rtol=1e-4, atol=1e-6))

        pipeline = attempt(trained, "fit")
        attempt(lambda: scores(pipeline, _TEXTS[:1] * 2), "shapes")
        expected = attempt(lambda: scores(pipeline, _TEXTS), "empty documents")
        require(not np.isnan(expected[[0, 4, 5]]).any(), "shapes: a score is NaN")
        require(not np.isnan(expected).any(), "empty documents: their scores are NaN")
        require(
            pipeline.pair_.scale in ("margin", "log") or (expected >= 0).all(),
            f"scale: a {pipeline.pair_.scale} is negative",
        )
        require(
            same(scores(trained(), _TEXTS)),
            "determinism: a second fit gave other scores. Draw random numbers from training.seed",
        )
        one_by_one = attempt(
            lambda: np.vstack([scores(pipeline, [text]) for text in _TEXTS]), "empty documents"
        )
        require(same(one_by_one), "batch independence: a document's scores depend on the others")
        fault = "save and load (state is the attributes whose names end with an underscore)"
        attempt(lambda: pipeline.save(saved), fault)
        require(
            same(attempt(lambda: scores(load(saved, registry=registry), _TEXTS), fault)),
            f"{fault}: the scores changed",
        )
        if learns:
            answers = [prediction["labels"] for prediction in pipeline.predict(_WORDS.values())]
            require(
                answers == [[label] for label in _WORDS],
                f"learning: three plain topics were answered with {answers}",
            )
