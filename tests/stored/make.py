"""Write the small model files that every later release must open, and their answers.

    python tests/stored/make.py

It adds what is missing for the current format and never replaces a file: those are the promise.
"""

import csv
import json
from itertools import pairwise
from pathlib import Path

import textmine
from textmine.pipeline.store import FORMAT

EXAMPLES = Path(textmine.__file__).parent / "examples"
FOLDER = Path(__file__).parent / f"format-{FORMAT}"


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
    "auto": {"data": {"train": CHINESE}},
    "auto-several": {"data": {"train": SEVERAL}},
}
TEXTS = [
    row["text"]
    for path in sorted(EXAMPLES.glob("*/new.csv"))
    for row in rows(path.parent.name, "new.csv")
]
TEXTS.append("The U.S. striker's World Cup film isn't on TV")

if __name__ == "__main__":
    for name, recipe in RECIPES.items():
        if not (path := FOLDER / f"{name}.textmine").exists():
            pipeline = textmine.train(recipe)
            pipeline.save(path)
            answers = zip(
                TEXTS, pipeline.predict(TEXTS), pipeline.predict(TEXTS, top=2), strict=True
            )
            lines = (
                json.dumps(
                    {
                        "text": text,
                        "given": given["labels"],
                        "best": best["labels"],
                        "scores": best["scores"],
                    },
                    ensure_ascii=False,
                )
                for text, given, best in answers
                if best["labels"]
            )
            path.with_suffix(".jsonl").write_text("\n".join(lines) + "\n", "utf-8")
