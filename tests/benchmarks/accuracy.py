"""textmine's accuracy on the test files, with default settings, as a table.

    python tests/benchmarks/accuracy.py DATA [--only WORD] [--encoder default]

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

import numpy as np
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
    "clinc150": "english",
    "it-tweets": "italian",
    "zh-takeaway": "chinese",
    "it-senato": "italian",
    "yso-archaeology": {"name": "snowball", "language": "fi"},
}
WITH_SHEETS, ONE_LABEL = list(TOKENIZERS)[:5], list(TOKENIZERS)[:6]
SHORT = ["clinc150", "it-tweets", "zh-takeaway"]
RANKED = ["precision@1", "f1@5"]
ALWAYS = {"none": False}
DRAWS = 5
SURE = 0.9
SUBJECTS = ["Italia", "Trump", "Milano", "Roma", "Meloni", "Usa", "Ue", "Sanremo", "Iran", "Napoli"]


class Corpus:
    def __init__(self, data, name, scratch, encoder=None):
        self.encoder = encoder
        self.train, self.test = (
            data / "corpora" / f"{name}.{part}.jsonl.gz" for part in ("train", "test")
        )
        self.tokenizer, self.scratch = TOKENIZERS[name], scratch / "train.jsonl"

    def measure(self, part="train", metrics=("accuracy",), file=None, **recipe):
        """The test figures of a recipe that has the training file as `part`."""
        data = {part: file or self.train, "test": self.test}
        recipe = {"data": data, "tokenizer": self.tokenizer, "metrics": list(metrics), **recipe}
        if recipe.get("model", "auto") == "auto":
            recipe["encoder"] = self.encoder
        return Experiment(load_project(recipe)).results.runs[0].metrics

    def trained(self, part="train", file=None, **recipe):
        data = {part: file or self.train}
        common = {"data": data, "tokenizer": self.tokenizer, "encoder": self.encoder}
        return textmine.train(common | recipe)

    def tone(self):
        """With no labels. Where the corpus has no neutral texts, that answer is passed over."""
        recipe = {"ontology": "tone", "encoder": self.encoder, "tokenizer": self.tokenizer}
        rows = read(self.test)
        found = textmine.train(recipe).predict([row["text"] for row in rows], top=3)
        known = {row["labels"][0] for row in rows}
        given = ([label for label in p["labels"] if label in known][:1] for p in found)
        return {"accuracy": mean(a == row["labels"] for a, row in zip(given, rows, strict=True))}

    def answers(self, pipeline, **options):
        """For each test document: the label given or "", its score, and the right label."""
        rows = read(self.test)
        found = pipeline.predict([row["text"] for row in rows], **options)
        given = np.array([(p["labels"] or [""])[0] for p in found])
        scores = np.array([(p["scores"] or [0])[0] for p in found])
        return given, scores, np.array([row["labels"][0] for row in rows])

    def accuracy(self, pipeline):
        """With `--top 1`, and how much less the default decision has."""
        (best, _, gold), (given, _, _) = self.answers(pipeline, top=1), self.answers(pipeline)
        top = (best == gold).mean()
        return {"accuracy": top, "lost to none": top - (given == gold).mean()}

    def whole_sheet(self, sheet):
        pipeline = self.trained("unlabelled", ontology=sheet)
        given, _, gold = self.answers(pipeline)
        errors = [abs((given == label).mean() - (gold == label).mean()) for label in set(gold)]
        f1 = 2 * (given == gold).sum() / ((given != "").sum() + len(gold))
        return self.accuracy(pipeline) | {"f1": f1, "error of the shares": sum(errors) / 2}

    def open_archive(self, sheet, labels):
        """Each third of the sheet in turn. The other labels' documents must get none."""
        header, *lines = sheet.read_text("utf-8").splitlines()
        figures = []
        for third in (lines[first::3] for first in range(3)):
            part = self.scratch.with_name("third.csv")
            part.write_text("\n".join([header, *third]), "utf-8")
            concepts = [line.split(",")[0] for line in third]
            file = self.labelling(range(labels), concepts)
            pipeline = self.trained("train" if labels else "unlabelled", file, ontology=part)
            given, scores, gold = self.answers(pipeline)
            inside, answered, sure = np.isin(gold, concepts), given != "", scores > SURE
            figures.append(
                {
                    "f1": 2 * (given == gold).sum() / (answered.sum() + inside.sum()),
                    "outside labelled": answered[~inside].mean(),
                    "sure": sure.sum() / answered.sum(),
                    "sure and wrong": (given != gold)[sure].sum() / max(sure.sum(), 1),
                }
            )
        return means(figures)

    def unrelated(self, texts, **recipe):
        """The share of some texts that get a label."""
        return {"labelled": mean(bool(p["labels"]) for p in self.trained(**recipe).predict(texts))}

    def all_labels(self):
        """One model, also at two values of `min_precision`."""
        pipeline, rows = self.trained(), read(self.test)
        figures = self.accuracy(pipeline)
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

    def wrong_labels(self):
        """Of 200 changed labels among 2,000, the share that is among the 200 most doubted."""
        rows = read(self.train)[:2000]
        names = sorted({row["labels"][0] for row in rows})
        planted = [{"text": row["text"], "labels": row["labels"]} for row in rows]
        for i in range(0, len(rows), 10):
            shift = 1 + i // 10 % (len(names) - 1)
            planted[i]["labels"] = names[(names.index(rows[i]["labels"][0]) + shift) % len(names)]
        recipe = {"data": {"train": planted}, "tokenizer": self.tokenizer, "encoder": self.encoder}
        return {"found": mean(int(row["id"]) % 10 == 1 for row in textmine.audit(recipe, 200).rows)}

    def focused(self):
        """Each test item that names a subject, as one paragraph among three that do not."""
        rows, chance = documents(self.test), random.Random(0)
        texts = [re.sub(r"([.!?…]?)\n+", lambda m: f"{m[1] or '.'} ", row["text"]) for row in rows]
        recipe = {"data": {"train": self.train}, "tokenizer": self.tokenizer}
        plain, right = textmine.train(recipe), defaultdict(list)
        for name in SUBJECTS:
            focused = textmine.train(recipe | {"focus": [name]})
            others = [text for text in texts if name not in text]
            for row, text in zip(rows, texts, strict=True):
                if re.search(rf"\b{name}\b", text):
                    page = "\n\n".join(chance.sample([text, *chance.sample(others, 3)], 4))
                    for how, pipeline, given in (
                        ("alone", plain, text),
                        ("with focus", focused, page),
                        ("without", plain, page),
                    ):
                        right[how].append(
                            pipeline.predict([given], top=1)[0]["labels"] == row["labels"]
                        )
        return {"items": len(right["alone"])} | {how: mean(each) for how, each in right.items()}

    def random_labels(self, count, unlabelled=True):
        draws = [range(r * count, (r + 1) * count) for r in range(DRAWS)]
        rows = read(self.train)
        data = (self.labelling(kept) if unlabelled else [rows[i] for i in kept] for kept in draws)
        return means([self.accuracy(self.trained(file=each)) for each in data])

    def suggested_labels(self):
        return means([self.rounds(r * 80) for r in range(DRAWS)])

    def rounds(self, first):
        """Four rounds of 20: the first lines of a random draw, then three of suggestions."""
        pool = [Document("", row["text"], (), {}) for row in read(self.train)]
        labelled = list(range(first, first + 20))
        while len(labelled) < 80:
            labelled += choose(self.trained(file=self.labelling(labelled)), pool, 20)
        return self.accuracy(self.trained(file=self.labelling(labelled)))

    def labelling(self, kept, concepts=None):
        """The training file with the labels of only some lines: (none), if not in `concepts`."""
        rows = [row | {"labels": []} for row in read(self.train)]
        for i in kept:
            labels = read(self.train)[i]["labels"]
            rows[i]["labels"] = ["(none)"] if concepts and labels[0] not in concepts else labels
        self.scratch.write_text(
            "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8"
        )
        return self.scratch


