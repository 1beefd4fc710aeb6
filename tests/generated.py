"""Seeded corpora with a known structure, for tests that must run without the evaluation data."""

from functools import cache

import numpy as np

import textmine
from support import write_csv


@cache
def word(number):
    """Four consonants: no stemmer shortens them, and no two words share a first part."""
    consonants = "bcdfghjkmnpqrtvwxz"
    return "".join(consonants[d] for d in np.unravel_index(number * 7919 % 18**4, [18] * 4))


def text(numbers):
    return " ".join(map(word, numbers))


def train(rows, concepts=None, **recipe):
    """Train in the current folder. `concepts` are rows of label, keywords and parent."""
    write_csv("train.csv", [("text", "labels"), *rows])
    if concepts:
        write_csv("concepts.csv", [("label", "keywords", "parent"), *concepts])
        recipe["ontology"] = "concepts.csv"
    return textmine.train({"data": {"train": "train.csv"}, "tokenizer": "english", **recipe})


def unlabelled(rows):
    return [(row[0], "") for row in rows]


def accuracy(pipeline, rows):
    """The share of rows whose best label is one of their own."""
    texts, gold = zip(*rows, strict=True)
    answers = zip(pipeline.predict(texts, top=1), gold, strict=True)
    return np.mean([bool(set(p["labels"]) & set(g.split(";"))) for p, g in answers])


def topical_rows(seed, documents, labels=4, own=40, shared=200, length=20, signal=0.3, sizes=None):
    """A word is one of its label's `own` with the probability `signal`, else any word at all."""
    random, terms = np.random.default_rng(seed), labels * own + shared
    rows = []
    for k in random.choice(labels, documents, p=sizes):
        telling, other = k * own + random.integers(own, size=length), random.choice(terms, length)
        rows.append((text(np.where(random.random(length) < signal, telling, other)), f"k{k}"))
    return rows


def one_keyword_each(labels=4, own=40):
    """The concepts of `topical_rows`."""
    return [(f"k{k}", word(k * own), "") for k in range(labels)]


def micro_f1(predictions, rows):
    pairs = [
        (set(p["labels"]), set(row[1].split(";"))) for p, row in zip(predictions, rows, strict=True)
    ]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
