"""textmine's accuracy on the test files, with default settings, as a table.

    python tests/benchmarks/accuracy.py DATA [--only WORD]

Besides `corpora/`, DATA holds `keywords/NAME.csv` and `vocabularies/`.
"""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from statistics import mean

from jobs import documents

import textmine
from textmine.corpus.documents import Document
from textmine.evaluation.experiment import Experiment
from textmine.recipe.loading import load_project
from textmine.training.suggestion import choose

TOKENIZERS = {
    "sogou": "chinese",
    "thucnews-titles": "chinese",
    "it-news": "italian",
    "20newsgroups": "english",
    "agnews": "english",
    "reuters-r52": "english",
    "reuters-modapte": "english",
    "it-senato": "italian",
    "yso-archaeology": {"name": "snowball", "language": "fi"},
}
WITH_SHEETS, ONE_LABEL = list(TOKENIZERS)[:5], list(TOKENIZERS)[:6]
RANKED = ["precision@1", "f1@5"]
DRAWS = 5
SUBJECTS = ["Italia", "Trump", "Milano", "Roma", "Meloni", "Usa", "Ue", "Sanremo", "Iran", "Napoli"]


class Corpus:
    def __init__(self, data, name, scratch):
        self.train, self.test = (
            data / "corpora" / f"{name}.{part}.jsonl.gz" for part in ("train", "test")
        )
        self.tokenizer, self.scratch = TOKENIZERS[name], scratch / "train.jsonl"

    def measure(self, part="train", metrics=("accuracy",), file=None, **recipe):
        """The test figures of a recipe that has the training file as `part`."""
        data = {part: file or self.train, "test": self.test}
        recipe = {"data": data, "tokenizer": self.tokenizer, "metrics": list(metrics), **recipe}
        return Experiment(load_project(recipe)).results.runs[0].metrics

    def at_precision(self):
        """One model, at two values of `min_precision`."""
        pipeline = textmine.train({"data": {"train": self.train}, "tokenizer": self.tokenizer})
        rows, figures = documents(self.test), {}
        for target in (0.9, 0.95):
            found = pipeline.with_decision(min_precision=target).predict(
                row["text"] for row in rows
            )
            right = [
                p["labels"] == row["labels"]
                for p, row in zip(found, rows, strict=True)
                if p["labels"]
            ]
            figures |= {
                f"precision for {target}": mean(right or [0]),
                f"answered at {target}": len(right) / len(rows),
            }
        return figures

    def focused(self):
        """Each test item that names a subject, as one paragraph among three that do not."""
        rows, chance = documents(self.test), random.Random(0)
        texts = [re.sub(r"([.!?…]?)\n+", lambda m: f"{m[1] or '.'} ", row["text"]) for row in rows]
        recipe = {"data": {"train": self.train}, "tokenizer": self.tokenizer}
        plain, right = textmine.train(recipe), defaultdict(list)
        for name in SUBJECTS:
            focused = textmine.train(recipe | {"focus": [f'"{name}"']})
            others = [text for text in texts if name not in text]
            for row, text in zip(rows, texts, strict=True):
                if re.search(rf"\b{name}\b", text):
                    page = "\n\n".join(chance.sample([text, *chance.sample(others, 3)], 4))
                    for how, pipeline, given in (
                        ("alone", plain, text),
                        ("with focus", focused, page),
                        ("without", plain, page),
                    ):
                        right[how].append(pipeline.predict([given])[0]["labels"] == row["labels"])
        return {"items": len(right["alone"])} | {how: mean(each) for how, each in right.items()}

    def random_labels(self, count):
        draws = (self.labelling(range(r * count, (r + 1) * count)) for r in range(DRAWS))
        return {"accuracy": mean(self.measure(file=file)["accuracy"] for file in draws)}

    def suggested_labels(self):
        return {"accuracy": mean(self.rounds(r * 80)["accuracy"] for r in range(DRAWS))}

    def rounds(self, first):
        """Four rounds of 20: the first lines of a random draw, then three of suggestions."""
        pool = [Document("", row["text"], (), {}) for row in read(self.train)]
        labelled = list(range(first, first + 20))
        while len(labelled) < 80:
            data = {"train": self.labelling(labelled)}
            labelled += choose(
                textmine.train({"data": data, "tokenizer": self.tokenizer}), pool, 20
            )
        return self.measure(file=self.labelling(labelled))

    def labelling(self, kept):
        """The training file with the labels of only some lines."""
        kept = set(kept)
        rows = (
            row if i in kept else row | {"labels": []} for i, row in enumerate(read(self.train))
        )
        self.scratch.write_text(
            "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8"
        )
        return self.scratch


read = cache(documents)


def cases(data):
    """The setting, the corpus, and a function that measures a `Corpus`."""

    def measure(**options):
        return partial(Corpus.measure, **options)

    def sheet(name):
        return data / "keywords" / f"{name}.csv"

    teseo = {
        "path": data / "vocabularies/teseo.rdf.gz",
        "scheme": "http://dati.senato.it/teseo/tes",
    }
    for name in WITH_SHEETS:
        yield "`auto`, keywords", name, measure(part="unlabelled", ontology=sheet(name))
    yield (
        "`auto`, thesaurus",
        "it-senato",
        measure(part="unlabelled", ontology=teseo, metrics=RANKED),
    )
    for name in ONE_LABEL:
        for count in (80, 400):
            yield f"`auto`, {count} labels", name, partial(Corpus.random_labels, count=count)
        yield "`auto`, 80 suggested", name, Corpus.suggested_labels
        yield "`auto`, all labels", name, measure(metrics=["accuracy", "calibration-error"])
        yield "`auto`, `min_precision`", name, Corpus.at_precision
    yield "`auto`, `focus`", "it-news", Corpus.focused
    yield "`auto`, all labels", "reuters-modapte", measure(metrics=["micro-f1", "macro-f1"])
    yield "`auto`, all labels", "it-senato", measure(ontology=teseo, metrics=RANKED)
    yso = data / "vocabularies" / "yso-archaeology.rdf"
    yield "`auto`, all labels", "yso-archaeology", measure(ontology=yso, metrics=RANKED)
    for model in ("dcm", "sbdcm"):
        for name in ("reuters-r52", "20newsgroups", *["it-news"] * (model == "dcm")):
            yield f"`{model}`", name, measure(model=model)
    options = {"ontology": sheet("it-news"), "model": {"name": "sbdcm", "topics": "ontology"}}
    yield "`sbdcm`, topics from the sheet", "it-news", measure(**options)
    yield "`sbdcm`, the sheet and no labels", "it-news", measure(part="unlabelled", **options)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="", help="only the rows that mention this")
    arguments = parser.parse_args()
    print("| Setting | Corpus | Figures |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for setting, name, function in cases(arguments.data):
            if arguments.only in f"{setting} {name}":
                figures = function(Corpus(arguments.data, name, Path(scratch)))
                print(
                    f"| {setting} | {name} | "
                    f"{', '.join(f'{k} {v:.3f}' for k, v in figures.items())} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
