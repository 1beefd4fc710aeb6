"""textmine's accuracy on the test files, with default settings, as a table.

    python tests/benchmarks/accuracy.py DATA [--only WORD]

Besides `corpora/`, DATA holds `keywords/NAME.csv` and `vocabularies/`.
"""

import argparse
from pathlib import Path

from textmine.evaluation.experiment import Experiment
from textmine.recipe.schema import Recipe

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
WITH_SHEETS = list(TOKENIZERS)[:5]


def measure(data, corpus, part, metrics=("accuracy",), **recipe):
    """The test figures of a recipe that has the training file as `part`."""
    files = {
        p: data / "corpora" / f"{corpus}.{n}.jsonl.gz"
        for p, n in ((part, "train"), ("test", "test"))
    }
    recipe = {"data": files, "tokenizer": TOKENIZERS[corpus], "metrics": list(metrics), **recipe}
    return Experiment(Recipe.load(recipe)).run()[0]["runs"][0]["metrics"]


def cases(data):
    """The setting, the corpus, and a function that measures it."""
    teseo = {
        "path": data / "vocabularies/teseo.rdf.gz",
        "scheme": "http://dati.senato.it/teseo/tes",
    }
    for model in ("keywords", "seeded"):
        for corpus in WITH_SHEETS:
            sheet = data / "keywords" / f"{corpus}.csv"
            yield (
                f"`{model}`, no labels",
                corpus,
                {"part": "unlabelled", "ontology": sheet, "model": model},
            )
        options = {"ontology": teseo, "model": model, "metrics": ["precision@1", "f1@5"]}
        yield f"`{model}`, no labels", "it-senato", {"part": "unlabelled", **options}
    for model in ("dcm", "sbdcm"):
        for corpus in ("reuters-r52", "20newsgroups"):
            yield f"`{model}`, all labels", corpus, {"part": "train", "model": model}
    options = {
        "ontology": data / "keywords" / "it-news.csv",
        "model": {"name": "sbdcm", "topics": "ontology"},
    }
    yield "`sbdcm`, topics from the sheet, all labels", "it-news", {"part": "train", **options}
    yield "`sbdcm`, topics from the sheet, no labels", "it-news", {"part": "unlabelled", **options}
    yield "`dcm`, all labels", "it-news", {"part": "train", "model": "dcm"}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="", help="only the rows that mention this")
    arguments = parser.parse_args()
    print("| Setting | Corpus | Figures |\n|---|---|---|")
    for setting, corpus, recipe in cases(arguments.data):
        if arguments.only in f"{setting} {corpus}":
            figures = measure(arguments.data, corpus, **recipe)
            print(
                f"| {setting} | {corpus} | {', '.join(f'{k} {v:.3f}' for k, v in figures.items())} "
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