read = cache(documents)


def means(figures):
    return {name: mean(each[name] for each in figures) for name in figures[0]}


def cases(data, encoder):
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
        yield "`auto`, keywords", name, partial(Corpus.whole_sheet, sheet=sheet(name))
        yield "`audit`", name, Corpus.wrong_labels
        for labels in (0, 100):
            opened = partial(Corpus.open_archive, sheet=sheet(name), labels=labels)
            yield f"`auto`, open archive, {labels} labels", name, opened
    yield (
        "`auto`, thesaurus",
        "it-senato",
        measure(part="unlabelled", ontology=teseo, metrics=RANKED),
    )
    for name in ONE_LABEL:
        for count in (80, 400):
            yield f"`auto`, {count} labels", name, partial(Corpus.random_labels, count=count)
        yield "`auto`, 80 suggested", name, Corpus.suggested_labels
        alone = partial(Corpus.random_labels, count=80, unlabelled=False)
        yield "`auto`, 80 labels alone", name, alone
        yield "`auto`, calibration", name, measure(metrics=["calibration-error"])
    for name in ONE_LABEL + SHORT:
        yield "`auto`, all labels", name, Corpus.all_labels
    for name in SHORT[1:] if encoder else ():
        yield "`ontology: tone`", name, Corpus.tone
    requests = [row["text"] for row in read(data / "corpora/clinc150.outside.jsonl.gz")]
    yield "`auto`, outside requests", "clinc150", partial(Corpus.unrelated, texts=requests)
    news = read(data / "corpora/it-news.test.jsonl.gz")
    leisure = [row["text"] for row in news if row["labels"][0] in ("sport", "cultura-spettacoli")]
    for part in ("train", "unlabelled"):
        unrelated = partial(Corpus.unrelated, texts=leisure, part=part, ontology=teseo)
        yield f"`auto`, sport and culture, as `{part}`", "it-senato", unrelated
    yield "`auto`, `focus`", "it-news", Corpus.focused
    yield "`auto`, all labels", "reuters-modapte", measure(metrics=["micro-f1", "macro-f1"])
    yield "`auto`, all labels", "it-senato", measure(ontology=teseo, metrics=RANKED)
    yso = data / "vocabularies" / "yso-archaeology.rdf"
    yield "`auto`, all labels", "yso-archaeology", measure(ontology=yso, metrics=RANKED)
    for model in ("dcm", "sbdcm"):
        for name in ("reuters-r52", "20newsgroups", *["it-news"] * (model == "dcm")):
            yield f"`{model}`", name, measure(model=model, decision=ALWAYS)
    options = {"ontology": sheet("it-news"), "model": {"name": "sbdcm", "topics": "ontology"}}
    options["decision"] = ALWAYS
    yield "`sbdcm`, topics from the sheet", "it-news", measure(**options)
    yield "`sbdcm`, the sheet and no labels", "it-news", measure(part="unlabelled", **options)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="", help="only the rows that this pattern finds")
    parser.add_argument("--encoder", help="for `auto` to use")
    arguments = parser.parse_args()
    print("| Setting | Corpus | Figures |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for setting, name, function in cases(arguments.data, arguments.encoder):
            if re.search(arguments.only, f"{setting} {name}"):
                figures = function(Corpus(arguments.data, name, Path(scratch), arguments.encoder))
                print(
                    f"| {setting} | {name} | "
                    f"{', '.join(f'{k} {v:.3f}' for k, v in figures.items())} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
