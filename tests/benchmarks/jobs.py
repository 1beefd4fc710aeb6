"""The timed jobs, each run in a process of its own: `jobs.py NAME TRAIN TEST`.

A job prints one JSON object. If it has timed parts, their seconds are in it.
"""

import json
import re
import sys
import tempfile
from functools import cache
from itertools import islice
from time import perf_counter

from growth import documents


def column(rows, name):
    return [row[name] for row in rows]


def first_is_right(answers, rows):
    return sum(a in row["labels"] for a, row in zip(answers, rows, strict=True)) / len(rows)


def chinese_words():
    from rjieba import cut

    return lambda text: [w for w in cut(text.lower()) if len(w) > 1 and not w.isspace()]


def stemmed_words(language, stop=frozenset()):
    from Stemmer import Stemmer

    stem, find = cache(Stemmer(language).stemWord), re.compile(r"[^\W\d_]{2,}").findall
    return lambda text: [stem(word) for word in find(text.lower()) if word not in stop]


def _sklearn_fitted(train):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    train = documents(train)
    pipeline = make_pipeline(
        TfidfVectorizer(analyzer=chinese_words(), sublinear_tf=True, min_df=2),
        LinearSVC(class_weight="balanced"),
    )
    return pipeline.fit(column(train, "text"), [row["labels"][0] for row in train])


def sklearn_svm(train, test):
    pipeline, test = _sklearn_fitted(train), documents(test)
    return {"accuracy": first_is_right(pipeline.predict(column(test, "text")), test)}


def sklearn_train(train):
    _sklearn_fitted(train)
    return {}


def sklearn_words_and_characters(train, test):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    train, test, common = documents(train), documents(test), {"sublinear_tf": True, "min_df": 2}
    words = TfidfVectorizer(analyzer=chinese_words(), **common)
    characters = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), **common)
    pipeline = make_pipeline(make_union(words, characters), LinearSVC(class_weight="balanced"))
    pipeline.fit(column(train, "text"), [row["labels"][0] for row in train])
    return {"accuracy": first_is_right(pipeline.predict(column(test, "text")), test)}


def _fasttext_fitted(train):
    import fasttext

    words = chinese_words()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for row in documents(train):
            file.write(" ".join([f"__label__{row['labels'][0]}", *words(row["text"])]) + "\n")
        file.flush()
        return fasttext.train_supervised(file.name, epoch=25, lr=1.0, thread=2, verbose=0)


def fasttext_supervised(train, test):
    model, words, test = _fasttext_fitted(train), chinese_words(), documents(test)
    answers = model.predict([" ".join(words(row["text"])) for row in test])[0]
    return {"accuracy": first_is_right([a[0][len("__label__") :] for a in answers], test)}


def fasttext_save(train, model):
    _fasttext_fitted(train).save_model(model)
    return {}


def fasttext_predict(model, source, target):
    """Streams JSON Lines, and writes each row with its label and score, as textmine does."""
    import fasttext

    model, words = fasttext.load_model(model), chinese_words()
    with open(source, encoding="utf-8") as lines, open(target, "w", encoding="utf-8") as output:  # noqa: PTH123
        while rows := list(map(json.loads, islice(lines, 10_000))):
            labels, scores = model.predict([" ".join(words(row["text"])) for row in rows])
            for row, label, score in zip(rows, labels, scores, strict=True):
                row["labels"], row["scores"] = [label[0][len("__label__") :]], score.tolist()
                output.write(json.dumps(row, ensure_ascii=False) + "\n")
    return {}


def tomotopy_llda(train, test, words=None):
    from tomotopy import LLDAModel

    words, train, test = words or chinese_words(), documents(train), documents(test)
    labels = {label for row in train for label in row["labels"]}
    model = LLDAModel(alpha=50 / len(labels), eta=0.1, seed=1)
    model.optim_interval = 0
    for row in train:
        model.add_doc(words(row["text"]), labels=row["labels"])
    start = perf_counter()
    model.train(100, workers=2)
    fit = perf_counter() - start
    # tomotopy cannot infer a document without words.
    new = [model.make_doc(words(row["text"]) or [model.vocabs[0]]) for row in test]
    start = perf_counter()
    mixtures = model.infer(new, 100, workers=2)[0]
    classify = perf_counter() - start
    answers = [model.topic_label_dict[int(theta.argmax())] for theta in mixtures]
    return {"fit": fit, "classify": classify, "accuracy": first_is_right(answers, test)}


