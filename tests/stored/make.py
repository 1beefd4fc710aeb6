"""Write the small model files that every later release must open, and their answers.

    python tests/stored/make.py

It adds what is missing for the current format and never replaces a file: those are the promise.
Likewise `shapes.json` gains what each new version of a component saves, and keeps the older ones.
"""

import csv
import io
import json
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np

import textmine
import textmine_svm.model
from textmine.pipeline.migrations import FORMAT

EXAMPLES = Path(textmine.__file__).parent / "examples"
FOLDER = Path(__file__).parent / f"format-{FORMAT}"
SHAPES = Path(__file__).with_name("shapes.json")


def rows(example, name):
    with (EXAMPLES / example / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


ITALIAN, CHINESE = rows("italian-news", "news.csv"), rows("chinese-news", "news.csv")
PRESS = rows("italian-reputation", "press.csv")
SEVERAL = [
    *CHINESE,
    *(
        {"text": a["text"] + b["text"], "labels": [a["labels"], b["labels"]]}
        for a, b in pairwise(CHINESE[:13])
    ),
]
NESTED = [
    row
    | {
        "labels": {
            "体育": "football",
            "财经": "politics",
            "科技": "devices",
            "健康": "treatment" if i % 8 > 3 else "diseases",
        }[row["labels"]]
    }
    for i, row in enumerate(CHINESE)
]
TICKETS = [row | {"desk": i % 3, "length": len(row["text"])} for i, row in enumerate(ITALIAN)]
RECIPES = {
    "svm": {"data": {"train": ITALIAN}, "model": "svm", "decision": {"min_precision": 0.9}},
    "llda": {
        "data": {"train": SEVERAL},
        "model": "llda",
        "tokenizer": {"name": "chinese", "user_words": ["人工智能软件"]},
    },
    "sllda": {
        "data": {"train": ITALIAN},
        "model": "llda",
        "classifier": "sllda-c",
        "tokenizer": {"name": "snowball", "language": "it"},
    },
    "dcm": {"data": {"train": CHINESE}, "model": "dcm", "classifier": "cmn"},
    "sbdcm": {"data": {"train": ITALIAN}, "model": {"name": "sbdcm", "count": 3}},
    "keywords": {"ontology": "news", "tokenizer": "english", "decision": {"max_labels": 2}},
    "seeded": {"data": {"unlabelled": PRESS}, "ontology": "reputation", "model": "seeded"},
    "focus": {
        "data": {"unlabelled": PRESS, "html": True},
        "ontology": "reputation",
        "focus": ["Aerolume"],
    },
    "thesaurus": {
        "data": {"unlabelled": PRESS},
        "ontology": "reputation",
        "model": {"name": "seeded", "max_topics": 0},
    },
    "cascade": {"data": {"train": NESTED}, "ontology": "news", "model": "cascade"},
    "columns": {
        "data": {"train": TICKETS, "features": ["desk", "length"], "weight": "length"},
        "model": "svm",
    },
    "lean": {
        "data": {"train": ITALIAN},
        "model": {"name": "svm", "characters": True, "lean": True},
    },
    "subjects": {
        "data": {"unlabelled": PRESS},
        "ontology": "reputation",
        "focus": {"subjects": {"Aerolume": None, "Ventalia": None}},
    },
    "auto": {"data": {"train": CHINESE}},
    "auto-several": {"data": {"train": SEVERAL}},
}
ENCODED = {
    "encoder-tone": {"ontology": "tone", "tokenizer": "italian", "encoder": "default"},
    "encoder-auto": {"data": {"train": ITALIAN}, "encoder": "default"},
    "encoder-seeded": {
        "data": {"unlabelled": PRESS},
        "ontology": "reputation",
        "model": "seeded",
        "encoder": "default",
    },
}
"""These need the default encoder."""
TEXTS = [
    row["text"]
    for path in sorted(EXAMPLES.glob("*/new.csv"))
    for row in rows(path.parent.name, "new.csv")
]
TEXTS.append("The U.S. striker's World Cup film isn't on TV")


def shapes(pipeline):
    """For each component in a pipeline's file, by version: its options, and its state's types."""
    pipeline._write(file := io.BytesIO())
    archive = zipfile.ZipFile(file)
    state = json.loads(archive.read("manifest.json"))["state"]
    found = {f"model file {FORMAT}": {"state": set(state)}}

    def kind(node):
        if isinstance(node, dict) and node.get("$") == "array":
            return f"array of {np.load(archive.open(node['file'])).ndim} dimensions"
        if isinstance(node, dict):
            return "component" if "state" in node and "$" in node else node.get("$", "dict")
        return type(node).__name__

    def visit(node):
        if kind(node) == "component":
            key = f"{node['plugin']}: {node['$']} {node['name']} {node['version']}"
            shape = found.setdefault(key, {"options": set(), "state": set(), "types": set()})
            shape["options"].update(node["options"])
            shape["state"].update(node["state"])
            shape["types"].update(f"{name}: {kind(value)}" for name, value in node["state"].items())
            node = node["state"]
        if isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                visit(child)

    visit(state)
    return found


def all_shapes(pipelines):
    merged = {}
    for pipeline in pipelines:
        for key, shape in shapes(pipeline).items():
            for part, names in shape.items():
                known = merged.setdefault(key, {}).get(part, [])
                merged[key][part] = sorted({*known, *names})
    return merged


def write_sample(pipeline, path):
    pipeline.save(path)
    documents = [pipeline.document(text, {"desk": 1, "length": len(text)}) for text in TEXTS]
    given, best = (pipeline.predict(documents, top, each_subject=False) for top in (None, 2))
    answers = zip(documents, given, best, strict=True)
    rows = [
        {"text": text, "given": given["labels"], "best": best["labels"], "scores": best["scores"]}
        for text, given, best in answers
        if best["labels"]
    ]
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    path.with_suffix(".jsonl").write_text(lines, "utf-8")


if __name__ == "__main__":
    textmine_svm.model._LARGE = 0  # So that `lean` acts on so small a corpus.
    trained = {name: textmine.train(recipe) for name, recipe in (RECIPES | ENCODED).items()}
    for name, pipeline in trained.items():
        if not (path := FOLDER / f"{name}.textmine").exists():
            write_sample(pipeline, path)
    recorded = json.loads(SHAPES.read_text()) if SHAPES.exists() else {}
    every = all_shapes(trained.values()) | recorded
    lines = (f"{json.dumps(key)}: {json.dumps(every[key])}" for key in sorted(every))
    SHAPES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