def tomotopy_llda_english(train, test):
    from spacy.lang.en.stop_words import STOP_WORDS

    return tomotopy_llda(train, test, stemmed_words("en", STOP_WORDS))


def textmine_llda_english(train, test):
    from textmine.evaluation.experiment import Experiment
    from textmine.recipe.loading import load_project

    recipe = {"tokenizer": "english", "model": "llda", "metrics": ["precision@1"]}
    project = load_project({"data": {"train": train, "test": test}, **recipe})
    Experiment(project)  # Loads the kernels.
    run = Experiment(project).results.runs[0]
    return {**vars(run.seconds), "accuracy": run.metrics["precision@1"]}


def _time_counting(count, train, test):
    texts = column(documents(train) + documents(test), "text")
    count(texts[:20])  # Loads dictionaries and kernels.
    start = perf_counter()
    count(texts)
    return {"count": perf_counter() - start}


def sklearn_counts(train, test, language="zh"):
    from sklearn.feature_extraction.text import CountVectorizer

    def count(texts):
        words = chinese_words() if language == "zh" else stemmed_words(language, stop)
        return CountVectorizer(analyzer=words).fit_transform(texts)

    stop = language == "zh" or _spacy(language).Defaults.stop_words
    return _time_counting(count, train, test)


def _spacy(language):
    import spacy

    return spacy.blank(language)


def spacy_counts(train, test, language):
    from sklearn.feature_extraction.text import CountVectorizer
    from Stemmer import Stemmer

    tokenize, stem = _spacy(language).tokenizer, Stemmer(language).stemWords

    def words(text):
        return stem([t.lower_ for t in tokenize(text) if t.is_alpha and not t.is_stop])

    return _time_counting(CountVectorizer(analyzer=words).fit_transform, train, test)


def textmine_counts(train, test, language="zh"):
    from textmine.sklearn import TextVectorizer

    name = {"zh": "chinese", "it": "italian", "en": "english"}[language]
    return _time_counting(TextVectorizer(name).fit_transform, train, test)


def _time_one(predict, test):
    texts = column(documents(test), "text")
    predict(texts[:1])
    start = perf_counter()
    for text in texts:
        predict([text])
    return {"one": (perf_counter() - start) / len(texts)}


def sklearn_one(train, test):
    return _time_one(_sklearn_fitted(train).predict, test)


def textmine_one(model, test):
    import textmine

    return _time_one(textmine.load(model).predict, test)


def _time_keywords(train, test, concepts):
    """Classify with a sheet of that many concepts, each with three words of the corpus."""
    import random

    import textmine

    texts = column(documents(train), "text")
    words = sorted(
        {word for text in texts[:1000] for word in chinese_words()(text) if word.isalpha()}
    )
    words = random.Random(0).sample(words, 3 * concepts)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".csv") as sheet:
        rows = (f"{a},{b}; {c}\n" for a, b, c in zip(*[iter(words)] * 3, strict=True))
        print("label,keywords\n", *rows, sep="", file=sheet, flush=True)
        recipe = {"ontology": sheet.name, "tokenizer": "chinese", "model": "keywords"}
        textmine.train(recipe).predict(texts[:20])
        start = perf_counter()
        textmine.train(recipe).predict(texts)
    return {"classify": perf_counter() - start}


def many_concepts(train, test):
    return _time_keywords(train, test, 3378)


def ten_concepts(train, test):
    return _time_keywords(train, test, 10)


def teseo_keywords(train, teseo, concepts):
    """Classify Italian news, 30 times over, with a sheet of TESEO's first concepts."""
    import subprocess
    from pathlib import Path

    import textmine
    from textmine.toolkit import Layout, read_rows, write_rows

    texts = column(documents(train), "text") * 30
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "teseo.csv")
        command = ["-m", "textmine", "ontology", teseo, "--scheme", "tes", "-o", sheet]
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
        rows = [row for _, row in read_rows(sheet, Layout(["label"]))]
        kept = rows[: int(concepts)]
        write_rows([kept if kept == rows else [r | {"parent": ""} for r in kept]], sheet)
        recipe = {"ontology": {"path": sheet}, "tokenizer": "italian"}
        textmine.train(recipe).predict(texts[:20])
        start = perf_counter()
        textmine.train(recipe).predict(texts)
    return {"classify": perf_counter() - start}


def _newsgroups(train):
    from textmine.recipe.loading import load_project
    from textmine.training.dataset import DatasetReader
    from textmine.training.trainer import Trainer

    project = load_project({"data": {"train": train}, "tokenizer": "english", "model": "dcm"})
    needs = project.recipe.model.needs
    dataset = DatasetReader(project, needs).read(["train"])
    labels = dataset.labels
    return project.recipe, Trainer(project, dataset, labels.train, labels.unlabelled, needs)


def textmine_dcm(train, test):
    recipe, trainer = _newsgroups(train)
    recipe.pairs[0].fitted(trainer.training)  # Loads the kernels.
    return {"fit": trainer.fit(recipe.pairs[0])[1]}


def scipy_dcm(train, test):
    """The paper's iteration for each label and complement, over histograms of the counts."""
    import numpy as np
    from scipy.special import digamma

    training = _newsgroups(train)[1].training
    terms, start = training.features.terms, perf_counter()
    for member in training.labels.toarray().T > 0:
        for x in (terms[member], terms[~member]):
            base = int(x.data.max()) + 1
            cells, documents = np.unique(
                x.indices.astype(np.int64) * base + x.data, return_counts=True
            )
            words, counts = np.unique(cells // base, return_inverse=True)[1], cells % base
            lengths, sizes = np.unique(x.sum(axis=1), return_counts=True)
            alpha, change = np.bincount(words, documents * counts) / x.sum(), 1
            while change > 1e-10:
                gains = documents * (digamma(counts + alpha[words]) - digamma(alpha)[words])
                loss = sizes @ (digamma(lengths + alpha.sum()) - digamma(alpha.sum()))
                alpha, before = alpha * np.bincount(words, gains) / loss, alpha
                change = abs(alpha - before).max()
    return {"fit": perf_counter() - start}


def reading(train, extension):
    """From a file of that format to batches of documents."""
    from pathlib import Path

    from textmine.corpus.corpus import Corpus
    from textmine.corpus.documents import Columns
    from textmine.corpus.sources import find_sources
    from textmine.recipe.registry import Registry
    from textmine.toolkit import write_rows

    readers = Registry().components("reader")
    with tempfile.TemporaryDirectory() as folder:
        write_rows([documents(train)], path := Path(folder, f"corpus.{extension}"))
        start = perf_counter()
        for _ in Corpus(find_sources([path]), Columns(), readers, "zh", labelled=True).batches():
            pass
    return {"read": perf_counter() - start}


def on_cluster(workers, *command):
    """A command of textmine's on a cluster that is already running, with Dask's own defaults."""
    import subprocess

    from distributed import LocalCluster

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=int(workers), memory_limit=0, **options) as cluster:
        start = perf_counter()
        command = [
            sys.executable,
            "-m",
            "textmine",
            *command,
            "--scheduler",
            cluster.scheduler_address,
        ]
        subprocess.run(command, check=True, capture_output=True)
        return {"command": perf_counter() - start}


def rdflib_parse(path):
    from rdflib import Graph

    start = perf_counter()
    Graph().parse(path)
    return {"load": perf_counter() - start}


def textmine_ontology(path):
    from pathlib import Path

    import rdflib  # noqa: F401  (imported beforehand on both sides)

    from textmine.recipe.registry import Registry
    from textmine.taxonomy.ontology import Ontology

    registry, start = Registry(), perf_counter()
    Ontology(path=Path(path)).load(registry.components("ontology"), "en")
    return {"load": perf_counter() - start}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
